#include "analysis/Evaluate.h"

#include "ir/Build.h"
#include "ir/Refusal.h"
#include "ir/Walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace loopwright::analysis {

using namespace ir;

namespace {

bool isInteger(const TypeRef &Ty) { return Ty->isIntegral() || Ty->is(TypeKind::Exact); }

bool isTruthValue(const NodeRef &N) {
  return N->is(Kind::Unary, Op::Not) ||
         (N->is(Kind::Binary) && N->Operator >= Op::Less && N->Operator <= Op::Or);
}

class Evaluator {
public:
  Evaluator(const Site &At, Names Constants) : At(At), Constants(Constants) {}

  Value exact(const NodeRef &Expression) const {
    Value Result = residue(Expression);
    if (std::exchange(Result.Modular, false)) {
      const Interval Values = At.intervalOf(Result.Is);
      if (Values.Low < minimumOf(*Expression->Ty))
        Result.Needs.push_back(Result.Is - minimumOf(*Expression->Ty));
      if (Values.High > maximumOf(*Expression->Ty))
        Result.Needs.push_back(maximumOf(*Expression->Ty) - Result.Is);
    }
    return Result;
  }

  Value residue(const NodeRef &Expression) const {
    const NodeRef N = bare(Expression);
    if (N->Value) {
      const bool Named = N->is(Kind::Literal) && !N->Text.empty() && N->Ty->isIntegral() &&
                         (llvm::isAlpha(N->Text.front()) || N->Text.front() == '_');
      return {Named && Constants == Names::Keep ? Poly::leaf(N) : Poly(*N->Value)};
    }
    try {
      if (const auto Result = isInteger(N->Ty) ? lookInto(N) : std::nullopt)
        return *Result;
    } catch (const Refusal &) { // NOLINT(bugprone-empty-catch): too large, like a hash; a leaf.
    }
    if (At.Nest->isSteady(N, At.counters()))
      return {Poly::leaf(N)};
    return {Poly::leaf(make({.Ty = N->Ty, .Children = {N}, .Text = "unknown"}))};
  }

private:
  std::optional<Value> lookInto(const NodeRef &N) const {
    switch (N->Is) {
    case Kind::Load: {
      const auto Bound = At.Integers.find(loadedVariable(N));
      return Bound == At.Integers.end() ? std::nullopt : std::optional(Bound->second);
    }
    case Kind::Cast:
      return conversion(N);
    case Kind::Conditional:
      return choice(N);
    case Kind::Call:
      return N->Callee->Summary ? throughCall(N) : std::nullopt;
    case Kind::Unary:
      if (N->Operator != Op::Negate && N->Operator != Op::Plus)
        return std::nullopt;
      return ring(N, {Poly(N->Operator == Op::Plus ? 1 : -1)}, Op::Mul, operand(N, 0));
    case Kind::Binary:
      return isInteger(N->child(0)->Ty) && isInteger(N->child(1)->Ty) ? arithmetic(N)
                                                                      : std::nullopt;
    default:
      return std::nullopt;
    }
  }

  /// A getter is a better leaf than the private member that it returns.
  std::optional<Value> throughCall(const NodeRef &N) const {
    const Value Result = residue(inlined(N));
    const bool Hidden = Result.Is.anyLeaf([](const NodeRef &Leaf) {
      return find(Leaf, [](const NodeRef &Part) {
               return Part->Inaccessible && Part->Getter.empty();
             }) != nullptr;
    });
    return Hidden && At.Nest->isInvariant(N) ? std::nullopt : std::optional(Result);
  }

  std::optional<Value> conversion(const NodeRef &N) const {
    const NodeRef &Operand = N->child(0);
    const Type &From = *Operand->Ty;
    if (!isInteger(Operand->Ty) || N->Ty->is(TypeKind::Bool))
      return std::nullopt;
    if (N->Ty->is(TypeKind::Exact) || From.is(TypeKind::Exact))
      return exact(Operand);
    Value Result = N->Ty->Size <= From.Size ? residue(Operand) : exact(Operand);
    Result.Modular |= !Interval{minimumOf(From), maximumOf(From)}.fits(*N->Ty);
    if (const auto Constant = constantValue(N); Constant && !At.intervalOf(Result.Is).fits(*N->Ty))
      return Value{*Constant};
    // Narrowing to a byte or a short is meant to wrap.
    if (Result.Modular && N->Ty->bits() < 32 && !At.fits(Result.Is, *N->Ty))
      return std::nullopt;
    return Result;
  }

  std::optional<Value> choice(const NodeRef &N) const {
    auto Test = relationOf(N->condition(), At, Constants);
    if (!Test || Test->IsEquality)
      return std::nullopt;
    Value Result = Test->Difference;
    const auto Arm = [&](std::size_t Index, const Formula &Taken) {
      const Site Inside = At.assuming(Taken);
      Value Own = Evaluator(Inside, Constants).exact(N->child(Index));
      llvm::copy_if(Own.Needs, std::back_inserter(Result.Needs),
                    [&](const Poly &Need) { return !Inside.implies(Need); });
      return Own.Is;
    };
    Result.Is = select(Result.Is, Arm(1, Test->formula()), Arm(2, !Test->formula()));
    return Result;
  }

  Value operand(const NodeRef &N, std::size_t Index) const {
    return N->Ty->Wraps ? residue(N->child(Index)) : exact(N->child(Index));
  }

  static Value joined(Poly Is, Value A, const Value &B, bool Modular = false) {
    llvm::append_range(A.Needs, B.Needs);
    return {std::move(Is), std::move(A.Needs), Modular};
  }

  static Value ring(const NodeRef &N, const Value &A, Op Operator, const Value &B) {
    const Poly Is =
        Operator == Op::Mul ? A.Is * B.Is : A.Is + B.Is * (Operator == Op::Add ? 1 : -1);
    return joined(Is, A, B, N->Ty->Wraps);
  }

  std::optional<Value> arithmetic(const NodeRef &N) const {
    if (N->Operator == Op::Add || N->Operator == Op::Sub || N->Operator == Op::Mul)
      return ring(N, operand(N, 0), N->Operator, operand(N, 1));
    if (N->Operator >= Op::Min) {
      const Value A = exact(N->child(0));
      const Value B = exact(N->child(1));
      const auto Apply = N->Operator == Op::Min ? minOf : N->Operator == Op::Max ? maxOf : floorDiv;
      return joined(Apply(A.Is, B.Is), A, B);
    }
    if (const auto Constant = constantValue(N))
      return Value{*Constant};
    const auto By = constantValue(N->child(1));
    const bool Shift = N->Operator == Op::Shl || N->Operator == Op::Shr;
    if (!By || *By <= 0 || (Shift ? *By >= N->Ty->bits() : N->Operator != Op::Div))
      return std::nullopt;
    const Wide Scale = Shift ? static_cast<Wide>(1) << *By : *By;
    if (N->Operator == Op::Shl)
      return ring(N, operand(N, 0), Op::Mul, {Scale});
    Value Result = exact(N->child(0));
    if (Shift || At.implies(Result.Is))
      Result.Is = floorDiv(Result.Is, Scale);
    else if (At.Nest->isInvariant(N))
      return std::nullopt;
    else
      Result.Is = select(Result.Is, floorDiv(Result.Is, Scale), -floorDiv(-Result.Is, Scale));
    return Result;
  }

  const Site &At;
  Names Constants;
};

/// Skips what does not change whether the value is zero.
NodeRef asTested(const NodeRef &Condition) {
  const NodeRef N = bare(Condition);
  const bool KeepsZero = N->is(Kind::Cast) && isInteger(N->child(0)->Ty) &&
                         (N->Ty->is(TypeKind::Bool) || N->Ty->Size >= N->child(0)->Ty->Size);
  if (KeepsZero)
    return asTested(N->child(0));
  return N->is(Kind::Call) && N->Callee->Summary ? asTested(inlined(N)) : N;
}

} // namespace

Value valueOf(const NodeRef &Expression, const Site &At, Names Constants) {
  return Evaluator(At, Constants).exact(Expression);
}

Value residueOf(const NodeRef &Expression, const Site &At) {
  return Evaluator(At, Names::Resolve).residue(Expression);
}

bool isUnknown(const NodeRef &Leaf) { return Leaf->is(Kind::Opaque) && Leaf->Text == "unknown"; }

Formula Relation::formula() const {
  const Formula Plain = IsEquality ? isZero(Difference.Is) : atLeastZero(Difference.Is);
  return Negated ? !Plain : Plain;
}

std::optional<Relation> relationOf(const NodeRef &Condition, const Site &At, Names Constants) {
  const NodeRef N = asTested(Condition);
  if (!isTruthValue(N))
    return isInteger(N->Ty) ? std::optional(Relation{valueOf(N, At, Constants), true, true})
                            : std::nullopt;
  if (N->Operator > Op::NotEqual || !isInteger(N->child(0)->Ty) || !isInteger(N->child(1)->Ty))
    return std::nullopt;
  Relation Result{valueOf(N->child(0), At, Constants)};
  const Value Right = valueOf(N->child(1), At, Constants);
  llvm::append_range(Result.Difference.Needs, Right.Needs);
  const bool Below = N->Operator == Op::Less || N->Operator == Op::LessEqual;
  const bool Strict = N->Operator == Op::Less || N->Operator == Op::Greater;
  Result.Difference.Is = (Result.Difference.Is - Right.Is) * (Below ? -1 : 1) - (Strict ? 1 : 0);
  Result.IsEquality = N->Operator >= Op::Equal;
  Result.Negated = N->Operator == Op::NotEqual;
  return Result;
}

Outcomes outcomesOf(const NodeRef &Condition, const Site &At) {
  const NodeRef N = asTested(Condition);
  if (N->is(Kind::Unary, Op::Not)) {
    const Outcomes Inner = outcomesOf(N->child(0), At);
    return {Inner.IfFalse, Inner.IfTrue, Inner.Exact};
  }
  if (N->is(Kind::Binary, Op::And) || N->is(Kind::Binary, Op::Or)) {
    const bool Both = N->Operator == Op::And;
    const Outcomes A = outcomesOf(N->child(0), At);
    const Outcomes B = outcomesOf(N->child(1), At.assuming(Both ? A.IfTrue : A.IfFalse));
    if (Both)
      return {A.IfTrue && B.IfTrue, A.IfFalse || B.IfFalse, A.Exact && B.Exact};
    return {A.IfTrue || B.IfTrue, A.IfFalse && B.IfFalse, A.Exact && B.Exact};
  }
  const auto Test = relationOf(N, At);
  if (!Test || Test->Difference.Is.anyLeaf(isUnknown))
    return {};
  // Where an operand wraps, either outcome is possible.
  Formula Wraps = never();
  for (const Poly &Need : Test->Difference.Needs)
    if (!At.implies(Need))
      Wraps = Wraps || !atLeastZero(Need);
  return {Test->formula() || Wraps, !Test->formula() || Wraps, Wraps.isFalse()};
}

} // namespace loopwright::analysis
