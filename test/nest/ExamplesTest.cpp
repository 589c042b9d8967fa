// The reordering clauses on the benchmark's kernels, and on the ways in which people write nests.
#include "support/BenchKernel.h"
#include "support/Expectations.h"

#include <gmock/gmock.h>

namespace loopwright::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

/// Makes the original loops trap, where they stand as the other arm of a guard.
std::string withoutFallback(const Rewrite &Result) {
  std::string Text = Result.Text;
  std::size_t At = 0;
  for (const ReportedLoop &Loop : Result.Loops) {
    if (Loop.Status == "refused")
      continue;
    At = Text.find("/* Rewritten by loopwright", At + 1);
    if (Loop.Status != "guarded")
      continue;
    const std::size_t Line = Text.rfind('\n', At);
    const std::string Else = Text.substr(Line, At - Line) + "} else {";
    Text.insert(Text.find(Else, At) + Else.size(), " __builtin_trap();");
  }
  return Text;
}

struct Kernel {
  std::string Name;
  std::string Directive;
};
void PrintTo(const Kernel &Each, std::ostream *Stream) { *Stream << Each.Name; }

using Kernels = testing::TestWithParam<Kernel>;

TEST_P(Kernels, DriverTakesTheFastPath) {
  const BenchKernel Bench(GetParam().Name);
  const Rewrite Result = Bench.with({GetParam().Directive});
  ASSERT_THAT(Result.statuses(), testing::AnyOf("applied", "guarded")) << Result.Diagnostics;
  Bench.expectSameBits(withoutFallback(Result));
}

INSTANTIATE_TEST_SUITE_P(
    Nest, Kernels,
    testing::Values(Kernel{"biquad", "7:jam(4)"}, Kernel{"conv2d", "8:jam(2)"},
                    Kernel{"convolve_clamp", "12:jam(x:4)"}, Kernel{"covariance", "19:jam(b:4)"},
                    Kernel{"dense_relu", "10:jam(4)"}, Kernel{"erode", "10:jam(c:2)"},
                    Kernel{"fir", "7:jam(4)"}, Kernel{"heat2d", "8:tile(16, 64)"},
                    Kernel{"kmeans_assign", "13:jam(c:4)"}, Kernel{"lu", "5:jam(row:4)"},
                    Kernel{"matmul", "6:interchange(i, p, j)"}, Kernel{"min_plus", "11:jam(to:4)"},
                    Kernel{"nbody", "10:jam(2)"}, Kernel{"quantized_matmul", "9:jam(r:2, c:4)"},
                    Kernel{"sobel", "12:jam(x:2)"}),
    testing::PrintToStringParamName());

/// Given an argument, the programs pass no overlapping arguments.
void expectGuardsDecide(const Rewrite &Result) {
  const Sandbox Box;
  const Source Trapping = {withoutFallback(Result), Result.Input.Name, Result.Input.Flags};
  const Process Overlapping = compileAndRun(Box, Trapping, {.Flags = {"-DNO_FALLBACK"}});
  EXPECT_LT(Overlapping.Status, 0) << "no input takes the fallback: " << Overlapping;
  const Process Apart = Box.run({"./program", "apart"});
  EXPECT_EQ(Apart.Status, 0) << Apart << Trapping.Text;
}

TEST(Forms, C) {
  const Rewrite Result = expectRightRewrite(testProgram("nest/programs/forms.c", {"-std=c11"}));
  expectGuardsDecide(Result);

  // Between the fused loop's header and the stores after it, nothing names the output, and the
  // element that the copies share is loaded once.
  const std::string Promoted = functionIn(Result.Text, "promoted");
  const llvm::StringRef Fused =
      llvm::StringRef(Promoted).split("for (int k").second.split('}').first;
  EXPECT_EQ(Fused.count("+="), 4U) << Promoted;
  EXPECT_EQ(Fused.count("y["), 0U) << Promoted;
  EXPECT_EQ(Fused.count("x[k]"), 1U) << Promoted;
}

TEST(Forms, Cxx) {
  expectGuardsDecide(expectRightRewrite(testProgram("nest/programs/forms.cpp", {"-std=c++20"})));
}

TEST(Refusals, NameTheCauseAndTheWayOut) {
  const Rewrite Result = rewrite(testProgram("nest/programs/refused.c", {}));
  expectReportAsCommented(Result);
  EXPECT_EQ(Result.Text, Result.Input.Text);
  EXPECT_THAT(Result.Diagnostics,
              ContainsRegex("refused.c:[0-9]+:[0-9]+: note: 'a\\[i - 1\\]\\[j \\+ 1\\]' is read"));
}

TEST(NoGuards, RefusesOnlyWhatNeedsOne) {
  const Source Program = {R"(#include <stdio.h>
static void plain(int *y, const int *x, int n) {
#pragma loopwright jam(2) /* expect: refused | --no-guards | assume(noalias) */
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      y[i] += x[k] ^ i;
}
static void restricted(int *restrict y, const int *restrict x, int n) {
#pragma loopwright jam(2) /* expect: applied */
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      y[i] += x[k] ^ i;
}
int main(void) {
  int x[5] = {3, 1, 4, 1, 5}, y[5] = {0};
  plain(x, x, 5);
  restricted(y, x, 5);
  for (int i = 0; i < 5; i++)
    printf("%d\n", y[i]);
}
)"};
  const Rewrite Result = expectRightRewrite(Program, {"--no-guards"});
  EXPECT_THAT(Result.Text, Not(HasSubstr("else")));
}

} // namespace
} // namespace loopwright::test
