#include "support/Paths.h"
#include "support/Rewrite.h"
#include "support/Samples.h"

#include <gmock/gmock.h>

namespace loopwright::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Tidy : public testing::Test, protected Sandbox {
protected:
  const std::string Module = inBuild("lib/libloopwright-tidy.so");

  Process tidy(const Arguments &Options) const {
    return run(Arguments{llvmTool("clang-tidy"), "--load=" + Module, "--quiet",
                         "--checks=-*,loopwright-*", "a.c"} +
               Options + Arguments{"--"});
  }
};

const char *const Product = R"(void product(int n, const float *a, const float *x, float *y) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = 0; j < n; j++)
      sum += a[i * n + j] * x[j];
    y[i] = sum;
  }
}
)";

TEST_F(Tidy, FixesEqualTheCommandsOutput) {
  const std::string Text = sumFunction("// loopwright: unroll(2)", "first") +
                           refusedFunction("second") + "#pragma loopwright auto\n" + Product +
                           sumProgram();
  write("a.c", Text);
  const std::string Wanted = loopwright({"a.c"}).Out;
  ASSERT_NE(Wanted, Text);
  EXPECT_THAT(
      tidy({"--fix"}).Out,
      HasSubstr(
          "a.c:4:3: warning: this loop can be rewritten with 'unroll(2)' [loopwright-rewrite]"));
  EXPECT_EQ(read("a.c"), Wanted);

  write("a.c", Text);
  write("fixes/a.yaml", "");
  tidy({"--export-fixes=fixes/a.yaml"});
  succeed({llvmTool("clang-apply-replacements"), "fixes"});
  EXPECT_EQ(read("a.c"), Wanted);
}

TEST_F(Tidy, RunClangTidyFixesASharedHeaderOnce) {
  write("sum.h", sumFunction());
  write("a.c", "#include \"sum.h\"\n");
  write("b.c", "#include \"sum.h\"\n");
  const auto Entry = [&](const std::string &Name) {
    return R"({"directory": ")" + path() + R"(", "command": "cc -Wall -Werror -c )" + Name +
           R"(", "file": ")" + Name + "\"}";
  };
  write("compile_commands.json", "[" + Entry("a.c") + "," + Entry("b.c") + "]");
  write(".clang-tidy", "Checks: '-*,loopwright-rewrite'\nHeaderFilterRegex: '.*'\n");
  const std::string Wanted = loopwright({"sum.h"}).Out;
  succeed({llvmTool("run-clang-tidy"), "-clang-tidy-binary", llvmTool("clang-tidy"),
           "-clang-apply-replacements-binary", llvmTool("clang-apply-replacements"), "-load",
           Module, "-p", ".", "-fix"});
  EXPECT_EQ(read("sum.h"), Wanted);
}

TEST_F(Tidy, RefusalsAreExplainedAndCanBeSilenced) {
  write("a.c", refusedFunction());
  EXPECT_THAT(tidy({}).Out,
              testing::ContainsRegex(
                  "a.c:4:3: warning: cannot apply 'reverse': .*\\[loopwright-refused\\]"));
  write("a.c", "// NOLINTBEGIN(loopwright-refused)\n" + refusedFunction() +
                   "// NOLINTEND(loopwright-refused)\n");
  EXPECT_EQ(tidy({}).Out, "");
  write("a.c", sumFunction("#pragma loopwright unrol(2)"));
  const Process Malformed = tidy({});
  EXPECT_NE(Malformed.Status, 0);
  EXPECT_THAT(Malformed.Out, HasSubstr("a.c:3:20: error: unknown clause"));
}

TEST_F(Tidy, OptionsComeFromTheConfiguration) {
  write("a.c", sumFunction("#pragma GCC unroll 4"));
  EXPECT_THAT(tidy({}).Out, HasSubstr("[loopwright-rewrite]"));
  write(".clang-tidy", "CheckOptions:\n  loopwright.MaxFactor: 2\n");
  EXPECT_THAT(tidy({}).Out, testing::AllOf(HasSubstr("[loopwright-refused]"),
                                           Not(HasSubstr("[loopwright-rewrite]"))));
  write(".clang-tidy", "CheckOptions:\n  loopwright.Pragmas: own\n");
  EXPECT_EQ(tidy({}).Out, "");
}

TEST_F(Tidy, ASuggestionIsADirectiveThatApplies) {
  const std::string Text = Product + sumFunction("");
  write("a.c", Text);
  const std::string Said = tidy({"--fix"}).Out;
  EXPECT_EQ(llvm::StringRef(Said).count("[loopwright-suggest]"), 1U) << Said;
  EXPECT_THAT(Said, testing::ContainsRegex("a.c:2:3: warning: '#pragma loopwright .*faster: "));
  EXPECT_EQ(read("a.c"), Text);
  tidy({"--fix-notes"});
  EXPECT_EQ(rewrite({read("a.c")}).statuses(), "guarded");
}

TEST_F(Tidy, IslIsPrivate) {
  for (const std::string &Binary : {Module, command()})
    EXPECT_THAT(succeed({"nm", "-D", Binary}).Out, Not(HasSubstr(" isl_")));
}

} // namespace
} // namespace loopwright::test
