#include "transform/Arithmetic.h"

#include "analysis/Evaluate.h"
#include "emit/Print.h"
#include "ir/Build.h"
#include "ir/Refusal.h"
#include "ir/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;
using namespace analysis;

namespace {

using Term = std::pair<Monomial, Wide>;

/// Positive terms first, as a person writes them, and so that unsigned sums stay positive.
std::vector<Term> inOrder(const Poly &P) {
  std::vector<Term> Terms;
  for (const bool Positive : {true, false})
    llvm::copy_if(P.terms(), std::back_inserter(Terms),
                  [&](const Term &Each) { return (Each.second > 0) == Positive; });
  return Terms;
}

bool holds(const Type &Outer, const Type &Inner) {
  return Interval{minimumOf(Inner), maximumOf(Inner)}.fits(Outer);
}

/// A conversion that needs no cast to be right beside an operand of that type.
NodeRef widened(const TypeRef &Ty, const NodeRef &Operand) {
  if (Operand->Synthetic && Operand->Value && *Operand->Value >= 0 &&
      *Operand->Value <= maximumOf(*intType()))
    return convert(Ty, literal(*Operand->Value));
  const bool Silent = Ty->Signed == Operand->Ty->Signed || Ty->Signed;
  return Silent && holds(*Ty, *Operand->Ty) ? convert(Ty, Operand) : cast(Ty, Operand);
}

/// The operand with this type even where it stands alone.
NodeRef exactly(const TypeRef &Ty, const NodeRef &Operand) {
  const TypeRef Own = promoted(Operand->Ty);
  return Own->Size == Ty->Size && Own->Signed == Ty->Signed ? Operand : cast(Ty, Operand);
}

NodeRef number(Wide Value, const TypeRef &Ty) {
  return literal(Value, Interval{Value, Value}.fits(*intType()) ? intType() : Ty);
}

Wide magnitude(const Interval &Values) { return std::max(-Values.Low, Values.High); }

} // namespace

Conditions::Conditions(const Premises &Nest) : Known(Nest) { Known.Checks.clear(); }

void Conditions::add(const Formula &Check) {
  if (Check.Is == Formula::Form::All) {
    for (const Formula &Part : Check.Parts)
      add(Part);
    return;
  }
  Temporaries None;
  const NodeRef Test = Arithmetic(Site{&Known}, *this, None).test(Check);
  if (Test->Synthetic && Test->Value == 0)
    refuse(Reason::NeedsGuard, nullptr, "the run-time check that this needs could never hold");
  if (!Test->Synthetic || !Test->Value)
    Written.emplace_back(Check, Test);
  // Also where the others imply it: intervals see only what is stated.
  if (llvm::none_of(Known.Checks, [&](const Formula &Old) {
        return Old.Parts.empty() && Old.Is == Check.Is && Old.Value == Check.Value;
      }))
    Known.Checks.push_back(Check);
}

void Conditions::secure(const NodeRef &Leaf) {
  if (!Known.isInvariant(Leaf))
    return;
  const auto Needed = Known.conditionsToEvaluate(Leaf);
  if (!Needed)
    refuse(Reason::Shape, Leaf,
           "'" + emit::describe(Leaf) + "' would be evaluated where the original may not reach it");
  for (const Poly &Each : *Needed)
    add(atLeastZero(Each));
}

NodeRef Arithmetic::recalled(const Poly &P) const {
  for (const auto &[Held, Var] : Locals.InScope)
    if (Held == P)
      return ir::read(Var);
  return nullptr;
}

TypeRef Arithmetic::naturalType(const Poly &P) const {
  if (const NodeRef Local = recalled(P))
    return promoted(Local->Ty);
  TypeRef Common = intType();
  for (const auto &[Factors, Coefficient] : P.terms())
    for (const AtomRef &Factor : Factors) {
      if (const NodeRef Plain = Factor->Leaf ? Factor->Leaf : recalled(polyOf(Factor)))
        Common = commonType(Common, Plain->Ty);
      else
        for (const Poly &Operand : Factor->Operands)
          Common = commonType(Common, naturalType(Operand));
    }
  return Common;
}

TypeRef Arithmetic::typeFor(const Poly &P) {
  const Dialect &Language = *At.Nest->Language;
  for (const TypeRef &Ty : {naturalType(P), Language.widestType(true), Language.widestType(false)})
    if (recalled(P) || At.fits(P, *Ty))
      return Ty;
  cap(P);
  return Language.widestType(true);
}

bool Arithmetic::fitsThroughout(const Poly &P, const Type &Ty, bool ResultFits) const {
  Poly Partial;
  for (const auto &[Factors, Coefficient] : inOrder(P)) {
    const Wide Size = Coefficient < 0 ? -Coefficient : Coefficient;
    Poly Product = 1;
    for (const AtomRef &Factor : Factors) {
      Product = Product * polyOf(Factor);
      if (!At.fits(polyOf(Factor), Ty) || (!(ResultFits && Product == P) && !At.fits(Product, Ty)))
        return false;
    }
    Partial += Product * Coefficient;
    if (Size > maximumOf(Ty) ||
        (!(ResultFits && Product * Size == P) && !At.fits(Product * Size, Ty)) ||
        (!(ResultFits && Partial == P) && !At.fits(Partial, Ty)))
      return false;
  }
  return true;
}

void Arithmetic::cap(const Monomial &Factors, Wide Limit) {
  const Poly Product(Factors, 1);
  if (magnitude(At.intervalOf(Product)) <= Limit + 1)
    return;
  if (Factors.size() > 1) {
    // Two factors of half the width cannot overflow, so their product can be tested.
    const Wide Half =
        maximumOf(*integerType(At.Nest->Language->widestType(true)->bits() / 2, true));
    cap(Monomial(Factors.begin(), Factors.end() - 1), Half);
    cap({Factors.back()}, Half);
    if (const Wide Size = magnitude(At.intervalOf(Product));
        Size <= Limit + 1 || Size > 2 * Half * Half)
      return;
  }
  if (At.Nest->canEvaluate(Product) && (Factors.size() > 1 || Factors[0]->Leaf)) {
    const bool Positive = Site{At.Nest}.implies(Product);
    Guard.add(atLeastZero(Limit - Product) && atLeastZero(Positive ? Product : Limit + Product));
    return;
  }
  std::vector<Poly> Sources = Factors[0]->Operands;
  for (const Range &Loop : At.Loops)
    if (Loop.counter() == Product)
      Sources = {Loop.First, Loop.Limit};
  for (const Poly &Source : Sources)
    for (const auto &[Inner, Coefficient] : Source.terms())
      if (!Inner.empty())
        cap(Inner, Limit / 8);
}

void Arithmetic::cap(const Poly &P) {
  const TypeRef Widest = At.Nest->Language->widestType(true);
  for (const auto &[Factors, Coefficient] : P.terms())
    if (!Factors.empty() && !fitsThroughout(P, *Widest, false))
      cap(Factors, maximumOf(*Widest) >> (Coefficient > 4 || Coefficient < -4 ? 15 : 5));
  if (!fitsThroughout(P, *Widest, false))
    refuse(Reason::Limit, nullptr, "computing '" + P.toString() + "' could overflow");
}

NodeRef Arithmetic::quotient(const Poly &Dividend, const Poly &Divisor) {
  const auto Truncated = [&](Arithmetic Within, const Poly &Positive) {
    const TypeRef Ty = commonType(Within.typeFor(Positive), Within.typeFor(Divisor));
    return binary(Op::Div, exactly(Ty, Within.value(Positive, Ty)),
                  widened(Ty, Within.value(Divisor, Ty)));
  };
  if (At.implies(Dividend))
    return Truncated(*this, Dividend);
  const Formula Positive = atLeastZero(Dividend);
  const TypeRef Own = typeFor(floorDiv(Dividend, Divisor));
  const TypeRef Ty = Own->Signed ? Own : At.Nest->Language->widestType(true);
  return conditional(
      test(Positive), exactly(Ty, Truncated(under(Positive), Dividend)),
      binary(Op::Sub, literal(-1), exactly(Ty, Truncated(under(!Positive), -Dividend - 1))));
}

NodeRef Arithmetic::atom(const AtomRef &Single, const TypeRef &Ty) {
  if (const NodeRef Local = recalled(polyOf(Single)))
    return Local;
  if (Single->Leaf) {
    Guard.secure(Single->Leaf);
    return lowered(Single->Leaf);
  }
  for (const Poly &Operand : Single->Operands)
    for (const auto &[Factors, Coefficient] : Operand.terms())
      for (const AtomRef &Factor : Factors)
        remember(polyOf(Factor));
  if (Single->Is == Atom::Form::FloorDiv)
    return quotient(Single->Operands[0], Single->Operands[1]);
  const Poly &A = Single->Operands[Single->Operands.size() - 2];
  const Poly &B = Single->Operands.back();
  Poly Test = Single->Is == Atom::Form::Select ? Single->Operands[0]
                                               : (A - B) * (Single->Is == Atom::Form::Max ? 1 : -1);
  // At a tie either arm is right, so the test may be the one that needs less arithmetic.
  if (Single->Is != Atom::Form::Select && Test.constantTerm() >= 0)
    Test += -1;
  const TypeRef Own = Ty ? promoted(Ty) : typeFor(polyOf(Single));
  const Formula First = atLeastZero(Test);
  const NodeRef Condition = test(First);
  const NodeRef Then = under(First).value(A, Own);
  const NodeRef Else = under(!First).value(B, Own);
  if (Condition->Synthetic && Condition->Value)
    return *Condition->Value != 0 ? Then : Else;
  if (Then->Ty->Signed == Else->Ty->Signed)
    return conditional(Condition, Then, Else);
  return conditional(Condition, Then->Value ? widened(Own, Then) : exactly(Own, Then),
                     Else->Value ? widened(Own, Else) : exactly(Own, Else));
}

NodeRef Arithmetic::sum(const Poly &P, const TypeRef &Ty) {
  NodeRef Total;
  for (const auto &[Factors, Coefficient] : inOrder(P)) {
    const Wide Size = wrapped(Coefficient < 0 ? -Coefficient : Coefficient, *Ty);
    const bool Multiplies = Factors.size() + (Size != 1 ? 1 : 0) > 1;
    NodeRef Product;
    for (const AtomRef &Factor : Factors) {
      if (!Factor->Leaf && Factor->Is != Atom::Form::FloorDiv)
        remember(polyOf(Factor));
      const NodeRef Next = atom(Factor, nullptr);
      if (Product)
        Product = binary(Op::Mul, Product, widened(Ty, Next));
      else
        Product = Multiplies || !Total ? exactly(Ty, Next) : widened(Ty, Next);
    }
    if (!Product)
      Product = number(Size, Ty);
    else if (Size != 1)
      Product = binary(Op::Mul, Product, number(Size, Ty));
    // After a leading constant, the next operand sets the type.
    if (Total && Total->Value)
      Product = exactly(Ty, bareValue(Product));
    if (Total)
      Total = binary(Coefficient > 0 ? Op::Add : Op::Sub, Total, Product);
    else
      Total = Coefficient > 0 ? Product : unary(Op::Negate, exactly(Ty, Product));
  }
  return Total ? Total : literal(0);
}

NodeRef Arithmetic::residue(const Poly &P, const TypeRef &Unsigned) {
  return sum(At.simplified(P), Unsigned);
}

NodeRef Arithmetic::value(const Poly &P) {
  const Poly Simple = At.simplified(P);
  return value(Simple, typeFor(Simple));
}

NodeRef Arithmetic::value(const Poly &Given, const TypeRef &Ty) {
  const Poly P = recalled(Given) ? Given : At.simplified(Given);
  if (const auto Constant = P.constant())
    return number(*Constant, Ty);
  const auto Narrowed = [&](const NodeRef &Result) {
    return holds(*Ty, *Result->Ty) ? Result : cast(Ty, Result);
  };
  if (const NodeRef Local = recalled(P))
    return Narrowed(Local);
  if (const AtomRef Single = P.atom())
    return Narrowed(atom(Single, Ty));
  for (const TypeRef &Own : {naturalType(P), promoted(Ty)}) {
    const bool ResultFits = holds(*Own, *Ty);
    if (Own->Signed ? fitsThroughout(P, *Own, ResultFits)
                    : Own->Size >= Ty->Size || At.fits(P, *Own))
      return Narrowed(sum(P, Own));
  }
  const TypeRef Widest = At.Nest->Language->widestType(true);
  if (!fitsThroughout(P, *Widest, true))
    cap(P);
  return Narrowed(sum(P, Widest));
}

void Arithmetic::remember(const Poly &P, TypeRef Ty) {
  const auto IsLong = [](const auto &Each) {
    return llvm::any_of(Each.first, [](const AtomRef &Factor) {
      return !Factor->Leaf && (Factor->Is != Atom::Form::FloorDiv || !Factor->Operands[0].atom() ||
                               !Factor->Operands[0].atom()->Leaf);
    });
  };
  if (Wish.empty() || recalled(P) || llvm::none_of(P.terms(), IsLong))
    return;
  if (!Ty)
    Ty = typeFor(P);
  // A part of a bound is not named as the bound.
  const std::string Whole =
      std::exchange(Wish, llvm::StringRef(Wish).rsplit('_').first.str() + "_limit");
  const NodeRef Value = value(P, Ty);
  Wish = Whole;
  const VariableRef Var = newVariable(Wish, withConst(Ty, true));
  Locals.Declarations.push_back(declare(Var, Value));
  Locals.InScope.emplace_back(P, Var);
  Guard.Known.Declared.insert(Var);
}

NodeRef Arithmetic::tryCompare(Op Operator, const Poly &A, const Poly &B, const TypeRef &Ty) {
  const auto Fits = [&](const Poly &Side) {
    const NodeRef Local = recalled(Side);
    return Local ? holds(*Ty, *Local->Ty) || At.fits(Side, *Ty)
                 : At.fits(Side, *Ty) && (!Ty->Signed || fitsThroughout(Side, *Ty, true));
  };
  if (!Fits(A) || !Fits(B))
    return nullptr;
  const NodeRef Left = value(A, Ty);
  const NodeRef Right = value(B, Ty);
  const auto IsPlain = [](const NodeRef &Side) { return Side->Synthetic && Side->Value >= 0; };
  if (promoted(Left->Ty)->Signed == promoted(Right->Ty)->Signed || IsPlain(Left) || IsPlain(Right))
    return binary(Operator, Left, Right);
  return binary(Operator, exactly(Ty, Left), exactly(Ty, Right));
}

NodeRef Arithmetic::compare(Op Operator, const Poly &A, const Poly &B) {
  const Dialect &Language = *At.Nest->Language;
  for (const TypeRef &Ty : {commonType(naturalType(A), naturalType(B)), Language.widestType(true),
                            Language.widestType(false)})
    if (NodeRef Result = tryCompare(Operator, A, B, Ty))
      return Result;
  // No type holds both a huge unsigned value and a negative one, so the sign is tested first.
  for (const auto &[Signed, Other, IsLeft] : {std::tuple(A, B, true), std::tuple(B, A, false)}) {
    const Formula Positive = atLeastZero(Signed);
    if (!At.implies(Other) || !fitsThroughout(Signed, *Language.widestType(true), false))
      continue;
    if (const NodeRef Rest =
            under(Positive).tryCompare(Operator, A, B, Language.widestType(false))) {
      const bool Below = Operator == Op::Less || Operator == Op::LessEqual;
      return Operator != Op::Equal && Below == IsLeft ? binary(Op::Or, test(!Positive), Rest)
                                                      : binary(Op::And, test(Positive), Rest);
    }
  }
  cap(A);
  cap(B);
  return tryCompare(Operator, A, B, Language.widestType(true));
}

NodeRef Arithmetic::inequality(const Poly &P, bool Equality) {
  const Wide Constant = P.constantTerm();
  if (const Wide Factor = contentOf(P - Constant); !Equality && Factor > 1)
    return inequality(floorDiv(P, Factor), false);
  Poly Above;
  Poly Below;
  for (const auto &[Factors, Coefficient] : P.terms())
    if (!Factors.empty())
      (Coefficient > 0 ? Above : Below) +=
          Poly(Factors, Coefficient > 0 ? Coefficient : -Coefficient);
  // A constant beyond the widest type asks only that the rest does not overflow.
  if (const TypeRef Widest = At.Nest->Language->widestType(true);
      Constant > maximumOf(*Widest) && (Above != 0 || !Below.atom()))
    cap(P - Constant);
  if (!Equality && (At.implies(P) || At.implies(-P - 1)))
    return literal(At.implies(P) ? 1 : 0);
  const Op AtLeast = Equality ? Op::Equal : Op::GreaterEqual;
  const Op AtMost = Equality ? Op::Equal : Op::LessEqual;
  std::vector<std::tuple<Op, Poly, Poly>> Forms;
  if (Constant < 0 && !Equality && Above != 0)
    Forms.emplace_back(Op::Greater, Above, Below - Constant - 1);
  if (Above == 0 || (Below != 0 && Constant >= 0))
    Forms.emplace_back(AtMost, Below, Above + Constant);
  Forms.emplace_back(AtLeast, Above, Below - Constant);
  Forms.emplace_back(AtLeast, Above + Constant, Below);
  Forms.emplace_back(AtLeast, Above - Below, -Constant);
  const TypeRef Natural = naturalType(P);
  for (const auto &[Operator, Left, Right] : Forms)
    if (NodeRef Result = tryCompare(Operator, Left, Right, Natural))
      return Result;
  const auto &[Operator, Left, Right] = Forms.front();
  return compare(Operator, Left, Right);
}

NodeRef Arithmetic::test(const Formula &F) {
  if (F.Is == Formula::Form::AtLeastZero || F.Is == Formula::Form::Zero)
    return inequality(At.simplified(F.Value), F.Is == Formula::Form::Zero);
  const bool All = F.Is == Formula::Form::All;
  NodeRef Result;
  for (const Formula &Part : F.Parts) {
    const NodeRef Next = test(Part);
    if (Next->Synthetic && Next->Value && (*Next->Value != 0) != All)
      return Next;
    if (!Next->Synthetic || !Next->Value)
      Result = Result ? binary(All ? Op::And : Op::Or, Result, Next) : Next;
  }
  return Result ? Result : literal(All ? 1 : 0);
}

Poly Arithmetic::read(const NodeRef &Exact) const {
  // Each leaf is evaluated where it stands, so an unknown is as good as any.
  return valueOf(Exact, At, Names::Keep).Is.mapLeaves([](const NodeRef &Leaf) {
    return Poly::leaf(isUnknown(Leaf) ? Leaf->child(0) : Leaf);
  });
}

NodeRef Arithmetic::lowered(const NodeRef &Expression) {
  return replace(Expression, [&](const NodeRef &N) -> NodeRef {
    if (N->is(Kind::Access))
      return lowered(N->child(0));
    if (N->Children.empty() || !N->child(0) || !N->child(0)->Ty ||
        !N->child(0)->Ty->is(TypeKind::Exact))
      return nullptr;
    if (N->is(Kind::Cast)) {
      const NodeRef Value = value(read(N->child(0)), N->Ty);
      return N->Implicit ? convert(N->Ty, Value) : cast(N->Ty, Value);
    }
    const Poly Difference = read(N->child(0)) - read(N->child(1));
    // A counter outside its loop has no bounds that a sum could be shown to respect.
    if (const VariableRef Var = loadedVariable(N->child(0));
        Var && At.Nest->Reassigned.contains(Var))
      return compare(N->Operator, Poly::of(Var), At.simplified(read(N->child(1))));
    if (N->Operator == Op::Equal)
      return test(isZero(Difference));
    const bool Strict = N->Operator == Op::Less || N->Operator == Op::Greater;
    const bool Below = N->Operator == Op::Less || N->Operator == Op::LessEqual;
    return test(atLeastZero(Difference * (Below ? -1 : 1) - (Strict ? 1 : 0)));
  });
}

} // namespace loopwright::transform
