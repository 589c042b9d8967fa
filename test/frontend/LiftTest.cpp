#include "analysis/Footprint.h"
#include "frontend/Lifting.h"
#include "ir/Substitute.h"

namespace loopwright::test {
namespace {

using ir::NodeRef;
using testing::ElementsAre;

std::string firstExpression(const NodeRef &Body) { return meaningOf(Body->child(0)->child(0)); }

std::string effectsOf(const NodeRef &Body) {
  const ir::Effects Does = analysis::footprintOf(Body).Does;
  std::string Letters;
  for (const auto &[Has, Letter] : {std::pair(Does.ReadsMemory, 'r'),
                                    {Does.WritesMemory, 'w'},
                                    {Does.MayLeave, 'l'},
                                    {Does.Observable, 'o'},
                                    {Does.SetsErrno, 'e'},
                                    {Does.HiddenText, 'h'}})
    if (Has)
      Letters += Letter;
  return Letters;
}

TEST(Lift, Expressions) {
  expectOfBodies(R"(
    #define N 8
    #define LAST (N - 1)
    #define AT(r, c) a[(r) * N + (c)]
    #define LOOSE N + 1
    enum { Four = 4 };
    struct S { int n; union { int u; float f; }; };
    void f(float *a, int m[4][4], struct S s, struct S *p, int n) { const int k = 3;)",
                 {"-xc"},
                 {{"a[i + LAST]", "(Subscript a (+ i LAST=7))"},
                  {"AT(i, k)", "(Subscript a (+ (* i N=8) k=3))"},
                  {"n * LOOSE", "(+ (* n N=8) 1)"},
                  {"m[i][Four]", "(Subscript (Subscript m i) Four=4)"},
                  {"i[a]", "(Subscript a i)"},
                  {"s.n += p->f", "(Assign (.n &s) (->f p))"},
                  {"s = *p", "(Assign &s (* p))"},
                  {"(long)i + sizeof(int)", "(+ (Cast i) sizeof(int)=4)"},
                  {"n ?: i", "(Opaque n i)"},
                  {"__builtin_expect(n, 0)", "=n"}},
                 firstExpression);
}

TEST(Lift, SeesThroughAccessors) {
  expectOfBodies(
      R"(
    #include <algorithm>
    #include <limits>
    #include <memory>
    #include <vector>
    class Grid {
      float *cells; int wide;
    public:
      int width() const { return wide; }
      float *data() const { return cells; }
      float &operator()(int y, int x) { const int row = y * wide; return cells[row + x]; }
    };
    struct View { float *p; int pitch; };
    struct Derived : View {};
    float cell(View v, int y) { return v.p[y * v.pitch]; }
    int clip(int v, int n) { if (v < 0) v = 0; if (v >= n) return n - 1; return v; }
    const int &least(const int &a, const int &b) { return a < b ? a : b; }
    int endless(int n) { return n ? endless(n - 1) : 0; }
    struct Base { virtual int get() { return 1; } };
    void f(Grid &g, View w, Derived d, Base &b, std::vector<int> v, std::vector<int> *p, int n, int m,
           std::unique_ptr<int[]> u) {
      auto scaled = [&](int x) { return x * n; };
      auto stale = [=](int x) { return x * m; };
      m++;)",
      {"-xc++", "-std=c++17"},
      {{"g(i, 1) = 0", "(Assign =(Subscript (.data() &g) (+ (* i (.width() &g)) 1)) 0)"},
       {"cell(w, i)", "=(Subscript (.p &w) (* i (.pitch &w)))"},
       {"+d.pitch", "(+ (.pitch &d))"},
       {"clip(i, n)", "=(Conditional (>= (Conditional (< i 0) 0 i) n) (- n 1) "
                      "(Conditional (< i 0) 0 i))"},
       {"+least(i, 3)", "(+ =(Conditional (< i 3) i 3))"},
       {"+std::min(i, n)", "(+ =(Conditional (< n i) n i))"},
       {"+std::max(i, n)", "(+ =(Conditional (< i n) n i))"},
       {"+std::clamp(i, 0, n)", "(+ =(Conditional (< i 0) 0 (Conditional (< n i) n i)))"},
       {"+(n ? i : m)", "(+ (Conditional n i m))"},
       {"v[i] = v.size()", "(Assign (Subscript &v i) (Size &v))"},
       {"p->size()", "=(Size (* p))"},
       {"u[i] = 0", "(Assign =(Subscript (.get() &u) i) 0)"},
       {"std::numeric_limits<short>::max()", "std::numeric_limits<short>::max()=32767"},
       {"scaled(i)", "=(* i n)"},
       {"stale(i)", "(operator() &stale i)"},
       {"endless(i)", "(endless i)"},
       {"b.get()", "(get &b)"}},
      firstExpression);
}

TEST(Lift, Effects) {
  const std::string Context = R"(
    #include <errno.h>
    #include <math.h>
    int unknown(int), table[9];
    __attribute__((const)) int constant(int);
    __attribute__((weak)) int replaceable(int x) { return x; }
    static int sum(int n) { int s[1] = {0}; for (int k = 0; k < n; k++) s[0] += k; return s[0]; }
    static int scan(int n) { int s = 0; while (n--) s += table[n]; return s; }
    static void put(int n) { table[n] = 1; }
    static void release(int *p) { put(*p); }
    void f(volatile int *port, _Atomic int *shared) {)";
  expectOfBodies(Context, {"-xc"},
                 {{"unknown(i)", "rwloe"},
                  {"replaceable(i)", "rwloe"},
                  {"constant(i) + sum(i) + fabs(floor(i))", ""},
                  {"scan(i)", "r"},
                  {"put(i)", "rw"},
                  {"sqrtf(i)", "e"},
                  {"*port = 1", "o"},
                  {"*shared += 1", "o"},
                  {"errno = 0", "roe"},
                  {"__attribute__((cleanup(release))) int x = i", "rwloe"},
                  {"\n#pragma omp barrier\n", "o"},
                  {"\n#if 0\nput(i);\n#endif\n", "h"}},
                 effectsOf);
  expectOfBodies(Context, {"-xc", "-fno-math-errno"}, {{"sqrtf(i)", ""}}, effectsOf);
}

TEST(Lift, WhatCannotBeCopied) {
  expectOfBodies(
      R"(
    #define ONCE static int once
    template <class F> int count(F) { static int calls; return ++calls; }
    template <class F> int call(F f) { return f(); }
    void f(int n) {)",
      {"-xc++"},
      {{"static int x", "a static local"},
       {"goto own; own:", ""},
       {"void *p = &&taken; taken:", "a label that is reached from outside the loop"},
       {"switch (i) { case 1: default: break; }", ""},
       {"switch (i) { while (n--) { case 1:; } }", "a case label of an enclosing switch"},
       {R"(asm("again: nop"))", "an asm statement with a label"},
       {R"(asm("1: nop"))", ""},
       {"n += __COUNTER__", "a use of __COUNTER__"},
       {"\n#undef X\n", "a #undef line"},
       {"\n#if 0\nONCE;\n#endif\n", "a static local in text that the flags hide"},
       {"\n#if 0\nout: n++;\n#endif\n", "a label in text that the flags hide"},
       {"\n#if 0\nn = n ? i : 0;\n#endif\n", ""},
       {"count([] {})", "a lambda whose type gives a template a static of its own"},
       {"call([] { return 1; });", ""}},
      [](const NodeRef &Body) {
        const NodeRef N = ir::find(Body, [](auto &One) { return !One->Unique.empty(); });
        return N ? N->Unique : "";
      });
}

TEST(Lift, NoUseOfAVariableIsInvisible) {
  Table Rows;
  for (const char *Hindered :
       {"DROP(i)", "SHOW(i)", "assert(i < 9)", "a[0] = sizeof i", "__typeof__(i) t = 0",
        "float w[i + 1]", "float (*w)[i + 1] = 0", "SAME(i)", "BOTH(i)", "use(&i)",
        "\n#if 0\nOWN;\n#endif\n", "a[0] = _Generic(i, int: 1)", "\n#pragma omp flush(i)\n"})
    Rows.emplace_back(Hindered, "hindered");
  for (const char *Free : {"a[i] = s.i", "TWICE(i)", "OWN", "SWAP(a[i], a[0])"})
    Rows.emplace_back(Free, "free");
  std::string Text = R"(
    #include <assert.h>
    #define DROP(x)
    #define SHOW(x) use(#x)
    #define SAME(x) ({ __typeof__(x) y = (x); y; })
    #define BOTH(x) (x + s.x)
    #define TWICE(x) ((x) + (x))
    #define OWN a[i]++
    #define SWAP(x, y) do { int t = x; x = y; y = t; } while (0)
    void use(const void *);
    struct { int i; } s;
    void f(int *a) {)";
  Strings Expected;
  for (const auto &[Body, Verdict] : Rows) {
    Text += "\n#pragma loopwright unroll(2)\nfor (int i = 0; i < 9; i++) {" + Body + ";}";
    Expected.push_back(Verdict);
  }
  EXPECT_EQ(eachRegion(Text + "}", {"-xc"},
                       [](const frontend::Region &One) {
                         const NodeRef Loop = loopOf(One.Code);
                         return ir::obstacleToValue(Loop->body(), Loop->init()->Var) ? "hindered"
                                                                                     : "free";
                       }),
            Expected);
}

TEST(Lift, Escapes) {
  Table Rows;
  std::string Context = R"(
    #include <algorithm>
    #include <array>
    void keep(const int &); void pass(int *);
    int twice(const int &x) { return 2 * x; }
    struct P { int x; };
    void f() {
      int read = 0, bound = 0, taken = 0, captured = 0, copied = 0, least = 0, kept = 0, lent = 0;
      int hidden = 0, cells[4], decayed[4]; P part{}, whole{}; std::array<int, 4> row, data;
      keep(bound); pass(&taken); [&] { return captured; }(); [=] { return copied; }();
      read = std::min(least, 1) + twice(lent); keep(std::min(kept, 1)); cells[0] = part.x++;
      pass(decayed); pass(&whole.x); row[0] = row.size(); pass(data.data());
      #if 0
      pass(&hidden);
      #endif
  )";
  for (const char *Name : {"read", "copied", "least", "lent", "cells", "part", "row", "i"})
    Rows.emplace_back(Name, "private");
  for (const char *Name :
       {"bound", "taken", "captured", "kept", "hidden", "decayed", "whole", "data"})
    Rows.emplace_back(Name, "escapes");
  expectOfBodies(Context, {"-xc++"}, Rows, [](const NodeRef &Body) {
    return Body->child(0)->child(0)->Var->Escapes ? "escapes" : "private";
  });
}

TEST(Lift, NamesTypesAsTheLoopCan) {
  expectOfBodies(R"(
    #include <cstdint>
    #include <vector>
    using Real = float;
    namespace geo { struct Point { int x; }; }
    class Box { struct Secret {}; public: static Secret open(); };
    void f(std::vector<int> v, const Real (*rows)[4], std::uint8_t byte, geo::Point p, int n) {
      auto secret = Box::open(); auto size = v.size(); auto it = v.begin(); int vla[n];)",
                 {"-xc++"},
                 {{"rows", "const Real (*)[4]"},
                  {"byte", "uint8_t"},
                  {"p", "geo::Point"},
                  {"size", "std::size_t"},
                  {"it", "std::vector<int>::iterator"},
                  {"secret", ""},
                  {"vla", ""}},
                 [](const NodeRef &Body) { return Body->child(0)->child(0)->Ty->name(); });
}

TEST(Scope, IsReadAfter) {
  const Table Rows = {{"LOOP; for (i = 0; i < n; i++) use(i);", "dead"},
                      {"LOOP; use(i);", "read"},
                      {"LOOP; if (n) i = 0; use(i);", "read"},
                      {"LOOP; if (n) i = 0; else return; use(i);", "dead"},
                      {"LOOP; n = i = 0, use(i);", "dead"},
                      {"LOOP; i += 1;", "read"},
                      {"while (n--) { use(i); LOOP; }", "read"},
                      {"while (n--) { LOOP; }", "dead"},
                      {"for (;; use(i)) { LOOP; if (n) continue; i = 0; }", "read"},
                      {"for (;;) { LOOP; if (n) break; i = 0; } use(i);", "read"},
                      {"LOOP; switch (n) { case 0: i = 0; case 1: use(i); }", "read"},
                      {"LOOP; goto end; use(i); end:;", "dead"},
                      {"LOOP if (n) goto end; i = 0; end: use(i);", "read"},
                      {"try { LOOP use(0); i = 0; } catch (...) { use(i); }", "read"},
                      {"LOOP; DROP(i);", "read"},
                      {"LOOP;\n#if 0\nuse(i);\n#endif\n", "read"},
                      {"LOOP; (void)[=] { return i; };", "read"},
                      {"int *p = &i; LOOP; use(*p);", "read"}};
  std::string Text = "#define DROP(x)\nvoid use(int);\n";
  Strings Expected;
  for (const auto &[Code, Verdict] : Rows) {
    const auto [Before, After] = llvm::StringRef(Code).split("LOOP");
    Text += "void f" + std::to_string(Expected.size()) + "(int n) { int i = 0; " + Before.str() +
            "\n#pragma loopwright unroll(2)\nfor (i = 0; i < 9; i++)" + After.str() + "}\n";
    Expected.push_back(Verdict);
  }
  EXPECT_EQ(eachRegion(Text, {"-xc++"},
                       [](const frontend::Region &One) {
                         const NodeRef Loop = loopOf(One.Code);
                         return One.Code.Around->isReadAfter(Loop->increment()->child(0)->Var,
                                                             Loop->Loop->Id)
                                    ? "read"
                                    : "dead";
                       }),
            Expected);
}

std::string resolved(const frontend::Lifted &Code, llvm::StringRef Expression) {
  try {
    return meaningOf(Code.Around->resolve(Expression, Code.Requests.front().LoopId));
  } catch (const ir::Refusal &Why) {
    return ir::codeOf(Why.Why).str();
  }
}

TEST(Scope, ResolvesArgumentsAndKnowsNames) {
  const std::string Text = R"(
    #define N 8
    #define HALF(x) ((x) / 2)
    namespace tune { constexpr int Rows = 6; enum { Wide = 32 }; }
    struct Base { int inherited; };
    struct Image : Base { int w; int width() const { return w; } void f(int *a, Image *other); };
    int global;
    template <class T> struct Lanes { static constexpr int Count = 32 / sizeof(T); };
    Lanes<float> used;
    constexpr struct { int tiles[2]; } config = {{16, 64}};
    constexpr int bits(unsigned v) { int b = 0; while (v >>= 1) b++; return b; }
    void Image::f(int *a, Image *other) {
      const int k = 3; int n = 0;
    #pragma loopwright unroll(2)
      for (int i = 0; i < 9; i++) {}
      int later;
    }
    #undef N
    int afterwards;)";
  const Table Rows = {{"4", "4"},
                      {"N", "N=8"},
                      {"HALF(N) + k", "(HALF(N) + k)=7"},
                      {"tune::Rows * tune::Wide", "(tune::Rows * tune::Wide)=192"},
                      {"N > 4 ? 64 / sizeof(float) : 1", "(N > 4 ? 64 / sizeof(float) : 1)=16"},
                      {"n - N", "(- n N=8)"},
                      {"(unsigned long)n + a[1]", "(+ (Cast n) (Subscript a 1))"},
                      {"w - inherited", "(- (->w this) (->inherited this))"},
                      {"other->width()", "=(->w other)"},
                      {"Lanes<float>::Count", "(Lanes<float>::Count)=8"},
                      {"Lanes<char>::Count", "template"},
                      {"config.tiles[1] / bits(N * 2)", "(config.tiles[1] / bits(N * 2))=16"},
                      {"later", "malformed"},
                      {"i", "malformed"},
                      {"n +", "malformed"},
                      {"n.x", "malformed"},
                      {"1z2", "malformed"},
                      {"HALF(1, 2)", "malformed"}};
  EXPECT_THAT(eachRegion(Text, {"-xc++"},
                         [&](const frontend::Region &One) {
                           for (const auto &[Expression, Expected] : Rows)
                             EXPECT_EQ(resolved(One.Code, Expression), Expected) << Expression;
                           std::string Taken;
                           for (const char *Name : {"later", "inherited", "global", "HALF", "new",
                                                    "afterwards", "Rows", "fresh"})
                             Taken += One.Code.Around->isNameTaken(Name) ? '1' : '0';
                           return Taken;
                         }),
              ElementsAre("11111000"));
}

TEST(Scope, OffersTheInstantiationsThatCanBeSelected) {
  const std::string Text = R"(
    enum class Mode { Slow, Fast };
    template <class T> struct Row { template <int N, Mode M> void f(T *a); };
    template <class U> template <int N, Mode M> void Row<U>::f(U *a) {
    #pragma loopwright unroll(N)
      for (int i = 0; i < N; i++) { if constexpr (N > 2) a[i] = U(); else a[0] = a[i]; }
    }
    struct Later {};
    void use(float *a, Later *b) {
      Row<float>().f<4, Mode::Fast>(a); Row<const char *>().f<2, Mode::Slow>(nullptr);
      Row<Later>().f<4, Mode::Slow>(b);
    })";
  EXPECT_THAT(
      eachRegion(Text, {"-xc++", "-std=c++17"},
                 [](const frontend::Region &One) {
                   std::string All = resolved(One.Code, "N");
                   for (const auto &[Condition, Code] : One.Instantiations())
                     All += "; " + Condition + ": " + resolved(Code, "N * sizeof(U)");
                   return All;
                 }),
      ElementsAre("template; N == 2 && M == static_cast<Mode>(0) && __is_same(U, const char "
                  "*): (N * sizeof(U))=16; N == 4 && M == static_cast<Mode>(1) && "
                  "__is_same(U, float): (N * sizeof(U))=16"));
}

TEST(Scope, DialectFollowsTheFlags) {
  const auto Of = [](const Arguments &Flags) {
    return eachRegion("void f(void) {\n#pragma loopwright auto\nfor (;;);}", Flags,
                      [](const frontend::Region &One) {
                        const ir::Dialect &Is = One.Code.Around->dialect();
                        return std::to_string(Is.Year) + " " + Is.VectorMacro +
                               (Is.StrictAliasing ? " strict" : "");
                      });
  };
  EXPECT_THAT(Of({"-xc", "-std=c89", "--target=x86_64-linux", "-fno-strict-aliasing"}),
              ElementsAre("1989 __SSE2__"));
  EXPECT_THAT(Of({"-xc++", "-std=c++20", "--target=x86_64-linux", "-march=haswell"}),
              ElementsAre("2020 __AVX2__ strict"));
  EXPECT_THAT(Of({"-xc", "-std=c11", "--target=aarch64-linux"}),
              ElementsAre("2011 __ARM_NEON strict"));
}

} // namespace
} // namespace loopwright::test
