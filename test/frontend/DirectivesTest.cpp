#include "frontend/Lifting.h"
#include "support/Rewrite.h"

namespace loopwright::test {
namespace {

/// All that was found, each with its line.
std::string findingsOf(const std::string &Text, const frontend::Options &Given = {},
                       const Arguments &Flags = {"-xc++"}) {
  Strings Found;
  const auto Add = [&](const ir::Place &Where, const std::string &What) {
    Found.push_back(std::to_string(Where.Line) + ": " + What);
  };
  withFindings(Text, Flags, Given, [&](const frontend::Findings &All, const auto &) {
    for (const frontend::Region &One : All.Regions) {
      for (const auto &[Request, Mark] : llvm::zip(One.Code.Requests, One.Marks))
        Add(Mark.Loop, toString(Request.What.Clauses) + (Request.What.Optional ? "?" : ""));
      ir::forEach(One.Code.Tree, [&](const ir::NodeRef &N) {
        if (N->Loop && !N->Loop->Pragmas.empty())
          Add(N->Where, "keeps " + llvm::join(N->Loop->Pragmas, "|"));
        if (N->Loop && N->Loop->OwnedByPragma)
          Add(N->Where, "owned");
      });
    }
    for (const frontend::Unlifted &One : All.Others)
      Add(One.Loop, One.Refused ? ir::codeOf(One.Refused->Why).str() : "left");
    for (const frontend::Error &One : All.Errors)
      Add(One.Where, "error");
    for (const directive::Directive &One : All.Inactive)
      Add(One.Where, "inactive " + toString(One.Clauses));
  });
  return llvm::join(Found, "; ");
}

/// Each row is a function's body, in which `@` is a loop.
void expectFindings(const Table &Rows, const frontend::Options &Given = {},
                    const Arguments &Flags = {"-xc++"}) {
  for (const auto &[Code, Expected] : Rows) {
    std::string Text = "#define DO(x) _Pragma(#x)\n#define EACH for (;;)\nvoid f() {\n#line 1\n";
    char Counter = 'i';
    for (const char Next : Code)
      if (const std::string Name(1, Counter); Next == '@' && ++Counter)
        Text += "for (int " + Name + " = 0; " + Name + " < 8; " + Name + "++)";
      else
        Text += Next;
    EXPECT_EQ(findingsOf(Text + "\n}", Given, Flags), Expected) << Code;
  }
}

TEST(Directives, EverySpelling) {
  expectFindings({
      {"#pragma loopwright unroll(2) // why\n@;", "2: unroll(2)"},
      {"# pragma loop\\\r\nwright /* a\r\nb */ \\\r\n unroll(2)\r\n@;", "5: unroll(2)"},
      {"_Pragma(\"loopwright split\") DO(loopwright unroll(2)) @;", "1: unroll(2); 1: split"},
      {"// loopwright: split\n/* loopwright:\n unroll(2) */ @;", "3: unroll(2); 3: split"},
      {"// loopwright::split is a function\n@;", ""},
      {"#pragma unroll\n@;", "2: unroll(full)?"},
      {"#pragma unroll(2 + 1)\n@;", "2: unroll(2 + 1)"},
      {"#pragma GCC unroll 4\n@;", "2: unroll(4)"},
      {"#pragma unroll 1\n@;\n#pragma nounroll\n@;", "2: left; 4: left"},
      {"#pragma unroll_and_jam(2)\n@@;", "2: jam(2)"},
      {"#pragma clang loop unroll(full) distribute(disable)\n@;",
       "2: unroll(full); 2: keeps #pragma clang loop distribute(disable)"},
      {"@ {\n#pragma HLS UNROLL factor=2\n@;}", "1: unroll(2)"},
      {"#pragma omp unroll partial(2)\n#pragma omp reverse\n@;", "3: reverse; 3: unroll(2)"},
      {"#pragma omp tile sizes(4, 2)\n@@;", "2: tile(4, 2)"},
      {"#pragma omp interchange permutation(3, 1, 2)\n@@@;", "2: interchange(k, i, j)"},
      {"#pragma omp fuse\n{@;@;@;}", "2: fuse fuse"},
  });
  expectFindings(
      {{"#pragma unroll 4\n#pragma loopwright split\n@;", "3: split; 3: keeps #pragma unroll 4"}},
      {.ForeignPragmas = false});
}

TEST(Directives, Neighbours) {
  const Table Rows = {
      {"#pragma omp parallel\n#pragma loopwright split\n@;", "3: split"},
      {"#if 0\n#define PAR _Pragma(\"omp for\")\n#endif\n#define PAR\n// loopwright: split\nPAR @;",
       "6: split; 6: keeps PAR; 6: owned"},
      {"#if 0\nDO(omp for)\n#endif\n// loopwright: split\n@;",
       "5: split; 5: keeps #if 0\nDO(omp for)\n#endif; 5: owned"},
      {"#pragma omp for collapse(2)\n@\n// loopwright: split\n@\n@;", "4: split; 4: owned"},
      {"#ifdef X\n#pragma omp simd\n#endif\n// loopwright: split\n@;",
       "5: split; 5: keeps #ifdef X\n#pragma omp simd\n#endif; 5: owned"},
      {"#if 1\n#pragma unroll 2\n#else\n#pragma GCC unroll 3\n#endif\n@;",
       "6: unroll(2); 6: keeps #if 1\n#else\n#pragma GCC unroll 3\n#endif; 4: inactive unroll(3)"}};
  expectFindings(Rows);
  expectFindings(Rows, {}, {"-xc++", "-fopenmp"});
}

TEST(Directives, ThoseThatAreNotLifted) {
  expectFindings({
      {"#pragma loopwright unroll(\n@;", "1: error"},
      {"#pragma loopwright split\nint x;", "1: error"},
      {"@;\n// loopwright: split", "2: error"},
      {"#pragma loopwright split\nEACH;", "2: in-macro"},
      {"#pragma loopwright split\n#define X\n@;", "3: shape"},
      {"#if 1\n// loopwright: split\n@\n#else\n@\n#endif\n;", "3: hidden-text"},
      {"// loopwright: split\n@\n#if 1\n;\n#else\n;;\n#endif", "2: hidden-text"},
      {"// loopwright: split\n@ " + std::string(250, '!') + std::string(250, '~') + "i;",
       "2: limit"},
  });
}

TEST(Directives, OnFunctionsAndFromOptions) {
  const std::string Text = "namespace n { template <class T> struct S { void f() {\n"
                           "for (;;)\n for (;;) do {} while (0);\nwhile (1);\n}}; }\n";
  const directive::Clause Auto{directive::ClauseKind::Auto};
  const directive::Clause Unroll{directive::ClauseKind::Unroll, {{"", "2"}}};
  EXPECT_EQ(findingsOf(Text, {.All = {Auto}}), "2: auto; 4: auto");
  EXPECT_EQ(findingsOf(Text, {.All = {Unroll}}), "3: unroll(2); 4: unroll(2)");
  EXPECT_EQ(findingsOf(Text, {.At = {{3, "", {Unroll}}, {0, "n::S::f", {Unroll}}}}),
            "2: unroll(2); 3: unroll(2)");
  EXPECT_EQ(findingsOf(Text, {.At = {{1, "", {Unroll}}, {0, "g", {Auto}}}}), "0: error; 0: error");
  EXPECT_EQ(findingsOf("#pragma loopwright auto\ntemplate <class T> void f() { for (;;); }\n"
                       "#pragma loopwright auto\nvoid g() {}\n"
                       "#pragma loopwright split\nvoid h() { for (;;); }\n"),
            "2: auto; 4: left; 5: error");
}

/// Every form keeps its meaning where the counter is replaced, renamed or copied.
void expectSameAfterUnrolling(const Source &Program, std::size_t Loops) {
  const Rewrite Result = rewrite(Program, {"--all=unroll(3)", "--line-markers=on"});
  EXPECT_TRUE(behavesTheSame(Result));
  const auto IsRewritten = [](const ReportedLoop &One) { return One.Status == "applied"; };
  EXPECT_EQ(static_cast<std::size_t>(llvm::count_if(Result.Loops, IsRewritten)), Loops)
      << Result.statuses();
}

TEST(Spellings, MacrosCommentsAndGroupsInC) {
  expectSameAfterUnrolling({R"(#include <assert.h>
#include <stdio.h>
#define MIX(v) (h = h * 31u + (unsigned)(v))
#define SQUARE(x) x * x
#define TWO(x) MIX(x); MIX(-x)
#define SKIP_IF(c) if (c) continue
#define GUARDED(s) do { if (h & 1) { s; } } while (0)
#define BLOCK(x) { int t = x; MIX(t); }
#define EACH(k) for (int k = 0; k < 2; k++)
#define PLUS +
#define SAME(x) x
#define OWN MIX(i)
#define NOTHING(x)
#define MAX(a, b) ({ __typeof__(a) p = (a), q = (b); p > q ? p : q; })
#define LOG(...) printf(__VA_ARGS__)
struct P { int x, y; };
static unsigned h;
static int next(int v) { return v + 1; }
#define next(v) next(v * 2)
static void run(int n) {
  for (int i = 0; i < n; i++) { MIX(SQUARE(i + 1)); TWO(i); }
  for (int i = 0; i < n; i++) { SKIP_IF(i == 2); GUARDED(MIX(i)); BLOCK(i) NOTHING(i) }
  for (int i = 0; i < n; i++) EACH(k) { MIX(i * k); }
  for (int i = 0; i < n; i++) { MIX(SAME(SAME(i)) PLUS next(i)); OWN; }
  for (int i = 0; i < n; i++) { assert(i < n); LOG("%d %d ", i, MAX(i, 2)); }
  for (int i = 0; i < n; i++) {
    int a = i, *b = &a, c[2][2] = {{i, 1}, {2}};
    struct P p = {.y = i}, q = (struct P){i, 2};
    MIX(*b + c[0][0] + p.y + q.x + (i ?: 7));
  }
  for (int i = 0; i < n; i++) // after the header
  { /* first */

    if (i & 1) // odd
      MIX(i); // then
    // between
    else /* even */ {
      MIX(2 * i);
    } // last
  }
  for (int i = 0; i < n; i++) {
#ifdef NEVER
    if (i > 1)
#else
    if (i > 2)
#endif
      MIX(i
#ifdef NEVER
          + 1
#endif
      );
  }
  for (int i = 0; i < n; i++)
    switch (i) {
    case 1: case 2: MIX(i); __attribute__((fallthrough));
    default: MIX(1); break;
    }
  for (int i = 0; i < n; i++) {
#pragma HLS unroll factor=2
    MIX(i);
  }
}
int main(void) {
  run(0), run(2), run(7);
  printf("%u\n", h);
}
)"},
                           10);
}

TEST(Spellings, Cxx) {
  expectSameAfterUnrolling({R"(#include <cstdio>
#include <map>
#include <optional>
#include <string>
#include <vector>
static unsigned h;
static void mix(long v, int by = 31) { h = h * static_cast<unsigned>(by) + static_cast<unsigned>(v); }
struct Noisy { int v; Noisy(int a, int b) : v(a + b) {} ~Noisy() { mix(v); } operator int() const { return v; } };
struct Base { int n = 5; static inline int shared = 2; int get(int k) const { return n + k; } };
struct Walker : private Base {
  void run() { for (int i = 0; i < n; i++) mix(get(i) + this->n + shared + Base::n); }
};
static std::optional<int> take(int &left) { return left ? std::optional(left--) : std::nullopt; }
template <class T, int K, class... Ts> static void generic(const T *a, Ts... more) {
  for (int i = 0; i < K; i++) mix(static_cast<long>(T(a[i]) + (more + ... + i)));
}
int main() {
  std::map<int, std::string> names{{1, "a"}, {2, "bb"}, {3, "c"}, {4, "dddd"}};
  const std::vector<int> v{1, 2, 3, 4, 5};
  int left = 7;
  Walker().run();
  generic<int, 5>(v.data(), 1, 2);
  for (auto it = names.begin(), end = names.end(); it != end; ++it) mix(it->first);
  for (const auto &[key, name] : names) mix(key + static_cast<long>(name.size()));
  for (int i = 0; i < 7; i++) { Noisy a(i, 1), b{2, i}; int c{i}; mix(a + b + c + Noisy(i, i)); }
  for (int i = 0; i < 7; i++) mix([i, twice = 2 * i](int k) { return i + twice + k; }(i));
  for (int i = 0; i < 7; i++) if (int odd = i & 1; odd) mix(i); else if (int j = i) mix(-j);
  for (int i = 0; i < 7; i++) try { if (i == 3) throw i; mix(i); } catch (int e) { mix(-e); }
  for (int i = 0; i < 7; i++) { auto [a, b] = std::pair(i, 2); using T = long; mix(T{a} * b); }
  while (std::optional<int> one = take(left)) mix(*one);
  std::printf("%u\n", h);
}
)",
                            "input.cpp",
                            {"-std=c++20"}},
                           10);
}

} // namespace
} // namespace loopwright::test
