// Removes the code that generated constants make dead.
//
//   if (1 && x > 0) s += 0 ? 0 : a[i];   =>   if (x > 0) s += a[i];
//
// Dead code that a jump can enter, or that holds a preprocessor line, stays.
#include "ir/Build.h"
#include "ir/Operator.h"
#include "ir/Walk.h"
#include "ir/Written.h"
#include "transform/Statements.h"
#include "transform/Tidy.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace loopwright::transform {

using namespace ir;

namespace {

/// A condition whose outcome is known, and what must still be evaluated before it.
struct Decision {
  bool Holds = false;
  NodeRef Before = {};
};

std::optional<Decision> decisionOf(const NodeRef &Condition) {
  if (!Condition)
    return std::nullopt;
  const NodeRef N = bareValue(Condition);
  if (isGeneratedLiteral(*N) && N->Value)
    return Decision{*N->Value != 0};
  if (!N->is(Kind::Binary, Op::Comma))
    return std::nullopt;
  std::optional<Decision> Last = decisionOf(N->child(1));
  if (Last)
    Last->Before = sideEffectsOf(N);
  return Last;
}

NodeRef after(const NodeRef &Effects, const NodeRef &Value) {
  return Effects ? binary(Op::Comma, Effects, Value) : Value;
}

bool isZeroOrOne(const NodeRef &N) {
  if (N->is(Kind::Binary))
    return isComparison(N->Operator) || isLogical(N->Operator);
  // A class's conversion to bool may be implicit in the text.
  return N->is(Kind::Unary, Op::Not) || (N->is(Kind::Load) && N->Ty->is(TypeKind::Bool));
}

/// What the surroundings use of an expression.
enum class Need : std::uint8_t { Value, Truth };

NodeRef truthOf(const NodeRef &Operand, const TypeRef &Ty, Need Wanted) {
  const NodeRef N = bareValue(Operand);
  if (Wanted == Need::Truth || isZeroOrOne(N))
    return Operand;
  if (N->Ty->is(TypeKind::Integer))
    return convert(Ty, binary(Op::NotEqual, N, literal(0)));
  return convert(Ty, unary(Op::Not, unary(Op::Not, Operand)));
}

NodeRef foldLogical(const NodeRef &N, Need Wanted) {
  const bool Absorbing = N->Operator == Op::Or;
  const NodeRef Constant = literal(Absorbing ? 1 : 0, N->Ty);
  if (const std::optional<Decision> Left = decisionOf(N->child(0))) {
    if (Left->Holds == Absorbing)
      return after(Left->Before, Constant);
    if (const std::optional<Decision> Right = decisionOf(N->child(1)))
      return after(Left->Before, after(Right->Before, literal(Right->Holds ? 1 : 0, N->Ty)));
    return after(Left->Before, truthOf(N->child(1), N->Ty, Wanted));
  }
  const std::optional<Decision> Right = decisionOf(N->child(1));
  if (!Right || Right->Before)
    return N;
  return Right->Holds == Absorbing ? after(sideEffectsOf(N->child(0)), Constant)
                                   : truthOf(N->child(0), N->Ty, Wanted);
}

NodeRef foldConditional(const NodeRef &N) {
  const std::optional<Decision> Known = decisionOf(N->condition());
  if (!Known)
    return N;
  const NodeRef &Arm = N->child(Known->Holds ? 1 : 2);
  const NodeRef Written = asWritten(Arm);
  if (sameType(Written->Ty, N->Ty))
    return after(Known->Before, Arm);
  if (!N->Ty->isScalar() || N->Ty->Prefix.empty())
    return N;
  const bool IsNumber = isPlainNumber(Written) && N->Ty->isArithmetic();
  return after(Known->Before,
               IsNumber ? literal(*constantValue(Written), N->Ty) : cast(N->Ty, Written));
}

bool needsNoParentheses(const NodeRef &N) {
  const NodeRef Inside = bareValue(N);
  const NodeRef Object = Inside->is(Kind::Load) ? Inside->child(0) : Inside;
  return llvm::is_contained({Kind::Name, Kind::Subscript, Kind::Member, Kind::Call}, Object->Is);
}

/// `if ((a == b))` draws a warning, and so does `if (a = b)`.
NodeRef asWholeCondition(const NodeRef &Condition) {
  NodeRef N = Condition;
  while (N->is(Kind::Paren) && !bareValue(N)->is(Kind::Assign))
    N = N->child(0);
  return N;
}

Need needOf(const Node &Parent, std::size_t Index, Need OfParent) {
  if (Parent.is(Kind::Paren) || Parent.is(Kind::Macro))
    return OfParent;
  const bool Tests = Parent.is(Kind::Loop) && Index == 1 && Parent.Loop->Form != LoopForm::Range;
  return Tests || isTruthOperand(Parent, Index) ? Need::Truth : Need::Value;
}

bool mustStay(const NodeRef &Dead) { return mayBeEntered(Dead) || holdsPreprocessorLine(Dead); }

NodeRef foldIf(const NodeRef &N, bool Changed) {
  if (!N->Text.empty())
    return N;
  const NodeRef &Then = N->child(1);
  const NodeRef Else = N->Children.size() > 2 ? N->child(2) : nullptr;
  if (const std::optional<Decision> Known = decisionOf(N->condition())) {
    if (mustStay(Known->Holds ? Else : Then))
      return N;
    return sequence({discard(Known->Before), unbraced(Known->Holds ? Then : Else)});
  }
  if (!Changed || N->Constant)
    return N;
  if (isEmpty(Then) && isEmpty(Else))
    return discard(N->condition());
  return Else && isEmpty(Else) ? withChild(N, 2, nullptr) : N;
}

Nodes reachable(Nodes Statements) {
  Statements = sequence(std::move(Statements))->Children;
  auto Dead = llvm::find_if(Statements, alwaysJumps);
  if (Dead == Statements.end())
    return Statements;
  ++Dead;
  if (Dead != Statements.end() && (*Dead)->Trailing)
    ++Dead;
  if (std::none_of(Dead, Statements.end(), mustStay))
    Statements.erase(Dead, Statements.end());
  return Statements;
}

NodeRef foldOwn(const NodeRef &N, Need Wanted, bool Changed) {
  if (N->is(Kind::Binary, Op::And) || N->is(Kind::Binary, Op::Or))
    return foldLogical(N, Wanted);
  if (N->is(Kind::Unary, Op::Not))
    if (const std::optional<Decision> Known = decisionOf(N->child(0)))
      return after(Known->Before, literal(Known->Holds ? 0 : 1, N->Ty));
  if (N->is(Kind::Conditional))
    return foldConditional(N);
  if (N->is(Kind::If))
    return foldIf(N, Changed);
  if (!Changed)
    return N;
  if (N->is(Kind::Evaluate))
    return discard(N->child(0));
  if (N->is(Kind::Binary, Op::Comma))
    return after(sideEffectsOf(N->child(0)), N->child(1));
  if (N->is(Kind::Paren) && (needsNoParentheses(N->child(0)) || N->child(0)->is(Kind::Paren)))
    return N->child(0);
  return N;
}

NodeRef fold(const NodeRef &N, Need Wanted = Need::Value) {
  if (!N)
    return nullptr;
  Nodes Children;
  for (std::size_t Index = 0; Index < N->Children.size(); ++Index) {
    NodeRef Child = fold(N->child(Index), needOf(*N, Index, Wanted));
    if (Child != N->child(Index) && Child->isStatement() && !N->is(Kind::Block))
      Child = single(Child);
    Children.push_back(std::move(Child));
  }
  const bool Changed = Children != N->Children;
  if (N->is(Kind::Block))
    return Changed ? withStatements(N, reachable(std::move(Children))) : N;
  if (N->is(Kind::If) && Children[0] != N->condition())
    Children[0] = asWholeCondition(Children[0]);
  return foldOwn(withChildren(N, std::move(Children)), Wanted, Changed);
}

std::set<VariableRef> targetsOf(const NodeRef &Root) {
  std::set<VariableRef> Labels;
  forEach(Root, [&](const NodeRef &N) {
    if (N->is(Kind::Goto))
      Labels.insert(N->Var);
  });
  return Labels;
}

} // namespace

NodeRef foldDecided(const NodeRef &Root) {
  const NodeRef Folded = fold(Root);
  if (Folded == Root)
    return Root;
  // A label whose last `goto` was dead would draw a warning.
  const std::set<VariableRef> Before = targetsOf(Root);
  const std::set<VariableRef> After = targetsOf(Folded);
  return rewriteUp(Folded, [&](const NodeRef &N) {
    const bool Orphaned = N->is(Kind::Label) && N->Unique.empty() && Before.contains(N->Var) &&
                          !After.contains(N->Var);
    return Orphaned ? N->child(0) : N;
  });
}

} // namespace loopwright::transform
