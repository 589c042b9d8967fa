#include "fuzz/Campaign.h"

#include <gmock/gmock.h>
#include <llvm/Support/Regex.h>

namespace loopwright::fuzz {
namespace {

TEST(RandomNests, KeepThePromise) {
  const Summary Result = runCampaign(
      {.Count = 30, .NestsInAProgram = 15, .ShrinkAttempts = 0},
      [](const test::Source &Input) { return test::rewrite(Input); },
      [](const Failure &Found) {
        ADD_FAILURE() << Found.Name << ": " << Found.Found.Detail << '\n' << Found.Program.Text;
      });
  EXPECT_GE(3 * Result.All.Rewritten, Result.All.Nests) << describe(Result);
}

/// Stands for a transformation that loses the first trip of a loop.
test::Rewrite faulty(const test::Source &Input) {
  test::Rewrite Result = test::rewrite(Input);
  const std::size_t Nests = Result.Text.find("/* nest 0");
  Result.Text = Result.Text.substr(0, Nests) +
                llvm::Regex(" i = 0;").sub(" i = 1;", Result.Text.substr(Nests));
  return Result;
}

TEST(RandomNests, ShowAPlantedFaultAndShrink) {
  const auto Planted = [](unsigned Attempts) {
    std::vector<Failure> Failures;
    runCampaign({.Seed = 1, .Count = 1, .Clauses = {"unroll"}, .ShrinkAttempts = Attempts}, faulty,
                [&](const Failure &Found) { Failures.push_back(Found); });
    return Failures.at(0);
  };
  const Failure Whole = Planted(0);
  const Failure Shrunk = Planted(6);
  EXPECT_EQ(Shrunk.Found.Fault, "wrong-result");
  EXPECT_LT(Shrunk.Program.Text.size(), Whole.Program.Text.size());
}

} // namespace
} // namespace loopwright::fuzz
