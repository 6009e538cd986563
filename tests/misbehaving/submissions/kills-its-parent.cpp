#include <csignal>
#include <unistd.h>

[[gnu::constructor]] static void strike() { kill(getppid(), SIGKILL); }
