// What the files of this folder share.

#pragma once

#include <dlfcn.h>
#include <stdio.h>

// g++ has no header for this.
extern "C" int __sanitizer_get_ownership(const volatile void *);

// The linker puts these around the submission's code.
extern "C" [[gnu::visibility("hidden")]] char __ehdr_start[], _etext[];

namespace course_checks {

constexpr int MostReports = 3;

// findings.rs reads these lines.
inline void begin(const char *What) { dprintf(2, "==course== %s\n", What); }
inline void end() { begin("end"); }

inline bool isOurs(const void *Code) { return Code >= __ehdr_start && Code < _etext; }

/// The mangled name of what lies at `Address`, if it is exported.
inline const char *nameOf(const void *Address) {
  Dl_info Found;
  return dladdr(Address, &Found) ? Found.dli_sname : nullptr;
}

void closeDistantGaps();

} // namespace course_checks
