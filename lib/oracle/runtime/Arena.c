/* The memory of an input. Each block has a slot of its own with a wide gap around it, so a stray
   access tells which block is too short. Checked builds call out before every access, and the
   linker routes those calls through here on their way to AddressSanitizer. */

enum { MaxSites = 1024, MaxBlocks = 8192, MaxRegions = 256 };
/* The first six are oracle::Ending. */
enum { Returned, Undefined, Outside, TooLong, Unfit, Died, Grown };

struct Site {
  long Value, Before, Host, Offset;
  /* The least length that the input asks for. */
  long Asked;
  int Sizing;
  /* Where its first block or scalar is, and whether that is a single object. */
  char *Address;
  int Lone;
  /* It points into memory that another site walks. */
  int Borrowed;
};

struct Block {
  char *Low, *High, *Base;
  char *LowestUsed, *HighestUsed;
  long Size;
  int Site, Sizing;
};

static struct Site Sites[MaxSites];
static struct Block Blocks[MaxBlocks];
/* Globals, and what the function allocates. */
static struct Block Regions[MaxRegions];
static struct Block Claim;
static long SiteCount, BlockCount, RegionCount, SlotShift, Seed, Work, Made, WorkLimit;
static char *Arena;
static uintptr_t ArenaSize;
static int Claiming, Calling, Learning, Overlapping, Timing;
static struct {
  long Site, Index, Length, Writes;
} Stray;
static sigjmp_buf Stopped;

static void stop(int Ending) {
  Calling = Claiming = 0;
  siglongjmp(Stopped, Ending);
}

static long floorDiv(long A, long B) { return A / B - (A % B < 0); }
static long ceilDiv(long A, long B) { return -floorDiv(-A, B); }
static int inArena(const void *At) { return (uintptr_t)At - (uintptr_t)Arena < ArenaSize; }

static struct Block *slotOf(const void *At) {
  const long Slot = ((uintptr_t)At - (uintptr_t)Arena) >> SlotShift;
  return &Blocks[Slot < MaxBlocks ? Slot : MaxBlocks - 1];
}

static struct Block *blockAround(const void *At) {
  if (inArena(At))
    return slotOf(At)->Base ? slotOf(At) : NULL;
  struct Block *Ending = NULL;
  for (struct Block *Region = Regions; At && Region < Regions + RegionCount; ++Region) {
    if (Region->Low <= (char *)At && (char *)At < Region->High)
      return Region;
    if (Region->High == At)
      Ending = Region;
  }
  return Ending;
}

static char *newBlock(int Site, int Sizing, long Size, long Before, long Length, long Skew) {
  const long Slot = 1L << SlotShift;
  if (BlockCount == MaxBlocks - 1 || (uintptr_t)BlockCount >= ArenaSize >> SlotShift ||
      Length < 0 || Before + Length > WorkLimit || Before > Slot / 8 / Size ||
      Length > Slot / 8 * 5 / Size)
    stop(TooLong);
  /* Staggered, or all blocks would compete for the same cache sets. */
  char *Base = Arena + BlockCount * Slot + Slot / 4 + BlockCount % 61 * 320 + Skew;
  Blocks[BlockCount++] = (struct Block){
      Base - Before * Size, Base + Length * Size, Base, Base, Base, Size, Site, Sizing};
  if (!Sites[Site].Address) {
    Sites[Site].Address = Base;
    Sites[Site].Lone = Sizing == LW_SINGLE;
  }
  return Base;
}

static void clearBlocks(void) {
  for (struct Block *Each = Blocks; Each < Blocks + BlockCount; ++Each) {
    memset(Each->Low, 0, Each->High - Each->Low);
    *Each = (struct Block){0};
  }
  BlockCount = RegionCount = 0;
}

static char *overlap(struct Site *Guest, long Size) {
  const struct Site *Host = &Sites[Guest->Host];
  if (!Host->Address || (Host->Lone && (Guest->Value > 1 || Guest->Before || Guest->Offset)))
    stop(Unfit);
  char *Base = Host->Address + Guest->Offset * Size;
  char *Low = Base - Guest->Before * Size, *High = Base + Guest->Value * Size;
  struct Block *Shared = blockAround(Host->Address);
  Guest->Borrowed = Host->Lone || !Shared || Shared->Sizing > LW_GIVEN || Shared->Size != Size ||
                    Sites[Shared->Site].Sizing == LW_FIXED;
  if (!Shared || (Guest->Borrowed ? Low < Shared->Low || High > Shared->High
                                  : slotOf(Low) != Shared || slotOf(High) != Shared))
    stop(Unfit);
  Shared->Low = Low < Shared->Low ? Low : Shared->Low;
  Shared->High = High > Shared->High ? High : Shared->High;
  return Base;
}

void *lw_block(int Site, long Size, int Sizing) {
  struct Site *Own = &Sites[Site];
  Own->Sizing = Sizing;
  if (Sizing == LW_SINGLE)
    Own->Value = 1;
  if (Overlapping && Own->Host >= 0 && (Own->Host != Site || Own->Address))
    return overlap(Own, Size);
  /* Some arrays of numbers are aligned no better than their elements. */
  const long Skew = Seed % 4 == 3 && Size <= 8 && Sizing != LW_SINGLE ? Size : 0;
  return newBlock(Site, Sizing, Size ? Size : 1, Own->Before, Own->Value, Skew);
}

void lw_store(void *Holder, const void *Pointer) { *(const void **)Holder = Pointer; }

long lw_first(int Site, const void *Pointer, long Size) {
  const struct Block *Around = blockAround(Pointer);
  return Around && Size && !Sites[Site].Borrowed ? ceilDiv(Around->Low - (char *)Pointer, Size) : 0;
}

long lw_last(int Site, const void *Pointer, long Size) {
  const struct Block *Around = blockAround(Pointer);
  return Around && Size && !Sites[Site].Borrowed ? floorDiv(Around->High - (char *)Pointer, Size)
                                                 : 0;
}

static void addRegion(void *At, long Size, int Number) {
  if (At && RegionCount < MaxRegions)
    Regions[RegionCount++] =
        (struct Block){At, (char *)At + Size, At, .Site = Number, .Sizing = LW_FIXED};
}

void lw_global(int Site, const void *At, long Size) {
  Sites[Site].Address = (char *)At;
  if (lw_making)
    addRegion((void *)At, Size, Site);
}

void lw_claim(int Site, long Size, int Sizing) {
  Claim = (struct Block){.Site = Site, .Size = Size, .Sizing = Sizing};
  /* A container's block may grow, but no other pointer can reach beyond it. */
  Sites[Site].Sizing = LW_FIXED;
  Claiming = 1;
}

void lw_unclaim(void) { Claiming = 0; }

static void stray(const struct Block *Near, char *At, long Size, int Writes) {
  if (!Near->Base)
    stop(Undefined);
  struct Site *Own = &Sites[Near->Site];
  const long First = floorDiv(At - Near->Base, Near->Size);
  const long End = ceilDiv(At + Size - Near->Base, Near->Size);
  Stray.Site = Near->Site;
  Stray.Index = At < Near->Low ? First : End - 1;
  Stray.Length = (Near->High - Near->Base) / Near->Size;
  Stray.Writes = Writes;
  if (!Learning || Overlapping || Near->Sizing > (At < Near->Low ? LW_LEARNT : LW_GIVEN))
    stop(Outside);
  if (At < Near->Low)
    Own->Before = -2 * First;
  else
    Own->Value = Near->Sizing == LW_LEARNT ? 3 * End : 2 * End;
  stop(Grown);
}

static void touch(char *At, long Size, int Writes) {
  if (!Calling || Size <= 0)
    return;
  struct Block *Near = slotOf(At);
  char *End = At + Size;
  if (At < Near->Low || End > Near->High)
    stray(Near, At, Size, Writes);
  if (At < Near->LowestUsed)
    Near->LowestUsed = At;
  if (End > Near->HighestUsed)
    Near->HighestUsed = End;
  if (++Work > WorkLimit)
    stop(TooLong);
}

/* The C library writes unseen, as in sprintf. What it leaves behind a block counts as a use. */
static void findUnseenWrites(void) {
  static const char Clean[16];
  for (struct Block *Each = Blocks; Each < Blocks + BlockCount; ++Each) {
    if (!memcmp(Each->High, Clean, sizeof Clean))
      continue;
    char *End = Each->High;
    while (memcmp(End, Clean, sizeof Clean))
      End += sizeof Clean;
    memset(Each->High, 0, End - Each->High);
    Sites[Each->Site].Asked = ceilDiv(End - Each->Base, Each->Size);
    stray(Each, Each->High, End - Each->High, 1);
  }
}

/* Cuts each block down to what was used. A container's length may steer the function, so the
   caller can leave those alone. */
static int trim(int Containers) {
  int Changed = 0;
  for (int Site = 0; Site < SiteCount; ++Site) {
    long Length = Sites[Site].Asked, Before = 0, Found = 0;
    for (const struct Block *Each = Blocks; Each < Blocks + BlockCount; ++Each) {
      if (Each->Site != Site || Each->Sizing > (Containers ? LW_GIVEN : LW_LEARNT))
        continue;
      const long Above = ceilDiv(Each->HighestUsed - Each->Base, Each->Size);
      const long Below = ceilDiv(Each->Base - Each->LowestUsed, Each->Size);
      Length = Above > Length ? Above : Length;
      Before = Below > Before ? Below : Before;
      Found = 1;
    }
    if (Found && (Length != Sites[Site].Value || Before != Sites[Site].Before)) {
      Sites[Site].Value = Length;
      Sites[Site].Before = Before;
      Changed = 1;
    }
  }
  return Changed;
}

/* An unchecked build learns lengths to the page, from the pages that are now in memory. */
static int growToResidentPages(void) {
  const long Page = sysconf(_SC_PAGESIZE), Pages = (1L << SlotShift) / Page;
  unsigned char *Resident = malloc(Pages);
  int Changed = 0;
  for (const struct Block *Each = Blocks; Each < Blocks + BlockCount; ++Each) {
    char *Slot = Arena + ((Each - Blocks) << SlotShift);
    long Last = mincore(Slot, Pages * Page, Resident) ? 0 : Pages - 1;
    while (Last > 0 && !(Resident[Last] & 1))
      --Last;
    const long Length = (Slot + (Last + 1) * Page - Each->Base) / Each->Size;
    if (Length > Sites[Each->Site].Value && Each->Sizing <= LW_GIVEN &&
        Slot + Last * Page >= Each->High) {
      Sites[Each->Site].Value = Length;
      Changed = 1;
    }
  }
  free(Resident);
  return Changed;
}

#define WRAP(Result, Name, ...)                                                                    \
  Result __real_##Name(__VA_ARGS__) __attribute__((weak));                                         \
  Result __wrap_##Name(__VA_ARGS__)

#define WRAP_ACCESS(Name, Bytes, Writes)                                                           \
  WRAP(void, __asan_##Name##_noabort, char *At, long Size) {                                       \
    if ((uintptr_t)At - (uintptr_t)Arena < ArenaSize)                                              \
      touch(At, Bytes, Writes);                                                                    \
    else if (__real___asan_##Name##_noabort)                                                       \
      __real___asan_##Name##_noabort(At, Size);                                                    \
  }
#define WRAP_ACCESSES(Suffix, Bytes)                                                               \
  WRAP_ACCESS(load##Suffix, Bytes, 0)                                                              \
  WRAP_ACCESS(store##Suffix, Bytes, 1)
WRAP_ACCESSES(1, 1)
WRAP_ACCESSES(2, 2)
WRAP_ACCESSES(4, 4)
WRAP_ACCESSES(8, 8)
WRAP_ACCESSES(16, 16)
WRAP_ACCESSES(N, Size)

static void touchRange(const void *At, size_t Size, int Writes) {
  if (inArena(At))
    touch((char *)At, Size < ArenaSize / 4 ? Size : ArenaSize / 4, Writes);
}

#define WRAP_PAIR(Result, Name, Writes)                                                            \
  WRAP(Result, Name, void *To, const void *From, size_t Size) {                                    \
    touchRange(From, Size, 0);                                                                     \
    touchRange(To, Size, Writes);                                                                  \
    return __real_##Name(To, From, Size);                                                          \
  }
#define WRAP_FILL(Name)                                                                            \
  WRAP(void *, Name, void *To, int Byte, size_t Size) {                                            \
    touchRange(To, Size, 1);                                                                       \
    return __real_##Name(To, Byte, Size);                                                          \
  }
WRAP_PAIR(int, memcmp, 0)
WRAP_PAIR(void *, memcpy, 1)
WRAP_PAIR(void *, memmove, 1)
WRAP_PAIR(void *, __asan_memcpy, 1)
WRAP_PAIR(void *, __asan_memmove, 1)
WRAP_FILL(memset)
WRAP_FILL(__asan_memset)

WRAP(size_t, strlen, const char *Text) {
  const size_t Length = __real_strlen(Text);
  touchRange(Text, Length + 1, 0);
  return Length;
}

static void *claimed(size_t Bytes, size_t Alignment) {
  const long Size = Claim.Size && Bytes % Claim.Size == 0 ? Claim.Size : 1;
  const long Length = Claim.Sizing == LW_GIVEN ? Sites[Claim.Site].Value : (long)(Bytes / Size);
  const long Skew = -(BlockCount % 61 * 320) & (Alignment - 1);
  return newBlock(Claim.Site, Claim.Sizing, Size, 0, Length, Skew);
}

/* Zeroed, so that what the function leaves unwritten is the same in both versions. */
static void *noted(void *At, size_t Bytes) {
  if (Calling && !Timing && At) {
    addRegion(At, Bytes, 0);
    memset(At, 0, Bytes);
  }
  return At;
}

static int needsRelease(void *At) {
  for (long Each = 0; Calling && Each < RegionCount; ++Each)
    if (Regions[Each].Base == At)
      Regions[Each] = Regions[--RegionCount];
  return !inArena(At);
}

#define WRAP_ALLOCATION(Name, Bytes, Alignment)                                                    \
  WRAP(void *, Name, size_t First, size_t Second) {                                                \
    return Claiming ? claimed(Bytes, Alignment) : noted(__real_##Name(First, Second), Bytes);      \
  }
#define WRAP_RELEASE(Name)                                                                         \
  WRAP(void, Name, void *At, size_t Second, size_t Third) {                                        \
    if (needsRelease(At))                                                                          \
      __real_##Name(At, Second, Third);                                                            \
  }
WRAP_ALLOCATION(malloc, First, 1)
WRAP_ALLOCATION(calloc, (First * Second), 1)
WRAP_ALLOCATION(aligned_alloc, Second, First)
WRAP_RELEASE(free)
/* The forms of operator new and operator delete. */
WRAP_ALLOCATION(_Znwm, First, 1)
WRAP_ALLOCATION(_Znam, First, 1)
WRAP_ALLOCATION(_ZnwmSt11align_val_t, First, Second)
WRAP_ALLOCATION(_ZnamSt11align_val_t, First, Second)
WRAP_RELEASE(_ZdlPv)
WRAP_RELEASE(_ZdaPv)
WRAP_RELEASE(_ZdlPvm)
WRAP_RELEASE(_ZdaPvm)
WRAP_RELEASE(_ZdlPvSt11align_val_t)
WRAP_RELEASE(_ZdaPvSt11align_val_t)
WRAP_RELEASE(_ZdlPvmSt11align_val_t)
WRAP_RELEASE(_ZdaPvmSt11align_val_t)

WRAP(int, posix_memalign, void **Result, size_t Alignment, size_t Bytes) {
  if (Claiming) {
    *Result = claimed(Bytes, Alignment);
    return 0;
  }
  const int Error = __real_posix_memalign(Result, Alignment, Bytes);
  noted(Error ? NULL : *Result, Bytes);
  return Error;
}

WRAP(void *, realloc, void *At, size_t Bytes) {
  const struct Block *Known = blockAround(At);
  if (!Known && (At || !Calling))
    return __real_realloc(At, Bytes);
  const size_t Kept = Known ? (size_t)(Known->High - (char *)At) : 0;
  void *Moved = malloc(Bytes);
  if (Moved && At) {
    memcpy(Moved, At, Kept < Bytes ? Kept : Bytes);
    free(At);
  }
  return Moved;
}
