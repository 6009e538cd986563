"""Lists lit's tests as JSON, or runs one, in this process.

lit's own pool of workers needs shared memory, which a contained job may not have.
The arguments are the path of `lit`, the test's file or nothing, and lit's own.
"""

import importlib
import json
import os
import runpy
import sys
from typing import Any


def run_tests(tests: list[Any], lit_config: Any, *_: Any) -> None:
    """Takes the place of lit's function of this name."""
    answers = []
    for test in tests:
        file = os.path.realpath(test.getSourcePath())
        if type(test.config.test_format).__name__ == "GoogleTest":
            continue
        if not wanted:
            name = "/".join(test.path_in_suite)
            answers.append({"file": file, "name": name, "suite": test.suite.name})
        elif file == os.path.realpath(wanted):
            test.config.environment.update(json.loads(os.environ["COURSE_TEST_ENV"]))
            test.setResult(worker._execute_test_handle_errors(test, lit_config))
            answers.append({"code": test.result.code.name, "output": test.result.output})
    print("\n" + json.dumps(answers), flush=True)
    os._exit(0)


program, wanted, *arguments = sys.argv[1:]
# It knows where its own modules are.
runpy.run_path(program, run_name="lit_program")
worker = importlib.import_module("lit.worker")
lit_main: Any = importlib.import_module("lit.main")
lit_main.run_tests = run_tests
sys.argv = [program, *arguments]
lit_main.main()
