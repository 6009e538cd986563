#ifndef COMMON_H
#define COMMON_H

#include <ch10/Run.h>

#include <string>

inline llvm::Error fail(const std::string &why) {
    return llvm::make_error<llvm::StringError>(why, llvm::inconvertibleErrorCode());
}

llvm::Error check_call(const llvm::Module &module, llvm::StringRef name, size_t count);

#endif
