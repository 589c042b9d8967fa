// Proofs at a site. Intervals answer most questions at once; isl gets the rest.
#include "analysis/Site.h"

#include "ir/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::analysis {

using namespace ir;

namespace {

/// No address space has room for more elements.
constexpr Wide MostElements = static_cast<Wide>(1) << 57;
/// isl is slow on large numbers, so a type's limits are told to it only when they can matter.
constexpr Wide Small = 1 << 15;

Wide saturated(Wide Value) { return std::clamp(Value, -Interval::Unbounded, Interval::Unbounded); }

Wide times(Wide A, Wide B) {
  Wide Product = 0;
  if (__builtin_mul_overflow(A, B, &Product))
    return (A < 0) == (B < 0) ? Interval::Unbounded : -Interval::Unbounded;
  return saturated(Product);
}

Interval operator*(const Interval &A, const Interval &B) {
  const auto [Low, High] = std::minmax(
      {times(A.Low, B.Low), times(A.Low, B.High), times(A.High, B.Low), times(A.High, B.High)});
  return {Low, High};
}

Interval operator+(const Interval &A, const Interval &B) {
  const auto Add = [](Wide X, Wide Y, Wide Open) {
    return X == Open || Y == Open ? Open : saturated(X + Y);
  };
  return {Add(A.Low, B.Low, -Interval::Unbounded), Add(A.High, B.High, Interval::Unbounded)};
}

Interval operator&(const Interval &A, const Interval &B) {
  return {std::max(A.Low, B.Low), std::min(A.High, B.High)};
}

Wide roundedDown(Wide A, Wide B) { return A / B - (A % B < 0 ? 1 : 0); }

/// What an expression's type and outermost operation say about its value.
Interval intervalOfExpression(const NodeRef &Expression) {
  const NodeRef N = bare(Expression);
  if (const auto Constant = constantValue(N))
    return {*Constant, *Constant};
  if (!N->Ty->isIntegral())
    return {};
  const Interval OfType{minimumOf(*N->Ty), maximumOf(*N->Ty)};
  if (N->is(Kind::Size))
    return OfType & Interval{0, MostElements};
  const bool Wrapper = N->is(Kind::Cast) || (N->is(Kind::Opaque) && N->Text == "unknown");
  if (Wrapper && intervalOfExpression(N->child(0)).fits(*N->Ty))
    return intervalOfExpression(N->child(0));
  const auto By = N->is(Kind::Binary) ? constantValue(N->child(1)) : std::nullopt;
  if (!By || *By <= 0)
    return OfType;
  const Interval Left = intervalOfExpression(N->child(0));
  switch (N->Operator) {
  case Op::BitAnd:
    return {0, *By};
  case Op::Rem:
    return {Left.Low < 0 ? 1 - *By : 0, *By - 1};
  case Op::Div:
    return {Left.Low / *By, Left.High / *By};
  default:
    return OfType;
  }
}

void forEachInequality(const Formula &F, llvm::function_ref<void(const Poly &)> Visit) {
  if (F.Is == Formula::Form::AtLeastZero)
    Visit(F.Value);
  if (F.Is == Formula::Form::All)
    for (const Formula &Part : F.Parts)
      forEachInequality(Part, Visit);
}

class Intervals {
public:
  explicit Intervals(const Site &At) {
    const auto Learn = [&](const Poly &Fact) {
      const Wide Constant = Fact.constantTerm();
      if (Fact.terms().size() != (Constant ? 2U : 1U))
        return;
      const auto &[Factors, Coefficient] = *Fact.terms().begin();
      Interval &Known = Stated[Factors];
      if (Coefficient > 0)
        Known.Low = std::max(Known.Low, -roundedDown(Constant, Coefficient));
      else
        Known.High = std::min(Known.High, roundedDown(Constant, -Coefficient));
    };
    forEachInequality(At.Tests, Learn);
    forEachInequality(At.Nest->Assumed, Learn);
    for (const Formula &Check : At.Nest->Checks)
      forEachInequality(Check, Learn);
    for (const Range &Loop : At.Loops)
      for (const Poly &Part : minimumParts(Loop.runs()))
        Learn(Part);
    for (const Range &Loop : At.Loops) {
      const Interval First = of(Loop.First);
      const Interval Last = of(Loop.Limit) + Interval{-Loop.direction(), -Loop.direction()};
      Interval &Known = Stated[{Loop.counter().atom()}];
      Known =
          Known & (Loop.Step > 0 ? Interval{First.Low, Last.High} : Interval{Last.Low, First.High});
    }
  }

  Interval of(const Poly &P) const {
    Interval Sum{0, 0};
    for (const auto &[Factors, Coefficient] : P.terms())
      Sum = Sum + of(Factors) * Interval{Coefficient, Coefficient};
    return Sum;
  }

  Interval of(const Monomial &Factors) const {
    if (Factors.size() == 1)
      return of(*Factors[0]) & stated(Factors);
    Interval Product{1, 1};
    Monomial Prefix;
    for (const AtomRef &Factor : Factors) {
      Prefix.push_back(Factor);
      Product = (Product * (of(*Factor) & stated({Factor}))) & stated(Prefix);
    }
    return Product;
  }

  /// Shifts each factor to its least value; no coefficient may then be negative.
  bool showsProductPositive(const Poly &P) const {
    Poly Shifted;
    for (const auto &[Factors, Coefficient] : P.terms()) {
      Poly Term = Coefficient;
      for (const AtomRef &Factor : Factors) {
        const Wide Low = of(Monomial{Factor}).Low;
        if (Low < -Small || Low > Small)
          return false;
        Term = Term * (polyOf(Factor) + Low);
      }
      Shifted += Term;
    }
    return llvm::all_of(Shifted.terms(), [](const auto &Term) { return Term.second >= 0; });
  }

private:
  Interval stated(const Monomial &Factors) const {
    const auto Entry = Stated.find(Factors);
    return Entry == Stated.end() ? Interval() : Entry->second;
  }

  Interval of(const Atom &Single) const {
    if (Single.Leaf)
      return intervalOfExpression(Single.Leaf);
    const Interval A = of(Single.Operands[Single.Operands.size() - 2]);
    const Interval B = of(Single.Operands.back());
    switch (Single.Is) {
    case Atom::Form::Min:
      return {std::min(A.Low, B.Low), std::min(A.High, B.High)};
    case Atom::Form::Max:
      return {std::max(A.Low, B.Low), std::max(A.High, B.High)};
    case Atom::Form::FloorDiv: {
      const Wide Least = std::max<Wide>(B.Low, 1);
      const Wide Most = std::max(B.High, Least);
      return {roundedDown(A.Low, A.Low < 0 ? Least : Most),
              roundedDown(A.High, A.High < 0 ? Most : Least)};
    }
    default:
      return {std::min(A.Low, B.Low), std::max(A.High, B.High)};
    }
  }

  std::map<Monomial, Interval, MonomialOrder> Stated;
};

using Monomials = std::set<Monomial, MonomialOrder>;

void collect(const Poly &P, Monomials &Found) {
  for (const auto &[Factors, Coefficient] : P.terms()) {
    if (Factors.size() == 1 && !Factors[0]->Leaf)
      for (const Poly &Operand : Factors[0]->Operands)
        collect(Operand, Found);
    if (Factors.size() > 1 || (Factors.size() == 1 && Factors[0]->Leaf))
      Found.insert(Factors);
  }
}

void collect(const Formula &F, Monomials &Found) {
  collect(F.Value, Found);
  for (const Formula &Part : F.Parts)
    collect(Part, Found);
}

/// The known facts that share an unknown with P, directly or through each other.
Formula factsAbout(const Poly &P, const Formula &Known, const Intervals &Ranges) {
  std::vector<std::pair<Formula, Monomials>> Unused;
  for (const Formula &Fact : Known.Is == Formula::Form::All ? Known.Parts : std::vector{Known}) {
    Unused.emplace_back(Fact, Monomials());
    collect(Fact, Unused.back().second);
  }
  Monomials Involved;
  collect(P, Involved);
  Formula Facts;
  const auto Take = [&](const std::pair<Formula, Monomials> &Fact) {
    if (llvm::none_of(Fact.second, [&](const Monomial &M) { return Involved.contains(M); }))
      return false;
    Involved.insert(Fact.second.begin(), Fact.second.end());
    Facts = std::move(Facts) && Fact.first;
    return true;
  };
  while (std::erase_if(Unused, Take) != 0) {
  }
  const bool NearLimits = P.constantTerm() > 100 || P.constantTerm() < -Small;
  for (const Monomial &Factors : Involved) {
    const Interval Values = Ranges.of(Factors);
    for (const auto &[Limit, Sign] : {std::pair(Values.Low, 1), std::pair(Values.High, -1)})
      if (const Wide Size = Limit < 0 ? -Limit : Limit;
          Size < Small || (NearLimits && Size < Interval::Unbounded))
        Facts = std::move(Facts) && atLeastZero((Poly(Factors, 1) - Limit) * Sign);
  }
  return Facts;
}

bool isNamedConstant(const NodeRef &Leaf) { return Leaf->Value.has_value(); }

bool hasProduct(const Poly &P) { return !P.terms().empty() && P.terms().begin()->first.size() > 1; }

} // namespace

Poly withValues(const Poly &P) {
  if (!P.anyLeaf(isNamedConstant))
    return P;
  return P.mapLeaves(
      [](const NodeRef &Leaf) { return Leaf->Value ? Poly(*Leaf->Value) : Poly::leaf(Leaf); });
}

Variables Site::counters() const {
  Variables Counters;
  for (const Range &Loop : Loops)
    Counters.insert(Loop.Counter);
  return Counters;
}

Formula Site::known() const {
  Formula Known = Tests && Nest->Assumed;
  for (const Formula &Check : Nest->Checks)
    Known = std::move(Known) && Check;
  for (const Range &Loop : Loops)
    Known = std::move(Known) && Loop.inside();
  return Known.anyLeaf(isNamedConstant) ? Known.map(withValues) : Known;
}

Site Site::assuming(const Formula &Test) const {
  Site Inside = *this;
  Inside.Tests = Tests && Test;
  return Inside;
}

Interval Site::intervalOf(const Poly &P) const { return Intervals(*this).of(P); }

bool Site::implies(const Poly &P) const {
  if (const auto Constant = withValues(P).constant(); Constant && *Constant >= 0)
    return true;
  const Intervals Ranges(*this);
  std::optional<Formula> Known;
  return llvm::all_of(minimumParts(withValues(P)), [&](const Poly &Part) {
    const auto Shows = [&](const Poly &Q) {
      return Ranges.of(Q).Low >= 0 || (hasProduct(Q) && Ranges.showsProductPositive(Q));
    };
    if (Shows(Part))
      return true;
    if (Ranges.of(Part).High < 0)
      return false;
    if (!Known)
      Known = known();
    bool Follows = Known->isFalse();
    forEachInequality(*Known, [&](const Poly &Fact) {
      Follows =
          Follows || (Part.terms().contains(Fact.terms().begin()->first) && Shows(Part - Fact));
    });
    return Follows || !isSatisfiable(!atLeastZero(Part) && factsAbout(Part, *Known, Ranges));
  });
}

bool Site::fits(const Poly &P, const Type &Ty) const {
  return intervalOf(P).fits(Ty) || (implies(P - minimumOf(Ty)) && implies(maximumOf(Ty) - P));
}

Poly Site::simplified(const Poly &P) const {
  return decided(P, [&](const Poly &Test) { return implies(Test); });
}

Poly decided(const Poly &P, llvm::function_ref<bool(const Poly &)> Holds) {
  const auto OfAtom = [&](const AtomRef &Single) {
    if (Single->Leaf)
      return polyOf(Single);
    std::vector<Poly> Operands;
    for (const Poly &Operand : Single->Operands)
      Operands.push_back(decided(Operand, Holds));
    if (Single->Is == Atom::Form::FloorDiv)
      return rebuilt(*Single, Operands);
    const bool Select = Single->Is == Atom::Form::Select;
    const Poly Test = Select
                          ? Operands[0]
                          : (Operands[0] - Operands[1]) * (Single->Is == Atom::Form::Max ? 1 : -1);
    if (Holds(Test))
      return Operands[Operands.size() - 2];
    return Holds(-Test - (Select ? 1 : 0)) ? Operands.back() : rebuilt(*Single, Operands);
  };
  Poly Result;
  for (const auto &[Factors, Coefficient] : P.terms()) {
    Poly Term = Coefficient;
    for (const AtomRef &Factor : Factors)
      Term = Term * OfAtom(Factor);
    Result += Term;
  }
  return Result;
}

} // namespace loopwright::analysis
