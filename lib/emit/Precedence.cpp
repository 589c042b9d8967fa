#include "emit/Precedence.h"

#include "ir/Operator.h"
#include "ir/Written.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::emit {

using namespace ir;
using llvm::StringRef;

namespace {

Precedence levelOf(Op Operator) {
  switch (Operator) {
  case Op::Comma:
    return Precedence::Comma;
  case Op::Or:
    return Precedence::Or;
  case Op::And:
    return Precedence::And;
  case Op::BitOr:
    return Precedence::BitOr;
  case Op::BitXor:
    return Precedence::BitXor;
  case Op::BitAnd:
    return Precedence::BitAnd;
  case Op::Equal:
  case Op::NotEqual:
    return Precedence::Equality;
  default:
    break;
  }
  if (isExactOnly(Operator))
    return Precedence::Postfix;
  if (isComparison(Operator))
    return Precedence::Relational;
  if (isShift(Operator))
    return Precedence::Shift;
  return isAdditive(Operator) ? Precedence::Additive : Precedence::Multiplicative;
}

Precedence above(Precedence Level) { return static_cast<Precedence>(static_cast<int>(Level) + 1); }

/// The node whose operator the compiler sees first.
const Node &outermost(const NodeRef &N) {
  const Node &Top = *written(N);
  return Top.is(Kind::Macro) ? outermost(Top.child(0)) : Top;
}

bool isOperator(const Node &N) {
  return N.is(Kind::Unary) || N.is(Kind::Binary) || N.is(Kind::Assign) || N.is(Kind::Step) ||
         N.is(Kind::Conditional);
}

Precedence required(const Node &Parent, std::size_t Index) {
  switch (Parent.Is) {
  case Kind::Binary:
    if (isExactOnly(Parent.Operator))
      return Precedence::Assignment;
    // `&&` and `||` mean the same however they group.
    return Index == 0 || isLogical(Parent.Operator) ? levelOf(Parent.Operator)
                                                    : above(levelOf(Parent.Operator));
  case Kind::Assign:
    return Index == 0 ? Precedence::Unary : Precedence::Assignment;
  case Kind::Conditional:
    return Index == 0 ? Precedence::Or : Precedence::Comma;
  case Kind::Step:
    return Parent.Postfix ? Precedence::Postfix : Precedence::Unary;
  case Kind::Unary:
  case Kind::Cast:
    return Precedence::Unary;
  default:
    return Precedence::Postfix;
  }
}

bool startsWithSign(const Node &N, StringRef Sign) {
  if (N.is(Kind::Literal))
    return StringRef(N.Text).starts_with(Sign) && !literalNeedsCast(N);
  return (N.is(Kind::Unary) || (N.is(Kind::Step) && !N.Postfix)) && symbolOf(N.Operator) == Sign;
}

bool looksAmbiguous(const Node &Parent, std::size_t Index, Precedence Level) {
  const Node &Child = outermost(Parent.child(Index));
  if (Parent.is(Kind::Conditional)) {
    if (Index == 0)
      return Child.is(Kind::Binary) && !isComparison(Child.Operator) &&
             !isLogical(Child.Operator) && !isExactOnly(Child.Operator);
    return Level < (Index == 1 ? Precedence::Or : Precedence::Conditional);
  }
  const Op Outer = Parent.Operator;
  if (Parent.is(Kind::Unary))
    return (Outer == Op::Negate || Outer == Op::Plus) && startsWithSign(Child, symbolOf(Outer));
  if (!Parent.is(Kind::Binary))
    return false;
  if (Child.is(Kind::Unary, Op::Not))
    return Index == 0 && (isComparison(Outer) || isBitwise(Outer));
  if (!Child.is(Kind::Binary) || isExactOnly(Child.Operator))
    return false;
  if (isShift(Outer) || isBitwise(Outer))
    return Child.Operator != Outer;
  return (Outer == Op::Or && Child.Operator == Op::And) ||
         (isComparison(Outer) && isComparison(Child.Operator));
}

bool isDelimited(const Spelling &Spelled, std::size_t Position) {
  const StringRef Before = StringRef(Spelled.Text[Position]).rtrim();
  const StringRef After = StringRef(Spelled.Text[Position + 1]).ltrim();
  if (Before.empty() || After.empty())
    return false;
  const bool Opens = StringRef("([{,;").contains(Before.back()) || Before.ends_with(" =") ||
                     Before.ends_with("return");
  return Opens && StringRef(")]},;").contains(After.front());
}

} // namespace

bool literalNeedsCast(const Node &Literal) {
  if (!Literal.Synthetic)
    return false;
  const Type &Ty = *Literal.Ty;
  if (Ty.is(TypeKind::Floating))
    return Ty.Canonical != "float" && Ty.Canonical != "double";
  if (Ty.is(TypeKind::Integer))
    return !sameType(promoted(Literal.Ty), Literal.Ty);
  return !Ty.is(TypeKind::Bool) && !Ty.is(TypeKind::Exact);
}

Precedence precedenceOf(const NodeRef &Expression, const Dialect &Language) {
  const Node &N = outermost(Expression);
  const Precedence GeneratedCast = Language.Cxx ? Precedence::Postfix : Precedence::Unary;
  switch (N.Is) {
  case Kind::Literal:
    if (literalNeedsCast(N))
      return GeneratedCast;
    return startsWithSign(N, "-") ? Precedence::Unary : Precedence::Postfix;
  case Kind::Unary:
    return Precedence::Unary;
  case Kind::Step:
    return N.Postfix ? Precedence::Postfix : Precedence::Unary;
  case Kind::Binary:
    return levelOf(N.Operator);
  case Kind::Assign:
    return Precedence::Assignment;
  case Kind::Conditional:
    return Precedence::Conditional;
  case Kind::Cast:
    if (N.Spelled)
      return StringRef(N.Spelled->Text.front()).starts_with("(") ? Precedence::Unary
                                                                 : Precedence::Postfix;
    return written(Expression)->is(Kind::Macro) ? Precedence::Unary : GeneratedCast;
  case Kind::Call:
    // An overloaded operator that stands between or before its operands.
    if (N.Spelled && N.Spelled->Text.back().empty())
      return Precedence::Assignment;
    return Precedence::Postfix;
  case Kind::Opaque:
    if (N.Primary)
      return Precedence::Postfix;
    return N.Spelled &&
                   llvm::any_of(N.Spelled->Text, [](StringRef Text) { return Text.trim() == ","; })
               ? Precedence::Comma
               : Precedence::Assignment;
  default:
    return Precedence::Postfix;
  }
}

bool operandNeedsParentheses(const Node &Parent, std::size_t Index, const Dialect &Language) {
  const Precedence Level = precedenceOf(Parent.child(Index), Language);
  return Level < required(Parent, Index) || looksAmbiguous(Parent, Index, Level);
}

bool slotNeedsParentheses(const Node &Parent, std::size_t Position, const Dialect &Language) {
  const auto Index = static_cast<std::size_t>(Parent.Spelled->Slots[Position]);
  const Node &Child = *written(Parent.child(Index));
  const Precedence Level = precedenceOf(Parent.child(Index), Language);
  if (Parent.is(Kind::Paren))
    return false;
  if (!Parent.Regrouped && Child.Spelled)
    return isOperator(Parent) && isOperator(Child) && Level < required(Parent, Index);
  if (Parent.is(Kind::Declare) || isDelimited(*Parent.Spelled, Position))
    return Level == Precedence::Comma && !Parent.is(Kind::Loop);
  if (Parent.isStatement() && !Parent.is(Kind::Opaque))
    return false;
  if (Parent.Synthetic && StringRef(Parent.Spelled->Text[Position + 1]).starts_with(" = "))
    return Level < Precedence::Unary;
  return operandNeedsParentheses(Parent, Index, Language);
}

} // namespace loopwright::emit
