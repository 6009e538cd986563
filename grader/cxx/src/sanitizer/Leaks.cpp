// Linked with every sanitized submission, also one in C. It reports leaks, since LeakSanitizer
// would have to trace threads, which a job may not.

#include "Checks.h"

#include <atomic>
#include <elf.h>
#include <sanitizer/asan_interface.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

using namespace course_checks;

namespace {

constexpr size_t MostTracked = 1 << 14;
constexpr int MostCallers = 14;

struct Allocation {
  void *Block;
  /// What the sanitizer has as the place of this allocation, and of none of LLVM's.
  void *Mark;
  char *Callers[MostCallers];
};

Allocation Tracked[MostTracked];
std::atomic<size_t> Allocations;

void *markOf(void *Block) {
  void *Mark = nullptr;
  int Thread;
  if (__sanitizer_get_ownership(Block))
    __asan_get_alloc_stack(Block, &Mark, 1, &Thread);
  return Mark;
}

/// Follows frame pointers only through this library, since LLVM has none.
[[gnu::no_sanitize("address"), gnu::noinline]] void *track(void *Block) {
  size_t Index = Allocations++;
  if (Index >= MostTracked || !__asan_update_allocation_context(Block))
    return Block;
  Tracked[Index].Block = Block;
  Tracked[Index].Mark = markOf(Block);
  auto **Frame = static_cast<char **>(__builtin_frame_address(0));
  for (char *&Caller : Tracked[Index].Callers) {
    if (!isOurs(Frame[1]))
      break;
    Caller = Frame[1];
    Frame = reinterpret_cast<char **>(Frame[0]);
  }
  return Block;
}

/// The address of a block that was freed may have been handed out again since.
bool isLeaked(const Allocation *It, const Allocation *End) {
  if (!It->Block || markOf(It->Block) != It->Mark)
    return false;
  for (const Allocation *Later = It + 1; Later != End; ++Later)
    if (Later->Block == It->Block)
      return false;
  return true;
}

/// As the sanitizer gives a frame of a library when it has no symbolizer.
void printOffset(int Depth, const char *Caller) {
  const bool IsMovable = reinterpret_cast<const Elf64_Ehdr *>(__ehdr_start)->e_type == ET_DYN;
  const uintptr_t Offset = uintptr_t(Caller) - (IsMovable ? uintptr_t(__ehdr_start) : 0);
  dprintf(2, "    #%d (submission.so+0x%zx)\n", Depth, Offset - 1);
}

void reportLeaks() {
  const char *Manner = getenv("COURSE_LEAK_NOTES");
  if (Allocations > MostTracked || (Manner && !strcmp(Manner, "none")))
    return;
  const bool GivesOffsets = Manner && !getenv("COURSE_IN_THE_OPEN");
  int Reports = 0;
  for (Allocation *It = Tracked, *End = It + Allocations; It != End && Reports < MostReports;
       ++It) {
    if (!isLeaked(It, End))
      continue;
    ++Reports;
    begin("leak");
    for (int Depth = 0; Depth < MostCallers && It->Callers[Depth]; ++Depth) {
      if (GivesOffsets) {
        printOffset(Depth, It->Callers[Depth]);
        continue;
      }
      char Place[4096];
      __sanitizer_symbolize_pc(It->Callers[Depth], "%F %L", Place, sizeof(Place));
      dprintf(2, "    #%d %s\n", Depth, Place);
    }
    end();
  }
}

/// Before any static of the submission's, so that leaks are looked for after their destructors.
[[gnu::constructor(102)]] void install() { atexit(reportLeaks); }

} // namespace

// The linker sends the submission's own allocations here.
#define TRACKED(Function, Parameters, Arguments)                                                   \
  void *__real_##Function Parameters;                                                              \
  void *__wrap_##Function Parameters { return track(__real_##Function Arguments); }

extern "C" {
TRACKED(malloc, (size_t Size), (Size))
TRACKED(calloc, (size_t Count, size_t Size), (Count, Size))
TRACKED(realloc, (void *Old, size_t Size), (Old, Size))
TRACKED(strdup, (const char *Text), (Text))
TRACKED(_Znwm, (size_t Size), (Size))
TRACKED(_Znam, (size_t Size), (Size))
}
