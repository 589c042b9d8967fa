// Evaluates integer constant expressions by C's rules.
#include "ir/Operator.h"
#include "ir/Walk.h"

namespace loopwright::ir {
namespace {

using Result = std::optional<Wide>;

Wide truth(bool Holds) { return Holds ? 1 : 0; }

Result fitted(Wide Value, const Type &Ty) {
  if (Value >= minimumOf(Ty) && Value <= maximumOf(Ty))
    return Value;
  return Ty.Wraps ? Result(wrapped(Value, Ty)) : std::nullopt;
}

Result product(Wide A, Wide B, const Type &Ty) {
  Wide Value = 0;
  // The low bits are right even where the product of two 64-bit values does not fit.
  const bool Overflows = __builtin_mul_overflow(A, B, &Value);
  return Overflows && !Ty.Wraps ? std::nullopt : fitted(Value, Ty);
}

Result quotient(Op Operator, Wide A, Wide B, const Type &Ty) {
  if (B == 0 || A / B > maximumOf(Ty))
    return std::nullopt;
  if (Operator == Op::Rem)
    return A % B;
  const bool RoundsDown = Operator == Op::FloorDiv && A % B != 0 && (A < 0) != (B < 0);
  return (A / B) - truth(RoundsDown);
}

Result shifted(Op Operator, Wide A, Wide B, const Type &Ty) {
  if (B < 0 || B >= (Ty.is(TypeKind::Exact) ? 126 : Ty.bits()))
    return std::nullopt;
  if (Operator == Op::Shr)
    return A >> B;
  return A < 0 ? std::nullopt : product(A, Wide{1} << B, Ty);
}

Result applied(Op Operator, Wide A, Wide B, const Type &Ty) {
  switch (Operator) {
  case Op::Add:
    return fitted(A + B, Ty);
  case Op::Sub:
    return fitted(A - B, Ty);
  case Op::Mul:
    return product(A, B, Ty);
  case Op::Div:
  case Op::Rem:
  case Op::FloorDiv:
    return quotient(Operator, A, B, Ty);
  case Op::Shl:
  case Op::Shr:
    return shifted(Operator, A, B, Ty);
  case Op::BitAnd:
    return A & B;
  case Op::BitOr:
    return A | B;
  case Op::BitXor:
    return A ^ B;
  case Op::Less:
    return truth(A < B);
  case Op::LessEqual:
    return truth(A <= B);
  case Op::Greater:
    return truth(A > B);
  case Op::GreaterEqual:
    return truth(A >= B);
  case Op::Equal:
    return truth(A == B);
  case Op::NotEqual:
    return truth(A != B);
  case Op::And:
  case Op::Or:
    return truth(B != 0);
  case Op::Min:
    return std::min(A, B);
  case Op::Max:
    return std::max(A, B);
  default:
    return std::nullopt;
  }
}

Result unaryValue(Op Operator, Wide A, const Type &Ty) {
  switch (Operator) {
  case Op::Plus:
    return A;
  case Op::Negate:
    return fitted(-A, Ty);
  case Op::Complement:
    return fitted(~A, Ty);
  case Op::Not:
    return truth(A == 0);
  default:
    return std::nullopt;
  }
}

Wide converted(Wide Value, const Type &Ty) {
  if (Ty.is(TypeKind::Bool))
    return truth(Value != 0);
  return Ty.is(TypeKind::Exact) ? Value : wrapped(Value, Ty);
}

} // namespace

std::optional<Wide> constantValue(const NodeRef &Expression) {
  const NodeRef N = bare(Expression);
  if (!N || !N->Ty)
    return std::nullopt;
  // An enumerator has a value, though its type is no Integer.
  if (N->is(Kind::Literal))
    return N->Value;
  const bool Computes =
      N->is(Kind::Cast) || N->is(Kind::Unary) || N->is(Kind::Binary) || N->is(Kind::Conditional);
  if (!Computes || !(N->Ty->isIntegral() || N->Ty->is(TypeKind::Exact)))
    return std::nullopt;
  const Result First = constantValue(N->child(0));
  if (!First)
    return std::nullopt;
  if (N->is(Kind::Cast))
    return converted(*First, *N->Ty);
  if (N->is(Kind::Unary))
    return unaryValue(N->Operator, *First, *N->Ty);
  if (N->is(Kind::Conditional))
    return constantValue(N->child(*First != 0 ? 1 : 2));
  if (isLogical(N->Operator) && (*First != 0) == (N->Operator == Op::Or))
    return truth(*First != 0);
  const Result Second = constantValue(N->child(1));
  return Second ? applied(N->Operator, *First, *Second, *N->Ty) : std::nullopt;
}

} // namespace loopwright::ir
