// As WarmUp.h, for the types in the lab's contract. It may need no header but these.

#include "pebblejit/JIT.h"
#include "llvm/Support/Error.h"

namespace course_lab_warm_up {

inline std::expected<std::unique_ptr<pebblejit::Session>, pebble::Error> refuse(llvm::Error Err) {
  return std::unexpected(pebble::Error{llvm::toString(std::move(Err))});
}

inline std::expected<int64_t, pebble::Error> useContract(std::string Message) {
  std::expected<std::unique_ptr<pebblejit::Session>, pebble::Error> Made =
      std::unique_ptr<pebblejit::Session>();
  Made = std::unexpected(pebble::Error{Message});
  if (!Made)
    return std::unexpected(pebble::Error{std::move(Message)});
  return int64_t();
}

} // namespace course_lab_warm_up
