// Calls compiled code in this process, and comes back even if a lazy compile fails on the way.

#pragma once

#include "Listener.h"

#include <array>
#include <csetjmp>

namespace engines {

/// Where the call that this thread is making into compiled code gives up.
thread_local std::jmp_buf *Escape = nullptr;

/// Runs in place of a function that could not be compiled lazily. By then ORC has reported the
/// error and left the stack. Its default is to jump to address zero.
[[noreturn]] void abandonCall() {
  if (!Escape)
    report_fatal_error("a function called from another thread could not be compiled", false);
  std::longjmp(*Escape, 1);
}

template <typename Body> bool unlessAbandoned(Body Run) {
  std::jmp_buf Here;
  std::jmp_buf *const Outer = std::exchange(Escape, &Here);
  if (setjmp(Here)) {
    Escape = Outer;
    return false;
  }
  bool Succeeded = Run();
  Escape = Outer;
  return Succeeded;
}

using Arguments = std::array<int64_t, 8>;

/// The C calling conventions let a function ignore arguments after its own, so one type serves
/// every function of up to eight integers.
bool callHere(ExecutorAddr Address, const Arguments &A, int64_t &Result) {
  using I = int64_t;
  auto *Function = Address.toPtr<I(I, I, I, I, I, I, I, I)>();
  return unlessAbandoned([&] {
    Result = Function(A[0], A[1], A[2], A[3], A[4], A[5], A[6], A[7]);
    return true;
  });
}

} // namespace engines
