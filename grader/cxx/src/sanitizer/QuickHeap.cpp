// A heap for what LLVM and the harness allocate, preloaded in front of AddressSanitizer's.
//
// Like that one, it fills blocks, poisons what lies around them and holds freed ones back, so the
// same accesses are caught. It records no history and lies on huge pages, which halves the cost of
// a case. It explains nothing either: screening.rs runs a case that dies again without it.

#include "QuickHeap.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <iterator>
#include <new>
#include <sys/mman.h>
#include <utility>

extern "C" {
void __asan_get_shadow_mapping(size_t *Scale, size_t *Offset);
void *__interceptor_malloc(size_t);
void *__interceptor_calloc(size_t, size_t);
void *__interceptor_realloc(void *, size_t);
void __interceptor_free(void *);
}

namespace {

constexpr size_t MiB = 1 << 20;
/// What is larger than `LargestBlock`, or comes after the arena is used up, is the sanitizer's.
constexpr size_t ArenaSize = 256 * MiB, LargestBlock = MiB, HugePage = 2 * MiB;
constexpr size_t MostFilled = 8192;
/// This holds a block back for as many runs as the sanitizer's 32 MiB, which the code generator's
/// blocks pass through too. With more, a long history would never see an address used again.
constexpr size_t QuarantineSize = 2 * MiB, MostCounted = 32768;

/// The sanitizer's own fillings, which the lab's hints know.
constexpr uint64_t Fresh = 0xbebebebebebebebe, Stale = 0x5555555555555555;

/// Blocks are made of 16-byte cells, and two bytes of shadow say how much of a cell may be used.
using Shadow = uint16_t;
constexpr size_t CellSize = 16, SmallCells = 32, SizeClasses = 64;
constexpr Shadow Usable = 0, Poisoned = 0xfdfd;

enum class Origin : uint8_t { Malloc = 0xa1, New, NewArray, Freed };

/// The cell before a block, which is also its red zone.
struct alignas(CellSize) Header {
  Header *Next;
  uint32_t Size;
  uint8_t SizeClass;
  Origin From;
  bool IsChecked;
};

/// A block belongs to the thread that frees it, so nothing is locked.
struct ThreadHeap {
  /// By whether they are checked, and then by size class.
  Header *Unused[2][SizeClasses];
  Header *OldestFreed, *NewestFreed;
  size_t Quarantined;
  bool IsUnchecked;
};

[[gnu::tls_model("initial-exec")]] thread_local ThreadHeap Mine;

enum class Stage {
  /// In the warden, and in a job until it loads the submission. Nothing is checked, and a compact
  /// heap is quick to fork.
  BeforeSubmission,
  Screening,
  /// Every new block is the sanitizer's.
  Retired,
} Now;

alignas(CellSize) char Arena[ArenaSize];
std::atomic<size_t> Used;
void *Libc;
size_t ShadowOffset;
const void *SubmissionStart, *SubmissionEnd;

size_t cellsFor(size_t Size) { return (Size + CellSize - 1) / CellSize; }
bool isOurs(const void *Block) { return Block >= Arena && Block < std::end(Arena); }
Header *headerOf(void *Block) { return static_cast<Header *>(Block) - 1; }
char *aligned(char *At, size_t Unit) { return At + -reinterpret_cast<uintptr_t>(At) % Unit; }

Shadow *shadowOf(const void *At) {
  return reinterpret_cast<Shadow *>(reinterpret_cast<uintptr_t>(At) / 8 + ShadowOffset);
}

void fill(void *Block, size_t Size, uint64_t Filling) {
  std::fill_n(static_cast<uint64_t *>(Block), 2 * cellsFor(Size), Filling);
}

/// A byte of shadow stands for eight: 0 if all may be used, else for how many may.
void unpoison(void *Block, size_t Size) {
  auto *Rest = std::fill_n(shadowOf(Block), Size / CellSize, Usable);
  auto *Last = reinterpret_cast<uint8_t *>(Rest);
  if (Size % CellSize >= 8)
    *Last++ = 0;
  if (Size % 8)
    *Last = Size % 8;
}

Header *carve(size_t Cells, bool IsChecked) {
  size_t Offset = Used.fetch_add((1 + Cells) * CellSize);
  if (Offset + (2 + Cells) * CellSize > ArenaSize)
    return nullptr;
  char *Start = Arena + Offset;
  if (IsChecked)
    std::fill_n(shadowOf(Start), 2 + Cells, Poisoned);
  return reinterpret_cast<Header *>(Start);
}

/// Null if the block is for the sanitizer to make, as are all that the submission asks for.
void *allocate(size_t Size, Origin From, const void *Caller) {
  bool IsForSubmission = Caller >= SubmissionStart && Caller < SubmissionEnd;
  if (Now == Stage::Retired || IsForSubmission || Size == 0 || Size > LargestBlock)
    return nullptr;
  size_t Cells = cellsFor(Size), SizeClass = Cells;
  if (Cells > SmallCells) {
    int Bits = 64 - __builtin_clzll(Cells - 1);
    Cells = size_t(1) << Bits;
    SizeClass = SmallCells + Bits;
  }
  bool IsChecked = Now == Stage::Screening && !Mine.IsUnchecked;
  Header *&Unused = Mine.Unused[IsChecked][SizeClass];
  Header *It = Unused ? std::exchange(Unused, Unused->Next) : carve(Cells, IsChecked);
  if (!It)
    return nullptr;
  *It = {nullptr, uint32_t(Size), uint8_t(SizeClass), From, IsChecked};
  if (IsChecked) {
    fill(It + 1, std::min(Size, MostFilled), Fresh);
    unpoison(It + 1, Size);
  }
  return It + 1;
}

size_t weight(Header *It) { return std::min<size_t>(It->Size, MostCounted); }
void reuse(Header *It) { It->Next = std::exchange(Mine.Unused[It->IsChecked][It->SizeClass], It); }

/// `Size` is 0 unless the caller states one.
void release(void *Block, Origin From, size_t Size = 0) {
  Header *It = headerOf(Block);
  if (std::exchange(It->From, Origin::Freed) != From || (Size && Size != It->Size))
    abort();
  if (!It->IsChecked)
    return reuse(It);
  fill(Block, std::min<size_t>(It->Size, MostFilled), Stale);
  std::fill_n(shadowOf(Block), cellsFor(It->Size), Poisoned);
  (Mine.NewestFreed ? Mine.NewestFreed->Next : Mine.OldestFreed) = It;
  Mine.NewestFreed = It;
  if ((Mine.Quarantined += weight(It)) < 2 * QuarantineSize)
    return;
  // Many at once, or each address would pass to the same kind of object in every run.
  while (Mine.Quarantined > QuarantineSize) {
    Mine.Quarantined -= weight(Mine.OldestFreed);
    reuse(std::exchange(Mine.OldestFreed, Mine.OldestFreed->Next));
  }
}

} // namespace

Unchecked::Unchecked() : WasUnchecked(std::exchange(Mine.IsUnchecked, true)) {}
Unchecked::~Unchecked() { Mine.IsUnchecked = WasUnchecked; }

/// `Start` and `End` bound the submission's code.
extern "C" void course_submission_loaded(const void *Start, const void *End, bool IsScreened) {
  Now = IsScreened ? Stage::Screening : Stage::Retired;
  if (!IsScreened)
    return;
  SubmissionStart = Start, SubmissionEnd = End;
  Libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
  size_t Scale;
  __asan_get_shadow_mapping(&Scale, &ShadowOffset);

  // On to where both the blocks and their shadow have huge pages that the warden never touched.
  auto *FreshShadow = aligned(reinterpret_cast<char *>(shadowOf(Arena + Used)), HugePage);
  Used = 8 * (FreshShadow - reinterpret_cast<char *>(shadowOf(Arena)));
  char *FreshBlocks = aligned(Arena + Used, HugePage);
  Used = FreshBlocks - Arena;
  Mine = {};
  madvise(FreshBlocks, ArenaSize - Used, MADV_HUGEPAGE);
  madvise(FreshShadow, (ArenaSize - Used) / 8, MADV_HUGEPAGE);
  hastenCodeGeneration();
}

// What follows is all that LLVM calls. Each passes on by a tail call, which leaves no frame in the
// sanitizer's reports.

#define CALLER __builtin_return_address(0)

void *malloc(size_t Size) noexcept {
  void *Block = allocate(Size, Origin::Malloc, CALLER);
  return Block ? Block : __interceptor_malloc(Size);
}

void *calloc(size_t Count, size_t Each) noexcept {
  size_t Size;
  bool Overflows = __builtin_mul_overflow(Count, Each, &Size);
  void *Block = Overflows ? nullptr : allocate(Size, Origin::Malloc, CALLER);
  if (!Block)
    return __interceptor_calloc(Count, Each);
  fill(Block, Size, 0);
  return Block;
}

void *realloc(void *Old, size_t Size) noexcept {
  if (void *First = Old ? nullptr : allocate(Size, Origin::Malloc, CALLER))
    return First;
  if (!isOurs(Old))
    return __interceptor_realloc(Old, Size);
  void *Block = malloc(Size);
  if (Block) {
    memcpy(Block, Old, std::min<size_t>(Size, headerOf(Old)->Size));
    release(Old, Origin::Malloc);
  }
  return Block;
}

void free(void *Block) noexcept {
  return isOurs(Block) ? release(Block, Origin::Malloc) : __interceptor_free(Block);
}

// The sanitizer looks over every byte that these touch, which is wasted on unchecked blocks.
#define UNCHECKED(Result, Name, Parameters, Arguments)                                             \
  extern "C" Result __interceptor_##Name Parameters;                                               \
  Result Name Parameters noexcept {                                                                \
    if (!Mine.IsUnchecked)                                                                         \
      return __interceptor_##Name Arguments;                                                       \
    static auto *Plain = reinterpret_cast<decltype(&Name)>(dlsym(Libc, #Name));                    \
    return Plain Arguments;                                                                        \
  }

UNCHECKED(void *, memcpy, (void *To, const void *From, size_t Size), (To, From, Size))
UNCHECKED(void *, memmove, (void *To, const void *From, size_t Size), (To, From, Size))
UNCHECKED(void *, memset, (void *To, int Byte, size_t Size), (To, Byte, Size))
UNCHECKED(int, bcmp, (const void *One, const void *Other, size_t Size), (One, Other, Size))
UNCHECKED(size_t, strlen, (const char *Text), (Text))

namespace {

/// The sanitizer's own operator, which has only its mangled name.
template <typename Result, typename... Arguments> struct Operator {
  const char *Name;
  std::atomic<void *> Found = nullptr;

  Result operator()(Arguments... Given) {
    if (!Found)
      Found = dlsym(RTLD_NEXT, Name);
    return reinterpret_cast<Result (*)(Arguments...)>(Found.load())(Given...);
  }
};

} // namespace

void *operator new(size_t Size) {
  static Operator<void *, size_t> Next{"_Znwm"};
  void *Block = allocate(Size, Origin::New, CALLER);
  return Block ? Block : Next(Size);
}

void *operator new[](size_t Size) {
  static Operator<void *, size_t> Next{"_Znam"};
  void *Block = allocate(Size, Origin::NewArray, CALLER);
  return Block ? Block : Next(Size);
}

void *operator new(size_t Size, std::align_val_t Unit, const std::nothrow_t &Tag) noexcept {
  static Operator<void *, size_t, std::align_val_t, const std::nothrow_t &> Next{
      "_ZnwmSt11align_val_tRKSt9nothrow_t"};
  void *Block = size_t(Unit) <= CellSize ? allocate(Size, Origin::New, CALLER) : nullptr;
  return Block ? Block : Next(Size, Unit, Tag);
}

void operator delete(void *Block) noexcept {
  static Operator<void, void *> Next{"_ZdlPv"};
  return isOurs(Block) ? release(Block, Origin::New) : Next(Block);
}

void operator delete(void *Block, size_t Size) noexcept {
  static Operator<void, void *, size_t> Next{"_ZdlPvm"};
  return isOurs(Block) ? release(Block, Origin::New, Size) : Next(Block, Size);
}

void operator delete(void *Block, size_t Size, std::align_val_t Unit) noexcept {
  static Operator<void, void *, size_t, std::align_val_t> Next{"_ZdlPvmSt11align_val_t"};
  return isOurs(Block) ? release(Block, Origin::New, Size) : Next(Block, Size, Unit);
}

void operator delete[](void *Block) noexcept {
  static Operator<void, void *> Next{"_ZdaPv"};
  return isOurs(Block) ? release(Block, Origin::NewArray) : Next(Block);
}

void operator delete[](void *Block, size_t Size) noexcept {
  static Operator<void, void *, size_t> Next{"_ZdaPvm"};
  return isOurs(Block) ? release(Block, Origin::NewArray, Size) : Next(Block, Size);
}
