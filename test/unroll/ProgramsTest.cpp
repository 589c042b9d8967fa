// Rewrites the programs in programs/, whose directives say what must become of them.
#include "support/Paths.h"
#include "support/Rewrite.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Program.h>

namespace loopwright::test {
namespace {

Source program(const std::string &Name, Arguments Flags) {
  return {readFile(inSource("test/unroll/programs/" + Name)), Name, std::move(Flags)};
}

/// "applied", "tested" where the exit test stays between the copies, or a refusal's code.
std::string outcomeOf(const ReportedLoop &Loop) {
  if (Loop.Status != "applied")
    return Loop.Status == "refused" ? Loop.Code : Loop.Status;
  return llvm::StringRef(llvm::join(Loop.Remarks, " ")).contains("exit test") ? "tested"
                                                                              : "applied";
}

/// A directive is applied unless a comment `expect: OUTCOME` follows it.
void expectOutcomes(const Rewrite &Result) {
  std::vector<llvm::StringRef> Directives;
  for (const llvm::StringRef Line : llvm::split(Result.Input.Text, '\n'))
    if (Line.starts_with("#pragma loopwright"))
      Directives.push_back(Line);
  ASSERT_EQ(Result.Loops.size(), Directives.size()) << Result.Diagnostics;
  for (std::size_t Index = 0; Index < Directives.size(); ++Index) {
    const ReportedLoop &Loop = Result.Loops[Index];
    const llvm::StringRef Wanted = Directives[Index].split("expect: ").second.split(' ').first;
    EXPECT_EQ(outcomeOf(Loop), Wanted.empty() ? "applied" : Wanted.str())
        << Result.Input.Name << ':' << Loop.Line << ": " << Loop.Reason
        << llvm::join(Loop.Remarks, "; ");
  }
}

void expectSameBehaviour(const Source &Program) {
  const Rewrite Result = rewrite(Program);
  expectOutcomes(Result);
  EXPECT_TRUE(
      behavesTheSame(Result, {optimized(Build::Family::Gcc), sanitized(Build::Family::Clang)}));
}

TEST(Programs, LoopForms) { expectSameBehaviour(program("forms.c", {"-std=c11"})); }
TEST(Programs, Bodies) { expectSameBehaviour(program("bodies.c", {"-std=gnu11"})); }
TEST(Programs, FullUnrolling) { expectSameBehaviour(program("full.c", {"-std=c11"})); }
TEST(Programs, PeelUnswitchAndReassociate) {
  expectSameBehaviour(program("clauses.c", {"-std=c11"}));
}
TEST(Programs, C89) { expectSameBehaviour(program("c89.c", {"-std=c89", "-pedantic-errors"})); }
TEST(Programs, Cxx) { expectSameBehaviour(program("classes.cpp", {"-std=c++20"})); }

TEST(Programs, PlainCBuildsWithTcc) {
  if (!llvm::sys::findProgramByName("tcc"))
    GTEST_SKIP() << "tcc is not installed";
  for (const char *Name : {"forms.c", "full.c", "clauses.c", "c89.c"}) {
    const Rewrite Result = rewrite(program(Name, {}));
    const Sandbox Box;
    Box.write("before.c", Result.Input.Text);
    Box.write("after.c", Result.Text);
    const Process Wanted = Box.run({"tcc", "-run", "before.c"});
    const Process Got = Box.run({"tcc", "-Wall", "-Werror", "-run", "after.c"});
    EXPECT_NE(Result.Text, Result.Input.Text);
    EXPECT_EQ(Got.Status, 0) << Name << Got;
    EXPECT_EQ(Got.Out, Wanted.Out) << Name;
  }
}

TEST(Programs, KernelBuildsWithNvcc) {
  if (!llvm::sys::findProgramByName("nvcc"))
    GTEST_SKIP() << "nvcc is not installed";
  const Rewrite Result = rewrite(program("kernel.cu", {"-x", "cuda", "--cuda-host-only"}));
  expectOutcomes(Result);
  const Sandbox Box;
  Box.write("kernel.cu", Result.Text);
  const Process Built = Box.run({"nvcc", "-ptx", "-Werror=all-warnings", "kernel.cu"});
  EXPECT_EQ(Built.Status, 0) << Built << Result.Text;
}

TEST(Programs, StbImageLibraries) {
  const Sandbox Box;
  std::size_t Loops = 0;
  std::size_t Applied = 0;
  for (const llvm::StringRef Name : {"stb_image", "stb_image_write", "stb_image_resize"}) {
    const std::string Header = Name.str() + ".h";
    const Rewrite Result = rewrite({readFile("/usr/include/stb/" + Header),
                                    Header,
                                    {"-x", "c", "-D" + Name.upper() + "_IMPLEMENTATION"}},
                                   {"--all=unroll(4)"});
    ASSERT_EQ(Result.Status, 0) << Result.Diagnostics;
    Box.write("before/" + Header, Result.Input.Text);
    Box.write("after/" + Header, Result.Text);
    for (const ReportedLoop &Loop : Result.Loops) {
      EXPECT_NE(Loop.Code, "internal") << Header << ':' << Loop.Line << ": " << Loop.Reason;
      Loops += Loop.Status == "unchanged" ? 0 : 1;
      Applied += Loop.Status == "applied" ? 1 : 0;
    }
  }
  EXPECT_GE(Applied, 120U);
  EXPECT_GE(Applied * 10, Loops * 9) << Applied << " of " << Loops;

  const auto Run = [&](const std::string &Folder) {
    const Process Built =
        Box.run({"gcc", "-w", "-I", Folder, inSource("test/unroll/programs/images.c"), "-o",
                 "images", "-lm"});
    return Built.Status != 0 ? Built : Box.run({"./images"});
  };
  const Process Wanted = Run("before");
  const Process Got = Run("after");
  ASSERT_EQ(Wanted.Status, 0) << Wanted;
  EXPECT_EQ(Got.Status, 0) << Got;
  EXPECT_EQ(Got.Out, Wanted.Out);
}

} // namespace
} // namespace loopwright::test
