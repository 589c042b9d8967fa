/* Makes the scalars of an input, and folds what is observed into a digest. A value depends only
   on the seed and on its place, so it stays the same when a block changes its length. */

enum { MaxKeys = 64, MaxDepth = 16 };
/* oracle::Style */
enum { Plain, Small, Wide, Keyed, Extreme, Ascending };

int lw_making;
long lw_index[MaxDepth];
static long Style, KeyCount, Keys[MaxKeys];
static uint64_t Digest, DigestBeforeCall;
static int Listing, Quiet;
static FILE *Results;

#define MIX(State, Value)                                                                          \
  (State = (State ^ (uint64_t)(Value)) * 0x9E3779B97F4A7C15u, State ^= State >> 29)

/* Starts the line for an argument ('<') or a result ('>'). */
static void list(int Kind, const char *Name) {
  fprintf(Results, "%c%c", lw_making ? '<' : '>', Kind);
  for (int Depth = 0; *Name; ++Name) {
    fputc(*Name, Results);
    if (Name[0] == '[' && Name[1] == ']')
      fprintf(Results, "%ld", lw_index[Depth++]);
  }
  fputs(" = ", Results);
}

static int64_t makeInteger(uint64_t Random, int Size, int Signed, long Position) {
  const int Rare = Random % 8 == 0;
  const uint64_t Top = (uint64_t)1 << (Size < 8 ? 8 * Size - 1 : 63);
  Random >>= 3;
  if (Style == Keyed && Rare)
    return Keys[Random % KeyCount];
  if (Style == Extreme && Rare)
    return (Random & 2 ? Top : 0) - (Random & 1);
  if (Style == Small)
    return Random % 8;
  if (Style == Ascending)
    return Position * (1 + Seed % 3);
  if (Style == Wide || Size == 1)
    return Random * 0xD1342543DE82EF95u >>
           (Signed && Size > 2 ? 72 - 8 * (Size < 8 ? Size : 8) : 0);
  return Signed ? (int64_t)(Random % 201) - 100 : (int64_t)(Random % 1000);
}

static double makeFloating(uint64_t Random, long Position) {
  static const double Odd[] = {0.0, -0.0, 0.0, -0.0, INFINITY, -INFINITY, NAN, 1e-40};
  const double Unit = (Random >> 11) * 0x1p-53;
  if (Style == Keyed && Random % 4 == 0)
    return Keys[(Random >> 3) % KeyCount];
  if (Style == Extreme && Random % (Seed % 2 ? 2 : 8) == 0)
    return Odd[(Random >> 3) % (Seed % 2 ? 4 : 8)];
  if (Style == Small)
    return 0.5 + Unit;
  if (Style == Ascending)
    return Position + Unit;
  if (Style == Wide)
    return (2 * Unit - 1) * (1 << Random % 24) / 1024;
  return 2 * Unit - 1;
}

static void storeInteger(void *At, int Size, int64_t Value) {
  if (Size == 1)
    *(int8_t *)At = Value;
  else if (Size == 2)
    *(int16_t *)At = Value;
  else if (Size == 4)
    *(int32_t *)At = Value;
  else
    *(int64_t *)At = Value;
  if (Size == 16)
    ((int64_t *)At)[1] = Value >> 63;
}

static void make(void *At, int Size, int Kind, long Limit, uint64_t Random, long Position) {
  if (Kind != 'f') {
    const int64_t Value = makeInteger(Random, Size, Kind == 's', Position);
    storeInteger(At, Size, Limit ? (int64_t)((uint64_t)Value % Limit) : Value);
  } else if (Size == sizeof(float))
    *(float *)At = makeFloating(Random, Position);
  else if (Size == sizeof(double))
    *(double *)At = makeFloating(Random, Position);
  else
    *(long double *)At = makeFloating(Random, Position);
}

static void observeInteger(const char *Name, const void *At, int Size, int Signed) {
  const int64_t Value = Size == 1   ? *(int8_t *)At
                        : Size == 2 ? *(int16_t *)At
                        : Size == 4 ? *(int32_t *)At
                                    : *(int64_t *)At;
  MIX(Digest, Value);
  if (Size == 16)
    observeInteger(Name, (const int64_t *)At + 1, 8, Signed);
  if (!Listing)
    return;
  list('i', Name);
  if (Signed)
    fprintf(Results, "%lld\n", (long long)Value);
  else
    fprintf(Results, "%llu\n", (unsigned long long)Value & ~0ull >> (Size < 8 ? 64 - 8 * Size : 0));
}

static void observeFloating(const char *Name, const void *At, int Size) {
  const int Long = Size > (int)sizeof(double);
  union {
    double Value;
    uint64_t Bits;
  } Head = {Long ? (double)*(long double *)At : Size == 4 ? *(float *)At : *(double *)At}, Tail;
  /* Compilers swap operands freely, which changes a NaN's sign and payload. */
  const int IsNumber = Head.Value == Head.Value;
  MIX(Digest, IsNumber ? Head.Bits : 1);
  if (Long && isfinite(Head.Value)) {
    Tail.Value = *(long double *)At - Head.Value;
    MIX(Digest, Tail.Bits);
  }
  if (!Listing)
    return;
  list(Size == 4 ? 'f' : 'd', Name);
  fprintf(Results, IsNumber ? "%.*Lg\n" : "nan\n",
          Long        ? DECIMAL_DIG
          : Size == 4 ? 9
                      : 17,
          Long ? *(long double *)At : Head.Value);
}

void lw_scalar(int Site, const char *Name, int Depth, void *At, int Size, int Kind, long Limit) {
  const int Given = Kind < 'a';
  Kind |= 'a' - 'A';
  if (lw_making && Site >= 0) {
    uint64_t Random = Seed * 1024 + Site;
    long Moved = 0;
    for (int Level = 0; Level < Depth; ++Level) {
      MIX(Random, lw_index[Level]);
      Moved |= lw_index[Level];
    }
    MIX(Random, 1);
    MIX(Random, 2);
    if (Given && !Moved)
      storeInteger(At, Size, Limit ? labs(Sites[Site].Value % Limit) : Sites[Site].Value);
    else
      make(At, Size, Kind, Limit, Random, Depth ? lw_index[Depth - 1] : 1);
    if (!Sites[Site].Address) {
      Sites[Site].Address = At;
      Sites[Site].Lone = Given;
    }
    if (++Made > WorkLimit)
      stop(TooLong);
  }
  if (lw_making ? !Listing : Timing)
    return;
  if (Kind == 'f')
    observeFloating(Name, At, Size);
  else
    observeInteger(Name, At, Size, Kind == 's');
}

/* The row is pieced together from runs of one short pattern, each from a place of its own. */
void lw_row(int Site, const char *Name, int Depth, void *At, int Size, int Kind, long Limit,
            long Count) {
  enum { Run = 256, Places = 509 };
  static long double Storage[Run + Places];
  static uint64_t PatternOf;
  char *Pattern = (char *)Storage;
  uint64_t Random = Seed * MaxSites + Site + 1;
  /* The same seed may come with other keys. */
  MIX(Random, Style);
  for (int Key = 0; Key < KeyCount; ++Key)
    MIX(Random, Keys[Key]);
  MIX(Random, Size + Kind + Limit);
  if (PatternOf != Random) {
    PatternOf = Random;
    for (long Index = 0; Index < Run + Places; ++Index)
      make(Pattern + Index * Size, Size, Kind, Limit, MIX(Random, Index), Index);
  }
  Random = PatternOf;
  long Moved = 0;
  for (int Level = 0; Level < Depth; ++Level) {
    MIX(Random, lw_index[Level]);
    Moved |= lw_index[Level];
  }
  for (long First = 0; First < Count; First += Run) {
    const long Length = Count - First < Run ? Count - First : Run;
    const char *From = Pattern + MIX(Random, First) % Places * Size;
    char *To = (char *)At + First * Size;
    if (lw_making) {
      memcpy(To, From, Length * Size);
      if (++Made > WorkLimit)
        stop(TooLong);
    }
    if (lw_making ? !Listing || First || Moved : Timing || !memcmp(To, From, Length * Size))
      continue;
    for (long Index = 0; Index < Length; ++Index)
      if (lw_making || memcmp(To + Index * Size, From + Index * Size, Size)) {
        lw_index[Depth] = First + Index;
        MIX(Digest, Random + Index);
        lw_scalar(-1, Name, 0, To + Index * Size, Size, Kind, Limit);
      }
  }
}

void lw_size(const char *Name, long Size) { observeInteger(Name, &Size, sizeof Size, 1); }

long lw_number(int Site, const char *Name) {
  if (Sites[Site].Value > WorkLimit)
    stop(TooLong);
  if (*Name)
    lw_size(Name, Sites[Site].Value);
  return Sites[Site].Value;
}

void lw_text(const char *Name, const char *Text) {
  if (Listing) {
    list('t', Name);
    fputc('"', Results);
  }
  for (const unsigned char *Each = (const unsigned char *)Text; *Each; ++Each) {
    MIX(Digest, *Each);
    if (Listing)
      fprintf(Results, *Each == '\n' ? "\\n" : *Each < ' ' || *Each > '~' ? "\\%03o" : "%c", *Each);
  }
  if (Listing)
    fputs("\"\n", Results);
}

/* Addresses differ from build to build; places within blocks do not. */
void lw_location(const char *Name, const void *Pointer) {
  if (lw_making)
    return;
  const struct Block *Around = blockAround(Pointer);
  const long Block = !Around ? 0 : inArena(Pointer) ? Around - Blocks + 1 : -Around->Site;
  const long Offset = Around ? (char *)Pointer - Around->Base : Pointer != NULL;
  MIX(Digest, Block);
  MIX(Digest, Offset);
  if (!Listing)
    return;
  list('p', Name);
  if (Around)
    fprintf(Results, "byte %ld of block %ld\n", Offset, Block);
  else
    fputs(Pointer ? "not null\n" : "null\n", Results);
}

void lw_enter(const char *Name, int Pure) {
  if (!Arena)
    abort();
  DigestBeforeCall = Digest;
  Digest = 0;
  Quiet = Pure ? 1 + Listing : 0;
  Listing &= !Pure;
  lw_text("call", Name);
}

void lw_leave(void *Result, int Size, int Kind, long Limit) {
  const uint64_t Arguments = Digest;
  if (Result)
    make(Result, Size, Kind, Limit, Arguments, 1);
  Digest = DigestBeforeCall;
  if (Quiet)
    Listing = Quiet - 1;
  else
    MIX(Digest, Arguments);
}
