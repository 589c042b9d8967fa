// `split` on the benchmark's kernels, and on the ways in which people write border tests.
#include "support/BenchKernel.h"
#include "support/Expectations.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>

namespace loopwright::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

/// At each level of the rewrite, the body of the second loop: the one after the first border.
std::string interiorOf(llvm::StringRef Text, std::size_t Levels = 1) {
  Text = Text.split("Rewritten by loopwright").second;
  for (std::size_t Level = 0; Level < Levels; ++Level) {
    const auto [Before, After] = Text.split("for (");
    const std::string NewLine = "\n" + Before.rsplit('\n').second.str();
    const llvm::StringRef Second = After.split(NewLine + "for (").second;
    Text = Second.split(" {").second.split(NewLine + "}").first;
  }
  return Text.str();
}

void expectNoTest(const std::string &Interior, const std::string &Work) {
  EXPECT_THAT(Interior, HasSubstr(Work));
  EXPECT_THAT(Interior, Not(ContainsRegex("if \\(|\\?|continue|clamp|assert|%")));
}

struct Kernel {
  std::string Name;
  Arguments Directives;
  std::string Work;
  /// The one test that depends on data, if there is one.
  std::string Kept = {};
};
void PrintTo(const Kernel &Each, std::ostream *Stream) { *Stream << Each.Name; }

using Kernels = testing::TestWithParam<Kernel>;

TEST_P(Kernels, InteriorHasNoTestAndTheSameBits) {
  const BenchKernel Bench(GetParam().Name);
  const Rewrite Result = Bench.with(GetParam().Directives);
  ASSERT_EQ(Result.Loops.size(), GetParam().Directives.size()) << Result.Diagnostics;
  for (const ReportedLoop &Loop : Result.Loops) {
    EXPECT_THAT(summaryOf(Loop), HasSubstr("the main loop runs"));
    EXPECT_THAT(summaryOf(Loop), HasSubstr("tests removed: "));
  }
  const std::vector<std::string> &Innermost = Result.Loops.back().Remarks;
  EXPECT_THAT(Innermost.back(),
              testing::StartsWith(GetParam().Kept.empty() ? "tests removed: " : "tests kept: "));
  EXPECT_THAT(Innermost.back(), testing::EndsWith(GetParam().Kept));
  expectNoTest(interiorOf(Result.Text, Result.Loops.size()), GetParam().Work);
  Bench.expectSameBits(Result.Text);
}

INSTANTIATE_TEST_SUITE_P(
    Split, Kernels,
    testing::Values(Kernel{"conv2d", {"9:split", "10:split"}, "kx < ksize"},
                    Kernel{"convolve_clamp", {"12:split", "13:split"}, "sum += src("},
                    Kernel{"sobel", {"12:split", "13:split"}, "gx += SOBEL_X"},
                    Kernel{"erode",
                           {"10:split", "11:split"},
                           "nc <= c + radius",
                           ": src[nr * cols + nc] < darkest"},
                    Kernel{"fir", {"7:split"}, "k < num_taps;"},
                    Kernel{"heat2d", {"8:split", "9:split"}, "east = temp[i][j + 1];"}),
    testing::PrintToStringParamName());

TEST(Forms, C) {
  const Rewrite Result = expectRightRewrite(testProgram("split/programs/forms.c", {"-std=c11"}));
  const auto Function = [&](const char *Name) { return functionIn(Result.Text, Name); };
  for (const char *Name :
       {"periodic", "one_comparison", "wrapping_offset", "through_bools", "clamp_function",
        "clamp_macro", "clamp_by_assignment", "downward", "strided"}) {
    SCOPED_TRACE(Function(Name));
    expectNoTest(interiorOf(Function(Name)), "y[");
  }
  EXPECT_THAT(interiorOf(Function("asserted")), Not(HasSubstr("assert")));
  expectNoTest(interiorOf(Function("two_levels"), 2), "= x[");
  EXPECT_THAT(Function("depends_on_data"), HasSubstr("if (x[i - 1] > 40)"));
  EXPECT_THAT(Function("causal_mask"), Not(HasSubstr("if (")));
  // Two borders a level and the interior, where nested copies would be 9 and 27.
  EXPECT_LE(llvm::StringRef(Function("two_levels")).count("y["), 5U);
  EXPECT_LE(llvm::StringRef(Function("three_levels")).count("y["), 7U);
}

} // namespace
} // namespace loopwright::test
