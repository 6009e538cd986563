// Work that the warden does once, so that none of its forks repeats it.

#include <cstring>
#include <link.h>
#include <sys/mman.h>

extern "C" void *__interceptor_malloc(size_t);
extern "C" void __interceptor_free(void *);

namespace {

/// MADV_COLLAPSE, which older headers lack. A kernel that refuses it leaves the pages as they are.
constexpr int Collapse = 25;

int collapseIfLLVM(dl_phdr_info *Library, size_t, void *) {
  if (!strstr(Library->dlpi_name, "/libLLVM"))
    return 0;
  for (auto *It = Library->dlpi_phdr, *End = It + Library->dlpi_phnum; It != End; ++It)
    if (It->p_type == PT_LOAD && It->p_flags & PF_X)
      madvise(reinterpret_cast<void *>(Library->dlpi_addr + (It->p_vaddr & -It->p_align)),
              It->p_memsz, Collapse);
  return 1;
}

/// A fork inherits no mapping of a file's pages, so each case would map thousands of small ones
/// and unmap them again, in a tenth of its time.
[[gnu::constructor]] void putCodeOnHugePages() { dl_iterate_phdr(collapseIfLLVM, nullptr); }

/// The sanitizer sets up each size of block, and its quarantine, on first use. Larger sizes would
/// add more to each fork than they save.
[[gnu::constructor]] void useSmallBlocks() {
  for (size_t Size = 16; Size <= 128; Size += 16)
    __interceptor_free(__interceptor_malloc(Size));
}

} // namespace
