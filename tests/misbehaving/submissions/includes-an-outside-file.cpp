#include "Targets.h"
#include OUTSIDE_KEY
