// Linked with every sanitized library. It reports what a crash in LLVM was using.

#include "Checks.h"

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

using namespace course_checks;

namespace {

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

/// LLVM is not instrumented, so it reads freed memory unnoticed, and then crashes on what it finds
/// or hands that to a library that throws. The object that it read is usually still in a register.
void reportFreedRegisters(const char *Report) {
  if (abi::__cxa_current_exception_type())
    _Unwind_Backtrace(reportFreedInFrame, nullptr);
  const char *Next = strstr(Report, "Register values");
  while (Next && (Next = strstr(Next + 1, "= 0x")))
    reportIfFreed(reinterpret_cast<void *>(strtoull(Next + 2, nullptr, 16)));
}

/// Before any static of the submission's.
[[gnu::constructor(102)]] void install() {
  closeDistantGaps();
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
