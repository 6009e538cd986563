// Preloaded into the programs of a job that builds a tree, in place of the mount namespace that
// containers and old kernels lack. It is a convenience and no protection: own.rs says what it
// gives.

#define _GNU_SOURCE
#undef _FORTIFY_SOURCE

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/// The folder that holds this library, `tmp` and `bin`. Empty until it is known.
static char Own[PATH_MAX];

__attribute__((constructor)) static void findOwn(void) {
  Dl_info Library;
  if (dladdr(Own, &Library) && Library.dli_fname[0] == '/') {
    snprintf(Own, sizeof Own, "%s", Library.dli_fname);
    *strrchr(Own, '/') = 0;
  }
}

/// `Path`, or its counterpart in the job's own `/tmp`, written into `Room`.
static const char *moved(const char *Path, char *Room) {
  if (!*Own || !Path || strncmp(Path, "/tmp", 4) || (Path[4] && Path[4] != '/'))
    return Path;
  // The job's folder is usually in the real one.
  const size_t Top = Path[4] ? 5 + strcspn(Path + 5, "/") : 0;
  if (Top && !strncmp(Path, Own, Top) && Own[Top] == '/')
    return Path;
  return snprintf(Room, PATH_MAX, "%s%s", Own, Path) < PATH_MAX ? Room : Path;
}

/// The same for a program, which may have a stand-in.
static const char *program(const char *Path, char *Room) {
  const char *Slash = strrchr(Path, '/');
  const int Fits = snprintf(Room, PATH_MAX, "%s/bin/%s", Own, Slash ? Slash + 1 : Path) < PATH_MAX;
  return *Own && Fits && !syscall(SYS_faccessat, AT_FDCWD, Room, X_OK) ? Room : moved(Path, Room);
}

// The functions below take at most six integers or pointers, all in registers, so one type serves.
typedef long (*Function)(long, long, long, long, long, long);

#define WRAP(Name, Before, After)                                                                  \
  long wrapped_##Name(long, long, long, long, long, long) __asm__(#Name);                          \
  long wrapped_##Name(long A, long B, long C, long D, long E, long F) {                            \
    static Function Real;                                                                          \
    if (!Real)                                                                                     \
      Real = (Function)dlsym(RTLD_NEXT, #Name);                                                    \
    char Rooms[2][PATH_MAX], *Room = Rooms[0];                                                     \
    Before;                                                                                        \
    const long Result = Real(A, B, C, D, E, F);                                                    \
    After;                                                                                         \
    return Result;                                                                                 \
  }

#define SET(Argument, How) Argument = (long)How((const char *)Argument, Room), Room += PATH_MAX
#define PATH(Name, Argument) WRAP(Name, SET(Argument, moved), )
#define PATH64(Name, Argument) PATH(Name, Argument) PATH(Name##64, Argument)
#define PATHS(Name, From, To) WRAP(Name, SET(From, moved); SET(To, moved), )
#define RUNS(Name, Argument) WRAP(Name, SET(Argument, program), )

// clang-format off
PATH64(open, A) PATH(__open_2, A) PATH(__open64_2, A) PATH64(creat, A) PATH64(truncate, A)
PATH64(openat, B) PATH(__openat_2, B) PATH(__openat64_2, B) PATH64(fopen, A) PATH64(freopen, A)
PATH64(stat, A) PATH64(lstat, A) PATH64(fstatat, B) PATH(statx, B) PATH64(statfs, A) PATH64(statvfs, A)
PATH64(__xstat, B) PATH64(__lxstat, B) PATH64(__fxstatat, C)
PATH(access, A) PATH(eaccess, A) PATH(euidaccess, A) PATH(faccessat, B)
PATH(mkdir, A) PATH(mkdirat, B) PATH(rmdir, A) PATH(chdir, A) PATH(opendir, A) PATH64(scandir, A)
PATH(unlink, A) PATH(unlinkat, B) PATH(remove, A) PATH(readlink, A) PATH(readlinkat, B)
PATHS(rename, A, B) PATHS(renameat, B, D) PATHS(renameat2, B, D) PATHS(symlink, A, B) PATHS(symlinkat, A, C)
PATH(__realpath_chk, A) PATH(posix_spawn_file_actions_addopen, C)
RUNS(execve, A) RUNS(execv, A) RUNS(execvp, A) RUNS(execvpe, A) RUNS(posix_spawn, B) RUNS(posix_spawnp, B)
    // clang-format on

    /// Before glibc 2.36, `dlsym` would find an old version of the real one.
    char *realpath(const char *Path, char *Resolved) {
  extern char *__realpath_chk(const char *, char *, size_t);
  return __realpath_chk(Path, Resolved, PATH_MAX);
}

/// Gives the caller's `Template` the letters that were chosen in `Filled`.
static void copyBack(char *Template, const char *Filled) {
  memmove(Template, Filled + strlen(Filled) - strlen(Template), strlen(Template));
}

#define TEMPLATE(Name, After)                                                                      \
  WRAP(Name, char *Template = (char *)A; SET(A, moved), copyBack(Template, (char *)A); After)
#define TEMPLATE64(Name) TEMPLATE(Name, ) TEMPLATE(Name##64, )

// clang-format off
TEMPLATE64(mkstemp) TEMPLATE64(mkstemps) TEMPLATE64(mkostemp) TEMPLATE64(mkostemps)
TEMPLATE(mkdtemp, if (Result) return (long)Template)
    // clang-format on

    /// A new file that has no name.
    static int anonymous(void) {
  char Name[] = "/tmp/XXXXXX";
  const int File = mkstemp(Name);
  unlink(Name);
  return File;
}

FILE *tmpfile(void) { return fdopen(anonymous(), "w+"); }
FILE *tmpfile64(void) { return tmpfile(); }

/// Python's pools, and so lit, share these only with their forks. They would be in `/dev/shm`.
sem_t *openSemaphore(const char *, int, mode_t, unsigned) __asm__("sem_open");
sem_t *openSemaphore(const char *Name, int Flags, mode_t Mode, unsigned Value) {
  (void)Name, (void)Mode;
  const int Access = PROT_READ | PROT_WRITE;
  sem_t *It = mmap(NULL, sizeof *It, Access, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  return (Flags & O_CREAT) && It != MAP_FAILED && !sem_init(It, 1, Value) ? It : SEM_FAILED;
}
int sem_close(sem_t *It) { return munmap(It, sizeof *It); }
int sem_unlink(const char *Name) { return (void)Name, 0; }

/// A job's `chmod` does nothing, so a file that is to become a program is written anew as one.
static void makeRunnable(int Folder, const char *Path, long Mode) {
  struct stat Old;
  if (!(Mode & S_IXUSR) || fstatat(Folder, Path, &Old, AT_SYMLINK_NOFOLLOW) ||
      !S_ISREG(Old.st_mode) || (Old.st_mode & S_IXUSR))
    return;
  const int From = openat(Folder, Path, O_RDONLY);
  if (From >= 0 && !unlinkat(Folder, Path, 0)) {
    const int To = openat(Folder, Path, O_WRONLY | O_CREAT | O_EXCL, 0755);
    while (sendfile(To, From, NULL, INT_MAX / 2) > 0) {
    }
    close(To);
  }
  close(From);
}

WRAP(chmod, SET(A, moved), makeRunnable(AT_FDCWD, (const char *)A, B))
WRAP(fchmodat, SET(B, moved), makeRunnable(A, (const char *)B, C))
