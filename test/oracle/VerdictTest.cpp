#include "Versions.h"
#include "support/Paths.h"
#include "support/Sandbox.h"

namespace loopwright::oracle {
namespace {

using testing::HasSubstr;
using testing::Not;

/// `sum`, with Loops in place of its loop in the candidate.
Request sumWith(const std::string &Loops, const std::string &Directive = "") {
  return versions("float sum(const float *a, int n) {\n  float s = 0;\n  int i = 0;\n<%" +
                  Directive + "\n  for (; i < n; i++) s += a[i];%%" + Loops +
                  "%>\n  return s;\n}\n");
}

constexpr const char *TwoSums = "float t = 0;\n"
                                "for (; i + 1 < n; i += 2) { s += a[i]; t += a[i + 1]; }\n"
                                "s += t;\n";

TEST(Failure, IsShrunkAndCanBeReproduced) {
  const Verdict Found = verify(versions(R"(
void fill(int *a, int n) {
  for (int i = 0; i < n; i++) a[i] = <%i%%i == 37 ? 0 : i%>;
})"));
  EXPECT_EQ(Found.Is, Finding::Different);
  EXPECT_THAT(Found.Message, HasSubstr("a[37] is 37 in the original and 0 in the candidate"));
  EXPECT_THAT(Found.Message, HasSubstr("n = 38\n"));
  const test::Process Replay = test::Sandbox().run({"sh", reproducerOf(Found)});
  std::filesystem::remove(reproducerOf(Found));
  EXPECT_EQ(Replay.Status, 1) << Replay;
  EXPECT_THAT(Replay.Out, HasSubstr("-a[37] = 37\n+a[37] = 0\n"));
}

TEST(Failure, NamesAnOverRead) {
  EXPECT_THAT(
      judged(sumWith("for (; i < n; i++) { float next = a[i + 1]; s += a[i] + 0 * next; }")),
      says(3, "reads out of bounds: element 1 of a, which has 1"));
}

TEST(Failure, NamesAHang) {
  EXPECT_THAT(judged(sumWith("for (; i < n; i += i != 5) s += a[i];")), says(3, "hangs", "n = 6"));
}

TEST(Failure, NamesAnOverrunOfTheStack) {
  EXPECT_THAT(
      judged(sumWith("float b[64], *p = b; for (; i < n; i++) { p[i] = a[i]; s += p[i]; }")),
      says(3, "stack-buffer-overflow", "n = 65"));
}

TEST(Failure, NamesANewWarning) {
  EXPECT_THAT(judged(sumWith("int idle; for (; i < n; i++) s += a[i];")),
              says(3, "new warning", "-Wunused-variable"));
}

TEST(Failure, ACandidateThatDoesNotCompile) {
  EXPECT_THAT(judged(sumWith("s += b;")), says(3, "does not compile", "line 4"));
}

TEST(Promises, ReassociateAllowsRoundingAndNothingElse) {
  const std::string Rest = "for (; i < n; i++) s += a[i];";
  const std::string Directive = "// loopwright: reassociate unroll(2)";
  EXPECT_THAT(judged(sumWith(TwoSums + Rest)), says(3, "result is"));
  EXPECT_THAT(judged(sumWith(TwoSums + Rest, Directive)), says(0, "epsilon"));
  EXPECT_THAT(judged(sumWith(TwoSums, Directive)), says(3, "beyond the error bound"));
}

TEST(Promises, AssumptionsNarrowTheInputs) {
  const auto Under = [](const std::string &Name, const std::string &Clause) {
    return "void " + Name + "(int *to, const int *from, int n) {\n<%#pragma loopwright " + Clause +
           R"(
  for (int i = 0; i < n; i++) to[i] = from[i];%%
  int i = 0;
  do { int a = from[i], b = from[i + 1]; to[i] = a; to[i + 1] = b; } while ((i += 2) < n);%>
}
)";
  };
  EXPECT_THAT(
      differing(judged(versions(Under("all", "assume(noalias(to, from), multiple(2), n > 0)") +
                                Under("overlaps", "assume(multiple(2), n > 0, independent)") +
                                Under("odd", "assume(noalias, n > 0)") +
                                Under("empty", "assume(noalias, multiple(2))")))),
      testing::UnorderedElementsAre("overlaps", "odd", "empty"));
}

TEST(Coverage, APathThatNeverRunsIsNoPass) {
  EXPECT_THAT(judged(sumWith("if (n > 0 && (unsigned)n * 77u == 1234567891u)\n"
                             "  for (; i < n; i += 2) s += 1;\n"
                             "for (; i < n; i++) s += a[i];")),
              says(4, "never ran: the guarded path", "line 4"));
}

TEST(Coverage, APathThatTheCompilerDropsIsNoPass) {
  EXPECT_THAT(
      judged(sumWith("if (0) for (; i < n; i += 2) s += 1;\nfor (; i < n; i++) s += a[i];")),
      says(4, "never ran: the guarded path"));
}

TEST(Coverage, APathForLargeSizesIsReached) {
  EXPECT_THAT(judged(sumWith("if (n > 100000) for (; i < n; i += 2) s += a[i];\n"
                             "for (; i < n; i++) s += a[i];")),
              says(3, "n = 100001"));
}

TEST(Coverage, WhatNoInputCanReachInGeneratedCodeIsExcused) {
  EXPECT_THAT(judged(versions(R"(
void clear(int *a, int m, int n) {
<%  for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) a[i * n + j] = 0;%%
  {
    /* Rewritten by loopwright with split. */
    const int fast = n < 0 || m < 0 || (long)m * n < 1l << 40;
    if (fast) {
      for (int i = 0; i < m; i++) {
        int j = 0;
#ifndef __GNUC__
        for (; j + 4 < n; j += 4) a[j] = 1;
#endif
        for (; j < n; j++) a[i * n + j] = 0;
        for (; j < n; j++) a[i * n + j] = 0;
      }
    } else {
      for (int i = 0; i != m; i++) for (int j = 0; j != n; j++) a[i * n + j] = 0;
    }
  }%>
})")),
              says(0, "1 corner"));
}

TEST(Coverage, AnUninstantiatedTemplateIsNoPass) {
  EXPECT_THAT(judged(versions("template <class T> void f(T *a) { a[0] = <%1%%2%>; }", "a.cpp")),
              says(4, "does not instantiate"));
}

TEST(Coverage, AChangedMacroIsAChange) {
  EXPECT_THAT(
      judged(versions("#define STEP <%1%%2%>\n"
                      "void f(int *a, int n) { for (int i = 0; i < n; i += STEP) a[i] = 0; }")),
      says(3, "a[1] is 0"));
}

TEST(Outlining, ReachesWhatMainDoesNot) {
  const auto With = [](const std::string &Remainder) {
    return versions(R"(#include <stdio.h>
int main(void) {
  unsigned a[32] = {1, 2, 3}, h = 0;
  int n = 8, i = 0;
<%  for (; i < n; i++) h = h * 3 + a[i];%%
  for (; i + 1 < n; i += 2) h = (h * 3 + a[i]) * 3 + a[i + 1];
  if (i < n) )" + Remainder +
                    R"(;%>
  printf("%u\n", h);
})");
  };
  EXPECT_THAT(judged(With("h = h * 3 + a[i]")), says(0, " function", "program's own run"));
  EXPECT_THAT(judged(With("h += a[i]")), says(3, "the loop outlined from main", "h_after"));
}

TEST(Outlining, AFunctionThatCouldDoHarmIsNotCalled) {
  const test::Sandbox Folder;
  const std::string Kept = Folder.write("kept", "");
  EXPECT_THAT(judged(versions("#include <stdio.h>\nvoid f(int *a, int n) {\n  remove(\"" + Kept +
                              "\");\n  for (int i = 0; i < n; <%i++%%++i%>) a[i] = 0;\n}")),
              says(0, "it calls remove"));
  EXPECT_TRUE(Folder.has("kept"));
}

TEST(Program, OutputAndStatusAreCompared) {
  EXPECT_THAT(judged(versions(
                  "#include <stdio.h>\nint main(void) { puts(\"a\"); puts(<%\"b\"%%\"c\"%>); }")),
              says(3, "line 2 of the output"));
  EXPECT_THAT(judged(versions("int main(void) { return <%0%%7%>; }")), says(3, "status 7"));
}

TEST(Program, VaryingOutputIsNoDifference) {
  const std::string Message = judged(versions(R"(#include <stdio.h>
#include <unistd.h>
int main(void) { for (int i = 0; i < 2; <%i++%%++i%>) printf("%d\n", (int)getpid()); })"));
  EXPECT_THAT(Message, says(4, "varies from run to run"));
  EXPECT_THAT(Message, Not(HasSubstr("differ")));
}

TEST(TestCommand, RunsInACopyAndCountsAsCoverage) {
  const test::Sandbox Folder;
  Request What =
      versions("struct lock;\nint count(struct lock *l);\n"
               "int twice(struct lock *l) { return <%2 * count(l)%%count(l) * FACTOR%>; }\n",
               "my lib.c");
  Folder.write(What.Path, What.Original);
  Folder.write("test.c", "int twice(void *); int count(void *l) { return 4; }\n"
                         "int main(void) { return twice(0) != 8; }\n");
  What.Directory = Folder.path();
  What.Flags = {"-DFACTOR=2"};
  EXPECT_THAT(judged(What), says(4, "struct lock"));
  What.TestCommand = "cc -DFACTOR=2 *.c -o test && ./test";
  EXPECT_THAT(judged(What), says(0, "the test command"));
  What.TestCommand = "cc -DFACTOR=3 *.c -o test && ./test";
  EXPECT_THAT(judged(What), says(3, "on the candidate alone"));
  EXPECT_FALSE(Folder.has("test"));
  EXPECT_EQ(Folder.read(What.Path), What.Original);
}

TEST(Files, OthersAreLinkedWhenNamed) {
  const test::Sandbox Folder;
  const Request What =
      versions("const int *table(void);\nint f(void) { return table()[<%0%%1%>]; }\n");
  Folder.write("a.c", What.Original);
  Folder.write("b.c", What.Candidate);
  Folder.write("table.c", "const int *table(void) { static const int t[] = {7, 7}; return t; }\n");
  const test::Process Alone = Folder.loopwright({"verify", "a.c", "b.c"});
  EXPECT_EQ(Alone.Status, 4) << Alone;
  EXPECT_THAT(Alone.Err, HasSubstr("after '--'"));
  const test::Process Linked = Folder.loopwright({"verify", "a.c", "b.c", "--", "table.c"});
  EXPECT_EQ(Linked.Status, 0) << Linked;
}

TEST(Files, AsPeopleSaveThem) {
  const test::Sandbox Folder;
  Folder.write("a \"b\"/step.h", "#define STEP 1\r\n");
  Request What =
      versions("\xEF\xBB\xBF#include \"step.h\"\r\n/* caf\xE9 */\r\nvoid f(int *a, int n) {\r\n"
               "\tfor (int i = 0; i < n; <%i += STEP%%++i%>) a[i] = 0;\r\n} // end",
               "a \"b\"/f.c");
  What.Directory = Folder.path();
  EXPECT_THAT(judged(What), says(0, "1 function"));
}

TEST(Safety, AnInterruptLeavesNoFileAndNoProcess) {
  const test::Sandbox Folder;
  const Request What = versions(R"(#include <stdio.h>
#include <unistd.h>
int main(void) {
  const int tool = getppid();
  if (fork() == 0) {
    FILE *note = fopen(NOTE, "w");
    fprintf(note, "%d", (int)getpid());
    fclose(note);
    kill(tool, 2);
  }
  for (;;) <%pause()%%sleep(1)%>;
})");
  Folder.write("a.c", "#include <signal.h>\n" + What.Original);
  Folder.write("b.c", "#include <signal.h>\n" + What.Candidate);
  std::filesystem::create_directory(Folder.path("tmp"));
  const test::Process Ended =
      Folder.run({"TMPDIR=" + Folder.path("tmp"), "env", "--default-signal=INT", test::command(),
                  "verify", "a.c", "b.c", "--", "-DNOTE=\"" + Folder.path("note") + "\""});
  EXPECT_LT(Ended.Status, 0) << Ended;
  EXPECT_TRUE(std::filesystem::is_empty(Folder.path("tmp")));
  // A process that is dead but not yet collected has no program.
  EXPECT_FALSE(std::filesystem::exists("/proc/" + Folder.read("note") + "/exe"));
}

} // namespace
} // namespace loopwright::oracle
