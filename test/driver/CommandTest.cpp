#include "support/Paths.h"
#include "support/Rewrite.h"
#include "support/Samples.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <filesystem>

namespace loopwright::test {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Command : public testing::Test, protected Sandbox {
protected:
  /// What the C file prints, built strictly.
  std::string outputOf(const std::string &Name) const {
    succeed({"gcc", "-Wall", "-Werror", Name, "-o", "program"});
    return succeed({"./program"}).Out;
  }
};

TEST_F(Command, PrintsTheRewrittenFileAndKeepsTheRest) {
  const Rewrite Result = rewrite({sumProgram()});
  EXPECT_EQ(Result.Diagnostics, "");
  EXPECT_THAT(Result.Text,
              StartsWith("static inline unsigned sum(int n) {\n  unsigned h = 1;\n  "));
  EXPECT_THAT(Result.Text, testing::EndsWith("\n  return h;\n}\n" + sumMain()));
  EXPECT_THAT(Result.Text, Not(HasSubstr("#line")));
  EXPECT_GE(StringRef(Result.Text).count("7919u"), 4U);
  ASSERT_EQ(Result.Loops.size(), 1U);
  const ReportedLoop &Loop = Result.Loops[0];
  EXPECT_EQ(std::tie(Loop.File, Loop.Line, Loop.Directive, Loop.Status, Loop.Clauses),
            std::tuple("input.c", 4U, "unroll(4)", "applied", "unroll(4)"));
  EXPECT_TRUE(behavesTheSame(rewrite({sumProgram()}, {"--line-markers=on"})));
}

TEST_F(Command, AFileWithoutDirectivesComesThroughByteForByte) {
  const std::string Text = "\xEF\xBB\xBF#include \"b.h\"\r\n/* caf\xE9 */\tint x;";
  write("a.c", Text);
  write("b.h", "");
  EXPECT_EQ(loopwright({"a.c"}).Out, Text);
  succeed({command(), "a.c", "-o", "out/a.c"});
  EXPECT_EQ(read("out/a.c"), Text);
}

TEST_F(Command, AGeneratedFileHasNoDirectiveAndKeepsItsLinesAndIncludes) {
  write("src/local.h", "#define LOCAL 1\n");
  write("src/a \"b\".c",
        "\xEF\xBB\xBF#include \"local.h\"\n#if !__has_include(\"local.h\")\n#error\n#endif\n" +
            sumFunction() + refusedFunction("refused") +
            sumFunction("// loopwright: reverse", "comment") + "#if 0\n" +
            sumFunction("#pragma loopwright \\\n unroll(2)", "hidden") + "#endif\n" +
            "#define UNUSED _Pragma(\"loopwright unroll(2)\")\n"
            "const char *text = \"#pragma loopwright\";\n" +
            sumMain());
  succeed({command(), "src/a \"b\".c", "-o", "gen/a.c", "--report=report"});
  const std::string Text = read("gen/a.c");
  EXPECT_THAT(Text, StartsWith("\xEF\xBB\xBF#line 1 \"src/a \\\"b\\\".c\"\n"));
  EXPECT_EQ(StringRef(Text).count("pragma loopwright"), 1U);
  EXPECT_THAT(Text, Not(testing::ContainsRegex("_Pragma\\(\"loopwright|loopwright:")));
  succeed({"gcc", "src/a \"b\".c", "-o", "original"});
  EXPECT_EQ(outputOf("gen/a.c"), succeed({"./original"}).Out);
  const std::vector<ReportedLoop> Loops = parseReport(read("report"));
  ASSERT_EQ(Loops.size(), 4U);
  EXPECT_EQ(Loops[3].Code, "inactive");
}

TEST_F(Command, LinesKeepTheirNumbersWhereTheCompilerSkipsARewrittenArm) {
  write("a.c", "#ifdef __clang__\n" + sumFunction() +
                   "#else /* two\nlines */\n"
                   "static unsigned sum(int n) { return __LINE__ + n; }\n#endif\n" +
                   sumMain());
  succeed({command(), "a.c", "-o", "b.c"});
  EXPECT_THAT(read("b.c"), HasSubstr("with unroll(4)"));
  succeed({"gcc", "a.c", "-o", "original"});
  EXPECT_EQ(outputOf("b.c"), succeed({"./original"}).Out);
}

TEST_F(Command, EveryWayToRefactorGivesTheSameText) {
  for (const std::string End : {"\n", "\r\n"}) {
    const std::string Plain = sumFunction("#pragma loopwright unroll(2)", "first") + sumProgram() +
                              "void last(int *a) { _Pragma(\"loopwright unroll(2)\") for (int i = "
                              "0; i < 9; i++) a[i]++; }";
    const std::string Text = llvm::join(llvm::split(Plain, '\n'), End);
    write("my file.c", Text);
    const std::string Wanted = loopwright({"my file.c"}).Out;
    ASSERT_NE(Wanted, Text);

    write("patch", loopwright({"--diff", "my file.c"}).Out);
    succeed({"patch", "--binary", "-F0", "-p1", "-i", "patch"});
    EXPECT_EQ(read("my file.c"), Wanted);

    write("my file.c", Text);
    succeed({command(), "--export-fixes=fixes/a.yaml", "my file.c"});
    succeed({llvmTool("clang-apply-replacements"), "fixes"});
    EXPECT_EQ(read("my file.c"), Wanted);

    write("my file.c", Text);
    succeed({command(), "-i", "my file.c"});
    EXPECT_EQ(read("my file.c"), Wanted);
  }
}

TEST_F(Command, InPlaceKeepsModeAndLinks) {
  write("real.c", sumProgram());
  write("hard.c", sumProgram());
  fs::permissions(path("real.c"), fs::perms(0751));
  fs::create_symlink("real.c", path("link.c"));
  fs::create_hard_link(path("hard.c"), path("twin.c"));
  const std::string Wanted = loopwright({"real.c"}).Out;
  succeed({command(), "-i", "link.c", "real.c", "hard.c", "twin.c"});
  EXPECT_TRUE(fs::is_symlink(path("link.c")));
  EXPECT_EQ(fs::status(path("real.c")).permissions(), fs::perms(0751));
  EXPECT_EQ(read("real.c"), Wanted);
  EXPECT_EQ(read("twin.c"), Wanted);
  EXPECT_EQ(std::distance(fs::directory_iterator(path()), {}), 4);
}

TEST_F(Command, ARefusalIsAWarningAndItsDirectiveStays) {
  const Rewrite Result = rewrite({refusedFunction()});
  EXPECT_EQ(Result.Status, 0);
  EXPECT_EQ(Result.Text, refusedFunction());
  EXPECT_THAT(
      Result.Diagnostics,
      testing::ContainsRegex("^input.c:[3-5]:[0-9]+: warning: cannot apply 'reverse': .*\\^"));
  EXPECT_NE(Result.Loops.at(0).Code, "");

  const Rewrite Strict = rewrite({refusedFunction()}, {"--strict"});
  EXPECT_EQ(Strict.Status, 1);
  EXPECT_EQ(Strict.Text, "");
  EXPECT_THAT(Strict.Diagnostics, HasSubstr(": error: cannot apply"));
  EXPECT_EQ(Strict.statuses(), "refused");
}

TEST_F(Command, ASweepReportsRefusalsWithoutWarnings) {
  const Rewrite Result = rewrite({sumFunction("")}, {"--all=reverse", "--strict"});
  EXPECT_EQ(Result.Status, 0);
  EXPECT_EQ(Result.Diagnostics, "");
  EXPECT_EQ(Result.statuses(), "refused");
}

TEST_F(Command, AtPlacesADirective) {
  const Source Input = {"namespace a {\n" + sumFunction("") + "}\n", "input.cpp"};
  EXPECT_EQ(rewrite(Input, {"--at=5:unroll(2)"}).statuses(), "applied");
  EXPECT_EQ(rewrite(Input, {"--at=a::sum:unroll(i:2)"}).statuses(), "applied");
  EXPECT_EQ(rewrite(Input, {"--at=1:unroll(2)"}).Status, 1);
  EXPECT_EQ(rewrite(Input, {"--at=other:unroll(2)"}).Status, 1);
}

TEST_F(Command, OptionsReachThePipeline) {
  const Source Foreign = {sumFunction("#pragma GCC unroll 4")};
  EXPECT_EQ(rewrite(Foreign).statuses(), "applied");
  EXPECT_EQ(rewrite(Foreign, {"--pragmas=own"}).Text, Foreign.Text);
  EXPECT_EQ(rewrite(Foreign, {"--max-factor=3"}).Loops.at(0).Code, "limit");
  EXPECT_EQ(rewrite(Foreign, {"--max-growth=10"}).Loops.at(0).Code, "limit");

  const Source Copy = {"void f(int n, int *a, int *b) {\n#pragma loopwright reverse\n"
                       "  for (int i = 0; i < n; i++) a[i] = b[i];\n}\n"};
  EXPECT_NE(rewrite(Copy).Loops.at(0).Guard, "");
  EXPECT_EQ(rewrite(Copy, {"--no-guards"}).statuses(), "refused");
}

TEST_F(Command, AnErrorInOneFileChangesNone) {
  write("good.c", sumProgram());
  for (const auto &[Text, Place] :
       {std::pair(sumFunction("#pragma loopwright unrol(4)"), "bad.c:3:20: error"),
        {sumFunction("#pragma loopwright unroll(M)"), "bad.c:3:"},
        {"int x = ;\n", "bad.c:1:9: error"}}) {
    write("bad.c", Text);
    const Process Ended = loopwright({"-i", "good.c", "bad.c"});
    EXPECT_EQ(Ended.Status, 1);
    EXPECT_THAT(Ended.Err, StartsWith(Place));
    EXPECT_EQ(read("good.c"), sumProgram());
  }
}

TEST_F(Command, AWrongCallHasStatusTwo) {
  write("a.c", sumProgram());
  for (const Arguments &Call : std::vector<Arguments>{{},
                                                      {"--bogus", "a.c"},
                                                      {"-DX", "a.c"},
                                                      {"a.c", "-o"},
                                                      {"a.c", "a.c"},
                                                      {"a.c", "-i", "--diff"},
                                                      {"a.c", "-o", "a.c"},
                                                      {"a.c", "--report=a.c"},
                                                      {"a.c", "-j", "0"},
                                                      {"a.c", "--at=4"},
                                                      {"a.c", "--all=unrol(2)"},
                                                      {"a.c", "--pragmas=some"},
                                                      {"a.c", "--", "-I"},
                                                      {"-p", "nowhere"},
                                                      {"verify", "a.c"},
                                                      {"launch"},
                                                      {"launch", "-i", "cc"}}) {
    const Process Ended = loopwright(Call);
    EXPECT_EQ(Ended.Status, 2) << testing::PrintToString(Call);
    EXPECT_THAT(Ended.Err, StartsWith("loopwright: error: "));
  }
  EXPECT_EQ(read("a.c"), sumProgram());
}

TEST_F(Command, CheckWritesNothing) {
  write("a.c", sumProgram());
  EXPECT_EQ(loopwright({"--check", "a.c"}).Status, 0);
  EXPECT_THAT(loopwright({"--check", "a.c", "-o", "b.c"}).Err, HasSubstr("'b.c' is missing"));
  EXPECT_FALSE(has("b.c"));
  succeed({command(), "a.c", "-o", "b.c"});
  succeed({command(), "--check", "a.c", "-o", "b.c"});
  write("a.c", sumProgram("#pragma loopwright unroll(2)"));
  EXPECT_EQ(loopwright({"--check", "a.c", "-o", "b.c"}).Status, 1);
  write("a.c", refusedFunction());
  const Process Refused = loopwright({"--check", "a.c"});
  EXPECT_EQ(Refused.Status, 1);
  EXPECT_EQ(Refused.Out, "");
}

TEST_F(Command, SarifHasTheRefusalAndItsPlace) {
  write("a b.c", refusedFunction());
  succeed({command(), "a b.c", "--sarif=out.sarif", "--report=report"});
  const std::string Text = read("out.sarif");
  ASSERT_TRUE(static_cast<bool>(llvm::json::parse(Text)));
  EXPECT_THAT(Text, HasSubstr("\"ruleId\": \"" + parseReport(read("report")).at(0).Code + '"'));
  EXPECT_THAT(Text, HasSubstr("\"uri\": \"file://" + path("a%20b.c")));
  EXPECT_THAT(Text, testing::ContainsRegex("\"startLine\": [345]"));
}

TEST_F(Command, ARejectedResultIsNeverWritten) {
  const std::string Lie = R"(#include <stdio.h>
static unsigned a[9] = {1};
int main(void) {
#pragma loopwright reverse assume(independent)
  for (int i = 1; i < 9; i++) a[i] = a[i - 1] * 3;
  printf("%u\n", a[8]);
  return 0;
})";
  write("lie.c", Lie);
  EXPECT_EQ(loopwright({"--verify", "-i", "lie.c"}).Status, 3);
  EXPECT_EQ(read("lie.c"), Lie);

  write("a.c", sumProgram());
  EXPECT_THAT(succeed({command(), "--verify", "a.c", "-o", "b.c"}).Err, HasSubstr("verified"));
  succeed({command(), "verify", "a.c", "b.c"});
}

TEST_F(Command, OpenMPKeepsItsMacroAndItsHeader) {
  const Rewrite Result = rewrite({"#include <omp.h>\n#include <stdatomic.h>\natomic_int x;\n"
                                  "int get(void) { return atomic_load(&x); }\n#ifdef _OPENMP\n" +
                                      sumFunction() + "#endif\n",
                                  "input.c",
                                  {"-fopenmp"}});
  EXPECT_EQ(Result.statuses(), "applied") << Result.Diagnostics;
}

const char *const Template = R"(#include <stdio.h>
template <class T> void scale(int n, T *a) {
#pragma loopwright interchange
  for (int j = 0; j < 8; j++)
    for (int i = 0; i < n; i++)
      a[i * 8 + j] = a[i * 8 + j] * 3;
}
struct Loud {
  int v;
  Loud operator*(int k) const { printf("%d ", v); return {v * k}; }
};
template <class T> void use() {
  T a[24];
  for (int k = 0; k < 24; k++) a[k] = T{static_cast<short>(k)};
  scale(3, a);
  fwrite(a, sizeof a, 1, stdout);
}
int main() { use<int>(); use<long>(); use<Loud>(); }
)";

TEST_F(Command, ATemplateIsRewrittenForTheInstantiationsThatAllowIt) {
  const Rewrite Result = rewrite({Template, "input.cpp", {"-std=c++17"}});
  EXPECT_EQ(Result.statuses(), "guarded") << Result.Diagnostics;
  EXPECT_EQ(StringRef(Result.Text).count("if constexpr"), 1U) << Result.Text;
  EXPECT_THAT(Result.Text, HasSubstr("__is_same(T, int) || __is_same(T, long)"));
  EXPECT_TRUE(behavesTheSame(Result));
  EXPECT_EQ(rewrite({Template, "input.cpp", {"-std=c++14"}}).statuses(), "refused");
}

TEST_F(Command, TheManualsListEveryOption) {
  const std::string Page = readFile(inSource("docs/command-line.md"));
  std::string Manual = readFile(inSource("docs/loopwright.1"));
  std::erase(Manual, '\\');
  const std::string Help = succeed({command(), "--help"}).Out;
  std::size_t Options = 0;
  for (StringRef Line : llvm::split(Help, '\n')) {
    if (!Line.starts_with("  -"))
      continue;
    const std::string Name = Line.ltrim().split(' ').first.split('=').first.str();
    EXPECT_THAT(Page, HasSubstr("`" + Name));
    EXPECT_THAT(Manual, HasSubstr(" " + Name));
    ++Options;
  }
  EXPECT_GT(Options, 20U);
  EXPECT_THAT(succeed({command(), "--version"}).Out, StartsWith("loopwright "));
}

} // namespace
} // namespace loopwright::test
