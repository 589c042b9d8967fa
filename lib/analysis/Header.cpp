#include "analysis/Header.h"

#include "analysis/Footprint.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::analysis {

using namespace ir;

namespace {

/// The expression under conversions that keep at least this many of its low bits.
NodeRef underWideCasts(const NodeRef &Expression, unsigned Bits) {
  NodeRef N = bare(Expression);
  while (N->is(Kind::Cast) &&
         (N->Ty->is(TypeKind::Exact) || (N->Ty->is(TypeKind::Integer) && N->Ty->bits() >= Bits)) &&
         N->child(0)->Ty->isIntegral())
    N = bare(N->child(0));
  return N;
}

bool isLoadOf(const NodeRef &Expression, const VariableRef &Var) {
  const NodeRef N = underWideCasts(Expression, Var->Ty->bits());
  return N->is(Kind::Load) && namedVariable(N->child(0)) == Var;
}

/// The counter, perhaps converted, plus or minus something else.
bool followsCounter(const NodeRef &Expression, const VariableRef &Counter) {
  if (isLoadOf(Expression, Counter))
    return true;
  const NodeRef N = underWideCasts(Expression, Counter->Ty->bits());
  const bool Sum = N->is(Kind::Binary, Op::Add);
  if ((!Sum && !N->is(Kind::Binary, Op::Sub)) || N->Ty->is(TypeKind::Floating))
    return false;
  if (!mentions(N->child(1), Counter))
    return followsCounter(N->child(0), Counter);
  return Sum && !mentions(N->child(0), Counter) && followsCounter(N->child(1), Counter);
}

std::optional<Wide> signedStep(const Stepping &By) {
  const std::optional<Wide> Stride = constantValue(By.Stride);
  if (!Stride)
    return std::nullopt;
  const Wide Step = By.Subtracts ? -*Stride : *Stride;
  const Type &Ty = *By.Var->Ty;
  if (!Ty.is(TypeKind::Integer) || By.Stride->Ty->Signed || By.Stride->Ty->bits() < Ty.bits())
    return Step;
  const Wide Modulus = Wide{1} << Ty.bits();
  const Wide Reduced = Step % Modulus;
  if (Reduced > Modulus / 2)
    return Reduced - Modulus;
  return Reduced < -Modulus / 2 ? Reduced + Modulus : Reduced;
}

NodeRef valueGiven(const NodeRef &Part, const VariableRef &Counter) {
  if (Part->is(Kind::Declare) && Part->Var == Counter && !Part->Children.empty()) {
    const NodeRef &Value = Part->child(0);
    const bool Braced = Value && Value->is(Kind::InitList) && Value->Children.size() == 1;
    return Braced ? Value->child(0) : Value;
  }
  if (!Part->is(Kind::Evaluate))
    return nullptr;
  const NodeRef Store = bare(Part->child(0));
  const bool Sets = Store->is(Kind::Assign, Op::None) && namedVariable(Store->child(0)) == Counter;
  return Sets ? Store->child(1) : nullptr;
}

bool canMoveAfter(const NodeRef &Start, const VariableRef &Counter, const Nodes &Later) {
  if (Later.empty())
    return true;
  const NodeRef Rest = sequence(Later);
  const Footprint Passed = footprintOf(Rest);
  const bool MaySeeCounter =
      Counter->Escapes && (Passed.Does.any() || !Passed.Loads.empty() || !Passed.Stores.empty());
  return !mentions(Rest, Counter) && !MaySeeCounter &&
         isInvariant(Start, Passed, {.StrictAliasing = false});
}

void readInit(const NodeRef &Init, Header &Into) {
  Into.OtherInits = partsOfInit(Init);
  Nodes &Parts = Into.OtherInits;
  for (auto Part = Parts.begin(); Part != Parts.end(); ++Part) {
    const NodeRef Start = valueGiven(*Part, Into.Counter);
    if (!Start || !canMoveAfter(Start, Into.Counter, Nodes(Part + 1, Parts.end())))
      continue;
    Into.Start = Start;
    Into.DeclaresCounter = (*Part)->is(Kind::Declare);
    Parts.erase(Part);
    return;
  }
}

Nodes without(Nodes All, std::size_t Index) {
  All.erase(All.begin() + static_cast<std::ptrdiff_t>(Index));
  return All;
}

std::optional<Header> headerTesting(const Comparison &Test, const Nodes &Increments) {
  for (std::size_t Index = 0; Index < Increments.size(); ++Index) {
    const std::optional<Stepping> By = steppingOf(Increments[Index]);
    if (!By || !followsCounter(Test.Left, By->Var) || mentions(Test.Right, By->Var))
      continue;
    Header Found;
    Found.OtherIncrements = without(Increments, Index);
    if (llvm::any_of(Found.OtherIncrements, [&](const NodeRef &Other) {
          return footprintOf(Other).Written.contains(By->Var);
        }))
      continue;
    Found.Counter = By->Var;
    Found.Tested = Test.Left;
    Found.Comparison = Test.Operator;
    Found.Bound = Test.Right;
    Found.Stride = By->Stride;
    Found.Subtracts = By->Subtracts;
    Found.Step = By->Step;
    return Found;
  }
  return std::nullopt;
}

} // namespace

Nodes operandsOf(const NodeRef &Expression, Op Chain) {
  if (!Expression)
    return {};
  const NodeRef N = bareValue(Expression);
  if (!N->is(Kind::Binary, Chain))
    return {Expression};
  Nodes Operands = operandsOf(N->child(0), Chain);
  llvm::append_range(Operands, operandsOf(N->child(1), Chain));
  return Operands;
}

Nodes partsOfInit(const NodeRef &Init) {
  Nodes Parts;
  for (const NodeRef &Statement : statementsOf(Init)) {
    if (!Statement->is(Kind::Evaluate))
      Parts.push_back(Statement);
    else if (!Statement->Children.empty())
      for (const NodeRef &Expression : operandsOf(Statement->child(0), Op::Comma))
        Parts.push_back(evaluate(Expression));
  }
  return Parts;
}

std::optional<Stepping> steppingOf(const NodeRef &Expression) {
  NodeRef N = bare(Expression);
  // In C++ `++i` is an lvalue, and `(void)++i` guards against an overloaded comma.
  while (N->is(Kind::Load) || (N->is(Kind::Cast) && N->Ty->is(TypeKind::Void)))
    N = bare(N->child(0));
  if (!N->is(Kind::Step) && !N->is(Kind::Assign))
    return std::nullopt;
  Stepping By;
  By.Var = namedVariable(N->child(0));
  if (!By.Var || !(By.Var->Ty->is(TypeKind::Integer) || By.Var->Ty->is(TypeKind::Pointer)))
    return std::nullopt;

  Op Operator = N->Operator;
  if (Operator != Op::None) {
    By.Stride = N->is(Kind::Step) ? literal(1) : N->child(1);
  } else if (const NodeRef Sum = underWideCasts(N->child(1), By.Var->Ty->bits());
             Sum->is(Kind::Binary)) {
    Operator = Sum->Operator;
    if (isLoadOf(Sum->child(0), By.Var))
      By.Stride = Sum->child(1);
    else if (Operator == Op::Add && isLoadOf(Sum->child(1), By.Var))
      By.Stride = Sum->child(0);
  }
  if ((Operator != Op::Add && Operator != Op::Sub) || !By.Stride || !By.Stride->Ty->isIntegral() ||
      mentions(By.Stride, By.Var))
    return std::nullopt;
  By.Subtracts = Operator == Op::Sub;
  By.Step = signedStep(By);
  return By;
}

Comparison Comparison::mirrored() const {
  switch (Operator) {
  case Op::Less:
    return {Right, Op::Greater, Left};
  case Op::LessEqual:
    return {Right, Op::GreaterEqual, Left};
  case Op::Greater:
    return {Right, Op::Less, Left};
  case Op::GreaterEqual:
    return {Right, Op::LessEqual, Left};
  default:
    return {Right, Operator, Left};
  }
}

std::optional<Comparison> comparisonOf(const NodeRef &Condition) {
  const NodeRef N = bareValue(Condition);
  if (N->is(Kind::Binary) &&
      llvm::is_contained({Op::Less, Op::LessEqual, Op::Greater, Op::GreaterEqual, Op::NotEqual},
                         N->Operator))
    return Comparison{N->child(0), N->Operator, N->child(1)};
  if (!N->Ty || !N->Ty->is(TypeKind::Integer))
    return std::nullopt;
  const TypeRef Compared = promoted(N->Ty);
  return Comparison{convert(Compared, N), Op::NotEqual, convert(Compared, literal(0))};
}

std::optional<Header> headerOf(const NodeRef &Loop) {
  if (!Loop->is(Kind::Loop) || Loop->Loop->Form != LoopForm::For)
    return std::nullopt;
  const Nodes Increments = operandsOf(Loop->increment(), Op::Comma);
  const Nodes Conditions = operandsOf(Loop->condition(), Op::And);
  for (std::size_t Index = 0; Index < Conditions.size(); ++Index) {
    const std::optional<Comparison> Test = comparisonOf(Conditions[Index]);
    if (!Test)
      continue;
    std::optional<Header> Found = headerTesting(*Test, Increments);
    if (!Found)
      Found = headerTesting(Test->mirrored(), Increments);
    if (!Found)
      continue;
    Found->OtherConditions = without(Conditions, Index);
    readInit(Loop->init(), *Found);
    return Found;
  }
  return std::nullopt;
}

} // namespace loopwright::analysis
