"""From Python 3.14, lit's workers would start through a socket, which a job may not have."""

import sys

if sys.version_info >= (3, 14):
    import multiprocessing

    multiprocessing.set_start_method("fork")
