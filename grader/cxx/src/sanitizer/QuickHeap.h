#pragma once

/// While one lives, this thread's new blocks have no filling, red zone or quarantine.
class [[gnu::visibility("hidden")]] Unchecked {
public:
  Unchecked();
  ~Unchecked();

private:
  bool WasUnchecked;
};

[[gnu::visibility("hidden")]] void hastenCodeGeneration();
