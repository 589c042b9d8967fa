// Breaks right rewrites in the ways that rewriters fail. The oracle gets no driver, and has to
// reject each broken one and accept each unbroken one.
#include "Versions.h"

#include <llvm/ADT/StringExtras.h>

namespace loopwright::oracle {
namespace {

/// In a rewrite, `$F` is the factor, and `<% %>` is repeated for each copy `$K`.
/// `@right`wrong`wrong@` marks a place to break; within copies, only the last one is broken.
struct Family {
  const char *Name;
  const char *Signature;
  const char *Original;
  const char *Rewrite;
};

const std::vector<Family> Families = {
    {"sum", "float $N(const float *a, int n)",
     "float s = 0; for (int i = 0; i < n; i++) s += a[i]; return s;",
     R"(float s = @0`n > 0 ? a[0] : 0`-0.0f@; int i = @0`1@;
        for (; i < @n - n % $F`n`n - $F + 2@; i += @$F`$F + 1`$F - 1@) {
          <% @s += a[i + $K];`s += a[i + $K - 1];``s = (s - a[i]) + (a[i] + a[i + $K]);@ %>
        }
        for (; @i < n`i <= n`i < n - 1`0@; i++) s += a[i];
        return s;)"},
    {"search", "long $N(const int *a, long n, int key)",
     "long i; for (i = 0; i < n; i++) if (a[i] == key) break; return i;",
     R"(long i = 0;
        for (; @n - i >= $F`n - i >= $F - 1`i < n@;) {
          @`volatile int ahead = a[i + $F - 1]; (void)ahead;@
          <% if (@a[i] == key`a[i] >= key`0@) @return i`return i - 1`return n`{ i++; continue; }@; i++; %>
        }
        for (; i < n; i++) if (a[i] == key) break;
        return @i`n`i - i % $F@;)"},
    {"shift", "void $N(double *out, const double *in, int n)",
     "for (int i = 0; i < n; i++) out[i] = 3 * in[i] + 1;",
     R"(int i = 0;
        const unsigned long o = (unsigned long)out, p = (unsigned long)in, bytes = n * sizeof *in;
        if (@o >= p + bytes || p >= o + bytes`bytes || o || p`o != p && bytes`o >= p + 8 || p >= o + bytes@)
          for (; i + $F @<= n`<= n + 1@; i += $F) {
            @`volatile double next = in[i + $F]; (void)next;@
            <% const double v$K = in[i + @$K`0@]; %>
            <% out[i + @$K`$K - 1@] = 3 * v$K + 1; %>
          }
        @`i++;`if (i > 0) n--;@
        for (; i < n; i++) out[i] = 3 * in[i] + 1;)"},
    {"hash", "unsigned $N(int lo, int hi)",
     "unsigned h = 1; for (int i = lo; i < hi; i++) h = h * 31u + (unsigned)i; return h;",
     R"(unsigned h = 1; int i = lo;
        if (@lo < hi`lo != hi`lo + 1 < hi@) {
          unsigned left = (unsigned)hi - (unsigned)lo;
          for (; @left % $F != 0`left % $F > 1`(unsigned)hi % $F != (unsigned)i % $F && left > 1@; left--, i++)
            h = h * 31u + (unsigned)@i`lo + 1@;
          for (; @left >= $F`left > $F`i + $F <= hi@; left -= $F, @i += $F`i += $F - 1@) {
            <% h = h * 31u + (unsigned)(i + @$K`$K - 1`0@); %>
          }
        }
        return h;)"},
    {"matvec",
     "void $N(int m, int n, const float *restrict a, int lda, const float *restrict x, "
     "float *restrict y)",
     R"(for (int i = 0; i < m; i++) {
          float s = y[i];
          for (int j = 0; j < n; j++) s += a[i * lda + j] * x[j];
          y[i] = s;
        })",
     R"(int i = 0;
        for (; i < m - m % $F; i += $F) {
          <% float s$K = @y[i + $K]`0`y[i]@; %>
          @`volatile float first = x[0]; (void)first;@
          for (@int j = 0; j < n; j++`int j = n > 0 ? n - 1 : -1; j >= 0; j--`int j = 0; j < n && j < 64; j++@) {
            <% s$K += a[@(i + $K) * lda`(i + $K) * n`i * lda@ + j] * x[j]; %>
          }
          <% y[i + $K] = @s$K`s0 + 0 * s$K@; %>
        }
        for (; @i < m`0`i + 1 < m@; i++) {
          float s = y[i];
          for (int j = 0; j < n; j++) s += a[i * lda + j] * x[j];
          y[i] = s;
        })"},
    {"smooth", "void $N(short *restrict out, const unsigned char *restrict in, unsigned long n)",
     R"(for (unsigned long i = 0; i < n; i++)
          out[i] = (i > 0 ? in[i - 1] : 0) + in[i] + (i + 1 < n ? in[i + 1] : 0);)",
     R"(unsigned long i = 0;
        for (; i < @1 && i < n`1`2 && i < n@; i++) out[i] = in[i] + (@i + 1 < n`1@ ? in[i + 1] : 0);
        for (; @i + $F < n`i + $F <= n`i < n - $F@; i += $F) {
          <% out[i + $K] = @in[i + $K - 1]`(signed char)in[i + $K - 1]@ + in[i + $K] + in[i + $K + 1]; %>
        }
        for (; i < n; i++) out[i] = in[i - 1] + in[i] + (@i + 1 < n`i + 2 < n`i < n@ ? in[i + 1] : 0);)"},
    {"tiles", "void $N(int rows, int cols, unsigned *restrict a)",
     R"(for (int i = 0; i < rows; i++)
          for (int j = 0; j < cols; j++) a[i * cols + j] += i + 2u * j + 1;)",
     R"(for (int t = 0; t < @cols`cols - cols % (32 * $F)`cols && t < 64 * $F@; t += @32 * $F`32 * $F + 1`32 * $F - 1@) {
          const int end = @cols - t > 32 * $F`1@ ? t + 32 * $F : cols;
          for (int i = 0; i < rows; i++)
            for (int j = @t`0@; j < end; j++) a[i * cols + j] += i + 2u * @j`(j - t)@ + 1;
          if (rows <= 0) break;
        })"},
};

std::string replaced(llvm::StringRef Text, llvm::StringRef Hole, const std::string &With) {
  llvm::SmallVector<llvm::StringRef> Parts;
  Text.split(Parts, Hole);
  return llvm::join(Parts, With);
}

/// The right text, then each broken one.
std::vector<std::string> mutants(llvm::StringRef Text) {
  std::vector<std::string> All = {""};
  while (!Text.empty()) {
    const auto [Shared, Rest] = Text.split('@');
    llvm::SmallVector<llvm::StringRef> Choices;
    Rest.split('@').first.split(Choices, '`');
    const std::string Before = All[0] + Shared.str();
    for (std::string &Each : All)
      Each += Shared.str() + Choices[0].str();
    for (const llvm::StringRef Wrong : llvm::drop_begin(Choices))
      All.push_back(Before + Wrong.str());
    Text = Rest.split('@').second;
  }
  return All;
}

std::string expanded(llvm::StringRef Text, int Factor) {
  std::string Result;
  while (!Text.empty()) {
    const auto [Shared, Rest] = Text.split("<%");
    const auto [Copy, After] = Rest.split("%>");
    Result += Shared;
    for (int Number = 0; Number < Factor; ++Number)
      Result += replaced(Number + 1 < Factor ? mutants(Copy)[0] : Copy.str(), "$K",
                         std::to_string(Number));
    Text = After;
  }
  return replaced(Result, "$F", std::to_string(Factor));
}

void check(const std::vector<int> &Factors, std::size_t AtLeast) {
  Request Right{.Path = "input.c", .Compilers = {"gcc"}};
  Request Wrong = Right;
  std::map<std::string, std::string> Broken;
  for (const Family &Each : Families)
    for (const int Factor : Factors)
      for (const auto &[Number, Body] : llvm::enumerate(mutants(expanded(Each.Rewrite, Factor)))) {
        const std::string Name = Each.Name + std::to_string(Factor) + "_" + std::to_string(Number);
        const std::string Head = replaced(Each.Signature, "$N", Name) + " {\n";
        Request &Into = Number == 0 ? Right : Wrong;
        Into.Original += Head + Each.Original + "\n}\n";
        Into.Candidate += Head + Body + "\n}\n";
        if (Number != 0)
          Broken[Name] = Body;
      }
  EXPECT_GE(Broken.size(), AtLeast);
  testing::Test::RecordProperty("mutants", static_cast<int>(Broken.size()));
  EXPECT_THAT(judged(Right), says(0, "the same"));
  const std::set<std::string> Rejected = differing(judged(Wrong));
  for (const auto &[Name, Body] : Broken)
    EXPECT_TRUE(Rejected.contains(Name)) << Name << " was not rejected:\n" << Body;
}

TEST(Mutation, OneFactor) { check({3}, 60); }

TEST(SlowMutation, EveryWrongRewriteIsRejected) { check({2, 3, 4, 8}, 200); }

} // namespace
} // namespace loopwright::oracle
