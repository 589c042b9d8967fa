// The function around a nest, its caller, and the program around many.
#include "fuzz/Generator.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace loopwright::fuzz {
namespace {

constexpr llvm::StringLiteral Marker = "/* nest ";

constexpr const char *Prelude = R"(#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define TAPS 5
#define SIZE(x) x
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define INSIDE(x, n) ((x) >= 0 && (x) < (n))
#define AT(a, y, x, row) a[(y) * (row) + (x)]
#define UPDATE(target, op, value) do { target op value; } while (0)
#define ARRAY(T, count) (T *)array(sizeof(T), (T)0.5 > 0, count, room)
struct shape { int n, m, p; };
long clamp(long x, long lo, long hi) { return x < lo ? lo : x > hi ? hi : x; }

static struct { char *at; size_t size, count; int real; } blocks[256];
static unsigned long hash, state;
static int used, arrays, overlap;
void trace(long x) { hash = (hash ^ (unsigned long)x) * 1099511628211UL + 1; }
void trace_real(double x) { long bits = 0; if (x == x) memcpy(&bits, &x, 8); trace(bits ^ bits >> 32); }
/* Separate arrays are exact, so that the sanitizer sees any stray access. */
void *array(size_t size, int real, size_t count, size_t room) {
  static const int step[] = {0, 0, 1, 7, -1};
  size_t i;
  int b = 0;
  while (b < used && !(overlap && blocks[b].size == size && blocks[b].real == real)) b++;
  if (b == used) {
    blocks[b].size = size, blocks[b].real = real, blocks[b].count = overlap ? room + 128 : count;
    blocks[used++].at = (char *)malloc(blocks[b].count * size);
    for (i = 0; i < blocks[b].count; i++) {
      int x = (int)((state = state * 6364136223846793005UL + 1) >> 50) - 8192;
      if (!real) memcpy(blocks[b].at + i * size, &x, size);
      else if (size == 4) ((float *)blocks[b].at)[i] = x % 64 ? (float)x / 8191 : -0.0f;
      else ((double *)blocks[b].at)[i] = x % 64 ? x / 8191.0 : -0.0;
    }
  }
  return blocks[b].at + (overlap ? (size_t)(16 + step[overlap] * (arrays++ % 16)) * size : 0);
}
void *rows(void *first, size_t count, size_t bytes) {
  char *table = blocks[used].at = (char *)malloc(count * sizeof first), *row = (char *)first;
  blocks[used].size = blocks[used].count = 0, used++;
  for (; count > 0; row += bytes) memcpy(table + --count * sizeof first, &row, sizeof first);
  return table;
}
static void release(void) {
  size_t i;
  for (arrays = 0; used > 0; free(blocks[used].at))
    for (used--, i = 0; i < blocks[used].count * (blocks[used].real ? 1 : blocks[used].size); i++)
      if (!blocks[used].real) trace(blocks[used].at[i]);
      else trace_real(blocks[used].size == 4 ? ((float *)blocks[used].at)[i] : ((double *)blocks[used].at)[i]);
}
)";

constexpr const char *CxxPrelude = R"(template <typename T> class Grid {
  T *data;
  long width;
public:
  Grid(T *first, long row) : data(first), width(row) {}
  T &operator()(long y, long x) { return data[y * width + x]; }
  T operator()(long y, long x) const { return data[y * width + x]; }
};
)";

/// Each case is n, m, p, the radius and the kind of overlap.
constexpr const char *MainFunction = R"(
int main(int argc, char **argv) {
  static const int cases[][5] = {
    {0, 3, 2, 1, 0}, {1, 1, 1, 0, 0}, {2, 0, 3, 2, 0}, {3, 2, 0, 1, 0}, {5, 7, 3, 2, 0},
    {16, 8, 4, 1, 0}, {17, 33, 5, 3, 0}, {70, 67, 3, 1, 0}, {4, 4, 4, 0, 1}, {19, 18, 2, 1, 1},
    {35, 9, 3, 2, 2}, {9, 34, 3, 0, 3}, {18, 17, 2, 1, 4}};
  size_t nest, c;
  for (nest = argc > 1 ? (size_t)atoi(argv[1]) : 0; nest < sizeof runs / sizeof *runs; nest++) {
    hash = state = 1;
    for (c = 0; c < sizeof cases / sizeof *cases; c++) {
      overlap = cases[c][4];
      runs[nest](cases[c][0], cases[c][1], cases[c][2], cases[c][3]);
      release();
    }
    printf("%lx\n", hash);
    fflush(stdout);
  }
  return 0;
}
)";

bool names(const std::string &Text, const std::string &Word) {
  return llvm::Regex("(^|[^[:alnum:]_>])" + Word + "[^[:alnum:]_]").match(Text);
}

} // namespace

void Generator::chooseStyle(Choices From) {
  const std::vector<CounterType> Types = {{"int", "INT_MIN", "INT_MAX"},
                                          {"size_t", "0", "SIZE_MAX", false, false},
                                          {"long", "LONG_MIN", "LONG_MAX"},
                                          {"unsigned", "0", "UINT_MAX", false, false},
                                          {"short", "SHRT_MIN", "SHRT_MAX"},
                                          {"uint8_t", "0", "UINT8_MAX", true, false},
                                          {"uint16_t", "0", "UINT16_MAX", true, false},
                                          {"int8_t", "INT8_MIN", "INT8_MAX"}};
  const std::vector<Scalar> Mains = {
      {"int", Wrapping - 1}, {"float"}, {"double"}, {"unsigned", Wrapping}, {"T"}};
  Main = Mains[From.weighted({4, 6, 3, 2, isCxx() ? 3U : 0})];
  Wild = From.percent(wants("unroll") || wants("peel") ? 45 : 15);
  SizeStyle = static_cast<Sizes>(From.weighted({6, 1, 1}));
  const unsigned SizeIndex = From.weighted({8, 3, 1, 1});
  SizeType = Types[SizeStyle == Sizes::Fields ? 0 : SizeIndex];
  for (unsigned Level = 0; Level < 4; ++Level) {
    const CounterType Odd = From.pick(Types);
    CounterTypes.push_back(From.percent(Wild ? 50 : 10) ? Odd : SizeType);
  }
  CountersOutside = From.percent(30) || Given.Written == Language::C89;
  Restrict = From.percent(15);
  MayOverlap = !Restrict;
  Padding = From.percent(50) ? 2 : 0;

  const bool Permutes = wants("interchange") || wants("tile") || wants("skew");
  const std::size_t Least = Permutes || wants("jam") ? 2 : 1;
  Depth = std::min<std::size_t>(Least + From.weighted({4, Least == 1 ? 6U : 4, 2, 1}), 4);
  Perfect = From.percent(Permutes ? 75 : 20);
  Parallel = std::clamp<std::size_t>(Depth - From.weighted({Permutes ? 6U : 3, 6, 1}), 1, 3);
  Parallel = std::min(Parallel, Depth);
}

std::vector<std::string> Generator::scalarParameters(const std::string &Body) const {
  std::string All = Body;
  for (const Array &Next : Arrays)
    All += parameter(Next) + " ";
  std::vector<std::string> Used = {"n", "m", "p", "radius", "alpha", "shape"};
  llvm::erase_if(Used, [&](const std::string &Name) { return !names(All, Name); });
  return Used;
}

std::string Generator::function(const std::string &Body) const {
  std::vector<std::string> Parameters;
  for (const std::string &Name : scalarParameters(Body)) {
    const std::string &Type = Name == "alpha" ? Main.Name : SizeType.Name;
    if (Name == "shape")
      Parameters.emplace_back("const struct shape *shape");
    else
      Parameters.push_back((Name == "radius" ? "int" : Type) + " " + Name);
  }
  for (const Array &Next : Arrays)
    Parameters.push_back(parameter(Next));
  return text("{0}int nest@({1}) ", Main.Name == "T" ? "template <typename T>\n" : "",
              Parameters.empty() ? "void" : llvm::join(Parameters, ", ")) +
         "{\n" + Body + "}\n";
}

std::string Generator::caller(const std::string &Body) const {
  const bool Generic = Main.Name == "T";
  std::vector<std::string> Arguments;
  for (const std::string &Name : scalarParameters(Body)) {
    if (Name == "alpha")
      Arguments.emplace_back(isReal() ? "0.75f" : "5");
    else
      Arguments.push_back(Name == "shape" ? "&sizes" : Name);
  }
  std::string Room = "0";
  std::string Before;
  std::string After;
  for (const Array &Next : Arrays) {
    Room += " + " + count(Next);
    Before += allocation(Next, Arguments.emplace_back(), After);
  }
  const std::string Head = "(int n, int m, int p, int radius) {\n";
  std::string Caller =
      (Generic ? "template <typename T> static void run_as@" : "static void run@") + Head;
  Caller += text("  const size_t room = ({0}{1});\n", MayOverlap ? "" : "overlap = 0, ", Room);
  Caller += Before + "  struct shape sizes;\n  sizes.n = n, sizes.m = m, sizes.p = p;\n" +
            "  (void)sizes, (void)radius, (void)room;\n";
  Caller += text("  trace(nest@{0}({1}));\n", Generic ? "<T>" : "", llvm::join(Arguments, ", "));
  Caller += After + "}\n";
  if (Generic)
    Caller += "static void run@" + Head +
              "  run_as@<float>(n, m, p, radius);\n  run_as@<double>(n, m, p, radius);\n}\n";
  return Caller;
}

Nest Generator::nest(Choices From) {
  chooseClauses(From.part());
  chooseStyle(From.part());
  Blocks.emplace_back();
  Locals.push_back({"total", Main, true});
  const Loop Outermost = header(From.part());
  loop(From.part(), Outermost, true);
  if (Choices Second = From.part(); wants("fuse") || (wants("auto") && Second.percent(15)))
    loop(Second.part(), Outermost, false);
  placeDirectives(From.part());

  std::string Top;
  std::string Bottom = names(Text, "done") ? "done:\n" : "";
  Choices Reads = From.part();
  const auto Declare = [&](const std::string &Type, const std::string &Name, bool Real) {
    const bool ReadAfter = Reads.percent(50) || Name == "total";
    if (!names(Text, Name))
      return;
    Top += text("  {0} {1}{2};\n", Type, Name, ReadAfter ? " = 1" : "");
    if (ReadAfter)
      Bottom += text("  {0}{1});\n", Real ? "trace_real(" : "trace((long)", Name);
  };
  for (std::size_t Level = 0; CountersOutside && Level < CounterTypes.size(); ++Level)
    Declare(CounterTypes[Level].Name, std::string(1, "ijkl"[Level]), false);
  for (const char *Name : {"total", "outer1", "outer2", "outer3", "outer4"})
    Declare(Main.Name, Name, isReal());
  const std::string Body = Top + Text + Bottom + "  return 0;\n";
  return {function(Body) + caller(Body), Clauses};
}

Nest generate(Choices From, const Setup &Given) { return Generator(Given).nest(From); }

test::Source programOf(llvm::ArrayRef<Nest> Nests, const Setup &Given) {
  const bool Cxx = Given.Written == Language::Cxx17;
  const char *Standard = Given.Written == Language::C89 ? "-std=c89" : "-std=c11";
  test::Arguments Flags = Given.Flags;
  Flags.emplace_back(Cxx ? "-std=c++17" : Standard);
  std::string Text = "/* Flags: " + llvm::join(Flags, " ") + " */\n";
  // These take longer to compile than a few nests.
  for (const auto &[Use, Header] : {std::pair("fabs", Cxx ? "cmath" : "math.h"),
                                    {"std::vector", "vector"},
                                    {"std::(min|max|clamp|copy)", "algorithm"}})
    if (const llvm::Regex Pattern(Use);
        llvm::any_of(Nests, [&](const Nest &Next) { return Pattern.match(Next.Text); }))
      Text += text("#include <{0}>\n", Header);
  Text += std::string(Cxx ? CxxPrelude : "") + Prelude;
  std::vector<std::string> Runs;
  for (const Nest &Next : Nests) {
    const std::string Number = std::to_string(Runs.size());
    Text += text("\n{0}{1} */\n", Marker, Number) + llvm::join(llvm::split(Next.Text, '@'), Number);
    Runs.push_back("run" + Number);
  }
  Text += "\nstatic void (*const runs[])(int, int, int, int) = {" + llvm::join(Runs, ", ") + "};";
  return {Text + MainFunction, Cxx ? "input.cpp" : "input.c", Flags};
}

std::size_t nestAt(llvm::StringRef Text, unsigned Line) {
  std::size_t Count = 0;
  for (; Line > 0 && !Text.empty(); --Line, Text = Text.split('\n').second)
    Count += Text.starts_with(Marker) ? 1 : 0;
  return Count == 0 ? 0 : Count - 1;
}

} // namespace loopwright::fuzz
