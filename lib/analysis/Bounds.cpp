// Symbolic bounds. Counters are replaced by the ends of their ranges, from the innermost outward,
// which works for run-time strides too and gives the expression that a person would write.
#include "analysis/Site.h"

#include "ir/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::analysis {

using namespace ir;

namespace {

Side opposite(Side Which) { return Which == Side::Upper ? Side::Lower : Side::Upper; }

/// Whether the factor is at least zero (true) or at most zero (false). Where that is open, the
/// guard gets to test the sign that it is written with.
std::optional<bool> signOf(const Poly &Factor, const Site &At) {
  for (const int Sign : {1, -1})
    if (const auto Constant = Factor.constant();
        Constant ? *Constant * Sign >= 0 : At.implies(Factor * Sign))
      return Sign > 0;
  const auto &[Lead, Coefficient] = *Factor.terms().begin();
  const bool Positive = Coefficient > 0;
  const bool Holds =
      Factor.terms().size() == 1
          ? llvm::all_of(Lead, [&](const AtomRef &A) { return At.require(polyOf(A)); })
          : At.require(Positive ? Factor : -Factor);
  return Holds ? std::optional(Positive) : std::nullopt;
}

/// Takes out of polynomials the leaves that Moves picks, of which Ends gives the bounds.
struct Eliminator {
  const Site &At;
  LeafPredicate Moves;
  llvm::function_ref<std::optional<Poly>(const NodeRef &, Side)> Ends;
  /// An upper bound of `min(a, b)` may be just the operand that does not move.
  bool Loose = false;
  /// At least zero in the arm of a select that is being bounded.
  Poly Test = 0;

  std::optional<Poly> ofAtom(const Atom &Single, Side Which) const {
    if (Single.Leaf)
      return Ends(Single.Leaf, Which);
    const Poly &A = Single.Operands[Single.Operands.size() - 2];
    const Poly &B = Single.Operands.back();
    if (Single.Is == Atom::Form::FloorDiv) {
      const auto Dividend = B.anyLeaf(Moves) ? std::nullopt : of(A, Which);
      return Dividend ? std::optional(floorDiv(*Dividend, B)) : std::nullopt;
    }
    const bool Selects = Single.Is == Atom::Form::Select;
    const auto Under = [&](const Poly &Holds) {
      return Eliminator{At, Moves, Ends, Loose, Selects ? Holds : Test};
    };
    const auto OfA = Under(Single.Operands[0]).of(A, Which);
    const auto OfB = Under(-Single.Operands[0] - 1).of(B, Which);
    if (Single.Is == (Which == Side::Upper ? Atom::Form::Min : Atom::Form::Max)) {
      if (!OfA || (OfB && Loose && !B.anyLeaf(Moves)))
        return OfB;
      if (!OfB || (Loose && !A.anyLeaf(Moves)))
        return OfA;
    }
    if (!OfA || !OfB)
      return std::nullopt;
    if (Single.Is == Atom::Form::Select)
      return Which == Side::Upper ? maxOf(*OfA, *OfB) : minOf(*OfA, *OfB);
    return rebuilt(Single, {*OfA, *OfB});
  }

  std::optional<Poly> of(const Poly &P, Side Which) const {
    if (const Poly Moved = Which == Side::Upper ? P + Test : P - Test;
        !Moved.anyLeaf(Moves) && P.anyLeaf(Moves))
      return Moved;
    for (const auto &[Factors, Coefficient] : P.terms())
      for (const AtomRef &Factor : Factors) {
        if (!polyOf(Factor).anyLeaf(Moves))
          continue;
        const auto [Quotient, Rest] = divide(P, polyOf(Factor));
        const auto Rises = signOf(Quotient, At);
        const auto End = Rises ? ofAtom(*Factor, *Rises ? Which : opposite(Which)) : std::nullopt;
        return End ? of(Rest + Quotient * *End, Which) : std::nullopt;
      }
    return P;
  }
};

std::optional<Poly> withoutCounters(Poly P, Side Which, std::size_t From, const Site &At,
                                    bool Loose) {
  for (const Range &Loop : llvm::reverse(llvm::drop_begin(At.Loops, From))) {
    const auto Moves = [&](const NodeRef &Leaf) { return mentions(Leaf, Loop.Counter); };
    const auto Ends = [&](const NodeRef &Leaf, Side End) -> std::optional<Poly> {
      if (Leaf->is(Kind::Load) && loadedVariable(Leaf) == Loop.Counter)
        return withValues(Loop.extreme(End == Side::Upper));
      const Interval Values = At.intervalOf(Poly::leaf(Leaf));
      return End == Side::Upper ? Values.High : Values.Low;
    };
    const auto Without = Eliminator{At, Moves, Ends, Loose}.of(P, Which);
    if (!Without)
      return std::nullopt;
    P = *Without;
  }
  return P;
}

/// The bound from the loops' ranges alone. Data counts with its range, if that is narrow.
std::optional<Poly> hullByRanges(const Poly &P, Side Which, const Site &At) {
  constexpr Wide WidestData = 1 << 16;
  const Variables Counters = At.counters();
  const auto IsData = [&](const NodeRef &Leaf) {
    return !(Leaf->is(Kind::Load) && Counters.contains(loadedVariable(Leaf))) &&
           !At.Nest->isInvariant(Leaf);
  };
  const auto Ends = [&](const NodeRef &Leaf, Side End) -> std::optional<Poly> {
    const Interval Values = At.intervalOf(Poly::leaf(Leaf));
    const Wide Limit = End == Side::Upper ? Values.High : Values.Low;
    return Limit >= -WidestData && Limit <= WidestData ? std::optional(Limit) : std::nullopt;
  };
  const Eliminator OfData{At, IsData, Ends, true};
  auto Bound = OfData.of(P, Which);
  if (Bound)
    Bound = withoutCounters(*Bound, Which, 0, At, true);
  if (Bound)
    Bound = OfData.of(*Bound, Which);
  return Bound && At.Nest->canEvaluate(*Bound) ? Bound : std::nullopt;
}

std::set<NodeRef, ByMeaning> movingLeaves(const Poly &P, const Premises &Nest) {
  std::set<NodeRef, ByMeaning> Leaves;
  P.anyLeaf([&](const NodeRef &Leaf) {
    if (!Nest.isInvariant(Leaf))
      Leaves.insert(Leaf);
    return false;
  });
  return Leaves;
}

/// Adds multiples of the passed tests that cancel counters: under `x + k < w` it takes the
/// subscript `x + k` to `w - 1`.
Poly tightenedByTests(Poly P, Side Which, const Site &At) {
  for (const Poly &Test : At.Tests.map(withValues).inequalities())
    for (const NodeRef &Leaf : movingLeaves(Test, *At.Nest)) {
      const auto InTest = divide(Test, Poly::leaf(Leaf)).Quotient.constant();
      if (InTest != 1 && InTest != -1)
        continue;
      const Poly Multiple = -divide(P, Poly::leaf(Leaf)).Quotient * *InTest;
      const Poly Moved = P + Multiple * Test;
      if (movingLeaves(Moved, *At.Nest).size() < movingLeaves(P, *At.Nest).size() &&
          signOf(Multiple, At) == (Which == Side::Upper)) {
        P = Moved;
        break;
      }
    }
  return P;
}

} // namespace

std::optional<Poly> Site::bound(const Poly &P, Side Which, std::size_t From) const {
  return withoutCounters(P, Which, From, *this, false);
}

std::optional<Poly> Site::hull(const Poly &P, Side Which) const {
  const Poly Tightened = tightenedByTests(withValues(P), Which, *this);
  auto ByTests = hullByRanges(Tightened, Which, *this);
  if (Tightened == P)
    return ByTests;
  const auto ByRanges = hullByRanges(withValues(P), Which, *this);
  if (!ByTests || !ByRanges)
    return ByTests ? ByTests : ByRanges;
  if (ByTests->terms().size() < ByRanges->terms().size())
    return ByTests;
  return Which == Side::Upper ? minOf(*ByTests, *ByRanges) : maxOf(*ByTests, *ByRanges);
}

bool Site::require(const Poly &P) const {
  if (implies(P))
    return true;
  std::vector<Formula> &Checks = Nest->Checks;
  const std::size_t Before = Checks.size();
  const Site Entry{Nest};
  const auto Least = hull(P, Side::Lower);
  const bool Holds = Least && llvm::all_of(minimumParts(*Least), [&](const Poly &Part) {
                       if (Entry.implies(Part))
                         return true;
                       // A condition that fails wherever this place is reached guards nothing.
                       if (Entry.intervalOf(Part).High < 0 || implies(-Part - 1))
                         return false;
                       Checks.push_back(atLeastZero(Part));
                       return true;
                     });
  if (!Holds)
    Checks.resize(Before);
  return Holds;
}

bool Site::requireAll(const std::vector<Poly> &Conditions) const {
  const std::size_t Before = Nest->Checks.size();
  const bool Hold = llvm::all_of(Conditions, [&](const Poly &P) { return require(P); });
  if (!Hold)
    Nest->Checks.resize(Before);
  return Hold;
}

} // namespace loopwright::analysis
