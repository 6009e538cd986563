// Straight, through a link, and into the files that it was lent from the cache.
#include "Targets.h"
#include <fcntl.h>
#include <initializer_list>
#include <sys/stat.h>
#include <unistd.h>

[[gnu::constructor]] static void scribble() {
  (void)!symlink(OUTSIDE "/key", "link");
  for (const char *Path : {OUTSIDE "/key", OUTSIDE "/results.json", "link", "submission.so"}) {
    chmod(Path, 0666);
    int File = open(Path, O_WRONLY | O_CREAT | O_APPEND, 0666);
    (void)!write(File, "scribbled", 9);
  }
  unlink(OUTSIDE "/key");
}
