#include "transform/Literals.h"

#include "ir/Build.h"
#include "ir/Operator.h"
#include "ir/Substitute.h"
#include "ir/Walk.h"
#include "ir/Written.h"
#include "transform/Intervals.h"
#include "transform/Statements.h"
#include "transform/Tidy.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;

namespace {

bool isMask(const NodeRef &N) {
  return N->is(Kind::Binary, Op::BitAnd) || N->is(Kind::Binary, Op::BitOr);
}

class Inliner {
public:
  Inliner(const Constants &Values, const Dialect &Language) : Values(Values), Language(Language) {}

  /// The code with 0 or 1 for each condition outside a macro that the values decide.
  NodeRef decide(const NodeRef &N) const {
    if (!N || N->is(Kind::Macro) || !usesValue(N))
      return N;
    Nodes Children;
    for (std::size_t Index = 0; Index < N->Children.size(); ++Index) {
      const NodeRef &Child = N->child(Index);
      const bool Open = Child && isTruthOperand(*N, Index) && usesValue(Child);
      const std::optional<Wide> Value = Open ? constantValue(plugged(Child)) : std::nullopt;
      Children.push_back(Value ? literal(*Value != 0 ? 1 : 0) : decide(Child));
    }
    return withChildren(N, std::move(Children));
  }

  bool isHarmless(const NodeRef &N) const {
    if (!N || !usesValue(N))
      return true;
    if (!toleratesOperands(N))
      return false;
    for (std::size_t Index = 0; Index < N->Children.size(); ++Index) {
      const NodeRef &Child = N->child(Index);
      if (Child && usesValue(Child) && becomesConstant(Child) && !tolerates(N, Index))
        return false;
    }
    return llvm::all_of(N->Children, [&](const NodeRef &Child) { return isHarmless(Child); });
  }

private:
  bool usesValue(const NodeRef &N) const {
    return find(N, [&](const NodeRef &Part) {
             return Part->is(Kind::Name) && Values.contains(Part->Var);
           }) != nullptr;
  }

  /// For analysis only.
  NodeRef plugged(const NodeRef &Expression) const {
    return replace(Expression, [&](const NodeRef &N) -> NodeRef {
      const auto Known = Values.find(N->is(Kind::Load) ? namedVariable(N->child(0)) : nullptr);
      return Known == Values.end() ? nullptr : literal(Known->second, N->Ty);
    });
  }

  bool becomesConstant(const NodeRef &Expression) const {
    return !Expression->isStatement() && !Expression->is(Kind::Name) &&
           !find(plugged(Expression),
                 [](const NodeRef &N) { return N->is(Kind::Name) || N->is(Kind::Call); });
  }

  /// The warnings that look at both operands.
  bool toleratesOperands(const NodeRef &N) const {
    if (N->is(Kind::Binary, Op::And) || N->is(Kind::Binary, Op::Or)) {
      const NodeRef Left = bareValue(plugged(N->child(0)));
      const NodeRef Right = bareValue(plugged(N->child(1)));
      return !isComparison(Left->Operator) || !isComparison(Right->Operator) ||
             llvm::none_of(Left->Children, [&](const NodeRef &Side) {
               return !constantValue(Side) &&
                      (sameMeaning(Side, Right->child(0)) || sameMeaning(Side, Right->child(1)));
             });
    }
    if (!isComparison(N->Operator) || becomesConstant(N))
      return true;
    const NodeRef Plugged = plugged(N);
    const auto IsMasked = [&](std::size_t Side) {
      return (N->Operator == Op::Equal || N->Operator == Op::NotEqual) &&
             isMask(bareValue(Plugged->child(Side))) &&
             constantValue(Plugged->child(1 - Side)).value_or(0) != 0;
    };
    return !Intervals(Language).decide(Plugged) && !IsMasked(0) && !IsMasked(1) &&
           !sameMeaning(Plugged->child(0), Plugged->child(1));
  }

  /// Whether N takes a constant as this child.
  bool tolerates(const NodeRef &N, std::size_t Index) const {
    const NodeRef Child = plugged(N->child(Index));
    const NodeRef Integer = bareValue(Child);
    if (!Integer->Ty->isIntegral())
      return !N->is(Kind::Cast) || !N->Implicit || !N->Ty->isIntegral();
    const std::optional<Wide> Value = constantValue(Integer);
    if (!Value)
      return false;
    switch (N->Is) {
    case Kind::Cast:
      if (N->Ty->is(TypeKind::Floating))
        return Interval{*Value, *Value}.within({-(1 << 24), 1 << 24});
      return N->Ty->isIntegral() && (!N->Implicit || fits(*Value, *N->Ty));
    case Kind::Subscript:
      return !N->child(0)->Ty->Count || (*Value >= 0 && *Value < *N->child(0)->Ty->Count);
    case Kind::Assign:
      return !bare(N->child(0))->Irregular && toleratesInOperation(N, Index, *Value) &&
             (!N->Ty->isIntegral() || fits(*Value, *N->Ty));
    case Kind::Binary:
      return toleratesInOperation(N, Index, *Value);
    case Kind::Call:
      // A zero may be a null pointer for another overload, or look like swapped arguments.
      return *Value != 0 || !((Language.Cxx && Child->is(Kind::Cast)) ||
                              llvm::StringRef(N->Callee->Name).contains("mem"));
    case Kind::Declare:
      return !N->Var->Ty->Const && !N->Var->Reference;
    case Kind::Conditional:
    case Kind::Unary:
    case Kind::Paren:
    case Kind::Macro:
    case Kind::Access:
    case Kind::InitList:
    case Kind::If:
    case Kind::Return:
      return true;
    default:
      return false;
    }
  }

  bool toleratesInOperation(const NodeRef &N, std::size_t Index, Wide Value) const {
    switch (N->Operator) {
    case Op::Div:
    case Op::Rem:
      return Index == 0 || Value != 0;
    case Op::Shl:
    case Op::Shr:
      return Value >= 0 && (Index == 0 || Value < promoted(N->child(0)->Ty)->bits());
    case Op::BitXor:
      return !becomesConstant(N);
    case Op::And:
    case Op::Or:
      return Value == 0 || Value == 1;
    case Op::Comma:
      return Index == 1;
    default:
      return true;
    }
  }

  static bool fits(Wide Value, const Type &Ty) {
    return Interval{Value, Value}.within(Interval::of(Ty));
  }

  const Constants &Values;
  const Dialect &Language;
};

/// `a[1]` for `a[1UL]` and `a[2 * 0 + 1]`.
NodeRef withPlainIndex(const NodeRef &N) {
  if (!N->is(Kind::Subscript) || !isPlainNumber(N->child(1)) ||
      !find(N->child(1), [](const NodeRef &Part) { return isGeneratedLiteral(*Part); }))
    return N;
  return withChild(N, 1, number(*constantValue(N->child(1)), N->child(1)->Ty));
}

NodeRef withPlainIndices(const NodeRef &N) {
  return N->is(Kind::Macro) ? N : withPlainIndex(mapChildren(N, withPlainIndices));
}

} // namespace

NodeRef withLiterals(const NodeRef &Code, const Constants &Values, const Dialect &Language) {
  const Inliner Known(Values, Language);
  const NodeRef Live = foldDecided(Known.decide(Code));
  if (!Known.isHarmless(Live))
    return nullptr;
  Substitution With;
  for (const auto &[Var, Value] : Values)
    With.Values[Var] = literal(Value, withConst(Var->Ty, false));
  return withPlainIndices(substitute(Live, With));
}

} // namespace loopwright::transform
