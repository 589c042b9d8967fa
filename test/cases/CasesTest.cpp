// Each file in the folders here is a program whose first lines say what must happen to it. The
// expectations are model-labelled.
//
//   expect: applied | refused | either   the status of its directives
//   flags: ...                           more compiler flags
//   copies: TOKEN N                      at least N copies of TOKEN run in the result
//
// Whatever the status, the result builds without a warning, prints what the original prints and
// comes through a second rewrite unchanged.
#include "support/Paths.h"
#include "support/Rewrite.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <filesystem>
#include <set>

namespace loopwright::test {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

std::set<std::string> allCases() {
  std::set<std::string> Names;
  const fs::path Root = inSource("test/cases");
  for (const fs::directory_entry &Each : fs::recursive_directory_iterator(Root))
    if (Each.is_regular_file() && Each.path().parent_path() != Root)
      Names.insert(Each.path().lexically_relative(Root));
  return Names;
}

Arguments header(StringRef Text, const std::string &Key) {
  llvm::SmallVector<StringRef> Groups;
  llvm::SmallVector<StringRef> Words;
  if (llvm::Regex("^/[/*] " + Key + ": (.*)$", llvm::Regex::Newline).match(Text, &Groups))
    llvm::SplitString(Groups[1].split(" */").first, Words);
  return {Words.begin(), Words.end()};
}

std::string withoutComments(std::string Text) {
  for (std::size_t At = Text.find('/'); At != std::string::npos; At = Text.find('/', At + 1)) {
    const StringRef Rest = StringRef(Text).substr(At);
    const std::size_t Length = Rest.starts_with("//")   ? Rest.split('\n').first.size()
                               : Rest.starts_with("/*") ? Rest.split("*/").first.size() + 2
                                                        : 0;
    for (std::size_t Index = At; Index < At + Length; ++Index)
      Text[Index] = Text[Index] == '\n' ? '\n' : ' ';
  }
  return Text;
}

/// Only lines that ran count, so that a guard that never holds does not pass.
std::size_t copiesThatRan(const Sandbox &Box, const std::string &Name, StringRef Token) {
  Box.run({llvmTool("llvm-profdata"), "merge", "raw-profile", "-o", "profile"});
  const Process Counts = Box.run({llvmTool("llvm-cov"), "export", "-format=lcov",
                                  "-instr-profile=profile", "program", Box.path(Name)});
  const std::string Code = withoutComments(Box.read(Name));
  const auto Lines = llvm::to_vector(llvm::split(Code, '\n'));
  std::size_t Copies = 0;
  for (StringRef Record : llvm::split(Counts.Out, '\n'))
    if (unsigned Line = 0;
        Record.consume_front("DA:") && !Record.consumeInteger(10, Line) && Record != ",0")
      Copies += Lines[Line - 1].count(Token);
  return Copies;
}

void checkStatuses(const std::vector<ReportedLoop> &Loops, const std::string &Expected) {
  ASSERT_FALSE(Loops.empty());
  bool Refused = false;
  for (const ReportedLoop &Loop : Loops) {
    Refused |= Loop.Status == "refused";
    EXPECT_TRUE(Loop.Status != "refused" || !Loop.Reason.empty());
    EXPECT_TRUE(Expected != "applied" || Loop.Status == "applied" || Loop.Status == "guarded")
        << Loop.Status << ": " << Loop.Reason;
  }
  EXPECT_TRUE(Expected != "refused" || Refused);
}

class Case : public testing::TestWithParam<std::string> {};

TEST_P(Case, DoesWhatItsHeaderSays) {
  const std::string Name = fs::path(GetParam()).filename();
  const std::string Text = readFile(inSource("test/cases/" + GetParam()));
  const Arguments Flags =
      Arguments{Name.ends_with(".c") ? "-std=c11" : "-std=c++17", "-ffp-contract=off"} +
      header(Text, "flags");
  const Sandbox Box;
  Box.write(Name, Text);
  const std::string Output = "out/" + Name;
  const Process Ended =
      Box.loopwright(Arguments{Name, "-o", Output, "--report=report", "--"} + Flags);
  ASSERT_EQ(Ended.Status, 0) << Ended;
  checkStatuses(parseReport(Box.read("report")), header(Text, "expect").at(0));
  const std::string Result = Box.read(Output);
  EXPECT_EQ(Box.loopwright(Arguments{Output, "--"} + Flags).Out, Result);

  const auto Original = [&](Build::Family Compiler) {
    const Process Ran = compileAndRun({Text, Name, Flags}, {Compiler, {"-w"}});
    EXPECT_EQ(Ran.Status, 0) << Ran;
    return Ran.Out;
  };
  const std::string Wanted = Original(Build::Family::Gcc);
  const Process Optimized = compileAndRun({Result, Name, Flags}, optimized(Build::Family::Gcc));
  EXPECT_EQ(Optimized.Status, 0) << Optimized.Err;
  EXPECT_EQ(Optimized.Out, Wanted);

  // One build serves the sanitizers and the count of copies.
  const Build Covered = {
      Build::Family::Clang,
      sanitized(Build::Family::Clang).Flags +
          Arguments{"-O0", "-fprofile-instr-generate=raw-profile", "-fcoverage-mapping"}};
  const Process Sanitized = compileAndRun(Box, {Result, Name, Flags}, Covered);
  EXPECT_EQ(Sanitized.Status, 0) << Sanitized.Err;
  EXPECT_EQ(Sanitized.Out,
            StringRef(Text).contains("__clang__") ? Original(Build::Family::Clang) : Wanted);
  if (const Arguments Copies = header(Text, "copies"); !Copies.empty()) {
    EXPECT_GE(copiesThatRan(Box, Name, Copies.at(0)), std::stoul(Copies.at(1)));
  }
}

INSTANTIATE_TEST_SUITE_P(All, Case, testing::ValuesIn(allCases()), [](const auto &Info) {
  std::string Name = Info.param;
  std::ranges::replace_if(Name, [](char C) { return !llvm::isAlnum(C); }, '_');
  return Name;
});

} // namespace
} // namespace loopwright::test
