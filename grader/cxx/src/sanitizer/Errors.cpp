// Linked with every sanitized submission. A release of LLVM has no checks of its own on an
// llvm::Error, so this reports one that is dropped, or that ends the process.

#include "Checks.h"

#include <atomic>
#include <sanitizer/common_interface_defs.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

using namespace course_checks;

/// llvm::ErrorInfoBase, as far as deleting one goes.
struct CourseErrorPayload {
  virtual ~CourseErrorPayload();
};

extern "C" [[gnu::weak]] char *LLVMGetErrorMessage(void *Payload);

namespace {

/// Whether the name of what lies at `Address` starts so.
bool liesIn(const void *Address, const char *Prefix) {
  const char *Name = nameOf(Address);
  return Name && strstr(Name, Prefix) == Name;
}

void reportStack(const char *What) {
  begin(What);
  __sanitizer_print_stack_trace();
  end();
}

void reportDroppedError() {
  static std::atomic<int> Reports;
  if (Reports++ >= MostReports)
    return;
  reportStack("dropped error");
  // The sanitizer may have given up an old buffer for that.
  closeDistantGaps();
}

/// The word at `Index` from `Address`, or null if there is none. The kernel does the reading.
void *peek(const void *Address, int Index = 0) {
  static int Pipe[2];
  static const bool HasPipe = pipe(Pipe) == 0;
  void *Word = nullptr;
  const uintptr_t At = uintptr_t(Address) + Index * intptr_t(sizeof(Word));
  if (HasPipe && syscall(SYS_write, Pipe[1], At, sizeof(Word)) > 0)
    syscall(SYS_read, Pipe[0], &Word, sizeof(Word));
  return Word;
}

/// Whether `Block` is alive, and the C++ ABI's type information derives it from ErrorInfoBase.
bool isPayload(void *Block) {
  if (!__sanitizer_get_ownership(Block))
    return false;
  void *Type = peek(peek(Block), -1);
  for (int Depth = 0; Type && Depth < 8; ++Depth, Type = peek(Type, 2))
    if (liesIn(Type, "_ZTIN4llvm13ErrorInfoBaseE"))
      return true;
  return false;
}

/// The assertion does not say which Expected failed, but its function's frame holds `this`, and an
/// Expected starts with its payload.
[[gnu::no_sanitize("address")]] void reportFailedExpected(void **Frame) {
  for (void **Word = static_cast<void **>(*Frame); Word != Frame; --Word) {
    void *Payload = peek(*Word);
    if (isPayload(Payload)) {
      begin("failed expected");
      dprintf(2, "%s\n", LLVMGetErrorMessage(Payload));
      end();
      abort();
    }
  }
}

} // namespace

#define ERROR_OWNER "_ZNSt10unique_ptrIN4llvm13ErrorInfoBaseESt14default_deleteIS1_EE"

extern "C" {
// The linker sends the submission's own calls of these two here.
void __real___assert_fail(const char *, const char *, unsigned, const char *);
void __wrap___assert_fail(const char *What, const char *File, unsigned Line, const char *Function) {
  if (LLVMGetErrorMessage && strstr(What, "!HasError") && strstr(Function, "llvm::Expected<"))
    reportFailedExpected(static_cast<void **>(__builtin_frame_address(0)));
  __real___assert_fail(What, File, Line, Function);
}

void __real_exit(int);
void __wrap_exit(int Status) {
  if (liesIn(static_cast<char *>(__builtin_return_address(0)) - 1, "_ZNK4llvm11ExitOnError"))
    reportStack("exit on error");
  __real_exit(Status);
}

// These take the place of two inline destructors.
void destroyError(uintptr_t *Self) asm("_ZN4llvm5ErrorD2Ev");
void destroyOwner(CourseErrorPayload **Self) asm(ERROR_OWNER "D2Ev");

void destroyError(uintptr_t *Self) {
  if (auto *Payload = reinterpret_cast<CourseErrorPayload *>(*Self & ~uintptr_t(1))) {
    reportDroppedError();
    delete Payload;
  }
}

void destroyOwner(CourseErrorPayload **Self) {
  if (*Self && liesIn(__builtin_return_address(0), "_ZN4llvm8ExpectedI"))
    reportDroppedError();
  delete *Self;
}
}
