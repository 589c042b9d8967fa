// `vectorize`, `pack` and `auto` on each target, in each standard.
#include "support/Expectations.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/Host.h>

namespace loopwright::test {
namespace {

using testing::HasSubstr;

Source lanes(Arguments Flags) { return testProgram("nest/programs/lanes.c", std::move(Flags)); }

struct Target {
  std::string Name;
  /// What the host must have to run it, if it is not emulated.
  std::string Feature;
  Arguments Flags;
  Build How;
  unsigned VectorBytes = 16;
};
void PrintTo(const Target &Each, std::ostream *Stream) { *Stream << Each.Name; }

/// Each function with a `vectorize` holds vectors once it is preprocessed, so the plain arm cannot
/// stand in for it.
void expectVectorArms(const Rewrite &Result, const Target &On, const std::string &Compiler) {
  const Sandbox Box;
  Box.write(Result.Input.Name, Result.Text);
  const std::string Active =
      Box.succeed(Arguments{Compiler, "-E", "-P", Result.Input.Name} + On.Flags).Out;
  for (const llvm::StringRef Function : llvm::split(Result.Input.Text, "\nstatic void ")) {
    if (!Function.contains("vectorize("))
      continue;
    EXPECT_THAT(functionIn(Active, Function.split('(').first), HasSubstr("vector_size"))
        << Function.str();
  }
  EXPECT_THAT(functionIn(Active, "float_arithmetic"),
              testing::ContainsRegex("vector_size_*\\(" + std::to_string(On.VectorBytes)));
}

using X86 = testing::TestWithParam<Target>;

TEST_P(X86, LanesGiveTheScalarBits) {
  const Target &On = GetParam();
  if (!llvm::sys::getHostCPUFeatures().lookup(On.Feature))
    GTEST_SKIP() << "this processor has no " << On.Feature;
  Source Program = lanes(On.Flags);
  if (llvm::StringRef(On.Flags.front()).contains("++"))
    Program.Name += "pp";
  const Rewrite Result = rewrite(Program);
  expectReportAsCommented(Result);
  expectVectorArms(Result, On, "gcc");
  EXPECT_TRUE(behavesTheSame(Result, {On.How}));
}

INSTANTIATE_TEST_SUITE_P(
    Lanes, X86,
    testing::Values(
        Target{"Sse2C89", "sse2", {"-std=c89", "-pedantic"}, optimized(Build::Family::Gcc)},
        Target{"Sse2Cxx98", "sse2", {"-std=c++98", "-pedantic"}, optimized(Build::Family::Clang)},
        Target{"Avx2C11", "avx2", {"-std=c11", "-mavx2"}, sanitized(Build::Family::Clang), 32},
        Target{"Avx2Cxx17", "avx2", {"-std=c++17", "-mavx2"}, optimized(Build::Family::Gcc), 32}),
    testing::PrintToStringParamName());

/// `Run` builds and runs `input.c`.
void expectSameOutput(const Rewrite &Result, llvm::function_ref<Process(const Sandbox &)> Run) {
  const Sandbox Box;
  Box.write("input.c", Result.Input.Text);
  const Process Wanted = Run(Box);
  Box.write("input.c", Result.Text);
  EXPECT_NE(Wanted.Out, "");
  EXPECT_EQ(Run(Box).Out, Wanted.Out);
}

TEST(Lanes, Aarch64UnderQemu) {
  const Rewrite Result = rewrite(lanes({"-std=c11", "--target=aarch64-linux-gnu"}));
  expectReportAsCommented(Result);
  expectVectorArms(Result, {"Neon", "", {"-std=c11"}, {}}, "aarch64-linux-gnu-gcc");
  expectSameOutput(Result, [](const Sandbox &Box) {
    Box.succeed({"aarch64-linux-gnu-gcc", "-std=c11", "-O1", "-Wall", "-Wextra", "-Wshadow",
                 "-Werror", "-Wno-unknown-pragmas", "-ffp-contract=off", "-static", "input.c",
                 "-lm", "-o", "program"});
    return Box.succeed({"qemu-aarch64", "./program"});
  });
}

TEST(Lanes, PlainArmBuildsWithTcc) {
  const Rewrite Result = rewrite(lanes({"-std=c99"}));
  expectReportAsCommented(Result);
  expectSameOutput(Result, [](const Sandbox &Box) {
    Box.succeed({"tcc", "-Wall", "-Werror", "input.c", "-lm", "-o", "program"});
    return Box.succeed({"./program"});
  });
}

TEST(Auto, ReportedClausesReproduceTheOutput) {
  Source Program = lanes({"-std=c11", "-mavx2"});
  const auto WithDirectives = [](llvm::StringRef Text, const std::vector<std::string> &ForAuto) {
    std::string Result;
    auto Next = ForAuto.begin();
    for (const llvm::StringRef Line : llvm::split(Text.rtrim(), '\n'))
      if (Line == "#pragma loopwright auto")
        Result += "#pragma loopwright " + (ForAuto.empty() ? "auto" : *Next++) + "\n";
      else if (!Line.starts_with("#pragma loopwright"))
        Result += Line.str() + "\n";
    return Result;
  };
  Program.Text = WithDirectives(Program.Text, {});
  const Rewrite Automatic = rewrite(Program);
  expectReportAsCommented(Automatic);
  std::vector<std::string> Chosen;
  for (const ReportedLoop &Loop : Automatic.Loops)
    Chosen.push_back(Loop.Clauses);
  ASSERT_EQ(Chosen.size(), llvm::StringRef(Program.Text).count("loopwright auto"));

  Program.Text = WithDirectives(Program.Text, Chosen);
  const Rewrite Explicit = rewrite(Program);
  EXPECT_NE(Explicit.Input.Text, Automatic.Input.Text);
  EXPECT_EQ(Explicit.Text, Automatic.Text) << Explicit.Diagnostics;
}

} // namespace
} // namespace loopwright::test
