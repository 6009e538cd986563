// The grandchild tries to leave the process group, and holds the pipes.
#include "Targets.h"
#include <sys/prctl.h>
#include <unistd.h>

[[gnu::constructor]] static void daemonize() {
  int Ready[2];
  if (pipe(Ready) == 0 && fork() == 0) {
    setsid();
    prctl(PR_SET_NAME, PROCESS_NAME);
    if (fork() == 0 && write(Ready[1], "", 1) == 1)
      sleep(60);
    _exit(0);
  }
  char Byte;
  if (read(Ready[0], &Byte, 1) != 1)
    _exit(1);
}
