#include "driver/TuneSearch.h"
#include "support/Sandbox.h"

#include <gmock/gmock.h>

namespace loopwright::driver {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

schedule::Clauses parsed(llvm::StringRef Text) {
  return std::get<schedule::Clauses>(directive::parseClauses(Text));
}

std::vector<std::string> neighboursOf(llvm::StringRef Text) {
  std::vector<std::string> Texts;
  for (const schedule::Clauses &Each : schedule::neighbours(parsed(Text)))
    Texts.push_back(directive::toString(Each));
  return Texts;
}

TEST(Candidates, ScaleEachFactorAndDropEachClause) {
  EXPECT_THAT(neighboursOf("assume(noalias) tile(k:64) jam(i:2)"),
              ElementsAre("assume(noalias) tile(k:128) jam(i:2)",
                          "assume(noalias) tile(k:32) jam(i:2)",
                          "assume(noalias) tile(k:64) jam(i:4)", "assume(noalias) tile(k:64)",
                          "assume(noalias) jam(i:2)"));
}

TEST(Candidates, LeaveNumbersThatHaveAMeaning) {
  EXPECT_THAT(neighboursOf("peel(2) split(4, 8)"), ElementsAre("peel(2)", "split(4, 8)"));
  EXPECT_THAT(neighboursOf("unroll(LANES)"), Contains("unroll(8)"));
  EXPECT_THAT(neighboursOf("assume(noalias)"), Contains("assume(noalias) jam(4)"));
}

/// A contest in which the times are given, and other directives are refused.
std::map<std::string, Entrant> contest(const std::map<std::string, double> &Times,
                                       double Spent = 0) {
  const auto Enter = [&](const Choice &Tried) -> std::optional<Entrant> {
    const auto Found = Times.find(directive::toString(Tried[0]));
    if (Found == Times.end())
      return std::nullopt;
    return Entrant{Tried, [Seconds = Found->second] { return Seconds; }};
  };
  std::map<std::string, Entrant> Results;
  for (const Entrant &Each :
       search({Choice(1), [] { return 10.0; }}, {parsed("jam(2)")}, {Enter, [&] { return Spent; }}))
    Results.emplace(directive::toString(Each.Chosen[0]), Each);
  return Results;
}

TEST(Search, ClimbsWhileItGains) {
  const auto Results =
      contest({{"jam(2)", 11}, {"jam(4)", 6}, {"jam(8)", 3}, {"jam(16)", 4}, {"jam(32)", 1}});
  EXPECT_TRUE(Results.at("jam(8)").InFinal);
  EXPECT_TRUE(Results.at("jam(8)").beats(Results.at("")));
  EXPECT_TRUE(Results.contains("jam(16)"));
  EXPECT_FALSE(Results.contains("jam(32)"));
}

TEST(Search, KeepsToItsBudget) {
  const auto Results = contest({{"jam(2)", 5}, {"jam(4)", 1}}, 1);
  EXPECT_EQ(Results.size(), 2U);
  EXPECT_EQ(Results.at("jam(2)").Seconds.size(), 3U);
}

TEST(Search, AGainWithinTheNoiseIsNone) {
  const auto With = [](std::vector<double> Seconds) { return Entrant{{}, {}, std::move(Seconds)}; };
  EXPECT_TRUE(With({9, 9, 9}).beats(With({10, 10, 10})));
  EXPECT_FALSE(With({8, 9, 10}).beats(With({10, 10, 10})));
  EXPECT_FALSE(With({9.9, 9.9, 9.9}).beats(With({10, 10, 10})));
}

/// Gives each `for` of the text the clauses in turn, under the directive before it.
std::string retuned(const std::string &Text, const std::vector<std::string> &Clauses) {
  Result Got;
  Got.Files[{0, 0}] = {.Path = "", .Name = "", .Shown = "", .Original = Text, .IsInput = true};
  const auto At = [&](std::size_t Offset) {
    return Position{
        {0, 0},
        static_cast<unsigned>(Offset),
        static_cast<unsigned>(1 + llvm::StringRef(Text).take_front(Offset).count('\n'))};
  };
  Choice Chosen;
  std::size_t Loop = 0;
  for (const std::string &Each : Clauses) {
    Loop = Text.find("for", Loop + 1);
    Got.Entries.push_back(
        {.What = {}, .Directive = At(Text.rfind("loopwright", Loop)), .Loop = At(Loop)});
    Chosen.push_back(Each.empty() ? schedule::Clauses() : parsed(Each));
  }
  return TunableText(Got).with(Chosen);
}

TEST(Text, ADirectiveKeepsItsForm) {
  EXPECT_EQ(retuned("  #pragma loopwright auto // hot\r\n  for", {"jam(4)"}),
            "  #pragma loopwright jam(4) // hot\r\n  for");
  EXPECT_EQ(retuned("/* loopwright: auto */ for", {"jam(4)"}), "/* loopwright: jam(4) */ for");
  EXPECT_EQ(retuned("_Pragma(\"loopwright auto\") for", {"split"}),
            "_Pragma(\"loopwright split\") for");
  EXPECT_EQ(retuned("x;\n#pragma loopwright jam(2) \\\n  split\nfor", {""}), "x;\nfor");
}

TEST(Text, AFunctionsDirectiveMovesToItsLoops) {
  EXPECT_EQ(
      retuned("// loopwright: auto\nvoid f() {\n  for\n  for\n  x; for", {"split", "", "jam(2)"}),
      "void f() {\n  // loopwright: split\n  for\n  for\n  x; /* loopwright: jam(2) */ for");
}

constexpr const char *Sum = R"(unsigned sum(const unsigned *a, int n) {
  unsigned s = 0;
#pragma loopwright unroll(2)
  for (int i = 0; i < n; i++)
    s += a[i];
  return s;
}
)";

TEST(Tune, WritesTheWinningDirective) {
  const test::Sandbox Folder;
  Folder.write("sum.c", Sum);
  // The workload is a hundred times shorter for one directive, whatever the machine's load.
  const test::Process Ended =
      Folder.loopwright({"tune", "-i", "sum.c",
                         "--build-cmd=grep -qF 'unroll(4)' sum.c && echo 1 >n || echo 60000 >n",
                         "--run-cmd=read n <n; while [ $n -gt 0 ]; do n=$((n - 1)); done"});
  ASSERT_EQ(Ended.Status, 0) << Ended;
  EXPECT_THAT(Ended.Out, HasSubstr("verified: unroll(4)"));
  EXPECT_THAT(Folder.read("sum.c"),
              HasSubstr("#pragma loopwright unroll(4)\n  for (int i = 0; i < n; i++)\n"));
  EXPECT_FALSE(Folder.has("n"));
}

TEST(Tune, DrivesAFunctionAtTheGivenSize) {
  const test::Sandbox Folder;
  Folder.write("sum.c", Sum);
  const test::Process Ended = Folder.loopwright({"tune", "sum.c", "--size=n=5000", "--budget=1"});
  ASSERT_EQ(Ended.Status, 0) << Ended;
  EXPECT_THAT(Ended.Out, testing::AllOf(HasSubstr("sum(n=5000)"), HasSubstr("unroll(2)"),
                                        HasSubstr("the original"), Not(HasSubstr("fails"))));
  EXPECT_EQ(Folder.read("sum.c"), Sum);
  EXPECT_THAT(Folder.loopwright({"tune", "sum.c", "--size=m=5"}).Err,
              HasSubstr("there is no size 'm'; there are: n"));
}

} // namespace
} // namespace loopwright::driver
