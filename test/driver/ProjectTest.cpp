#include "support/Paths.h"
#include "support/Rewrite.h"
#include "support/Samples.h"

#include <gmock/gmock.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

#include <filesystem>

namespace loopwright::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Project : public testing::Test, protected Sandbox {
protected:
  /// The last word of each command is its file, relative to the build folder.
  void writeDatabase(const Arguments &Commands) const {
    llvm::json::Array Entries;
    for (const std::string &Line : Commands)
      Entries.push_back(llvm::json::Object{{"directory", path("build")},
                                           {"command", Line},
                                           {"file", Line.substr(Line.rfind(' ') + 1)}});
    write("build/compile_commands.json",
          llvm::formatv("{0}", llvm::json::Value(std::move(Entries))).str());
  }

  std::vector<ReportedLoop> reportOf(const Arguments &Options) const {
    succeed(Arguments{command(), "--report=report"} + Options);
    return parseReport(read("report"));
  }
};

TEST_F(Project, AHeaderIsRewrittenOnceHoweverItIsReached) {
  write("include/sum.h", "#pragma once\n" + sumFunction());
  write("system/other.h", sumFunction("#pragma loopwright unroll(2)", "other"));
  std::filesystem::create_directory_symlink("include", path("alias"));
  write("src/a.c", "#include <other.h>\n#include \"../include/sum.h\"\n" + sumMain());
  write("src/b.c", "#include <sum.h>\n");
  writeDatabase({"cc -isystem ../system -c ../src/a.c", "cc -I../alias -c ../src/b.c",
                 "cc -c ../src/start.S"});
  const std::string Wanted = loopwright({"include/sum.h"}).Out;

  const std::string Diff = succeed({command(), "-p", "build", "-j", "1", "--diff"}).Out;
  EXPECT_EQ(succeed({command(), "-j", "2", "--diff"}).Out, Diff);
  const Process Ended = succeed({command(), "-p", "build", "-i"});
  EXPECT_EQ(Ended.Err,
            "loopwright: 2 files: 1 applied, 0 guarded, 0 refused, 0 unchanged; 1 rewritten\n");
  EXPECT_EQ(read("include/sum.h"), Wanted);
  EXPECT_THAT(read("system/other.h"), HasSubstr("#pragma loopwright"));
}

TEST_F(Project, AnInstalledLibraryIsLeftAloneThoughNoSystemFolderNamesIt) {
  write("a.c", "#define STB_PERLIN_IMPLEMENTATION\n#define for _Pragma(\"GCC unroll 2\") for\n"
               "#include <stb_perlin.h>\n");
  write("own/stb_perlin.h", readFile("/usr/include/stb/stb_perlin.h"));
  EXPECT_FALSE(reportOf({"--diff", "a.c", "--", "-Iown"}).empty());
  EXPECT_TRUE(reportOf({"--diff", "a.c", "--", "-I/usr/include/stb"}).empty());
}

TEST_F(Project, ConfigurationsThatDisagreeAreAConflict) {
  const std::string Header = sumFunction("#pragma loopwright unroll(N)") +
                             sumFunction("#pragma loopwright unroll(2)", "agreed");
  write("sum.h", Header);
  write("a.c", "#include \"sum.h\"\n");
  writeDatabase({"cc -DN=2 -c ../a.c", "cc -DN=3 -c ../a.c"});
  const Process Strict = loopwright({"-p", "build", "-i", "--strict"});
  EXPECT_EQ(Strict.Status, 1);
  EXPECT_THAT(Strict.Err, HasSubstr("sum.h:3:1: error: cannot apply 'unroll(N)': conflict"));
  EXPECT_EQ(read("sum.h"), Header);

  const std::vector<ReportedLoop> Loops = reportOf({"-p", "build", "-i"});
  ASSERT_EQ(Loops.size(), 2U);
  EXPECT_EQ(Loops[0].Code, "conflict");
  EXPECT_EQ(Loops[1].Status, "applied");
  EXPECT_THAT(read("sum.h"), testing::StartsWith(sumFunction("#pragma loopwright unroll(N)")));
}

TEST_F(Project, AFileThatIsIncludedTwiceCanConflictWithItself) {
  write("body.inc", sumFunction("#pragma loopwright unroll(N)", "NAME"));
  write("a.c", "#define N 2\n#define NAME a\n#include \"body.inc\"\n#undef N\n#undef NAME\n"
               "#define N 3\n#define NAME b\n#include \"body.inc\"\n");
  EXPECT_EQ(reportOf({"a.c", "--diff"}).at(0).Code, "conflict");
}

TEST_F(Project, TheDatabaseOfAGccBuildWorksAsItIs) {
  write("pch.h", "#define FROM_PCH 2\n");
  succeed({"g++", "-x", "c++-header", "pch.h"});
  write("build/flags.rsp", "-DFROM_RESPONSE=2 -std=gnu++17");
  write("a.c", "#include <utility>\n" +
                   sumFunction("#pragma loopwright unroll(FROM_PCH * FROM_RESPONSE)"));
  writeDatabase(
      {"ccache g++ @flags.rsp -Winvalid-pch -include ../pch.h -Werror -Wlogical-op "
       "-fno-var-tracking-assignments -fconserve-stack -mindirect-branch=thunk -flto=8 "
       "-fsanitize=bounds-strict -fno-tree-loop-distribute-patterns -MD -MF a.d -o a.o -c ../a.c"});
  EXPECT_EQ(reportOf({"a.c"}).at(0).Status, "applied");
  EXPECT_FALSE(has("build/a.d"));
}

TEST_F(Project, ACrossCompilerGivesItsTargetAndItsHeaders) {
  write("a.c", "#include <arm_neon.h>\n#include <fenv.h>\n#include <limits.h>\n"
               "_Static_assert(CHAR_MIN == 0 && sizeof(fenv_t) == 8, \"aarch64\");\n" +
                   sumFunction());
  writeDatabase({"aarch64-linux-gnu-gcc -mcpu=cortex-a53 -c ../a.c"});
  EXPECT_EQ(reportOf({"-p", "build"}).at(0).Status, "applied");
}

TEST_F(Project, AHeaderBorrowsTheFlagsOfASource) {
  write("sum.h", "template <class> struct S;\n" + sumFunction("#pragma loopwright unroll(N)"));
  write("sum.cpp", "");
  writeDatabase({"c++ -DN=2 -c ../sum.cpp"});
  EXPECT_EQ(reportOf({"sum.h"}).at(0).Status, "applied");
}

TEST_F(Project, AnOutputFolderHasATreeThatBuilds) {
  write("src/sum.h", sumFunction());
  write("src/plain.h", "");
  write("src/a.c", "#include \"plain.h\"\n#include \"sum.h\"\n" +
                       sumFunction("#pragma loopwright unroll(2)", "own") + sumMain());
  succeed({command(), "--output-dir=out", "src/a.c"});
  EXPECT_THAT(read("out/src/sum.h"), Not(HasSubstr("#pragma loopwright")));
  succeed({"gcc", "-Wall", "-Werror", "out/src/a.c", "-o", "new"});
  succeed({"gcc", "src/a.c", "-o", "old"});
  EXPECT_EQ(succeed({"./new"}).Out, succeed({"./old"}).Out);
}

} // namespace
} // namespace loopwright::test
