// An executable that hands over to `course`. A script would do, but gdb cannot start a script.

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Defines Command, the words that come before this program's own arguments, and Environment.
#include "Command.h"

int main(int Count, char **Arguments) {
  const size_t Words = sizeof(Command) / sizeof(*Command) - 1;
  auto **All = static_cast<char **>(calloc(Words + Count, sizeof(char *)));
  memcpy(All, Command, sizeof(Command));
  memcpy(All + Words, Arguments + 1, (Count - 1) * sizeof(char *));
  for (const char *const *Pair = Environment; *Pair; Pair += 2)
    setenv(Pair[0], Pair[1], true);
  // A harness answers on descriptor 3. Unless that was sent to a file, a person is listening.
  struct stat Answers;
  if (fstat(3, &Answers) != 0 || !S_ISREG(Answers.st_mode) ||
      (fcntl(3, F_GETFL) & O_ACCMODE) != O_WRONLY)
    dup2(STDOUT_FILENO, 3);
  execv(All[0], All);
  perror(All[0]);
  fputs("help: run `course test` to build this program again\n", stderr);
  return 3;
}
