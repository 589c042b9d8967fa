/* The entry point of every program that the oracle builds. With LW_INPUTS naming a file, it runs
   each line of that file through a driver and prints a line of results; oracle/Input.cpp has the
   formats. Otherwise it runs the user's main. */
#define _GNU_SOURCE
#include <errno.h>
#include <float.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "Interface.h"

#include "Arena.c"
#include "Values.c"

enum { MaxPieces = 1 << 16, MaxLoops = 256, MaxAttempts = 64, CostOfDeath = 50000 };
/* oracle::Mode */
enum { Learn = 1, List = 2, Isolate = 4, IgnoreErrno = 8, StopAtFailure = 16, Time = 32 };

extern void (*const lw_drivers[])(void);
extern int (*const lw_main)(int, char **, char **);

static char Hit[MaxPieces];
static int LastHit;
static struct {
  long Trips, Multiple;
} Loops[MaxLoops];
static long Driver, Mode, Budget, Nanoseconds;
static int Capture;
/* Shared with the worker, and so known after its death. */
static struct Progress {
  long Position, Number, Spent, Running, Failed;
} *Progress;

int lw_hit(int Piece, const char *Mark) {
  (void)Mark;
  Hit[Piece] = 1;
  if (Piece > LastHit)
    LastHit = Piece;
  if (Calling && ++Work > WorkLimit)
    stop(TooLong);
  return 0;
}

int lw_assume(int Holds) {
  if (Calling && !Holds)
    stop(Unfit);
  return 0;
}

int lw_count_trips(int Loop, long Multiple) {
  lw_assume(!Loops[Loop].Multiple || Loops[Loop].Trips % Loops[Loop].Multiple == 0);
  Loops[Loop].Trips = 0;
  Loops[Loop].Multiple = Multiple;
  return 0;
}

int lw_trip(int Loop) { return ++Loops[Loop].Trips, 0; }

static long now(void) {
  struct timespec Clock;
  clock_gettime(CLOCK_MONOTONIC, &Clock);
  return Clock.tv_sec % 100000 * 1000000000ull + Clock.tv_nsec;
}

void lw_begin(void) {
  lw_making = 0;
  Digest = 0;
  srand(1);
  Calling = 1;
  Nanoseconds -= now();
  errno = 0;
}

void lw_end(void) {
  const int Error = errno;
  Nanoseconds += now();
  for (int Loop = 0; Loop < MaxLoops; ++Loop)
    if (Loops[Loop].Multiple)
      lw_count_trips(Loop, 0);
  Calling = 0;
  if (Learning && !Timing)
    findUnseenWrites();
  if (!(Mode & IgnoreErrno))
    lw_size("errno", Error);
}

static void drainOutput(void (*Consume)(char *Text, long Length)) {
  char Text[4097];
  fflush(stdout);
  if (lseek(Capture, 0, SEEK_CUR) == 0)
    return;
  long Length;
  for (long At = 0; Consume && (Length = pread(Capture, Text, sizeof Text - 1, At)) > 0;
       At += Length)
    Consume(Text, Length);
  if (ftruncate(Capture, 0) || lseek(Capture, 0, SEEK_SET))
    abort();
}

static void observeOutput(char *Text, long Length) {
  Text[Length] = 0;
  for (char *Part = Text; Part <= Text + Length; Part += strlen(Part) + 1)
    lw_text("output", Part);
}

static void passOnReport(char *Text, long Length) { fwrite(Text, 1, Length, stderr); }

static int attempt(void) {
  clearBlocks();
  memset(Hit, 0, LastHit + 1);
  memset(Loops, 0, sizeof Loops);
  for (struct Site *Each = Sites; Each < Sites + SiteCount; ++Each)
    Each->Address = NULL, Each->Borrowed = 0;
  Work = Made = Nanoseconds = 0;
  lw_making = 1;
  const int Ending = sigsetjmp(Stopped, 0);
  if (Ending == Returned)
    lw_drivers[Driver]();
  drainOutput(Ending == Returned ? observeOutput : NULL);
  Progress->Spent += Work + Made + 100;
  return Ending;
}

/* Finds the lengths on which the function stays in bounds, with all blocks apart. */
static int learn(void) {
  int Trims = 0, Ending = Grown;
  for (int Count = 0; Count < MaxAttempts && Ending == Grown; ++Count) {
    Ending = attempt();
    if (Ending == Returned && Trims < 2 && (Timing ? growToResidentPages() : trim(Trims == 0))) {
      ++Trims;
      Ending = Grown;
    }
  }
  return Ending == Grown ? Outside : Ending;
}

/* The shortest of the calls that fit in a fiftieth of a second. */
static int measure(void) {
  long Best = -1;
  for (const long Started = now(); Best < 0 || labs(now() - Started) < 20000000;) {
    const int Ending = attempt();
    if (Ending != Returned)
      return Ending;
    Best = Best < 0 || Nanoseconds < Best ? Nanoseconds : Best;
  }
  Work = Best;
  return Returned;
}

static int runInput(void) {
  int Overlaps = 0;
  for (int Site = 0; Site < SiteCount; ++Site)
    Overlaps |= Sites[Site].Host >= 0;
  Learning = Mode & Learn;
  Listing = (Mode & List) != 0;
  Timing = Mode & Time;
  Overlapping = 0;
  if (Learning) {
    const int Ending = learn();
    if (Ending != Returned || !(Overlaps || Timing))
      return Ending;
  }
  Overlapping = 1;
  if (Timing)
    return measure();
  int Ending = attempt();
  /* What a call leaves in its static variables shows in the next one. */
  if (Ending == Returned && (Mode & Isolate)) {
    uint64_t First = Digest;
    Ending = attempt();
    Digest = MIX(First, Digest);
  }
  return Ending;
}

static void printHits(FILE *To) {
  for (int Piece = 1; Piece <= LastHit; ++Piece)
    if (Hit[Piece])
      fprintf(To, " %d", Piece);
  fputc('\n', To);
  fflush(To);
}

static void printResult(int Ending) {
  fprintf(Results, "= %ld %d %ld %lld %ld %ld %ld %ld %ld", Progress->Number, Ending, Work,
          (long long)Digest, Stray.Site, Stray.Index, Stray.Length, Stray.Writes, SiteCount);
  for (int Site = 0; Site < SiteCount; ++Site)
    fprintf(Results, " %ld %ld", Sites[Site].Value, Sites[Site].Before);
  printHits(Results);
  Progress->Running = 0;
  Progress->Failed = Ending != Returned && (Mode & StopAtFailure);
}

static long next(const char *Inputs) {
  char *End;
  const long Value = strtol(Inputs + Progress->Position, &End, 10);
  Progress->Position = End - Inputs;
  return Value;
}

static int hasMore(const char *Inputs) {
  return Inputs[Progress->Position + 1] && Progress->Spent < Budget && !Progress->Failed;
}

static void readInput(const char *Inputs) {
  clearBlocks();
  Progress->Number = next(Inputs);
  Driver = next(Inputs);
  Seed = next(Inputs);
  Style = next(Inputs);
  SlotShift = next(Inputs) - (sizeof(void *) < 8 ? 3 : 0);
  WorkLimit = next(Inputs);
  KeyCount = next(Inputs);
  for (int Key = 0; Key < KeyCount; ++Key)
    Keys[Key] = next(Inputs);
  SiteCount = next(Inputs);
  for (struct Site *Each = Sites; Each < Sites + SiteCount; ++Each) {
    Each->Asked = Each->Value = next(Inputs);
    Each->Before = next(Inputs);
    Each->Host = next(Inputs);
    Each->Offset = next(Inputs);
  }
}

static void onTrap(int Signal) {
  (void)Signal;
  stop(Undefined);
}

static void work(const char *Inputs) {
  const struct sigaction Trap = {.sa_handler = onTrap, .sa_flags = SA_NODEFER};
  sigaction(SIGILL, &Trap, NULL);
  sigaction(SIGTRAP, &Trap, NULL);
  dup2(Capture, 1);
  dup2(Capture, 2);
  do {
    readInput(Inputs);
    const long Seconds = 2 + (WorkLimit < 1000000000 ? WorkLimit / 20000000 : 60);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {Seconds, 0}}, NULL);
    alarm(6 * Seconds);
    Progress->Running = 1;
    printResult(runInput());
  } while (hasMore(Inputs) && !(Mode & Isolate));
  _exit(0);
}

/* Two gibibytes beyond the address space that is taken at the start. */
static void limitMemory(void) {
  FILE *Usage = fopen("/proc/self/statm", "r");
  unsigned long long Pages;
  if (Usage && fscanf(Usage, "%llu", &Pages) == 1) {
    const rlim_t Bytes = Pages * sysconf(_SC_PAGESIZE) + (2ull << 30);
    setrlimit(RLIMIT_AS, &(struct rlimit){Bytes, Bytes});
  }
  if (Usage)
    fclose(Usage);
}

static int serve(const char *Path) {
  FILE *File = fopen(Path, "r"), *Captured = fopen("captured", "w+");
  char *Inputs = NULL;
  size_t Capacity = 0;
  const uintptr_t Size = (uintptr_t)1 << (sizeof(void *) < 8 ? 30 : 33);
  const int Access = PROT_READ | PROT_WRITE;
  Arena = mmap(NULL, Size, Access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  Progress = mmap(NULL, sizeof *Progress, Access, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (!File || !Captured || Arena == MAP_FAILED || getdelim(&Inputs, &Capacity, 0, File) < 0) {
    perror("the driver cannot start");
    return 1;
  }
  madvise(Arena, Size, MADV_NOHUGEPAGE);
  ArenaSize = Size;
  limitMemory();
  Capture = fileno(Captured);
  Results = fdopen(dup(1), "w");
  Mode = next(Inputs);
  Budget = next(Inputs);
  while (hasMore(Inputs)) {
    int Status;
    const pid_t Worker = fork();
    if (Worker == 0)
      work(Inputs);
    if (waitpid(Worker, &Status, 0) != Worker)
      return 1;
    if (!Progress->Running)
      continue;
    const int Signal = WIFSIGNALED(Status) ? WTERMSIG(Status) : 0;
    const int Hung = Signal == SIGPROF || Signal == SIGALRM;
    Progress->Spent += Hung ? Budget / 2 : CostOfDeath;
    drainOutput(passOnReport);
    Work = Signal;
    fputc('\n', Results);
    printResult(Hung ? TooLong : Died);
  }
  _exit(0);
}

__attribute__((destructor)) static void saveHits(void) {
  FILE *To = !Arena && getenv("LW_HITS") ? fopen(getenv("LW_HITS"), "a") : NULL;
  if (To)
    printHits(To);
}

int __wrap_main(int Count, char **Arguments, char **Environment) {
  if (getenv("LW_INPUTS"))
    return serve(getenv("LW_INPUTS"));
  limitMemory();
  /* The two versions have different paths, and programs print theirs. */
  static char Name[] = "program";
  Arguments[0] = Name;
  return lw_main(Count, Arguments, Environment);
}
