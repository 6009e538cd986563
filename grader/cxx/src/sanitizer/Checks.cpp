// Linked with every sanitized submission. It reports what the sanitizers cannot: a leak where
// LeakSanitizer may not trace threads, and what a crash in LLVM was using.

#include "Checks.h"

#include <atomic>
#include <cxxabi.h>
#include <sanitizer/asan_interface.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

// The linker puts these around this library's code.
extern "C" [[gnu::visibility("hidden")]] char __ehdr_start[], _etext[];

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

bool isOurs(const void *Code) { return Code >= __ehdr_start && Code < _etext; }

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

void reportLeaks() {
  if (Allocations > MostTracked)
    return;
  int Reports = 0;
  for (Allocation *It = Tracked, *End = It + Allocations; It != End && Reports < MostReports;
       ++It) {
    if (!isLeaked(It, End))
      continue;
    ++Reports;
    begin("leak");
    for (int Depth = 0; Depth < MostCallers && It->Callers[Depth]; ++Depth) {
      char Place[512];
      __sanitizer_symbolize_pc(It->Callers[Depth], "%F %L", Place, sizeof(Place));
      dprintf(2, "    #%d %s\n", Depth, Place);
    }
    end();
  }
}

bool isDestructor(const char *Name) {
  return Name && (strstr(Name, "D0Ev") || strstr(Name, "D1Ev") || strstr(Name, "D2Ev"));
}

/// Who freed a block, by the call that the submission was making: its own `delete`, or a
/// destructor. Null if LLVM freed it in the course of other work. findings.rs reads these words.
const char *whoFreed(void **Frames, size_t Count) {
  if (Count == 1)
    return "freed by somebody";
  size_t Own = 1;
  while (Own < Count && !isOurs(Frames[Own]))
    ++Own;
  if (Own == Count)
    return nullptr;
  const char *Callee = Own == 1 ? nullptr : nameOf(Frames[Own - 1]);
  const char *Caller = nameOf(Frames[Own]);
  if (Caller && strstr(Caller, "default_deleteIN4llvm11LLVMContextE"))
    return "freed with a context";
  if (Callee && strstr(Callee, "_ZN4llvm11LLVMContextD"))
    return "freed with a context";
  const bool IsDeleting = Own == 1 || isDestructor(Callee) || isDestructor(Caller) ||
                          (Caller && strstr(Caller, "default_delete"));
  return IsDeleting ? "freed by the submission" : nullptr;
}

void reportIfFreed(void *Address) {
  void *Frames[64], *Start;
  size_t Size;
  int Thread;
  const size_t Count = __asan_get_free_stack(Address, Frames, 64, &Thread);
  if (!Count || !__asan_locate_address(Address, nullptr, 0, &Start, &Size) ||
      uintptr_t(Address) - uintptr_t(Start) >= Size)
    return;
  if (const char *Who = whoFreed(Frames, Count)) {
    begin(Who);
    __asan_describe_address(Address);
    end();
  }
}

/// Looks at the registers that each frame of LLVM's keeps across its calls.
_Unwind_Reason_Code reportFreedInFrame(_Unwind_Context *Frame, void *) {
#ifdef __aarch64__
  constexpr int Kept[] = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28};
#else
  constexpr int Kept[] = {3, 6, 12, 13, 14, 15};
#endif
  Dl_info Found;
  if (dladdr(reinterpret_cast<void *>(_Unwind_GetIP(Frame)), &Found) &&
      strstr(Found.dli_fname, "libLLVM"))
    for (int Register : Kept)
      reportIfFreed(reinterpret_cast<void *>(_Unwind_GetGR(Frame, Register)));
  return _URC_NO_REASON;
}

/// LLVM is not instrumented, so it reads freed memory unnoticed, and then crashes on what it finds or
/// hands that to a library that throws. The object that it read is usually still in a register.
void reportFreedRegisters(const char *Report) {
  if (abi::__cxa_current_exception_type())
    _Unwind_Backtrace(reportFreedInFrame, nullptr);
  const char *Next = strstr(Report, "Register values");
  while (Next && (Next = strstr(Next + 1, "= 0x")))
    reportIfFreed(reinterpret_cast<void *>(strtoull(Next + 2, nullptr, 16)));
}

/// Before any static of the submission's, so that leaks are looked for after their destructors.
[[gnu::constructor(102)]] void install() {
  closeDistantGaps();
  atexit(reportLeaks);
  __asan_set_error_report_callback(reportFreedRegisters);
}

} // namespace

/// A JIT's pieces of code must lie within 2 GiB of each other. The kernel would put the first into
/// gaps between the libraries, and later ones beyond the 4 TiB of the sanitizer's heap.
void course_checks::closeDistantGaps() {
  // The sanitizer's own `mmap` would write to the shadow of each.
  auto Reserve = [](long Size) {
    return syscall(SYS_mmap, nullptr, Size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L);
  };
  constexpr long Reach = 1L << 30;
  long OpenSpace = Reserve(Reach);
  if (syscall(SYS_munmap, OpenSpace, Reach) != 0)
    return;
  for (long Size = 1 << 22; Size >= getpagesize(); Size /= 2) {
    long Gap;
    while ((Gap = Reserve(Size)) > OpenSpace + 2 * Reach) {
    }
    syscall(SYS_munmap, Gap, Size);
  }
}

// The linker sends the submission's own allocations here.
#define TRACKED(Function)                                                                          \
  void *__real_##Function(size_t);                                                                 \
  void *__wrap_##Function(size_t Size) { return track(__real_##Function(Size)); }

extern "C" {
TRACKED(malloc)
TRACKED(_Znwm)
TRACKED(_Znam)
}
