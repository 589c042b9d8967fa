#include "directive/Directive.h"

#include <gmock/gmock.h>

namespace loopwright::directive {
namespace {

std::vector<Clause> parsed(llvm::StringRef Text) {
  return std::get<std::vector<Clause>>(parseClauses(Text));
}

TEST(Directive, EveryDocumentedFormSurvivesARoundTrip) {
  for (const char *Text :
       {"unroll(4)", "unroll(j:N)", "unroll(full)", "unroll(4) remainder(prolog, unrolled)",
        "peel(1, 2)", "split", "split(-1, n - 1)", "unswitch", "jam(i:4, j:8)",
        "interchange interchange(i, k, j)", "tile(32, 32)", "distribute fuse reverse",
        "split(x) distribute(j) reverse(j) vectorize", "skew(j, i:2)", "pack(this->B)",
        "vectorize(j) vectorize(j:8)", "auto", "assume(noalias(a, b)) assume(n > 0)",
        "reassociate reassociate(4)"})
    EXPECT_EQ(toString(parsed(Text)), Text);
}

TEST(Directive, SpacesAndCommasSeparateClauses) {
  EXPECT_EQ(toString(parsed("\tsplit,jam ( i : 4 )unroll(2) \r")), "split jam(i:4) unroll(2)");
}

TEST(Directive, AnExpressionIsOneArgument) {
  for (const std::string Text :
       {"a ? b : c", "ns::N", "f(1, 2)", "t[1, 2]", "int{4}", "1'024", "')' - '\\''"}) {
    const Argument Only = parsed("unroll(" + Text + ")").at(0).Arguments.at(0);
    EXPECT_EQ(Only.Loop, "");
    EXPECT_EQ(Only.Text, Text);
  }
  EXPECT_EQ(parsed("unroll(j:::N)").at(0).Arguments.at(0).Text, "::N");
}

TEST(Directive, AnErrorPointsAtItsCause) {
  // The caret marks the offset.
  for (const auto &[Marked, Message] : std::vector<std::pair<std::string, std::string>>{
           {"^", "expected a clause"},
           {"split,^", "expected a clause"},
           {"split ^unrol(4)", "did you mean 'unroll'?"},
           {"unroll ^4", "expected '('"},
           {"unroll^(4", "not closed"},
           {"unroll^('4)", "not closed"},
           {"unroll(4)^)", "expected a clause"},
           {"unroll(^)", "expected an argument"},
           {"unroll(4, ^2)", "too many"},
           {"unroll(a^])", "unbalanced"},
           {"split(1^)", "too few"},
           {"auto^(1)", "takes no arguments"},
           {"jam(i:^)", "expected a value"},
           {"jam(i:2, ^i:4)", "'i' twice"},
           {"skew(j, ^j:2)", "'j' twice"},
           {"interchange(i, ^2)", "counter"},
           {"interchange(i^:2, j)", "unexpected ':'"},
           {"remainder(^before)", "'prolog'"},
           {"remainder(prolog, ^epilog)", "cannot follow"}}) {
    SCOPED_TRACE(Marked);
    const std::size_t Offset = Marked.find('^');
    const auto Error = std::get<SyntaxError>(parseClauses(std::string(Marked).erase(Offset, 1)));
    EXPECT_EQ(Error.Offset, Offset);
    EXPECT_THAT(Error.Message, testing::HasSubstr(Message));
  }
}

} // namespace
} // namespace loopwright::directive
