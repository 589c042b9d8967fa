#include "emit/Print.h"
#include "ir/Build.h"
#include "ir/Substitute.h"
#include "ir/Walk.h"

#include <gtest/gtest.h>

namespace loopwright::ir {
namespace {

using emit::describe;

VariableRef user(std::string Name, TypeRef Ty = intType()) {
  return std::make_shared<const Variable>(Variable{.Name = std::move(Name), .Ty = std::move(Ty)});
}

NodeRef plus(const NodeRef &Base, Wide Offset) { return binary(Op::Add, Base, literal(Offset)); }

TypeRef longType(bool Signed) { return Dialect{.Year = 1989}.widestType(Signed); }

TEST(Types, FollowTheUsualArithmeticConversions) {
  const auto Common = [](const TypeRef &A, const TypeRef &B) {
    EXPECT_TRUE(sameType(commonType(A, B), commonType(B, A)));
    return commonType(A, B)->Canonical;
  };
  EXPECT_EQ(Common(integerType(8, false), integerType(16, false)), "int");
  EXPECT_EQ(Common(intType(), integerType(32, false)), "unsigned int");
  EXPECT_EQ(Common(longType(true), integerType(32, false)), "long");
  EXPECT_EQ(Common(longType(false), integerType(64, true)), "unsigned long long");
  EXPECT_EQ(Common(longType(false), doubleType()), "double");
  EXPECT_EQ(Common(longType(false), exactType()), "exact");
}

TEST(Types, NestInDeclarators) {
  const TypeRef Row = arrayOf(withConst(doubleType(), true), 4);
  EXPECT_EQ(pointerTo(Row)->name(), "const double (*)[4]");
  EXPECT_EQ(pointerTo(withConst(pointerTo(intType()), true))->name(), "int *const *");
}

TEST(Builders, GiveCsResultTypes) {
  const NodeRef Pointer = read(user("p", pointerTo(doubleType())));
  const NodeRef Byte = read(user("b", integerType(8, false)));
  EXPECT_EQ(binary(Op::Add, Byte, Pointer)->Ty->Canonical, "double *");
  EXPECT_EQ(binary(Op::Sub, Pointer, Pointer)->Ty->Canonical, "long");
  EXPECT_EQ(binary(Op::Shl, Byte, literal(1, longType(true)))->Ty->Canonical, "int");
  EXPECT_EQ(dump(binary(Op::Less, Byte, literal(1, exactType()))), "Binary < : bool\n"
                                                                   "  Cast implicit : exact\n"
                                                                   "    Load : unsigned char\n"
                                                                   "      Name b : unsigned char\n"
                                                                   "  Literal 1 : exact\n");
}

TEST(Builders, NegateWithRegardToNaN) {
  const NodeRef X = read(user("x", doubleType()));
  const NodeRef I = read(user("i"));
  EXPECT_EQ(describe(negated(binary(Op::Less, X, literal(0)))), "!(x < 0)");
  EXPECT_EQ(describe(negated(binary(Op::Equal, X, literal(0)))), "x != 0");
  EXPECT_EQ(describe(negated(binary(Op::Less, I, literal(0)))), "i >= 0");
  EXPECT_EQ(describe(negated(unary(Op::Not, I))), "i");
}

TEST(Builders, KeepTextInsideAComment) {
  EXPECT_EQ(comment("a */ b /* c\nd")->Text, "/* a * / b / * c d */");
}

TEST(Constants, HaveNoValueWhereCHasNone) {
  const NodeRef Largest = literal(maximumOf(*intType()));
  const NodeRef Smallest = literal(minimumOf(*intType()));
  EXPECT_FALSE(constantValue(plus(Largest, 1)));
  EXPECT_FALSE(constantValue(binary(Op::Rem, Smallest, literal(-1))));
  EXPECT_FALSE(constantValue(binary(Op::Div, Largest, literal(0))));
  EXPECT_FALSE(constantValue(binary(Op::Shl, literal(1), literal(32))));
  const NodeRef AllOnes = literal(-1, longType(false));
  EXPECT_TRUE(constantValue(binary(Op::Mul, AllOnes, AllOnes)) == 1);
  EXPECT_TRUE(constantValue(binary(Op::FloorDiv, literal(-7, exactType()), literal(2))) == -4);
}

TEST(Compare, LooksAtMeaning) {
  const VariableRef I = user("i");
  const NodeRef Enclosed = make({.Is = Kind::Paren, .Ty = intType(), .Children = {read(I)}});
  EXPECT_TRUE(sameMeaning(plus(read(I), 1), plus(Enclosed, 1)));
  EXPECT_FALSE(sameMeaning(read(I), read(user("i"))));
  EXPECT_FALSE(sameMeaning(pattern(intType(), "f()"), pattern(intType(), "f()")));
  EXPECT_LT(compare(plus(read(I), 1), plus(read(I), 2)), 0);
}

TEST(Substitute, MergesOffsetsWhereThatAddsNoOverflow) {
  const VariableRef I = user("i");
  const NodeRef Row = binary(Op::Mul, read(user("j")), read(user("n")));
  const auto With = [&](const NodeRef &Root, const NodeRef &Value) {
    return describe(substitute(Root, {.Values = {{I, Value}}}));
  };
  const NodeRef Next = plus(read(I), 1);
  EXPECT_EQ(With(plus(read(I), 2), Next), "i + 3");
  EXPECT_EQ(With(binary(Op::Sub, read(I), literal(1)), Next), "i");
  EXPECT_EQ(With(binary(Op::Mul, read(I), Row), Next), "(i + 1) * (j * n)");
  EXPECT_EQ(With(binary(Op::Add, Row, read(I)), Next), "j * n + (i + 1)");
  EXPECT_EQ(With(plus(read(I), maximumOf(*intType())), Next), "i + 1 + 2147483647");
  EXPECT_EQ(With(binary(Op::Add, Row, read(I)), literal(0)), "j * n");
  EXPECT_EQ(With(plus(read(I), 2), literal(5)), "7");
  EXPECT_EQ(substitute(plus(Row, 1), {.Values = {{I, Next}}})->child(0), Row);
}

TEST(Substitute, RefusesAnObject) {
  const VariableRef I = user("i");
  const NodeRef Address = unary(Op::AddressOf, name(I));
  EXPECT_EQ(obstacleToValue(Address, I), Address->child(0));
  EXPECT_EQ(obstacleToRename(Address, I), nullptr);
  EXPECT_THROW(substitute(Address, {.Values = {{I, literal(0)}}}), Refusal);
  EXPECT_EQ(describe(substitute(Address, {.Renames = {{I, user("k")}}})), "&k");
}

TEST(Inlined, PutsTheObjectInThePlaceOfThis) {
  const auto Image = std::make_shared<const Type>(
      Type{.Kind = TypeKind::Record, .Prefix = "Image", .Canonical = "Image"});
  const VariableRef This = user("this", pointerTo(Image));
  const VariableRef Y = user("y", longType(true));
  const NodeRef Summary = binary(Op::Mul, read(Y), load(member(read(This), {"width", intType()})));
  const NodeRef Call =
      make({.Is = Kind::Call,
            .Ty = Summary->Ty,
            .Children = {name(user("image", Image)), convert(Y->Ty, plus(read(user("i")), 1))},
            .Callee = std::make_shared<const Function>(
                Function{.Name = "row", .Summary = Summary, .Parameters = {Y}, .This = This})});
  EXPECT_EQ(describe(Call), "image.row(i + 1)");
  EXPECT_EQ(describe(inlined(Call)), "(long)(i + 1) * image.width");
}

} // namespace
} // namespace loopwright::ir
