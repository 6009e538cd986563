// Needs LLVM's headers to compile, and its library and the C++ one to link.
#include "llvm/Support/raw_ostream.h"

void greet(const std::string &Name) { llvm::outs() << "hello, " + Name; }
