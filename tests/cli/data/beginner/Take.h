// Model-written. One build serves every slip in every style: Choice.cpp picks them.

#pragma once

#include "llvm/Support/Error.h"

#include <string_view>

extern const std::string_view Slip, Style;

// A macro, so that a failure is on the line that uses it.
#define TAKE(Name, Call)                                                                           \
  auto Name##Made = Call;                                                                          \
  auto Name = Style == "star"       ? std::move(*Name##Made)                                       \
              : Style == "arrow"    ? std::move(*Name##Made.operator->())                          \
              : Style == "cantFail" ? llvm::cantFail(std::move(Name##Made))                        \
                                    : llvm::ExitOnError("oops: ")(std::move(Name##Made))
