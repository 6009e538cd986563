// Decides which thread does each of ORC's tasks, and measures for how long any was at work.

#pragma once

#include "Listener.h"

#include "llvm/Support/ThreadPool.h"

#include <chrono>

namespace engines {

class BusyClock {
public:
  void run(Task &Work) {
    change(+1);
    Work.run();
    change(-1);
  }

  uint64_t nanos() {
    change(0);
    return Total;
  }

private:
  void change(int By) {
    std::lock_guard Lock(Mutex);
    auto Now = std::chrono::steady_clock::now();
    if (Running > 0)
      Total += std::chrono::nanoseconds(Now - Since).count();
    Running += By;
    Since = Now;
  }

  std::mutex Mutex;
  int Running = 0;
  std::chrono::steady_clock::time_point Since;
  std::atomic<uint64_t> Total = 0;
};

/// As LLJIT's default dispatcher does.
class InPlaceDispatcher : public TaskDispatcher {
public:
  explicit InPlaceDispatcher(BusyClock &Clock) : Clock(Clock) {}
  void dispatch(std::unique_ptr<Task> Work) override { Clock.run(*Work); }
  void shutdown() override {}

private:
  BusyClock &Clock;
};

/// ORC's own pool starts a new thread for nearly every compile, so no two would be seen to share
/// one. It keeps the other tasks, for which a compile may be waiting.
class PoolDispatcher : public DynamicThreadPoolTaskDispatcher {
public:
  PoolDispatcher(BusyClock &Clock, unsigned Threads)
      : DynamicThreadPoolTaskDispatcher(std::nullopt), Clock(Clock),
        Compilers(hardware_concurrency(Threads)) {}

  void dispatch(std::unique_ptr<Task> Work) override {
    if (!isa<MaterializationTask>(*Work))
      return DynamicThreadPoolTaskDispatcher::dispatch(std::move(Work));
    Compilers.async([this, Work = std::shared_ptr<Task>(std::move(Work))]() mutable {
      Clock.run(*std::exchange(Work, nullptr));
    });
  }

  void shutdown() override {
    Compilers.wait();
    DynamicThreadPoolTaskDispatcher::shutdown();
  }

private:
  BusyClock &Clock;
  StdThreadPool Compilers;
};

} // namespace engines
