#include "support/Paths.h"
#include "support/Rewrite.h"

namespace loopwright::test {
namespace {

class Example : public testing::TestWithParam<const char *> {};

TEST_P(Example, IsRewrittenAndPassesTheOracle) {
  const std::string Name = GetParam();
  const Arguments Placed = Name == "filter" ? Arguments{"--at=filter:auto"} : Arguments{};
  const Process Done = Sandbox().loopwright(
      Placed + Arguments{"--strict", "--verify", inSource("examples/clauses/" + Name + ".c")});
  EXPECT_EQ(Done.Status, 0) << Done;
  EXPECT_NE(Done.Out.find("Rewritten by loopwright"), std::string::npos) << Done;
}

INSTANTIATE_TEST_SUITE_P(Clauses, Example,
                         testing::Values("unroll", "peel", "unswitch", "split", "jam",
                                         "interchange", "tile", "distribute", "fuse", "reverse",
                                         "skew", "pack", "vectorize", "filter"),
                         [](const auto &Info) { return Info.param; });

} // namespace
} // namespace loopwright::test
