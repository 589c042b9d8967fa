#include "support/Paths.h"
#include "support/Rewrite.h"
#include "support/Samples.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

namespace loopwright::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

class Launch : public testing::Test, protected Sandbox {
protected:
  const Arguments Launcher = {command(), "launch"};
  const Arguments Strictly = {"-Wall", "-Wextra", "-Werror"};

  /// Unoptimised code has one multiplication for each copy of the body.
  std::size_t copiesIn(const std::string &Binary) const {
    return llvm::StringRef(succeed({"objdump", "-d", Binary}).Out).count("$0x1eef,");
  }

  /// The program is rewritten, and prints what it does without the launcher.
  void expectRewritten(const Arguments &Call) const {
    succeed(Call + Arguments{"-o", "old"});
    EXPECT_EQ(succeed(Launcher + Call + Strictly + Arguments{"-o", "new"}).Err, "");
    EXPECT_EQ(succeed({"./new"}).Out, succeed({"./old"}).Out);
    EXPECT_GT(copiesIn("new"), copiesIn("old"));
    EXPECT_FALSE(has("new.loopwright-tmp"));
  }

  void writeHeaderProject() const {
    write("include/sum.h", "#pragma once\n" + sumFunction());
    write("src/a.c", "#include <sum.h>\n" + sumMain());
  }
};

TEST_F(Launch, RewritesASourceWhoseQuotedIncludesStillResolve) {
  write("src/local.h", "static const char *const where = __FILE__;\n");
  write("src/a.c",
        "#include \"local.h\"\n" + sumProgram() + "const char *f(void) { return where; }\n");
  expectRewritten({"gcc", "src/a.c"});
  expectRewritten({llvmTool("clang"), path("src/a.c")});
}

TEST_F(Launch, ASourceFolderDoesNotHideALibrarysHeader) {
  write("src/config.h", "#error not this one\n");
  write("config/config.h", "");
  write("library/library.h", "#include \"config.h\"\n");
  write("src/a.c", "#include <library.h>\n" + sumProgram());
  expectRewritten({"gcc", "-isystem", "library", "-isystem", "config", "src/a.c"});
}

TEST_F(Launch, RewritesAHeaderByEveryPathThatReachesIt) {
  writeHeaderProject();
  fs::create_directory_symlink("include", path("alias"));
  write("src/gcc-only.h", "#include \"../include/sum.h\"\n");
  write("src/a.c", "#ifndef __clang__\n#include \"gcc-only.h\"\n#endif\n#include <sum.h>\n"
                   "#define NAME \"../alias/sum.h\"\n#include NAME\n#include \"" +
                       path("include/sum.h") + "\"\n" + sumMain());
  write("b.c", "int other;\n");
  expectRewritten({"gcc", "-Ialias", "src/a.c", "b.c"});
  expectRewritten({llvmTool("clang"), "-I", path("include"), "src/a.c"});
  EXPECT_EQ(read("include/sum.h"), "#pragma once\n" + sumFunction());
}

TEST_F(Launch, RewritesAPrecompiledHeader) {
  write("sum.h", "#ifndef SUM_H\n#define SUM_H\n" + sumFunction() + "#endif\n");
  write("a.c", sumMain());
  write("flags", "-include sum.h");
  succeed(Launcher + Arguments{"gcc", "-x", "c-header", "sum.h"} + Strictly);
  expectRewritten({"gcc", "@flags", "a.c"});
}

TEST_F(Launch, DepfilesDiagnosticsAndDebugInformationNameTheUsersFiles) {
  write("my src/sum.h", sumFunction() + "static int unused;\n");
  write("my src/a.c", "#include \"sum.h\"\n" + sumMain());
  const Process Ended = succeed(
      Launcher + Arguments{"gcc", "-g", "-Wall", "-MMD", "-MP", "-c", "my src/a.c", "-o", "a b.o"});
  EXPECT_THAT(Ended.Err, HasSubstr("my src/sum.h:8:12: warning"));
  EXPECT_THAT(read("a b.d"), HasSubstr(" " + path("my\\ src/sum.h")));
  EXPECT_THAT(Ended.Err + read("a b.d") + read("a b.o"), Not(HasSubstr("loopwright")));
}

TEST_F(Launch, OtherStepsPassThrough) {
  write("a.c", sumProgram("#pragma GCC unroll 4"));
  succeed(Launcher + Arguments{"gcc", "-c", "a.c"});
  EXPECT_EQ(copiesIn("a.o"), 1U);
  succeed(Launcher + Arguments{"--pragmas=all", "gcc", "-c", "a.c"});
  EXPECT_GE(copiesIn("a.o"), 4U);
  succeed(Launcher + Arguments{"gcc", "a.o"});
  succeed({"./a.out"});
  EXPECT_THAT(succeed(Launcher + Arguments{"gcc", "--version"}).Out, HasSubstr("gcc"));
  write("a.c", sumProgram());
  EXPECT_THAT(succeed(Launcher + Arguments{"gcc", "-E", "a.c"}).Out,
              HasSubstr("pragma loopwright"));
  EXPECT_EQ(run(Launcher + Arguments{"gcc", "missing.c"}).Status, 1);
}

TEST_F(Launch, WhatClangCannotParseIsCompiledAsItIs) {
  write("a.c",
        sumProgram() + "int outer(void) { int nested(void) { return 1; } return nested(); }\n");
  const Arguments Call = Arguments{"gcc", "a.c"} + Strictly;
  EXPECT_THAT(succeed(Launcher + Call).Err, HasSubstr("warning: Clang cannot parse 'a.c'"));
  EXPECT_EQ(copiesIn("a.out"), 1U);
  EXPECT_EQ(run(Launcher + Arguments{"--strict"} + Call).Status, 1);
}

TEST_F(Launch, ARefusalBreaksOnlyAStrictBuildAndAMalformedDirectiveAny) {
  const Arguments Call = Arguments{"gcc", "-c", "a.c"} + Strictly;
  write("a.c", refusedFunction());
  EXPECT_THAT(succeed(Launcher + Call).Err, HasSubstr("warning: cannot apply"));
  EXPECT_EQ(run(Launcher + Arguments{"--strict"} + Call).Status, 1);
  write("a.c", sumFunction("#pragma loopwright unroll("));
  EXPECT_EQ(run(Launcher + Call).Status, 1);
}

TEST_F(Launch, CcacheHitsAndNoticesAnEdit) {
  writeHeaderProject();
  const Arguments Cache = {"CCACHE_DIR=" + path("cache"), "CCACHE_CONFIGPATH=" + path("none")};
  const Arguments Call = Cache + Launcher + Arguments{"ccache", "gcc",     "-g", "-MD", "-Iinclude",
                                                      "-c",     "src/a.c", "-o", "a.o"};
  succeed(Call);
  const std::string First = read("a.o") + read("a.d");
  const std::size_t Copies = copiesIn("a.o");
  fs::remove(path("a.o"));
  succeed(Call);
  EXPECT_TRUE(read("a.o") + read("a.d") == First);
  EXPECT_THAT(succeed(Cache + Arguments{"ccache", "--print-stats"}).Out,
              testing::ContainsRegex("(direct|preprocessed)_cache_hit\t1"));
  write("include/sum.h", sumFunction("#pragma loopwright unroll(8)"));
  succeed(Call);
  EXPECT_GT(copiesIn("a.o"), Copies);
}

std::string freeLoopbackPort() {
  const int Socket = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in Address = {};
  Address.sin_family = AF_INET;
  Address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t Size = sizeof Address;
  EXPECT_EQ(bind(Socket, reinterpret_cast<sockaddr *>(&Address), Size), 0);
  EXPECT_EQ(getsockname(Socket, reinterpret_cast<sockaddr *>(&Address), &Size), 0);
  close(Socket);
  return std::to_string(ntohs(Address.sin_port));
}

TEST_F(Launch, DistccCompilesTheRewrittenFileRemotely) {
  writeHeaderProject();
  const char *WithServer = R"sh(
    distccd --daemon --no-detach --listen 127.0.0.1 --allow 127.0.0.1/32 --port "$1" --jobs 1 \
      --log-stderr --log-level debug 2>server.log &
    server=$!
    trap 'kill $server; wait' EXIT
    until grep -q listening server.log; do kill -0 $server || exit 1; sleep 0.1; done
    DISTCC_HOSTS=127.0.0.1:$1 DISTCC_FALLBACK=0 DISTCC_DIR=$PWD \
      "$0" launch distcc gcc -Wall -Werror -Iinclude -c src/a.c -o a.o)sh";
  succeed({"sh", "-c", WithServer, command(), freeLoopbackPort()});
  EXPECT_THAT(read("server.log"), HasSubstr("gcc"));
  EXPECT_GE(copiesIn("a.o"), 4U);
}

using SlowLaunch = Launch;

TEST_F(SlowLaunch, GoogleTestBuildsAndPassesItsSamples) {
  const std::string Chain = command() + ";launch;--all=unroll(2);--output-dir=" + path("kept");
  succeed({"cmake", "-S", "/usr/src/googletest", "-B", "build", "-GNinja", "-DBUILD_GMOCK=OFF",
           "-Dgtest_build_samples=ON", "-DCMAKE_CXX_COMPILER=g++",
           "-DCMAKE_CXX_COMPILER_LAUNCHER=" + Chain});
  const Process Built = run({"cmake", "--build", "build", "-j", "2"}, 3600);
  ASSERT_EQ(Built.Status, 0) << Built;
  EXPECT_THAT(Built.Out, Not(HasSubstr("cannot parse")));
  for (int Number = 1; Number <= 10; ++Number)
    succeed({"build/googletest/sample" + std::to_string(Number) + "_unittest"});
  EXPECT_THAT(read("kept/usr/src/googletest/googletest/samples/sample1.cc"),
              HasSubstr("unroll(2)"));

  // The library is built from one file that includes the others, and `--all` is for inputs.
  const std::string Root = "/usr/src/googletest/googletest";
  Arguments Call = Launcher + Arguments{"--all=unroll(2)", "--report=report",        "g++",
                                        "-I" + Root,       "-I" + Root + "/include", "-o",
                                        "samples"};
  for (const fs::directory_entry &Each : fs::directory_iterator(Root + "/src"))
    if (Each.path().extension() == ".cc" && Each.path().filename() != "gtest-all.cc")
      Call.push_back(Each.path());
  for (const char *Name :
       {"sample1", "sample1_unittest", "sample3_unittest", "sample6_unittest", "sample7_unittest"})
    Call.push_back(Root + "/samples/" + Name + ".cc");
  const Process Whole = run(Call, 3600);
  ASSERT_EQ(Whole.Status, 0) << Whole;
  EXPECT_GE(std::ranges::count(parseReport(read("report")), "applied", &ReportedLoop::Status), 40);
  succeed({"./samples"});
}

} // namespace
} // namespace loopwright::test
