#include "ir/Fold.h"

#include "ir/Build.h"
#include "ir/Operator.h"
#include "ir/Walk.h"
#include "ir/Written.h"

#include <llvm/ADT/StringExtras.h>

namespace loopwright::ir {
namespace {

NodeRef withoutParentheses(NodeRef N) {
  while (N->is(Kind::Paren))
    N = N->child(0);
  return N;
}

/// A larger number is one that a reader recognises and searches for, like a name.
constexpr Wide MaxAnonymous = 255;

/// The value of a generated number, or of a small one that is written in digits.
std::optional<Wide> plainValue(const NodeRef &N) {
  NodeRef At = N;
  while (At->is(Kind::Paren) || (At->is(Kind::Cast) && At->Implicit))
    At = At->child(0);
  const bool Small = !At->Text.empty() && llvm::isDigit(At->Text[0]) && At->Value <= MaxAnonymous;
  return At->is(Kind::Literal) && (At->Synthetic || Small) ? constantValue(N) : std::nullopt;
}

struct Sum {
  NodeRef Base;
  Wide Offset = 0;
};

std::optional<Sum> asSum(const NodeRef &N) {
  if (!N->is(Kind::Binary) || !isAdditive(N->Operator))
    return std::nullopt;
  if (const auto Right = plainValue(N->child(1)))
    return Sum{N->child(0), N->Operator == Op::Add ? *Right : -*Right};
  if (const auto Left = plainValue(N->child(0)); Left && N->Operator == Op::Add)
    return Sum{N->child(1), *Left};
  return std::nullopt;
}

NodeRef mergedSum(const NodeRef &N) {
  const auto Outer = asSum(N);
  if (!Outer || !sameType(Outer->Base->Ty, N->Ty))
    return nullptr;
  Sum Total = *Outer;
  const auto Inner = asSum(withoutParentheses(Outer->Base));
  if (Inner && sameType(Inner->Base->Ty, N->Ty))
    Total = {Inner->Base, Inner->Offset + Outer->Offset};
  else if (Total.Offset != 0)
    return nullptr;
  if (Total.Offset == 0)
    return Total.Base;
  const Wide Amount = Total.Offset < 0 ? -Total.Offset : Total.Offset;
  const TypeRef Ty = N->Ty->is(TypeKind::Pointer) ? intType() : N->Ty;
  if (Amount > maximumOf(*Ty))
    return nullptr;
  return binary(Total.Offset < 0 ? Op::Sub : Op::Add, Total.Base, literal(Amount, Ty));
}

NodeRef trivialProduct(const NodeRef &N) {
  for (const std::size_t Side : {0U, 1U}) {
    const auto Factor = plainValue(N->child(Side));
    const NodeRef &Other = N->child(1 - Side);
    if (Factor == 1)
      return Other;
    const VariableRef Var = loadedVariable(Other);
    const bool Recognised =
        bareValue(Other) == written(Other) && constantValue(Other) > MaxAnonymous;
    if (Factor == 0 && !Recognised && (constantValue(Other) || (Var && !Var->Ty->Volatile)))
      return literal(0, N->Ty);
  }
  return nullptr;
}

/// `x + (j + 1)` is `x + j + 1` only where `x + j` cannot overflow.
NodeRef flattenedSum(const NodeRef &N) {
  const NodeRef &Right = N->child(1);
  if (N->Operator != Op::Add || !N->Ty->Wraps || Right->Spelled || !Right->is(Kind::Binary) ||
      !isAdditive(Right->Operator) || !plainValue(Right->child(1)))
    return nullptr;
  return binary(Right->Operator, withChild(N, 1, Right->child(0)), Right->child(1));
}

} // namespace

NodeRef foldOffsets(const NodeRef &N) {
  if (N->is(Kind::Paren)) {
    // The printer puts back those that are needed.
    const Node &Inside = *written(N->child(0));
    return Inside.is(Kind::Name) || isGeneratedLiteral(Inside) ? N->child(0) : N;
  }
  if (!N->is(Kind::Binary) || isComparison(N->Operator) || isLogical(N->Operator))
    return N;
  const bool Integer = N->Ty->is(TypeKind::Integer) || N->Ty->is(TypeKind::Exact);
  if (!Integer && !N->Ty->is(TypeKind::Pointer))
    return N;
  if (Integer && plainValue(N->child(0)) && plainValue(N->child(1))) {
    const auto Value = constantValue(N);
    return Value ? literal(*Value, N->Ty) : N;
  }
  NodeRef Folded = N->Operator == Op::Mul ? trivialProduct(N) : mergedSum(N);
  if (!Folded)
    Folded = flattenedSum(N);
  return Folded && sameType(Folded->Ty, N->Ty) ? Folded : N;
}

} // namespace loopwright::ir
