#include "support/Expectations.h"

#include "support/Paths.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace loopwright::test {

Source testProgram(llvm::StringRef Path, Arguments Flags) {
  return {readFile(inSource("test/" + Path.str())), llvm::sys::path::filename(Path).str(),
          std::move(Flags)};
}

std::string summaryOf(const ReportedLoop &Loop) {
  return Loop.Status + " " + Loop.Code + ": " + Loop.Reason + "; " +
         llvm::join(Loop.Remarks, "; ") + "; " + Loop.Guard;
}

void expectReportAsCommented(const Rewrite &Result) {
  auto Loop = Result.Loops.begin();
  for (const llvm::StringRef Line : llvm::split(Result.Input.Text, '\n')) {
    if (!Line.starts_with("#pragma loopwright"))
      continue;
    ASSERT_TRUE(Loop != Result.Loops.end()) << Result.Diagnostics;
    const std::string Summary = summaryOf(*Loop);
    SCOPED_TRACE(Result.Input.Name + ":" + std::to_string(Loop->Line) + ": " + Summary);
    const llvm::StringRef Phrases = Line.split("/* expect: ").second.split(" */").first;
    EXPECT_TRUE(Phrases.starts_with("refused") || Loop->Status == "applied" ||
                Loop->Status == "guarded");
    for (llvm::StringRef Phrase : llvm::split(Phrases, " | ")) {
      const bool Wanted = !Phrase.consume_front("!");
      EXPECT_EQ(llvm::StringRef(Summary).contains(Phrase), Wanted) << Phrase.str();
    }
    ++Loop;
  }
  EXPECT_TRUE(Loop == Result.Loops.end());
}

Rewrite expectRightRewrite(const Source &Program, const Arguments &Options) {
  Rewrite Result = rewrite(Program, Options);
  expectReportAsCommented(Result);
  EXPECT_TRUE(
      behavesTheSame(Result, {optimized(Build::Family::Gcc), sanitized(Build::Family::Clang)}));
  return Result;
}

std::string functionIn(llvm::StringRef Text, llvm::StringRef Name) {
  const llvm::StringRef Rest = Text.split(" " + Name.str() + "(").second;
  EXPECT_FALSE(Rest.empty()) << "no function " << Name.str();
  return Rest.split("\n}").first.str();
}

} // namespace loopwright::test
