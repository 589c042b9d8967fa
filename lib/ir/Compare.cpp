// Orders trees by their meaning.
#include "ir/Walk.h"

#include <functional>
#include <tuple>

namespace loopwright::ir {
namespace {

template <typename T> int order(const T &A, const T &B) {
  if (std::less<T>()(A, B))
    return -1;
  return std::less<T>()(B, A) ? 1 : 0;
}

int compareTypes(const TypeRef &A, const TypeRef &B) {
  if (sameType(A, B))
    return 0;
  if (!A || !B)
    return A ? 1 : -1;
  if (A->is(TypeKind::Pointer) && B->is(TypeKind::Pointer) && A->Element && B->Element) {
    const int Qualifiers = order(std::tie(A->Element->Const, A->Element->Volatile),
                                 std::tie(B->Element->Const, B->Element->Volatile));
    return Qualifiers != 0 ? Qualifiers : compareTypes(A->Element, B->Element);
  }
  return order(std::tie(A->Kind, A->Canonical), std::tie(B->Kind, B->Canonical));
}

int compareVariables(const VariableRef &A, const VariableRef &B) {
  const int Names = A && B ? order(A->Name, B->Name) : 0;
  return Names != 0 ? Names : order(A, B);
}

/// Orders two distinct nodes of unknown meaning, by address only as the last resort.
int compareUnknown(const Node &A, const Node &B) {
  if (const int Places = order(A.Where.Encoded, B.Where.Encoded))
    return Places;
  const auto TextOf = [](const Node &N) {
    return N.Spelled ? N.Spelled->Text : std::vector<std::string>();
  };
  return order(TextOf(A), TextOf(B));
}

int compareOwn(const Node &A, const Node &B) {
  const auto Shape = [](const Node &N) {
    return std::tuple(N.Is, N.Operator, N.Children.size(), N.Postfix, N.Arrow, N.Checked,
                      N.Loop ? N.Loop->Form : LoopForm::For, N.is(Kind::Literal) && N.Value);
  };
  if (const int Shapes = order(Shape(A), Shape(B)))
    return Shapes;
  switch (A.Is) {
  case Kind::Literal: {
    const int Values = A.Value ? order(A.Value, B.Value) : order(A.Text, B.Text);
    return Values != 0 ? Values : compareTypes(A.Ty, B.Ty);
  }
  case Kind::Cast:
    return compareTypes(A.Ty, B.Ty);
  case Kind::Call:
    return order(A.Callee->Name, B.Callee->Name);
  case Kind::Opaque:
  case Kind::Lambda:
    return compareUnknown(A, B);
  case Kind::Member:
  case Kind::Trivia:
  case Kind::If:
    return order(A.Text, B.Text);
  default:
    return compareVariables(A.Var, B.Var);
  }
}

} // namespace

int compare(const NodeRef &A, const NodeRef &B) {
  const NodeRef Left = bare(A);
  const NodeRef Right = bare(B);
  if (Left == Right)
    return 0;
  if (!Left || !Right)
    return Left ? 1 : -1;
  if (const int Own = compareOwn(*Left, *Right))
    return Own;
  for (std::size_t I = 0; I < Left->Children.size(); ++I)
    if (const int Children = compare(Left->child(I), Right->child(I)))
      return Children;
  return Left->is(Kind::Opaque) || Left->is(Kind::Lambda) ? order(Left, Right) : 0;
}

} // namespace loopwright::ir
