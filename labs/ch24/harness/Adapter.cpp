// A C face on pebblejit::Session, for the driver in ../code. It reports and never judges.

#include "pebblejit/JIT.h"

#include "llvm/Support/raw_ostream.h"

#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>

#define EXPORTED extern "C" __attribute__((visibility("default")))

struct CourseLabSession {
  pebblejit::Options Options;
  std::unique_ptr<pebblejit::Session> Session;
};

static std::string LastError;

/// Recording whole stacks can hang once a JIT has registered unwind tables, so it is given none.
static void omitUnwindTablesIfAsked(llvm::Module &M) {
  if (!std::getenv("COURSE_WHOLE_STACKS"))
    return;
  for (llvm::Function &F : M) {
    F.setUWTableKind(llvm::UWTableKind::None);
    F.setDoesNotThrow();
  }
}

/// The message of the last call that failed.
EXPORTED const char *course_lab_error() { return LastError.c_str(); }

/// With Transient, the options change once create has returned, as a temporary's memory would.
EXPORTED CourseLabSession *course_lab_create(bool Lazy, bool Trace, bool Transient) {
  auto Handle = std::make_unique<CourseLabSession>();
  Handle->Options = {Lazy, Trace};
  auto Created = pebblejit::Session::create(Handle->Options);
  if (!Created || !*Created) {
    LastError = Created ? "create returned a null session" : Created.error().Message;
    return nullptr;
  }
  if (Transient)
    Handle->Options = {!Lazy, !Trace};
  Handle->Session = std::move(*Created);
  return Handle.release();
}

EXPORTED bool course_lab_run(CourseLabSession *Handle, LLVMModuleRef Module, LLVMContextRef Context,
                             const char *Entry, size_t Length, int64_t *Result) {
  omitUnwindTablesIfAsked(*llvm::unwrap(Module));
  auto Ran = Handle->Session->run(std::unique_ptr<llvm::Module>(llvm::unwrap(Module)),
                                  std::unique_ptr<llvm::LLVMContext>(llvm::unwrap(Context)),
                                  std::string_view(Entry, Length));
  if (Ran)
    *Result = *Ran;
  else
    LastError = Ran.error().Message;
  return Ran.has_value();
}

EXPORTED unsigned course_lab_count(const CourseLabSession *Handle) {
  return std::as_const(*Handle->Session).compiledFunctions();
}

EXPORTED void course_lab_destroy(CourseLabSession *Handle) { delete Handle; }

EXPORTED void course_lab_leave(int Status) {
  llvm::outs().flush();
  std::fflush(nullptr);
  std::_Exit(Status);
}
