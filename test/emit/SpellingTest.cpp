// What the user wrote survives a rewrite: macros, comments, layout and line numbers.
#include "support/Rewrite.h"

#include <gmock/gmock.h>

namespace loopwright::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char *Program = R"(#include <stdio.h>
#define AT(y, x) a[(y) * 8 + (x)]
#define TWICE(x) x * 2
#define MAX(p, q) ((p) > (q) ? (p) : (q))
int a[256];
static int macros(int n) {
  int sum = 0;
#pragma loopwright unroll(2)
  for (int i = 0; i < n; i++) {
    sum += AT(i, 3) + TWICE(i) + MAX(a[i], i);
    sum ^= -i + (i<<1);
  }
  return sum;
}
static int layout(int n) {
  int sum = 0;
#pragma loopwright unroll(2)
  for (int i = 0; i < n; i++) {
    // before
    int low = a[i] & 15, high = a[i] >> 4;
    if (low > 3)
    {
      sum += low *
             high; // after
    }
    else sum += __LINE__;
  }
  return sum;
}
static int hidden(int n) {
  int sum = 0;
#pragma loopwright unroll(2)
  for (int i = 0; i < n; i++) {
#ifdef OTHER
    sum -= i;
#else
    sum += i;
#endif
    sum += __LINE__;
  }
  return sum;
}
int main(void) {
  for (int i = 0; i < 256; i++)
    a[i] = i * 37 % 101;
  for (int n = 0; n < 8; n++)
    printf("%d %d %d %d\n", macros(n), layout(n), hidden(n), __LINE__);
  return 0;
}
)";

TEST(Spelling, SurvivesUnrolling) {
  Rewrite Result = rewrite({.Text = Program}, {"--line-markers=on"});
  EXPECT_EQ(Result.statuses(), "applied applied applied");
  EXPECT_THAT(Result.Text, HasSubstr("AT(i + 1, 3) + TWICE((i + 1)) + MAX(a[i + 1], i + 1);"));
  EXPECT_THAT(Result.Text, HasSubstr("-(i + 1) + ((i + 1)<<1);"));
  EXPECT_THAT(Result.Text, HasSubstr(" = a[i] & 15, high = a[i] >> 4;"));
  EXPECT_THAT(Result.Text, HasSubstr("; // after\n"));
  EXPECT_TRUE(behavesTheSame(Result, {optimized(Build::Family::Clang)}));
  Result.Input.Flags = {"-DOTHER"};
  EXPECT_TRUE(behavesTheSame(Result, {optimized(Build::Family::Gcc)}));
}

TEST(Spelling, KeepsTheLineEndsOfTheFile) {
  std::string Windows;
  for (const char Next : std::string(Program))
    Windows += Next == '\n' ? "\r\n" : std::string(1, Next);
  std::string Text = rewrite({.Text = Windows}, {"--line-markers=on"}).Text;
  EXPECT_THAT(Text, Not(testing::ContainsRegex("[^\r]\n|\r[^\n]")));
  std::erase(Text, '\r');
  EXPECT_EQ(Text, rewrite({.Text = Program}, {"--line-markers=on"}).Text);
}

} // namespace
} // namespace loopwright::test
