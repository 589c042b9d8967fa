// Simple loops must come out as a person would write them.
#include "support/Rewrite.h"

#include <llvm/ADT/StringExtras.h>

namespace loopwright::test {
namespace {

struct Example {
  const char *Directive;
  const char *Loop;
  const char *Wanted;
};

constexpr Example Examples[] = {
    {"unroll(4)", "for (int i = 0; i < n; i++) a[i] += b[i];",
     "int i = 0; for (; i < n - n % 4; i += 4) { a[i] += b[i]; a[i + 1] += b[i + 1]; "
     "a[i + 2] += b[i + 2]; a[i + 3] += b[i + 3]; } #ifdef __clang__ "
     "#pragma clang loop unroll(disable) vectorize(disable) #endif for (; i < n; i++) a[i] += "
     "b[i];"},
    {"unroll(2)", "for (int i = 1; i < n; i++) a[i] = b[i - 1] + i + 1000;",
     "int i = 1; const int main_end = i < n ? n - (n - i) % 2 : i; for (; i < main_end; i += 2) { "
     "a[i] = b[i - 1] + i + 1000; a[i + 1] = b[i] + (i + 1) + 1000; } "
     "if (i < n) { a[i] = b[i - 1] + i + 1000; }"},
    {"unroll(2)", "for (int i = 0; i < 8; i++) a[i] += n;",
     "for (int i = 0; i < 8; i += 2) { a[i] += n; a[i + 1] += n; }"},
    {"unroll(2) assume(multiple(2))", "for (int i = 0; i < n; i++) a[i]++;",
     "for (int i = 0; i < n; i += 2) { a[i]++; a[i + 1]++; }"},
    {"unroll(2) assume(n % 2 == 0)", "for (int i = 0; i < n; i++) a[i]++;",
     "for (int i = 0; i < n; i += 2) { a[i]++; a[i + 1]++; }"},
    {"unroll(3)", "while (n > 0) { *a++ = *b++; n--; }",
     "for (; n > 2; n -= 3) { *a++ = *b++; *a++ = *b++; *a++ = *b++; }"},
    {"unroll(2) remainder(prolog)", "for (int i = 0; i < n; i++) a[i]++;",
     "int i = 0; if (i < n && (n - i) % 2 != 0) { a[i]++; i++; } "
     "for (; i < n; i += 2) { a[i]++; a[i + 1]++; }"},
    {"unroll(2)", "for (int i = 0; i < 8; i++) { if (b[i] < 3) continue; a[i] = n; }",
     "for (int i = 0; i < 8; i += 2) { if (b[i] >= 3) { a[i] = n; } "
     "if (b[i + 1] >= 3) { a[i + 1] = n; } }"},
    {"unroll(2)", "for (; *b != 0; b++) *a += *b;",
     "for (; *b != 0; b++) { *a += *b; b++; if (*b == 0) break; *a += *b; }"},
    {"unroll(full)", "for (int i = 0; i < 3; i++) a[i] = i > 0 ? b[i - 1] : n;",
     "a[0] = n; a[1] = b[0]; a[2] = b[1];"},
    {"unroll(full)", "for (m = 2; m > 0; m--) a[m] = 1000 * m; a[0] = m;",
     "a[2] = 1000 * 2; a[1] = 1000; m = 0; } a[0] = m;"},
    {"unswitch", "for (int i = 0; i < n; i++) if (m) a[i]++; else a[i]--;",
     "if (m) { for (int i = 0; i < n; i++) a[i]++; } else { for (int i = 0; i < n; i++) a[i]--; }"},
    {"peel(1)", "for (int i = 0; i < 8; i++) a[i] += n;",
     "int i = 0; a[i] += n; i++; for (; i < 8; i++) a[i] += n;"},
};

std::string oneLine(llvm::StringRef Text) {
  llvm::SmallVector<llvm::StringRef> Words;
  llvm::SplitString(Text, Words);
  return llvm::join(Words, " ");
}

TEST(Shape, SimpleLoopsReadNaturally) {
  std::string Text = "#include <stdio.h>\n";
  std::string Calls;
  for (const auto &[Index, One] : llvm::enumerate(Examples)) {
    const std::string Name = "example" + std::to_string(Index);
    Text += "static void " + Name + "(int *a, const int *b, int n, int m) {\n" +
            "  (void)b, (void)n, (void)m;\n#pragma loopwright " + One.Directive + "\n  " +
            One.Loop + "\n}\n";
    const bool Even = llvm::StringRef(One.Directive).contains("assume");
    Calls += "    " + Name + (Even ? "(a, b, n & ~1, n % 2);\n" : "(a, b, n, n % 2);\n");
  }
  Text += "int main(void) {\n  for (int n = 0; n < 10; n++) {\n"
          "    int a[10] = {0};\n    const int b[10] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 0};\n" +
          Calls + "    for (int k = 0; k < 10; k++)\n      printf(\"%d \", a[k]);\n  }\n}\n";

  const Rewrite Result = rewrite({.Text = Text});
  const std::string Written = oneLine(Result.Text);
  for (const Example &One : Examples)
    EXPECT_NE(Written.find(One.Wanted), std::string::npos) << One.Wanted << "\nis not in\n"
                                                           << Result.Text;
  EXPECT_TRUE(behavesTheSame(Result, {sanitized(Build::Family::Gcc)}));
}

TEST(Shape, SaysWhyTheTestStays) {
  const Rewrite Result = rewrite({.Text = "void fill(int *out, const int *count) {\n"
                                          "#pragma loopwright unroll(2)\n"
                                          "  for (int i = 0; i < *count; i++)\n"
                                          "    out[i] = 0;\n}\n"});
  ASSERT_EQ(Result.statuses(), "applied");
  EXPECT_EQ(llvm::join(Result.Loops[0].Remarks, "; "),
            "the exit test stays between the copies: the body may change the bound '*count'");
}

TEST(Shape, ReassociationGivesEachCopyItsAccumulator) {
  const Rewrite Result = rewrite({.Text = "float total(const float *x, int n) {\n"
                                          "  float sum = 0;\n"
                                          "#pragma loopwright reassociate(2)\n"
                                          "  for (int i = 0; i < n; i++)\n"
                                          "    sum += x[i];\n"
                                          "  return sum;\n}\n"});
  EXPECT_NE(oneLine(Result.Text).find("{ sum += x[i]; sum1 += x[i + 1]; } sum += sum1;"),
            std::string::npos)
      << Result.Text;
}

TEST(Shape, LimitsCanBeRaised) {
  const Source Program = {.Text = "void clear(int *a) {\n#pragma loopwright unroll(full)\n"
                                  "  for (int i = 0; i < 1500; i++)\n    a[i] = 0;\n}\n"};
  EXPECT_EQ(rewrite(Program).Loops.at(0).Code, "limit");
  EXPECT_NE(rewrite(Program, {"--max-factor=2000"}).Text.find("a[1499] = 0;"), std::string::npos);
  EXPECT_EQ(rewrite(Program, {"--max-factor=2000", "--max-growth=3000"}).Loops.at(0).Code, "limit");
}

} // namespace
} // namespace loopwright::test
