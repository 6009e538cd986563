#include "Double.h"

int twice(int) { return 0; }
