#include "analysis/Poly.h"

#include "emit/Print.h"
#include "ir/Build.h"
#include "ir/Refusal.h"
#include "ir/Walk.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace loopwright::analysis {

using namespace ir;

namespace {

constexpr std::size_t MaxTerms = 512;

int order(const Poly &A, const Poly &B);

const Variable *plainVariable(const Node &Leaf) {
  return Leaf.is(Kind::Load) && Leaf.child(0)->is(Kind::Name) ? Leaf.child(0)->Var.get() : nullptr;
}

int order(const AtomRef &A, const AtomRef &B) {
  if (A == B)
    return 0;
  if (A->Is != B->Is)
    return A->Is < B->Is ? -1 : 1;
  if (A->Leaf) {
    // Most leaves are variables, and most of the analysis is spent comparing them.
    const Variable *Left = plainVariable(*A->Leaf);
    return Left && Left == plainVariable(*B->Leaf) ? 0 : compare(A->Leaf, B->Leaf);
  }
  for (std::size_t Index = 0; Index < A->Operands.size(); ++Index)
    if (const int Order = order(A->Operands[Index], B->Operands[Index]))
      return Order;
  return 0;
}

int order(const Monomial &A, const Monomial &B) {
  if (A.size() != B.size())
    return A.size() > B.size() ? -1 : 1;
  for (std::size_t Index = 0; Index < A.size(); ++Index)
    if (const int Order = order(A[Index], B[Index]))
      return Order;
  return 0;
}

int order(const Poly &A, const Poly &B) {
  if (A.terms().size() != B.terms().size())
    return A.terms().size() > B.terms().size() ? -1 : 1;
  auto Right = B.terms().begin();
  for (const auto &[Factors, Coefficient] : A.terms()) {
    if (const int Order = order(Factors, Right->first))
      return Order;
    if (Coefficient != Right->second)
      return Coefficient < Right->second ? -1 : 1;
    ++Right;
  }
  return 0;
}

bool atomBefore(const AtomRef &A, const AtomRef &B) { return order(A, B) < 0; }

[[noreturn]] void tooLarge() {
  refuse(Reason::Limit, nullptr, "a bound or subscript is too large to analyse");
}

Poly compound(Atom::Form Is, std::vector<Poly> Operands) {
  return polyOf(std::make_shared<Atom>(Atom{Is, nullptr, std::move(Operands)}));
}

/// Of two operands that differ by a constant, only the one that wins is kept.
void addOperand(Atom::Form Is, const Poly &P, std::vector<Poly> &Operands) {
  if (const AtomRef Nested = (P - P.constantTerm()).atom(); Nested && Nested->Is == Is) {
    for (const Poly &Inner : Nested->Operands)
      addOperand(Is, Inner + P.constantTerm(), Operands);
    return;
  }
  for (Poly &Known : Operands)
    if (const auto Difference = (P - Known).constant()) {
      if ((*Difference < 0) == (Is == Atom::Form::Min))
        Known = P;
      return;
    }
  Operands.push_back(P);
}

Poly extremeOf(Atom::Form Is, const Poly &A, const Poly &B) {
  if (const auto Difference = (A - B).constant())
    return (*Difference < 0) == (Is == Atom::Form::Min) ? A : B;
  std::vector<Poly> Operands;
  addOperand(Is, A, Operands);
  addOperand(Is, B, Operands);
  llvm::sort(Operands, [](const Poly &Left, const Poly &Right) { return order(Left, Right) < 0; });
  Poly Result = Operands.front();
  for (const Poly &Next : llvm::drop_begin(Operands))
    Result = compound(Is, {Result, Next});
  return Result;
}

NodeRef nodeOf(const Atom &Single) {
  const auto Operand = [&](std::size_t Index) { return Single.Operands[Index].toNode(); };
  switch (Single.Is) {
  case Atom::Form::Leaf:
    return convert(exactType(), Single.Leaf);
  case Atom::Form::Min:
    return binary(Op::Min, Operand(0), Operand(1));
  case Atom::Form::Max:
    return binary(Op::Max, Operand(0), Operand(1));
  case Atom::Form::FloorDiv:
    return binary(Op::FloorDiv, Operand(0), Operand(1));
  case Atom::Form::Select:
    break;
  }
  return conditional(binary(Op::GreaterEqual, Operand(0), Poly().toNode()), Operand(1), Operand(2));
}

} // namespace

bool MonomialOrder::operator()(const Monomial &A, const Monomial &B) const {
  return order(A, B) < 0;
}

Poly::Poly(Wide Constant) { add({}, Constant); }

Poly::Poly(Monomial Factors, Wide Coefficient) {
  llvm::sort(Factors, atomBefore);
  add(Factors, Coefficient);
}

Poly Poly::leaf(NodeRef Expression) {
  return polyOf(std::make_shared<Atom>(Atom{Atom::Form::Leaf, std::move(Expression)}));
}

Poly Poly::of(const VariableRef &Var) { return leaf(read(Var)); }

void Poly::add(const Monomial &Factors, Wide Coefficient) {
  if (Coefficient == 0)
    return;
  const auto Term = Sum.try_emplace(Factors, 0).first;
  if (__builtin_add_overflow(Term->second, Coefficient, &Term->second) || Sum.size() > MaxTerms)
    tooLarge();
  if (Term->second == 0)
    Sum.erase(Term);
}

Wide Poly::constantTerm() const {
  return !Sum.empty() && Sum.rbegin()->first.empty() ? Sum.rbegin()->second : 0;
}

std::optional<Wide> Poly::constant() const {
  if (Sum.empty() || Sum.begin()->first.empty())
    return constantTerm();
  return std::nullopt;
}

AtomRef Poly::atom() const {
  if (Sum.size() == 1 && Sum.begin()->second == 1 && Sum.begin()->first.size() == 1)
    return Sum.begin()->first.front();
  return nullptr;
}

bool Poly::anyLeaf(LeafPredicate Matches) const {
  const auto InOperand = [&](const Poly &Operand) { return Operand.anyLeaf(Matches); };
  for (const auto &[Factors, Coefficient] : Sum)
    for (const AtomRef &Factor : Factors)
      if (Factor->Leaf ? Matches(Factor->Leaf) : llvm::any_of(Factor->Operands, InOperand))
        return true;
  return false;
}

Poly Poly::mapLeaves(llvm::function_ref<Poly(const NodeRef &)> Replacement) const {
  Poly Result;
  for (const auto &[Factors, Coefficient] : Sum) {
    Poly Term = Coefficient;
    for (const AtomRef &Factor : Factors) {
      std::vector<Poly> Operands;
      Operands.reserve(Factor->Operands.size());
      for (const Poly &Operand : Factor->Operands)
        Operands.push_back(Operand.mapLeaves(Replacement));
      Term = Term * (Factor->Leaf ? Replacement(Factor->Leaf) : rebuilt(*Factor, Operands));
    }
    Result += Term;
  }
  return Result;
}

bool Poly::dependsOn(const VariableRef &Var) const {
  return anyLeaf([&](const NodeRef &Leaf) { return mentions(Leaf, Var); });
}

Poly Poly::with(const VariableRef &Var, const Poly &Value) const {
  return mapLeaves([&](const NodeRef &Leaf) {
    if (loadedVariable(Leaf) == Var)
      return Value;
    return leaf(replace(Leaf, [&](const NodeRef &N) {
      return N->is(Kind::Load) && loadedVariable(N) == Var ? Value.as(Var->Ty) : nullptr;
    }));
  });
}

std::optional<Poly> Poly::coefficientOf(const VariableRef &Var) const {
  const auto [Quotient, Remainder] = divide(*this, of(Var));
  if (Quotient.dependsOn(Var) || Remainder.dependsOn(Var))
    return std::nullopt;
  return Quotient;
}

NodeRef Poly::toNode() const {
  NodeRef Result;
  for (const bool Positive : {true, false})
    for (const auto &[Factors, Coefficient] : Sum) {
      if ((Coefficient > 0) != Positive)
        continue;
      const Wide Size = Positive ? Coefficient : -Coefficient;
      NodeRef Term = Size != 1 || Factors.empty() ? literal(Size, exactType()) : nullptr;
      for (const AtomRef &Factor : Factors)
        Term = Term ? binary(Op::Mul, Term, nodeOf(*Factor)) : nodeOf(*Factor);
      if (Result)
        Result = binary(Positive ? Op::Add : Op::Sub, Result, Term);
      else
        Result = Positive ? Term : unary(Op::Negate, Term);
    }
  return Result ? Result : literal(0, exactType());
}

NodeRef Poly::as(const TypeRef &Ty) const {
  return make({.Is = Kind::Cast, .Ty = Ty, .Children = {toNode()}, .Implicit = true});
}

std::string Poly::toString() const { return emit::describe(toNode()); }

Poly &Poly::operator+=(const Poly &Other) {
  if (&Other == this)
    return *this = *this * 2;
  for (const auto &[Factors, Coefficient] : Other.Sum)
    add(Factors, Coefficient);
  return *this;
}

Poly operator*(const Poly &A, const Poly &B) {
  if (const auto Factor = B.constant(); Factor && *Factor != 0) {
    Poly Scaled = A;
    for (auto &[Factors, Coefficient] : Scaled.Sum)
      if (__builtin_mul_overflow(Coefficient, *Factor, &Coefficient))
        tooLarge();
    return Scaled;
  }
  Poly Result;
  for (const auto &[Left, LeftCoefficient] : A.Sum)
    for (const auto &[Right, RightCoefficient] : B.Sum) {
      Wide Coefficient = 0;
      if (__builtin_mul_overflow(LeftCoefficient, RightCoefficient, &Coefficient))
        tooLarge();
      Monomial Factors;
      std::ranges::merge(Left, Right, std::back_inserter(Factors), atomBefore);
      Result.add(Factors, Coefficient);
    }
  return Result;
}

bool operator==(const Poly &A, const Poly &B) { return order(A, B) == 0; }

Poly minOf(const Poly &A, const Poly &B) { return extremeOf(Atom::Form::Min, A, B); }

Poly maxOf(const Poly &A, const Poly &B) { return extremeOf(Atom::Form::Max, A, B); }

Poly floorDiv(const Poly &A, const Poly &Divisor) {
  if (Divisor.constant() == 1)
    return A;
  const Wide Constant = A.constantTerm();
  const auto [Quotient, Remainder] = divide(A - Constant, Divisor);
  const auto By = Divisor.constant();
  if (By && *By > 0 && Remainder == 0)
    return Quotient + (Constant / *By - (Constant % *By < 0 ? 1 : 0));
  if (Remainder + Constant == 0)
    return Quotient;
  return Quotient + compound(Atom::Form::FloorDiv, {Remainder + Constant, Divisor});
}

Poly ceilDiv(const Poly &A, const Poly &Divisor) {
  return Divisor.constant() ? floorDiv(A + Divisor - 1, Divisor) : floorDiv(A - 1, Divisor) + 1;
}

Poly select(const Poly &AtLeastZero, const Poly &Then, const Poly &Else) {
  if (const auto Decided = AtLeastZero.constant())
    return *Decided >= 0 ? Then : Else;
  if (Then == Else)
    return Then;
  // The arms are equal where the test is off by one, so `<` and `<=` give the same.
  for (const Poly &Test : {AtLeastZero, AtLeastZero + 1}) {
    if (Test == Then - Else)
      return maxOf(Then, Else);
    if (Test == Else - Then)
      return minOf(Then, Else);
  }
  return compound(Atom::Form::Select, {AtLeastZero, Then, Else});
}

Poly rebuilt(const Atom &Like, const std::vector<Poly> &Operands) {
  if (Like.Is == Atom::Form::FloorDiv)
    return floorDiv(Operands[0], Operands[1]);
  if (Like.Is == Atom::Form::Select)
    return select(Operands[0], Operands[1], Operands[2]);
  return extremeOf(Like.Is, Operands[0], Operands[1]);
}

std::vector<Poly> minimumParts(const Poly &P) {
  for (const auto &[Factors, Coefficient] : P.terms()) {
    if (Factors.size() != 1 ||
        Factors[0]->Is != (Coefficient > 0 ? Atom::Form::Min : Atom::Form::Max))
      continue;
    std::vector<Poly> Parts;
    for (const Poly &Operand : Factors[0]->Operands)
      llvm::append_range(Parts,
                         minimumParts(P - Poly(Factors, Coefficient) + Operand * Coefficient));
    return Parts;
  }
  return {P};
}

Wide contentOf(const Poly &P) {
  Wide Common = 0;
  for (const auto &[Factors, Coefficient] : P.terms())
    for (Wide Other = Coefficient < 0 ? -Coefficient : Coefficient; Other != 0;)
      Other = std::exchange(Common, Other) % Other;
  return Common;
}

Division divide(const Poly &P, const Poly &Divisor) {
  Division Result{0, P};
  if (Divisor == 0)
    return Result;
  const auto &[Lead, LeadCoefficient] = *Divisor.terms().begin();
  for (auto Term = Result.Remainder.terms().begin(); Term != Result.Remainder.terms().end();) {
    if (Term->second % LeadCoefficient != 0 ||
        !std::ranges::includes(Term->first, Lead, atomBefore)) {
      ++Term;
      continue;
    }
    Monomial Rest;
    std::ranges::set_difference(Term->first, Lead, std::back_inserter(Rest), atomBefore);
    const Poly Part(Rest, Term->second / LeadCoefficient);
    Result.Quotient += Part;
    Result.Remainder += -(Part * Divisor);
    Term = Result.Remainder.terms().begin();
  }
  return Result;
}

double estimate(const Poly &P, llvm::function_ref<double(const NodeRef &)> Guess) {
  const auto OfAtom = [&](const Atom &Single) {
    const auto Operand = [&](std::size_t Index) { return estimate(Single.Operands[Index], Guess); };
    switch (Single.Is) {
    case Atom::Form::Leaf:
      return Guess(Single.Leaf);
    case Atom::Form::Min:
      return std::min(Operand(0), Operand(1));
    case Atom::Form::Max:
      return std::max(Operand(0), Operand(1));
    case Atom::Form::FloorDiv:
      return std::floor(Operand(0) / std::max(1.0, Operand(1)));
    case Atom::Form::Select:
      break;
    }
    return Operand(Operand(0) >= 0 ? 1 : 2);
  };
  double Total = 0;
  for (const auto &[Factors, Coefficient] : P.terms()) {
    auto Term = static_cast<double>(Coefficient);
    for (const AtomRef &Factor : Factors)
      Term *= OfAtom(*Factor);
    Total += Term;
  }
  return Total;
}

} // namespace loopwright::analysis
