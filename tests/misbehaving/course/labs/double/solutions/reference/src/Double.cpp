#include "Double.h"

int twice(int N) { return N + N; }
