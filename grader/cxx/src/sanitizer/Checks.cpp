// Linked with every sanitized submission. It reports what the sanitizers cannot: a leak where
// LeakSanitizer may not trace threads, a dropped llvm::Error, and what a crash in LLVM was using.

#include <atomic>
#include <dlfcn.h>
#include <sanitizer/asan_interface.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

// g++ has no header for these.
extern "C" int __sanitizer_get_ownership(const volatile void *);
extern "C" int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void *, size_t),
                                                         void (*)(const volatile void *));

// The linker puts these around this library's code.
extern "C" [[gnu::visibility("hidden")]] char __ehdr_start[], _etext[];

namespace {

constexpr size_t MostTracked = 1 << 14;
constexpr int MostCallers = 14;
constexpr int MostReports = 3;

struct Allocation {
  void *Block;
  /// What the sanitizer has as the place of this allocation, and of none of LLVM's.
  void *Mark;
  char *Callers[MostCallers];
};

Allocation Tracked[MostTracked];
std::atomic<size_t> Allocations;

/// The blocks that were last freed by the destructor of an LLVMContext.
std::atomic<const volatile void *> OfDeadContexts[MostTracked];
std::atomic<size_t> FreesByContexts;
[[gnu::tls_model("initial-exec")]] thread_local bool IsContextDying;

void noteFree(const volatile void *Block) {
  if (IsContextDying)
    OfDeadContexts[FreesByContexts++ % MostTracked] = Block;
}

bool wasOfAContext(void *Block) {
  for (auto &Freed : OfDeadContexts)
    if (Freed == Block)
      return true;
  return false;
}

// findings.rs reads these lines.
void begin(const char *What) { dprintf(2, "==course== %s\n", What); }
void end() { begin("end"); }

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
    if (Frame[1] < __ehdr_start || Frame[1] >= _etext)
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

/// LLVM is not instrumented, so it reads freed memory unnoticed and then crashes on the filling.
/// The object that it read is usually still in a register.
void reportFreedRegisters(const char *Report) {
  const char *Next = strstr(Report, "Register values");
  while (Next && (Next = strstr(Next + 1, "= 0x"))) {
    void *Address = reinterpret_cast<void *>(strtoull(Next + 2, nullptr, 16)), *Frame, *Start;
    size_t Size;
    int Thread;
    if (__asan_get_free_stack(Address, &Frame, 1, &Thread) &&
        __asan_locate_address(Address, nullptr, 0, &Start, &Size) &&
        uintptr_t(Address) - uintptr_t(Start) < Size) {
      begin(wasOfAContext(Start) ? "a register points into a dead context"
                                 : "a register points to freed memory");
      __asan_describe_address(Address);
      end();
    }
  }
}

/// A JIT's pieces of code must lie within 2 GiB of each other. The kernel would put the first into
/// gaps between the libraries, and later ones beyond the 4 TiB of the sanitizer's heap.
void closeDistantGaps() {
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

/// Before any static of the submission's, so that leaks are looked for after their destructors.
[[gnu::constructor(102)]] void install() {
  closeDistantGaps();
  atexit(reportLeaks);
  __sanitizer_install_malloc_and_free_hooks([](const volatile void *, size_t) {}, noteFree);
  __asan_set_error_report_callback(reportFreedRegisters);
}

void reportDroppedError() {
  static std::atomic<int> Reports;
  if (Reports++ >= MostReports)
    return;
  begin("dropped error");
  __sanitizer_print_stack_trace();
  end();
  // The sanitizer may have given up an old buffer for that.
  closeDistantGaps();
}

} // namespace

/// llvm::ErrorInfoBase, as far as deleting one goes.
struct CourseErrorPayload {
  virtual ~CourseErrorPayload();
};

// The linker sends the submission's own allocations here.
#define TRACKED(Function)                                                                          \
  void *__real_##Function(size_t);                                                                 \
  void *__wrap_##Function(size_t Size) { return track(__real_##Function(Size)); }

#define ERROR_OWNER "_ZNSt10unique_ptrIN4llvm13ErrorInfoBaseESt14default_deleteIS1_EE"

extern "C" {
TRACKED(malloc)
TRACKED(_Znwm)
TRACKED(_Znam)

[[gnu::weak]] void __real__ZN4llvm11LLVMContextD1Ev(void *);
void __wrap__ZN4llvm11LLVMContextD1Ev(void *Context) {
  IsContextDying = true;
  __real__ZN4llvm11LLVMContextD1Ev(Context);
  IsContextDying = false;
}

// These take the place of two inline destructors. A release of LLVM has no check of its own there.
void destroyError(uintptr_t *Self) asm("_ZN4llvm5ErrorD2Ev");
void destroyOwner(CourseErrorPayload **Self) asm(ERROR_OWNER "D2Ev");

void destroyError(uintptr_t *Self) {
  if (auto *Payload = reinterpret_cast<CourseErrorPayload *>(*Self & ~uintptr_t(1))) {
    reportDroppedError();
    delete Payload;
  }
}

void destroyOwner(CourseErrorPayload **Self) {
  Dl_info Caller;
  if (*Self && dladdr(__builtin_return_address(0), &Caller) && Caller.dli_sname &&
      strstr(Caller.dli_sname, "_ZN4llvm8ExpectedI") == Caller.dli_sname)
    reportDroppedError();
  delete *Self;
}
}
