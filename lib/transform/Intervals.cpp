#include "transform/Intervals.h"

#include "analysis/Footprint.h"
#include "analysis/Header.h"
#include "ir/Build.h"
#include "ir/Operator.h"
#include "ir/Walk.h"
#include "transform/Statements.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace loopwright::transform {

using namespace ir;

namespace {

bool alwaysHolds(const Interval &A, Op Comparison, const Interval &B) {
  switch (Comparison) {
  case Op::Less:
    return A.High < B.Low;
  case Op::LessEqual:
    return A.High <= B.Low;
  case Op::Greater:
    return A.Low > B.High;
  case Op::GreaterEqual:
    return A.Low >= B.High;
  case Op::Equal:
    return A.isPoint() && B.isPoint() && A.Low == B.Low;
  default:
    return A.High < B.Low || A.Low > B.High;
  }
}

Interval truthRange(std::optional<bool> Holds) {
  return {Holds.value_or(false) ? 1 : 0, Holds.value_or(true) ? 1 : 0};
}

/// The mathematical result of an operation, where it is easy to bound.
std::optional<Interval> apply(Op Operator, const Interval &A, const Interval &B) {
  constexpr Wide Large = Wide{1} << 63;
  const bool Shift = B.isPoint() && B.Low >= 0 && B.Low < 63;
  switch (Operator) {
  case Op::Add:
    return Interval{A.Low + B.Low, A.High + B.High};
  case Op::Sub:
    return Interval{A.Low - B.High, A.High - B.Low};
  case Op::Mul: {
    if (A.High >= Large && B.High >= Large)
      return std::nullopt;
    const auto [Low, High] =
        std::minmax({A.Low * B.Low, A.Low * B.High, A.High * B.Low, A.High * B.High});
    return Interval{Low, High};
  }
  case Op::Div:
    return B.isPoint() && B.Low > 0 ? std::optional(Interval{A.Low / B.Low, A.High / B.Low})
                                    : std::nullopt;
  case Op::Rem:
    return B.Low > 0 ? std::optional(Interval{A.Low < 0 ? 1 - B.High : 0, B.High - 1})
                     : std::nullopt;
  case Op::Shr:
    return Shift ? std::optional(Interval{A.Low >> B.Low, A.High >> B.Low}) : std::nullopt;
  case Op::BitAnd:
    if (A.Low < 0 && B.Low < 0)
      return std::nullopt;
    return Interval{0, std::min(A.Low < 0 ? B.High : A.High, B.Low < 0 ? A.High : B.High)};
  default:
    return std::nullopt;
  }
}

/// What an Assign or a Step stores.
NodeRef storedValue(const NodeRef &Store, const VariableRef &Var) {
  if (Store->is(Kind::Assign, Op::None))
    return Store->child(1);
  const NodeRef Operand = Store->is(Kind::Step) ? literal(1) : Store->child(1);
  return convert(Var->Ty, binary(Store->Operator, read(Var), Operand));
}

NodeRef takeStep(const NodeRef &N, NodeRef &Step) {
  const bool Stores =
      N->is(Kind::Step) || N->is(Kind::Assign) || (N->is(Kind::Load) && !analysis::isPure(N));
  if (const auto By = Stores && !Step ? analysis::steppingOf(N) : std::nullopt) {
    Step = N->is(Kind::Load) ? bare(N->child(0)) : N;
    return read(By->Var);
  }
  if (!N->is(Kind::Paren) && !N->is(Kind::Cast) && !isComparison(N->Operator))
    return N;
  return mapChildren(N, [&](const NodeRef &Child) { return takeStep(Child, Step); });
}

} // namespace

Interval Interval::of(const Type &Ty) {
  return Ty.is(TypeKind::Bool) ? Interval{0, 1} : Interval{minimumOf(Ty), maximumOf(Ty)};
}

SteppingTest steppingTestOf(const NodeRef &Condition) {
  NodeRef Step;
  NodeRef Test = takeStep(Condition, Step);
  if (!Step)
    return {Condition};
  // In `i++ < i` the two uses are not one value.
  unsigned Uses = 0;
  const VariableRef Var = namedVariable(Step->child(0));
  forEach(Condition, [&](const NodeRef &N) { Uses += N->is(Kind::Name) && N->Var == Var ? 1 : 0; });
  return Uses == 1 ? SteppingTest{std::move(Test), std::move(Step)} : SteppingTest{Condition};
}

Interval Intervals::of(const NodeRef &Expression) const {
  const NodeRef N = bare(Expression);
  for (const auto &[Known, Range] : llvm::reverse(Facts))
    if (sameMeaning(Known, N))
      return Range;
  const Interval Range = compute(N);
  return Range.within(Interval::of(*N->Ty)) ? Range : Interval::of(*N->Ty);
}

Interval Intervals::compute(const NodeRef &N) const {
  if (const std::optional<Wide> Value = N->Value ? N->Value : constantValue(N))
    return {*Value, *Value};
  if (isComparison(N->Operator) || N->is(Kind::Unary, Op::Not) || N->is(Kind::Binary, Op::And) ||
      N->is(Kind::Binary, Op::Or))
    return truthRange(decide(N));
  if (N->is(Kind::Conditional))
    return computeConditional(N);
  if (N->is(Kind::InitList) && N->Children.size() == 1 && N->child(0)->Ty->isIntegral())
    return of(N->child(0));
  if (const NodeRef Meaning = N->is(Kind::Call) ? inlined(N) : nullptr)
    return Meaning->Ty->isIntegral() ? of(Meaning) : Interval::of(*N->Ty);
  if (N->is(Kind::Size) && N->child(0)->Ty->Count)
    return {*N->child(0)->Ty->Count, *N->child(0)->Ty->Count};

  const bool Operates = N->is(Kind::Cast) || N->is(Kind::Unary) || N->is(Kind::Binary);
  if (!Operates || !llvm::all_of(N->Children, [](const NodeRef &C) { return C->Ty->isIntegral(); }))
    return Interval::of(*N->Ty);
  if (N->is(Kind::Binary))
    return computeBinary(N);
  const Interval Operand = of(N->child(0));
  if (Operand.isPoint())
    if (const auto Value = constantValue(withChild(N, 0, literal(Operand.Low, N->child(0)->Ty))))
      return {*Value, *Value};
  if (N->Operator == Op::Negate)
    return {-Operand.High, -Operand.Low};
  return N->is(Kind::Cast) ? Operand : Interval::of(*N->Ty);
}

Interval Intervals::computeBinary(const NodeRef &N) const {
  const Interval A = of(N->child(0));
  const Interval B = of(N->child(1));
  const Interval All = Interval::of(*N->Ty);
  if (A.isPoint() && B.isPoint()) {
    const auto Value = constantValue(
        withChildren(N, {literal(A.Low, N->child(0)->Ty), literal(B.Low, N->child(1)->Ty)}));
    return Value ? Interval{*Value, *Value} : All;
  }
  const Interval Exact = apply(N->Operator, A, B).value_or(All);
  // A program in which a signed operation overflows is not defined.
  const Interval Defined = {std::max(Exact.Low, All.Low), std::min(Exact.High, All.High)};
  return N->Ty->Wraps || Defined.Low > Defined.High ? Exact : Defined;
}

Interval Intervals::computeConditional(const NodeRef &N) const {
  const auto Arm = [&](bool Holds) {
    Intervals Inside = *this;
    Inside.assume(N->condition(), Holds);
    return Inside.of(N->child(Holds ? 1 : 2));
  };
  if (const std::optional<bool> Holds = decide(N->condition()))
    return Arm(*Holds);
  const Interval Then = Arm(true);
  const Interval Else = Arm(false);
  return {std::min(Then.Low, Else.Low), std::max(Then.High, Else.High)};
}

std::optional<bool> Intervals::decide(const NodeRef &Condition) const {
  const NodeRef N = bareValue(Condition);
  if (N->is(Kind::Unary, Op::Not)) {
    const std::optional<bool> Operand = decide(N->child(0));
    return Operand ? std::optional(!*Operand) : std::nullopt;
  }
  if (N->is(Kind::Binary, Op::And) || N->is(Kind::Binary, Op::Or)) {
    const bool Absorbing = N->Operator == Op::Or;
    const std::optional<bool> Left = decide(N->child(0));
    const std::optional<bool> Right = decide(N->child(1));
    if (Left == Absorbing || Right == Absorbing)
      return Absorbing;
    return Left && Right ? Left : std::nullopt;
  }
  const bool Compares = isComparison(N->Operator);
  const NodeRef &Left = Compares ? N->child(0) : N;
  if (!Left->Ty->isIntegral() || (Compares && !N->child(1)->Ty->isIntegral()))
    return std::nullopt;
  const Interval A = of(Left);
  const Interval B = Compares ? of(N->child(1)) : Interval{};
  const Op Comparison = Compares ? N->Operator : Op::NotEqual;
  if (alwaysHolds(A, Comparison, B))
    return true;
  return alwaysHolds(A, opposite(Comparison), B) ? std::optional(false) : std::nullopt;
}

void Intervals::assume(const NodeRef &Condition, bool Holds) {
  const NodeRef N = bareValue(Condition);
  if (!analysis::isPure(N))
    return;
  if (N->is(Kind::Unary, Op::Not)) {
    assume(N->child(0), !Holds);
  } else if (N->is(Kind::Binary, Holds ? Op::And : Op::Or)) {
    assume(N->child(0), Holds);
    assume(N->child(1), Holds);
  } else if (!isComparison(N->Operator)) {
    if (N->Ty->isIntegral())
      narrow(N, Holds ? Op::NotEqual : Op::Equal, {});
  } else if (N->child(0)->Ty->isIntegral() && N->child(1)->Ty->isIntegral()) {
    const analysis::Comparison Known = {N->child(0), Holds ? N->Operator : opposite(N->Operator),
                                        N->child(1)};
    for (const analysis::Comparison &Side : {Known, Known.mirrored()})
      narrow(Side.Left, Side.Operator, of(Side.Right));
  }
}

void Intervals::narrow(const NodeRef &Expression, Op Operator, const Interval &Other) {
  NodeRef N = bare(Expression);
  while (N->is(Kind::Cast) && N->child(0)->Ty->isIntegral() &&
         of(N->child(0)).within(Interval::of(*N->Ty)))
    N = bare(N->child(0));
  Interval Range = of(N);
  if (Range.isPoint())
    return;
  if (Operator == Op::Less || Operator == Op::LessEqual || Operator == Op::Equal)
    Range.High = std::min(Range.High, Other.High - (Operator == Op::Less ? 1 : 0));
  if (Operator == Op::Greater || Operator == Op::GreaterEqual || Operator == Op::Equal)
    Range.Low = std::max(Range.Low, Other.Low + (Operator == Op::Greater ? 1 : 0));
  if (Operator == Op::NotEqual && Other.isPoint()) {
    Range.Low += Range.Low == Other.Low ? 1 : 0;
    Range.High -= Range.High == Other.Low ? 1 : 0;
  }
  if (Range.Low > Range.High)
    return;
  llvm::erase_if(Facts, [&](const auto &Fact) { return sameMeaning(Fact.first, N); });
  Facts.emplace_back(N, Range);
}

void Intervals::forget(const NodeRef &Code) {
  if (Facts.empty())
    return;
  const analysis::Footprint Does = analysis::footprintOf(Code);
  llvm::erase_if(
      Facts, [&](const auto &Fact) { return !analysis::isInvariant(Fact.first, Does, Language); });
}

void Intervals::store(const NodeRef &Code, const VariableRef &Var, const NodeRef &Value) {
  forget(Value);
  const Interval Range = of(Value);
  forget(Code);
  if (!Var->Ty->Volatile && Range.within(Interval::of(*Var->Ty)))
    Facts.emplace_back(read(Var), Range);
}

void Intervals::run(const NodeRef &Code) {
  if (!Code)
    return;
  const NodeRef N = bare(Code);
  if (N->is(Kind::Block) && !mayBeEntered(N)) {
    bool Reached = true;
    for (const NodeRef &Statement : N->Children) {
      Reached = Reached && !analysis::footprintOf(Statement).Continue;
      Reached ? run(Statement) : forget(Statement);
    }
    return;
  }
  if (N->is(Kind::Evaluate) || N->is(Kind::Binary, Op::Comma)) {
    for (const NodeRef &Part : N->Children)
      run(Part);
    return;
  }
  if (N->is(Kind::Declare) && !N->Var->Reference && N->Var->Ty->isIntegral() &&
      !N->Children.empty() && N->child(0) && N->child(0)->Ty->isIntegral())
    return store(N, N->Var, N->child(0));
  const VariableRef Var =
      N->is(Kind::Assign) || N->is(Kind::Step) ? namedVariable(N->child(0)) : nullptr;
  if (Var && Var->Ty->isIntegral() && N->Children.back()->Ty->isIntegral())
    return store(N, Var, storedValue(N, Var));
  forget(N);
}

Intervals::Verdict Intervals::pass(const NodeRef &Condition) {
  Verdict Result = {true};
  Nodes Left;
  const Nodes Operands = analysis::operandsOf(Condition, Op::And);
  for (const NodeRef &Operand : Operands) {
    const auto [Test, Step] = steppingTestOf(Operand);
    if (Step && !Step->Postfix)
      run(Step);
    const bool Pure = analysis::isPure(Test);
    if (!Pure)
      forget(Test);
    const std::optional<bool> Holds = Pure ? decide(Test) : std::nullopt;
    if (Holds == false)
      return {false, analysis::isPure(Condition) ? nullptr : Condition};
    if (!Holds)
      Result.Holds.reset();
    if (!Holds || Step)
      Left.push_back(Operand);
    assume(Test);
    if (Step && Step->Postfix)
      run(Step);
  }
  Result.Left = Left.size() == Operands.size() ? Condition : allOf(Left);
  return Result;
}

} // namespace loopwright::transform
