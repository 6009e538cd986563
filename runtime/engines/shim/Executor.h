// The other process of a remote JIT. It holds the code and runs it, and compiles nothing.

#pragma once

#include "Call.h"

#include "llvm/ExecutionEngine/Orc/TargetProcess/DefaultHostBootstrapValues.h"
#include "llvm/ExecutionEngine/Orc/TargetProcess/SimpleExecutorMemoryManager.h"
#include "llvm/ExecutionEngine/Orc/TargetProcess/SimpleRemoteEPCServer.h"

#include <future>
#include <poll.h>
#include <thread>
#include <unistd.h>

namespace engines::executor {

using shared::CWrapperFunctionBuffer;
using shared::SPSExecutorAddr;

/// Gives whether the call returned, and its result.
using CallSignature = shared::SPSTuple<bool, int64_t>(SPSExecutorAddr,
                                                      shared::SPSSequence<int64_t>);
/// From the trampoline that was called to the body that it stands for.
using ReentrySignature = SPSExecutorAddr(SPSExecutorAddr);

/// The way back to the JIT, which writes it here.
CWrapperFunctionBuffer (*DispatchToJIT)(void *Context, const void *Tag, const char *, size_t);
/// Its address is what the JIT knows a lazy call by.
char ReentryTag;

/// Each request arrives on a thread of its own, but a program expects the main thread.
std::mutex Mutex;
std::condition_variable HasWork;
std::packaged_task<bool()> Work;

CWrapperFunctionBuffer serveCall(const char *Data, size_t Size) {
  auto Call = [](ExecutorAddr Address, std::vector<int64_t> Given) {
    Arguments Registers;
    llvm::copy(Given, Registers.begin());
    int64_t Result = 0;
    std::unique_lock Lock(Mutex);
    Work = std::packaged_task<bool()>([&] { return callHere(Address, Registers, Result); });
    std::future<bool> Returned = Work.get_future();
    Lock.unlock();
    HasWork.notify_one();
    bool HasReturned = Returned.get();
    return std::pair(HasReturned, Result);
  };
  return shared::WrapperFunction<CallSignature>::handle(Data, Size, Call).release();
}

/// ORC's resolver calls this at a function's first call, and jumps to what it returns.
uint64_t reenter(void *Context, uint64_t Trampoline) {
  auto Send = [&](const char *Data, size_t Size) {
    return shared::WrapperFunctionBuffer(DispatchToJIT(Context, &ReentryTag, Data, Size));
  };
  ExecutorAddr Body;
  if (errorToBool(
          shared::WrapperFunction<ReentrySignature>::call(Send, Body, ExecutorAddr(Trampoline))))
    _exit(1);
  return Body.getValue();
}

[[noreturn]] void serve(int Socket) {
  auto SetUp = [](SimpleRemoteEPCServer::Setup &It) {
    It.setDispatcher(std::make_unique<SimpleRemoteEPCServer::ThreadDispatcher>());
    It.bootstrapSymbols() = SimpleRemoteEPCServer::defaultBootstrapSymbols();
    addDefaultBootstrapValuesForHostProcess(It.bootstrapMap(), It.bootstrapSymbols());
    It.services().push_back(std::make_unique<rt_bootstrap::SimpleExecutorMemoryManager>());
    return Error::success();
  };
  auto Server = SimpleRemoteEPCServer::Create<FDSimpleRemoteEPCTransport>(SetUp, Socket);
  if (!Server)
    _exit(1);
  // The server would wait for the program to end, which it may never do.
  std::thread([Socket] {
    pollfd HangUp{Socket, 0, 0};
    while (poll(&HangUp, 1, -1) < 0) {
    }
    _exit(1);
  }).detach();
  for (;;) {
    std::unique_lock Lock(Mutex);
    HasWork.wait(Lock, [] { return Work.valid(); });
    std::packaged_task<bool()> Next = std::move(Work);
    Lock.unlock();
    Next();
  }
}

} // namespace engines::executor
