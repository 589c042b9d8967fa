// Bad input and faults give a clear message or the right result, and never harm a source.
#include "driver/Failure.h"
#include "driver/Files.h"
#include "support/Paths.h"
#include "support/Rewrite.h"
#include "support/Samples.h"

#include <gmock/gmock.h>
#include <llvm/Support/Compiler.h>

#include <filesystem>
#include <unistd.h>

namespace loopwright::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

std::string repeated(int Count, const std::function<std::string(const std::string &)> &Piece) {
  std::string Text;
  for (int Index = 0; Index < Count; ++Index)
    Text += Piece(std::to_string(Index));
  return Text;
}

class Fault : public testing::Test, protected Sandbox {
protected:
  /// Under a cap on memory and time. The address sanitizer reserves terabytes, and has no cap.
  Process capped(const Arguments &Options, const Arguments &Prefix = {}) const {
    const char *Memory = LLVM_ADDRESS_SANITIZER_BUILD ? "--as=unlimited" : "--as=3000000000";
    return run(Prefix + Arguments{"prlimit", Memory, "--cpu=90", command()} + Options, 600);
  }

  void expectError(const Process &Ended, const std::string &Message) const {
    EXPECT_EQ(Ended.Status, 1);
    EXPECT_THAT(Ended.Err, HasSubstr(Message));
  }

  std::ptrdiff_t fileCount() const { return std::distance(fs::directory_iterator(path()), {}); }
};

TEST_F(Fault, HugeFactorsAreRefused) {
  for (const char *Clauses : {"unroll(1000000000)", "unroll(18446744073709551615u)",
                              "peel(1000000000)", "unroll(1024) unroll(1024) unroll(1024)"}) {
    write("a.c", sumFunction(std::string("#pragma loopwright ") + Clauses));
    expectError(capped({"--strict", "a.c"}), "[loopwright-limit]");
  }
}

TEST_F(Fault, DeepNestsEndWithAnAnswer) {
  const auto Nest = [](int Depth, const std::string &Directive) {
    return "void f(int n, int *a) {\n#pragma loopwright unroll(2)\n" +
           repeated(Depth,
                    [&](const std::string &K) {
                      return "for (int i" + K + " = 0; i" + K + " < n; i" + K + "++)\n" + Directive;
                    }) +
           "for (int k = 0; k < n; k++) a[k]++;\n}\n";
  };
  write("a.c", Nest(40, "#pragma loopwright unroll(2)\n"));
  expectError(capped({"--strict", "--max-growth=50000", "a.c"}), "[loopwright-limit]");
  write("a.c", Nest(1000, ""));
  EXPECT_EQ(capped({"a.c"}).Status, 0);
  write("a.c", "void f(int n, int *a) {\n#pragma loopwright unroll(2)\nfor (int i = 0; i < n; i++) "
               "a[i] = 0" +
                   repeated(10000, [](const std::string &) { return " + i"; }) + ";\n}\n");
  EXPECT_EQ(capped({"a.c"}).Status, 0);
}

TEST_F(Fault, AFileOfAHundredThousandLines) {
  write("a.c", repeated(15000, [](const std::string &K) { return sumFunction("", "f" + K); }) +
                   sumFunction());
  EXPECT_EQ(capped({"a.c", "--report=report"}).Status, 0);
  EXPECT_EQ(parseReport(read("report")).at(0).Line, 105004U);
}

TEST_F(Fault, FiveThousandDirectives) {
  write("a.c", repeated(5000, [](const std::string &K) {
          return sumFunction("#pragma loopwright unroll(2)", "f" + K);
        }));
  EXPECT_EQ(capped({"--strict", "a.c", "--report=report"}).Status, 0);
  EXPECT_EQ(parseReport(read("report")).size(), 5000U);
}

TEST_F(Fault, ABinaryFileIsAnError) {
  fs::copy_file("/bin/sh", path("a.c"));
  const Process Ended = capped({"-i", "a.c"});
  expectError(Ended, "a.c:1:1: error");
  EXPECT_LT(Ended.Err.size(), 20000U);
  EXPECT_EQ(read("a.c"), readFile("/bin/sh"));
}

TEST_F(Fault, AFileThatCannotBeRead) {
  expectError(capped({"none.c"}), "cannot read 'none.c': No such file");
  write("a.c", sumProgram());
  fs::permissions(path("a.c"), fs::perms::none);
  const Arguments AsAnyUser = {"setpriv", "--inh-caps=-all",
                               "--bounding-set=-dac_override,-dac_read_search"};
  expectError(capped({"a.c"}, geteuid() == 0 ? AsAnyUser : Arguments()), "Permission denied");
}

TEST_F(Fault, AReadOnlyFileStopsAllChanges) {
  write("a.c", sumProgram());
  fs::permissions(write("b.c", sumProgram()), fs::perms::owner_read);
  expectError(capped({"-i", "a.c", "b.c"}), "cannot write 'b.c': the file is read-only");
  EXPECT_EQ(read("a.c"), sumProgram());
  EXPECT_EQ(fileCount(), 2);
}

TEST_F(Fault, AFullDisk) {
  const std::string Large = sumProgram() + "/*" + std::string(9000, ' ') + "*/\n";
  write("a.c", sumProgram());
  write("b.c", Large);
  expectError(capped({"-i", "a.c", "b.c"}, {"prlimit", "--fsize=8000"}), "cannot write 'b.c'");
  EXPECT_EQ(read("a.c"), sumProgram());
  EXPECT_EQ(read("b.c"), Large);
  EXPECT_EQ(fileCount(), 2);
  expectError(capped({"a.c", "-o", "/dev/full"}), "No space left");
  expectError(run({"sh", "-c", "\"$0\" a.c >/dev/full", command()}), "No space left");
}

TEST_F(Fault, AFileThatChangesBeforeItIsWritten) {
  write("a.c", "a");
  write("b.c", "edited");
  EXPECT_THROW(driver::writeAll({{path("a.c"), "new", "a"}, {path("b.c"), "new", "b"}}),
               driver::Failure);
  EXPECT_EQ(read("a.c") + read("b.c"), "aedited");

  write("a.c", sumProgram());
  expectError(loopwright({"-i", "a.c",
                          "--verify-cmd=echo edited >'" + path("a.c") + "'; cc a.c && ./a.out"}),
              "'a.c' changed while it was being rewritten");
  EXPECT_EQ(read("a.c"), "edited\n");
}

TEST_F(Fault, AKillLeavesEveryFileWhole) {
  constexpr int Count = 30;
  write("a.c", sumFunction());
  const std::string Rewritten = loopwright({"a.c"}).Out;
  const char *KillOnceWriting = R"sh("$0" -i f*.c & p=$!
    until ls .loopwright-* || ! kill -0 $p; do :; done; kill -$1 $p; wait)sh";
  for (const std::string Signal : {"TERM", "KILL"}) {
    for (int Index = 0; Index < Count; ++Index)
      write("f" + std::to_string(Index) + ".c", sumFunction());
    run({"sh", "-c", KillOnceWriting, command(), Signal});
    for (int Index = 0; Index < Count; ++Index) {
      const std::string Text = read("f" + std::to_string(Index) + ".c");
      EXPECT_THAT(Text, testing::AnyOf(sumFunction(), Rewritten));
      EXPECT_TRUE(Signal == "KILL" || Text == read("f0.c")) << "all change, or none";
    }
  }
}

TEST_F(Fault, AMissingCompiler) {
  write("a.c", sumProgram());
  const Process Verified = capped({"-i", "--verify", "--cc=no-such-cc", "a.c"});
  EXPECT_EQ(Verified.Status, 4);
  EXPECT_THAT(Verified.Err, HasSubstr("no-such-cc"));
  EXPECT_EQ(read("a.c"), sumProgram());
  const Process Launched = run({"sh", "-c", "\"$0\" launch no-such-cc -c a.c; echo $?", command()});
  EXPECT_EQ(Launched.Out, "127\n");
  EXPECT_THAT(Launched.Err, HasSubstr("cannot run 'no-such-cc'"));
}

TEST_F(Fault, PathsAreNeverInterpreted) {
  const std::string Name = "it's \"a\" $(dir)/\\ caf\xC3\xA9;%.c";
  write(Name, sumProgram());
  succeed({command(), Name, "-o", "out.c", "--verify", "--report=report"});
  EXPECT_EQ(parseReport(read("report")).at(0).File, Name);
  succeed({"gcc", "out.c"});
  EXPECT_THAT(succeed({"./a.out"}).Out, HasSubstr(Name + ":11"));
}

} // namespace
} // namespace loopwright::test
