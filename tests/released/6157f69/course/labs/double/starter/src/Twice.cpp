#include "lab/Twice.h"

int twice(int) { return 0; }
