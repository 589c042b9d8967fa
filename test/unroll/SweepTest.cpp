// Holds the trip arithmetic against the original loop, for every pair of 8-bit values and for
// wider types at their limits.
#include "support/Rewrite.h"

#include <llvm/ADT/StringExtras.h>

#include <map>
#include <random>

namespace loopwright::test {
namespace {

using Words = std::vector<std::string>;

std::string filled(std::string Text, const std::map<std::string, std::string> &Holes) {
  for (const auto &[Hole, Value] : Holes)
    for (std::size_t At = 0; (At = Text.find(Hole, At)) != std::string::npos; At += Value.size())
      Text.replace(At, Hole.size(), Value);
  return Text;
}

/// `$step` and `$back` move `i` and `n`, and `$post` is a postfix step.
const std::string ForLoop = "for (i = from; i $cmp n; $step) { $body }";
const Words OtherForms = {
    "for (i = 0; i $cmp n; $step) { $body }",
    "for (i = 4; i $cmp n; $step) { $body }",
    "for (i = from; i $cmp 9; $step) { $body }",
    "for (i = 4; i $cmp 11; $step) { $body }",
    "for (i = from & 15; i $cmp (n & 7); $step) { $body }",
    "for (i = from; i $cmp n; $stride) { $body }",
    "for (i = from; i $cmp n; $step, $back) { $body }",
    "while (i $cmp n) { $step; $body }",
    "while ($post $cmp n) { $body }",
    "while (($step) $cmp n) { $body }",
    "do { $body $step; } while (i $cmp n);",
    "do { $body } while ($post $cmp n);",
    "do { $body } while (($step) $cmp n);",
};

struct Family {
  std::string Form;
  std::string Counter;
  std::string Bound;
  std::string Comparison;
  int Step = 1;
  bool Breaks = false;
  /// Each gives a copy of the loop.
  Words Directives = {};
};

/// The reference counts its iterations and notices overflow, so that inputs on which the loop is
/// endless or undefined are left out.
constexpr const char *Prelude = R"(
#include <stdint.h>
#include <stdio.h>
#define COUNT(a) (sizeof(a) / sizeof((a)[0]))
#define UNDEFINED(x) (sizeof(x) >= sizeof(int) && (__typeof__(x))-1 < 1)
#define MOVE(x, by) (bad |= __builtin_add_overflow(x, by, &x) && UNDEFINED(x), x)
#define POST(x, by) (old = x, (void)MOVE(x, by), old)
static unsigned long checked, wrong;
static void report(int family, int copy, long long from, long long n) {
  if (wrong++ < 10)
    printf("family %d, copy %d: from %lld to %lld\n", family, copy, from, n);
}
)";

constexpr const char *Function = R"(
static uint64_t $name($counter from, $bound n, int by, unsigned stop) {
  uint64_t h = 1;
  unsigned trips = 0;
  int bad = 0;
  $counter i = from, old = 0;
  (void)by, (void)stop, (void)trips, (void)old;
$loop
  return bad ? 0 : (h * 31 + (uint64_t)i + (uint64_t)n) | 1u << 31;
}
)";

constexpr const char *Check = R"(
static void check$id(void) {
  static uint64_t (*const copies[])($counter, $bound, int, unsigned) = {$copies};
  for (unsigned a = 0; a < COUNT(values); a++)
    for (unsigned b = 0; b < COUNT(values); b++) {
      const $counter from = ($counter)values[a];
      const $bound n = ($bound)values[b];
      const unsigned stop = 1 + (a * 7 + b * 3) % 29;
      const uint64_t wanted = reference$id(from, n, $by, stop);
      for (unsigned k = 0; wanted && k < COUNT(copies); k++, checked++)
        if (copies[k](from, n, $by, stop) != wanted)
          report($id, (int)k, (long long)from, (long long)n);
    }
}
)";

std::string textOf(const Family &Loops, const std::string &Id) {
  const std::string By = std::to_string(std::abs(Loops.Step));
  const std::string Sign = Loops.Step < 0 ? "-" : "+";
  const std::string Back = Loops.Step < 0 ? "+" : "-";
  const std::string Body = std::string("h = h * 31 + (uint64_t)i;") +
                           (Loops.Breaks ? " if (++trips == stop) break;" : "");
  const auto FunctionOf = [&](const std::string &Name, const std::string &Loop) {
    return filled(Function,
                  {{"$name", Name}, {"$loop", filled(Loop, {{"$cmp", Loops.Comparison}})}});
  };
  const std::string Limit = Loops.Breaks ? "bad" : "bad || ++trips > 300";
  std::string Text = FunctionOf(
      "reference" + Id, filled(Loops.Form, {{"$step", "(void)0, MOVE(i, " + Sign + By + ")"},
                                            {"$stride", "MOVE(i, " + Sign + "by)"},
                                            {"$back", "MOVE(n, " + Back + "1)"},
                                            {"$post", "POST(i, " + Sign + "1)"},
                                            {"$body", "if (" + Limit + ") return 0; " + Body}}));
  Words Names;
  for (const std::string &Directive : Loops.Directives) {
    Names.push_back("copy" + Id + "_" + std::to_string(Names.size()));
    Text += FunctionOf(Names.back(), "#pragma loopwright " + Directive + "\n  " +
                                         filled(Loops.Form, {{"$step", "i " + Sign + "= " + By},
                                                             {"$stride", "i " + Sign + "= by"},
                                                             {"$back", "n" + Back + Back},
                                                             {"$post", "i" + Sign + Sign},
                                                             {"$body", Body}}));
  }
  Text += filled(Check, {{"$id", Id}, {"$copies", llvm::join(Names, ", ")}, {"$by", By}});
  return filled(Text, {{"$counter", Loops.Counter}, {"$bound", Loops.Bound}});
}

/// Returns the number of loops that were unrolled with no test between their copies.
std::size_t sweep(const std::vector<Family> &Families, const Words &Values, const Build &How) {
  std::string Text =
      Prelude + ("static const uint64_t values[] = {" + llvm::join(Values, ", ") + "};");
  std::string Calls;
  for (std::size_t Id = 0; Id < Families.size(); ++Id) {
    Text += textOf(Families[Id], std::to_string(Id));
    Calls += "  check" + std::to_string(Id) + "();\n";
  }
  Text += "int main(void) {\n" + Calls + "  printf(\"%lu wrong of %s\\n\", wrong, " +
          "checked > 10000 ? \"many\" : \"few\");\n}\n";
  const Arguments Flags = {"-Wno-sign-compare", "-Wno-unused-value"};
  const Rewrite Result = rewrite({.Text = Text, .Flags = Flags});
  EXPECT_EQ(Result.Status, 0) << Result.Diagnostics;
  const Process Ran = compileAndRun({.Text = Result.Text, .Flags = Flags}, How);
  EXPECT_EQ(Ran.Out, "0 wrong of many\n") << Ran;
  for (std::size_t Id = 0; Id < Families.size(); ++Id)
    EXPECT_FALSE(llvm::StringRef(Ran.Out).contains("family " + std::to_string(Id) + ","))
        << textOf(Families[Id], std::to_string(Id));

  std::size_t Counted = 0;
  for (const ReportedLoop &Loop : Result.Loops) {
    // Only a single `unroll(N)` takes every loop: a short one leaves none for a second.
    const bool MayRefuse = Loop.Directive.starts_with("peel") || Loop.Directive == "unroll(full)" ||
                           Loop.Directive == "unroll(2) unroll(3)";
    EXPECT_TRUE(Loop.Status == "applied" || (MayRefuse && Loop.Code != "internal")) << Loop.Reason;
    const bool Tested = llvm::StringRef(llvm::join(Loop.Remarks, " ")).contains("exit test");
    Counted += Loop.Status == "applied" && !Tested ? 1 : 0;
  }
  return Counted;
}

const Words UpComparisons = {"<", "<=", "!="};
const Words DownComparisons = {">", ">=", "!="};

TEST(Sweep, EveryPairOfEightBitValues) {
  const Words Directives = {"unroll(2)", "unroll(3) remainder(prolog)", "unroll(4)",
                            "unroll(4) remainder(prolog, unrolled)",
                            "unroll(5) remainder(unrolled)"};
  std::vector<Family> Families;
  for (const char *Type : {"int8_t", "uint8_t"})
    for (const int Step : {1, 2, 3, -1, -4, -7})
      for (const std::string &Comparison : Step > 0 ? UpComparisons : DownComparisons)
        Families.push_back({ForLoop, Type, Type, Comparison, Step, false, Directives});
  Words Values;
  for (int Value = 0; Value < 256; ++Value)
    Values.push_back(std::to_string(Value));
  EXPECT_EQ(sweep(Families, Values, {Build::Family::Gcc, {"-O1"}}),
            Families.size() * Directives.size());
}

void sweepAtRandom(unsigned Seed, std::size_t Count) {
  std::mt19937 Random(Seed);
  const auto Pick = [&](const auto &From) { return From[Random() % From.size()]; };
  const Words Types = {"int8_t",  "uint8_t",  "int16_t", "uint16_t", "int32_t",
                       "int32_t", "uint32_t", "int64_t", "uint64_t"};
  const Words Directives = {"unroll(2)",
                            "unroll(4)",
                            "unroll(full)",
                            "unroll(3) remainder(prolog)",
                            "unroll(4) remainder(unrolled)",
                            "unroll(2) remainder(prolog)",
                            "unroll(6) remainder(prolog, unrolled)",
                            "unroll(2) unroll(3)",
                            "peel(2, 2)",
                            "peel(0, 1)",
                            "peel(1) unroll(2)"};
  std::vector<Family> Families;
  while (Families.size() < Count) {
    const int Step = Pick(std::vector{1, 1, 1, 2, 3, -1, -1, -2, -5});
    const std::string Counter = Pick(Types);
    Families.push_back({Random() % 4 == 0 ? ForLoop : Pick(OtherForms),
                        Counter,
                        Random() % 2 == 0 ? Counter : Pick(Types),
                        Pick(Step > 0 ? UpComparisons : DownComparisons),
                        Step,
                        Random() % 2 == 0,
                        {Pick(Directives), Pick(Directives)}});
  }
  Words Values;
  for (const int Bits : {7, 8, 15, 16, 31, 32, 63})
    for (const int Offset : {-14, -9, -4, -3, -2, -1, 0, 1, 2, 7})
      Values.push_back(std::to_string((std::uint64_t{1} << Bits) + Offset) + "u");
  for (const int Small : {-13, -6, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 11, 17, 24})
    Values.push_back("(uint64_t)" + std::to_string(Small));
  const Arguments Flags = {"-O0", "-fsanitize=undefined", "-fno-sanitize-recover=all"};
  EXPECT_GT(sweep(Families, Values, {Build::Family::Gcc, Flags}), Count);
}

TEST(Sweep, EveryFormAtTheLimitsOfItsTypes) { sweepAtRandom(1, 150); }

TEST(SlowSweep, ManyMoreFormsAndTypes) {
  for (unsigned Seed = 2; Seed < 6; ++Seed)
    sweepAtRandom(Seed, 300);
}

} // namespace
} // namespace loopwright::test
