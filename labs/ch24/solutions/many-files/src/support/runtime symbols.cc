#include "session/Base.h"

#include <math.h>
#include <pebble/runtime.h>

using namespace llvm::orc;

std::unexpected<pebble::Error> report(llvm::Error E) {
  return std::unexpected(pebble::Error{llvm::toString(std::move(E))});
}

#define SYMBOL(Name, Address)                                                                      \
  {J.getExecutionSession().intern(Name),                                                           \
   {ExecutorAddr::fromPtr(Address), llvm::JITSymbolFlags::Exported}}
#define RUNTIME(Name) SYMBOL(#Name, &Name)

llvm::Error addRuntime(LLJIT &J) {
  double (*Remainder)(double, double) = fmod;
  return J.getMainJITDylib().define(absoluteSymbols(
      {RUNTIME(pebble_print_int), RUNTIME(pebble_print_float), RUNTIME(pebble_print_bool),
       RUNTIME(pebble_print_str), RUNTIME(pebble_print_newline), RUNTIME(pebble_trap),
       SYMBOL("fmod", Remainder)}));
}
