// Prints generated trees, and compiles and runs the text.
#include "emit/Print.h"
#include "ir/Build.h"
#include "ir/Substitute.h"
#include "ir/Walk.h"
#include "support/Rewrite.h"

#include <gmock/gmock.h>

#include <random>

namespace loopwright::emit {
namespace {

using namespace ir;
using testing::HasSubstr;

class Surroundings : public Scope {
public:
  explicit Surroundings(Dialect Language) : Language(std::move(Language)) {}
  const Dialect &dialect() const override { return Language; }
  NodeRef resolve(llvm::StringRef, unsigned) const override { return nullptr; }
  bool isReadAfter(const VariableRef &, unsigned) const override { return true; }
  bool isNameTaken(llvm::StringRef Name) const override { return Name == "sum"; }
  bool mayRunAtCompileTime() const override { return false; }

private:
  Dialect Language;
};

/// The text, or the code of the refusal.
std::string printed(const NodeRef &Tree, const Dialect &Language = {}, const Layout &Style = {}) {
  std::set<std::string> Labels = {"next"};
  const auto Result = print(Tree, Style, Surroundings(Language), Labels);
  const auto *Text = std::get_if<std::string>(&Result);
  return Text ? *Text : codeOf(std::get<Refusal>(Result).Why).str();
}

/// What `sum` is after the statement.
std::string outcome(const std::string &Statement, const test::Arguments &Flags = {}) {
  const test::Process Ended =
      test::compileAndRun({.Text = "#include <stdio.h>\nint main(void) {\nint sum = 0;\n" +
                                   Statement + "\nprintf(\"%d\", sum);\nreturn 0;\n}\n",
                           .Flags = Flags},
                          {});
  return Ended.Out + Ended.Err;
}

VariableRef user(std::string Name) {
  return std::make_shared<const Variable>(Variable{.Name = std::move(Name), .Ty = intType()});
}

class Statements : public testing::Test {
protected:
  NodeRef add(const NodeRef &Value) const { return evaluate(assign(name(Sum), Value, Op::Add)); }
  NodeRef below(Wide Bound) const { return binary(Op::Less, read(Sum), literal(Bound)); }
  static NodeRef counted(const VariableRef &Counter, const NodeRef &Body) {
    return loop(declare(Counter, literal(0)), binary(Op::Less, read(Counter), literal(3)),
                advance(name(Counter), 1), Body, {});
  }

  VariableRef Sum = user("sum");
};

TEST_F(Statements, GetFreshNamesAndBlocksInC89) {
  const VariableRef Outer = newVariable("i", intType());
  const VariableRef Inner = newVariable("i", intType());
  const VariableRef Copy = newVariable("sum", intType());
  const NodeRef Tree = counted(Outer, block({add(read(Outer)), declare(Copy, read(Sum)),
                                             add(read(Copy)), counted(Inner, add(read(Inner)))}));
  const std::string Text = printed(Tree, {.Year = 1989});
  EXPECT_EQ(Text, R"({
  int i = 0;
  for (; i < 3; i++) {
    sum += i;
    {
      int sum_2 = sum;
      sum += sum_2;
    }
    {
      int i_2 = 0;
      for (; i_2 < 3; i_2++)
        sum += i_2;
    }
  }
})");
  EXPECT_EQ(outcome(Text, {"-std=c89", "-pedantic-errors"}), "29");
}

TEST_F(Statements, KeepEachElseWithItsIf) {
  const std::string Text = printed(ifThen(below(1), ifThen(below(0), add(literal(1))),
                                          ifThen(below(2), add(literal(2)), add(literal(3)))));
  EXPECT_EQ(Text, R"(if (sum < 1) {
  if (sum < 0)
    sum += 1;
} else if (sum < 2)
  sum += 2;
else
  sum += 3;)");
  EXPECT_EQ(outcome(Text), "0");
  EXPECT_EQ(outcome("if (sum)\n" + printed(ifThen(below(0), add(literal(1)))) + "\nelse sum = 7;"),
            "7");
}

TEST_F(Statements, StandUnderAPreprocessorCondition) {
  for (const NodeRef &Condition : {below(1), NodeRef()}) {
    Node Choice = *ifThen(Condition, add(literal(1)), add(literal(2)));
    Choice.Text = "defined(FAST)";
    const std::string Text = printed(make(Choice));
    EXPECT_EQ(outcome(Text, {"-DFAST"}), "1") << Text;
    EXPECT_EQ(outcome(Text), "2") << Text;
  }
}

TEST_F(Statements, HaveUniqueLabelsThatMayEndABlock) {
  const VariableRef Next = newVariable("next", nullptr);
  const std::string Text =
      printed(block({make({.Is = Kind::Goto, .Var = Next}), add(literal(1)),
                     make({.Is = Kind::Label, .Children = {sequence({})}, .Var = Next})}));
  EXPECT_THAT(Text, HasSubstr("next_2:;"));
  EXPECT_EQ(outcome(Text, {"-std=c99", "-pedantic-errors"}), "0");
}

TEST_F(Statements, AreRefusedWhereANameWouldMislead) {
  const VariableRef Fresh = newVariable("t", intType());
  EXPECT_EQ(printed(block({declare(user("sum"), literal(0)), add(literal(1))})), "shape");
  EXPECT_EQ(printed(block({block({declare(Fresh)}), add(read(Fresh))})), "internal");
  EXPECT_EQ(printed(add(binary(Op::Min, literal(1, exactType()), read(Sum)))), "internal");
}

TEST_F(Statements, WrapLongConditionsAndKeepTheirLines) {
  Node Lifted = *add(pattern(intType(), "__LINE__"));
  Lifted.Where.Line = 40;
  const NodeRef Tree = ifThen(allOf(Nodes(12, below(100000))), block({make(Lifted), make(Lifted)}));
  const std::string Text = printed(
      Tree, {},
      {.Newline = "\r\n", .LineMarkers = true, .File = "a\"b\\.c", .FirstLine = 4, .NextLine = 9});
  EXPECT_THAT(Text, HasSubstr("100000 &&\r\n      sum"));
  EXPECT_THAT(Text, HasSubstr("#line 40 \"a\\\"b\\\\.c\"\r\n"));
  EXPECT_EQ(outcome(Text + "sum += __LINE__;"), "89");
}

/// Random integer expressions, with implicit casts in places where C makes none.
class Expressions {
public:
  Expressions() {
    for (const unsigned Bits : {8U, 16U, 32U, 64U})
      for (const bool Signed : {true, false})
        Types.push_back(integerType(Bits, Signed));
    for (const TypeRef &Ty : Types) {
      const VariableRef Var = newVariable("v", Ty);
      const NodeRef Value = literal(number(*Ty), Ty);
      Variables.push_back(Var);
      Declarations.push_back(declare(Var, Value));
      Known.Values[Var] = Value;
    }
  }

  /// Statements that print the number of each expression whose text has another value than its
  /// tree.
  NodeRef checks(unsigned Count) {
    Nodes All = Declarations;
    const TypeRef Widest = integerType(64, false);
    while (Count > 0) {
      const NodeRef Tree = cast(Widest, expression(3));
      const NodeRef Closed = replace(Tree, [&](const NodeRef &N) {
        return N->is(Kind::Load) ? Known.Values.at(N->child(0)->Var) : nullptr;
      });
      if (find(Closed, [](const NodeRef &N) { return !constantValue(N); }))
        continue;
      EXPECT_TRUE(constantValue(substitute(Tree, Known)) == constantValue(Closed));
      All.push_back(pattern(nullptr, "check(" + std::to_string(Count--) + ", $0, $1);",
                            {Tree, literal(*constantValue(Closed), Widest)}));
    }
    return block(All);
  }

private:
  template <typename T> T pick(const std::vector<T> &From) { return From[Random() % From.size()]; }

  Wide number(const Type &Ty) {
    return pick<Wide>({minimumOf(Ty), maximumOf(Ty), maximumOf(Ty) / 3, 0, 1, 2, 5, -3, 100});
  }

  NodeRef expression(unsigned Depth) {
    const TypeRef Ty = pick(Types);
    switch (Depth == 0 ? Random() % 2 : Random() % 10) {
    case 0:
      return read(pick(Variables));
    case 1:
      return literal(number(*Ty), Ty);
    case 2:
      return convert(Ty, expression(Depth - 1));
    case 3:
      return cast(Ty, expression(Depth - 1));
    case 4: {
      const Op Operator = pick<Op>({Op::Negate, Op::Complement, Op::Not});
      return unary(Operator, expression(Depth - 1));
    }
    case 5: {
      const Nodes Parts = {expression(Depth - 1), expression(Depth - 1), expression(Depth - 1)};
      return conditional(Parts[0], Parts[1], Parts[2]);
    }
    default: {
      const Nodes Parts = {expression(Depth - 1), expression(Depth - 1)};
      return binary(static_cast<Op>(1 + (Random() % static_cast<unsigned>(Op::Or))), Parts[0],
                    Parts[1]);
    }
    }
  }

  std::mt19937 Random{1}; // NOLINT(bugprone-random-generator-seed): the test must repeat.
  std::vector<TypeRef> Types;
  std::vector<VariableRef> Variables;
  Nodes Declarations;
  Substitution Known;
};

TEST(Expressions, MeanWhatTheirTreesSay) {
  for (const bool Cxx : {false, true}) {
    const std::string Text =
        "#include <stdio.h>\n"
        "static void check(int id, unsigned long long a, unsigned long long b) {\n"
        "  if (a != b || id == 1) printf(\"%d:%d \", id, a == b);\n}\n"
        "int main(void) " +
        printed(Expressions().checks(1500), {.Cxx = Cxx}) + "\n";
    const test::Sandbox Folder;
    const std::string Name = Cxx ? "a.cpp" : "a.c";
    Folder.write(Name, Text);
    const test::Process Built = Folder.run({Cxx ? "g++" : "gcc", "-Werror=parentheses",
                                            Cxx ? "-Werror=old-style-cast" : "-std=c11", Name});
    ASSERT_EQ(Built.Status, 0) << Built;
    EXPECT_EQ(Folder.run({Folder.path("a.out")}).Out, "1:1 ");
  }
}

} // namespace
} // namespace loopwright::emit
