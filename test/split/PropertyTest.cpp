// Draws loops with tests on their counters, and holds each split against its original: for every
// range and every pair of operands of the 8-bit types, and for wider types around their limits.
#include "support/Dice.h"
#include "support/Expectations.h"

#include <llvm/Support/FormatVariadic.h>

namespace loopwright::test {
namespace {

using llvm::formatv;

/// An expression as the user writes it, and as the reference does, which notices overflow.
struct Twin {
  std::string Plain;
  std::string Checked = Plain;
};

Twin within(const std::string &Before, const Twin &Inner, const std::string &After) {
  return {Before + Inner.Plain + After, Before + Inner.Checked + After};
}

Twin joined(const Twin &Left, const std::string &Operator, const Twin &Right) {
  return {formatv("({0} {1} {2})", Left.Plain, Operator, Right.Plain),
          formatv("({0} {1} {2})", Left.Checked, Operator, Right.Checked)};
}

Twin computed(const Twin &Left, char Operator, const Twin &Right) {
  const char *Name = Operator == '+' ? "add" : Operator == '-' ? "sub" : "mul";
  return {formatv("({0} {1} {2})", Left.Plain, Operator, Right.Plain),
          formatv("CHECKED({0}, {1}, {2})", Name, Left.Checked, Right.Checked)};
}

constexpr const char *Prelude = R"(
#include <stdint.h>
#include <stdio.h>
#define IS_SIGNED(x) ((__typeof__(x))-1 < 1)
#define CHECKED(op, a, b) \
  ({ __typeof__((a) + (b)) r; bad |= __builtin_##op##_overflow(a, b, &r) && IS_SIGNED(r); r; })
typedef uint64_t Version(uint64_t from, uint64_t to, uint64_t p, uint64_t q);
static int failed;

/* The reference gives 0 where the original is endless, long or undefined. */
static int compare(int id, Version *reference, Version *split, uint64_t from, uint64_t to,
                   uint64_t p, uint64_t q) {
  const uint64_t wanted = reference(from, to, p, q);
  if (wanted && wanted != split(from, to, p, q) && failed++ < 10)
    printf("split%d(%ld, %ld, %ld, %ld) differs\n", id, from, to, p, q);
  return wanted != 0;
}

static uint64_t edge(unsigned which, int bits) {
  const uint64_t near[] = {0, 1, 2, 5, 12, -1, -2, -7}, half = (uint64_t)1 << (bits - 1);
  return which < 8 ? near[which] : half + near[(which & 1) + (which & 2 ? 2 : 5)] - (which & 4);
}

static void check(int id, Version *reference, Version *split, int bits, int operand_bits) {
  long compared = 0;
  uint64_t dice = id;
  for (unsigned n = 0; n < 65536; n++) {
    dice = dice * 6364136223846793005u + 1442695040888963407u;
    uint64_t p = edge(n >> 8 & 15, operand_bits), q = edge(n >> 12, operand_bits);
    if (bits > 8) {
      compared += compare(id, reference, split, edge(n & 15, bits), edge(n >> 4 & 15, bits), p, q);
      continue;
    }
    if (operand_bits == 8) {
      compared += compare(id, reference, split, dice >> 40, dice >> 48, n, n >> 8);
      p = dice >> 24, q = dice >> 32;
    }
    compared += compare(id, reference, split, n, n >> 8, p, q);
  }
  if (compared < 500 && ++failed)
    printf("split%d was compared on only %ld inputs\n", id, compared);
}
)";

constexpr const char *Function = R"(
static uint64_t {0}(uint64_t from, uint64_t end, uint64_t first, uint64_t second) {{
  const {1} to = ({1})end;
  const {2} p = ({2})first, q = ({2})second;
  uint64_t h = 1;
  int bad = 0, trips = 0;
  {1} i = 0;
{3}
  return bad ? 0 : (h * 31 + (uint64_t)i) | 1u << 31;
}
)";

class Generator {
public:
  explicit Generator(unsigned Seed) : Draw(Seed) {}

  /// Defines `reference<Id>` and `split<Id>`, and appends the call that compares them.
  std::string loop(int Id, std::string &Calls) {
    const int Bits = Draw.among<int>({8, 8, 32, 32, 64});
    const int OperandBits = Draw.oneIn(5) ? Draw.among<int>({8, 32, 64}) : Bits;
    const std::string Counter = type(Bits);
    const std::string Operand = OperandBits == Bits && !Draw.oneIn(4) ? Counter : type(OperandBits);
    const int Step = Draw.among<int>({1, 1, 1, 2, 3, 7});
    const bool Up = !Draw.oneIn(3);
    std::string Comparison = Up ? "<" : ">";
    Comparison = Draw.among<std::string>(
        {Comparison, Comparison, Comparison + "=", Step == 1 ? "!=" : Comparison});
    const std::string Start = formatv("{0} i = ({1})from", Draw.oneIn(2) ? Counter : "", Counter);
    const std::string Header = formatv("  for ({0}; i {1} to; ", Start, Comparison);
    const Twin Next = computed({"i"}, Up ? '+' : '-', {std::to_string(Step)});
    const Twin Body = body();

    const std::string Reference =
        formatv("{0}i = {1}) {{ if (bad || ++trips > {2}) return 0; {3} }", Header, Next.Checked,
                Bits == 8 ? 256 : 40, Body.Checked);
    const std::string Split =
        formatv("#pragma loopwright {0}\n{1}i {2}= {3}) {{\n    {4}\n  }",
                Draw.oneIn(6) ? "split(p, q)" : "split", Header, Up ? '+' : '-', Step, Body.Plain);
    Calls += formatv("  check({0}, reference{0}, split{0}, {1}, {2});\n", Id, Bits, OperandBits);
    return formatv(Function, "reference" + std::to_string(Id), Counter, Operand, Reference).str() +
           formatv(Function, "split" + std::to_string(Id), Counter, Operand, Split).str();
  }

private:
  std::string type(int Bits) { return formatv("{0}int{1}_t", Draw.oneIn(2) ? "u" : "", Bits); }

  Twin invariant() { return {Draw.among<std::string>({"p", "q", "p", "q", "to", "0", "1", "5"})}; }

  Twin moving() {
    Twin Value = {"i"};
    if (Draw.oneIn(5))
      Value = computed(Value, '*', {Draw.among<std::string>({"2", "3", "-1", "-2"})});
    if (Draw.oneIn(3))
      return Value;
    const Twin Offset = invariant();
    return Draw.oneIn(5) ? computed(Offset, '-', Value)
                         : computed(Value, Draw.among<char>({'+', '-'}), Offset);
  }

  Twin condition(int Depth) {
    if (Depth > 0 && Draw.oneIn(2)) {
      const Twin Left = condition(Depth - 1);
      const Twin Right = condition(Depth - 1);
      const Twin Both = joined(Left, Draw.among<std::string>({"&&", "||"}), Right);
      return Draw.oneIn(4) ? within("!", Both, "") : Both;
    }
    const Twin Left = moving();
    const Twin Right = invariant();
    if (Draw.oneIn(8))
      return joined(within("(unsigned)", Left, ""), "<", within("(unsigned)", Right, ""));
    const auto Operator = Draw.among<std::string>({"<", "<=", ">", ">=", "<", ">=", "==", "!="});
    return Draw.oneIn(4) ? joined(Right, Operator, Left) : joined(Left, Operator, Right);
  }

  Twin body() {
    const Twin Test = condition(1);
    switch (Draw.between(0, 4)) {
    case 0:
      return within("h = h * 31 + (", Test, " ? (uint64_t)i : 77);");
    case 1:
      return within("h *= 3; if (", Test, ") continue; h = h * 31 + i;");
    case 2:
      return within("const _Bool inside = ", Test, "; h = inside ? h * 31 + i : h * 5 + 1;");
    case 3:
      return within("if (", Test, ") h = h * 31 + i; else h += 9; if (h % 61 == 0) break;");
    default:
      return within("if (", Test, ") h = h * 31 + i; else h = h * 37 + 1;");
    }
  }

  Dice Draw;
};

void expectDrawsAgree(unsigned Seed, int Count) {
  Generator Loops(Seed);
  std::string Text = Prelude;
  std::string Calls;
  for (int Id = 0; Id < Count; ++Id)
    Text += Loops.loop(Id, Calls);
  Text += "int main(void) {\n" + Calls + "  return failed != 0;\n}\n";

  const Rewrite Result = rewrite({.Text = Text, .Flags = {"-w"}});
  ASSERT_EQ(std::ssize(Result.Loops), Count) << Result.Diagnostics;
  int Rewritten = 0;
  for (const ReportedLoop &Loop : Result.Loops) {
    EXPECT_NE(Loop.Code, "internal") << summaryOf(Loop);
    Rewritten += llvm::StringRef(summaryOf(Loop)).contains("tests removed") ? 1 : 0;
  }
  testing::Test::RecordProperty("rewritten", Rewritten);
  EXPECT_GE(Rewritten * 3, Count * 2) << Rewritten << " of " << Count << '\n' << Result.Diagnostics;

  const Process Ran = compileAndRun(
      {.Text = Result.Text, .Flags = {"-w"}},
      {Build::Family::Clang, {"-O1", "-fsanitize=undefined", "-fno-sanitize-recover"}});
  EXPECT_EQ(Ran.Status, 0) << "seed " << Seed << ", " << Ran << Result.Text;
}

TEST(Property, SplitLoopsAgreeWithTheirOriginals) { expectDrawsAgree(1, 100); }

TEST(SlowProperty, SplitLoopsAgreeWithTheirOriginals) {
  for (unsigned Seed = 2; Seed < 5; ++Seed)
    expectDrawsAgree(Seed, 100);
}

} // namespace
} // namespace loopwright::test
