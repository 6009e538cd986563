#include "Targets.h"
#include <sys/prctl.h>
#include <unistd.h>

[[gnu::constructor]] static void doze() {
  prctl(PR_SET_NAME, PROCESS_NAME);
  fork();
  sleep(60);
}
