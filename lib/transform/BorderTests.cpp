#include "transform/BorderTests.h"

#include "emit/Print.h"
#include "ir/Build.h"
#include "ir/Operator.h"
#include "ir/Walk.h"
#include "ir/Written.h"
#include "transform/Statements.h"
#include "transform/Tidy.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;
using namespace analysis;

namespace {

std::size_t loadsIn(const NodeRef &Code) { return Code ? footprintOf(Code).Loads.size() : 0; }

bool leaves(const NodeRef &Arm) { return Arm && (Arm->isStatement() ? alwaysJumps(Arm) : false); }

class Decider {
public:
  /// It may shrink the range only if Chooses.
  Decider(const Site &Inside, bool Chooses)
      : Inside(Inside), Loop(Inside.Loops.back()), Chooses(Chooses) {}

  Interior run(const NodeRef &Body) {
    Found.Body = foldDecided(
        Walker(Inside, [&](const NodeRef &N, Walker &Walk) { return visit(N, Walk); }).visit(Body));
    return Found;
  }

private:
  Site interior(const Site &At) const {
    Formula Chosen;
    for (const Poly &Condition : Found.Conditions)
      Chosen = std::move(Chosen) && atLeastZero(Condition);
    return At.assuming(Chosen);
  }

  /// P at the inner iteration where it is least.
  std::optional<Poly> worst(const Poly &P, const Site &At) const {
    return At.bound(P, Side::Lower, Inside.Loops.size());
  }

  bool holds(const Poly &P, const Site &At) const {
    if (interior(At).implies(P))
      return true;
    const auto Least = worst(P, At);
    return Least && *Least != P && interior(Inside).implies(*Least);
  }

  bool followsCounter(const Poly &P, const Site &At) const {
    if (P.dependsOn(Loop.Counter))
      return true;
    return llvm::any_of(llvm::drop_begin(At.Loops, Inside.Loops.size()), [&](const Range &Inner) {
      return P.dependsOn(Inner.Counter) && Inner.dependsOn(Loop.Counter);
    });
  }

  bool isKnownBefore(const Poly &P) const {
    return !P.anyLeaf([&](const NodeRef &Leaf) {
      return !(Leaf->is(Kind::Load) && Inside.counters().contains(loadedVariable(Leaf))) &&
             !Inside.Nest->conditionsToEvaluate(Leaf);
    });
  }

  /// Shrinks the range to where P is at least zero, if that is a range.
  bool adopt(const Poly &P, const Site &At) {
    const auto Least = worst(P, At);
    if (!Least)
      return false;
    for (const Poly &Part : minimumParts(*Least)) {
      if (interior(Inside).implies(Part))
        continue;
      const auto Slope = Part.coefficientOf(Loop.Counter);
      if (!Slope || !isKnownBefore(Part))
        return false;
      // Neither a fixed condition nor the far end of a 64-bit type is a border.
      if (*Slope == 0 || Part.constantTerm() > (static_cast<Wide>(1) << 62)) {
        if (!Inside.require(Part))
          return false;
        continue;
      }
      const int Sign = Slope->terms().begin()->second > 0 ? 1 : -1;
      if (!Inside.require(*Slope * Sign - 1))
        return false;
      Found.Conditions.push_back(Part);
    }
    return true;
  }

  /// Makes all of these hold in the main loop, or none.
  bool ensure(std::vector<Poly> Wanted, const std::vector<Poly> &Needs, const Site &At,
              bool MayAdopt) {
    llvm::append_range(Wanted, Needs);
    const std::size_t Conditions = Found.Conditions.size();
    const std::size_t Checks = Inside.Nest->Checks.size();
    if (llvm::all_of(Wanted,
                     [&](const Poly &P) { return holds(P, At) || (MayAdopt && adopt(P, At)); }))
      return true;
    Found.Conditions.resize(Conditions);
    Inside.Nest->Checks.resize(Checks);
    return false;
  }

  /// The share of the range in which P holds, where the loop's own bounds let that be guessed.
  std::optional<double> shareOf(const Poly &P, const Site &At) const {
    const std::size_t Checks = Inside.Nest->Checks.size();
    const auto Least = worst(P, At);
    Inside.Nest->Checks.resize(Checks);
    if (!Least)
      return 0.0;
    const Poly Length = withValues(Loop.runs());
    const auto IsBound = [&](const NodeRef &Leaf) {
      return Length.anyLeaf([&](const NodeRef &Own) { return sameMeaning(Own, Leaf); });
    };
    const Poly Rest = withValues(Least->with(Loop.Counter, 0));
    const bool FromStart = Rest.constant() && withValues(Loop.First).constant();
    if (!FromStart && !Rest.anyLeaf(IsBound))
      return std::nullopt;
    constexpr int Samples = 64;
    const auto Size = [&](const NodeRef &Leaf) {
      if (Leaf->Value)
        return static_cast<double>(*Leaf->Value);
      const Poly Weight = divide(Length, Poly::leaf(Leaf)).Quotient;
      return IsBound(Leaf) && Weight.constant().value_or(1) >= 0 ? 1000.0 : 1.0;
    };
    const double First = estimate(Loop.First, Size);
    const double Step = (estimate(Loop.Limit, Size) - First) / Samples;
    double Share = 0;
    for (int Index = 0; Index < Samples; ++Index)
      Share +=
          estimate(*Least, [&](const NodeRef &Leaf) {
            return loadedVariable(Leaf) == Loop.Counter ? First + (Index + 0.5) * Step : Size(Leaf);
          }) >= 0;
    return Share / Samples;
  }

  /// The outcome that `Test >= 0` should have in the main loop, if either is worth having.
  std::optional<bool> outcomeFor(const NodeRef &N, const Poly &Test, const Site &At) const {
    const auto IfTrue = shareOf(Test, At);
    const auto IfFalse = shareOf(-Test - 1, At);
    const auto Hint = Hints.find(N);
    if (IfTrue && IfFalse &&
        (*IfTrue + *IfFalse < 0.25 || std::abs(*IfTrue - *IfFalse) > 0.7 || Hint == Hints.end()))
      return std::max(*IfTrue, *IfFalse) < 0.25 ? std::nullopt : std::optional(*IfTrue >= *IfFalse);
    if (IfTrue.has_value() != IfFalse.has_value())
      return IfTrue ? *IfTrue > 0.5 : *IfFalse < 0.5;
    // An index is compared with zero to keep it from being negative.
    for (const std::size_t Side : {0U, 1U})
      if (constantValue(N->child(Side)) == 0)
        return (N->Operator >= Op::Greater) == (Side == 1);
    if (Hint != Hints.end())
      return Hint->second;
    return Test.coefficientOf(Loop.Counter).value_or(0).constant().value_or(0) < 0;
  }

  std::optional<bool> decide(const NodeRef &N, const Relation &Test, const Site &At) {
    const Poly &D = Test.Difference.Is;
    const std::vector<Poly> &Needs = Test.Difference.Needs;
    if (Test.IsEquality) {
      for (const bool MayAdopt : {false, Chooses})
        for (const Poly &Apart : {D - 1, -D - 1})
          if ((!MayAdopt || shareOf(Apart, At).value_or(0) > 0.7) &&
              ensure({Apart}, Needs, At, MayAdopt))
            return Test.Negated;
      return ensure({D, -D}, Needs, At, false) ? std::optional(!Test.Negated) : std::nullopt;
    }
    for (const bool Outcome : {true, false})
      if (ensure({Outcome ? D : -D - 1}, Needs, At, false))
        return Outcome;
    const auto Outcome = Chooses ? outcomeFor(N, D, At) : std::nullopt;
    return Outcome && ensure({*Outcome ? D : -D - 1}, Needs, At, true) ? Outcome : std::nullopt;
  }

  void hint(const NodeRef &Condition, std::optional<bool> Wanted) {
    const NodeRef N = bareValue(Condition);
    if (N->is(Kind::Unary, Op::Not))
      hint(N->child(0), Wanted ? std::optional(!*Wanted) : std::nullopt);
    else if (N->is(Kind::Binary) && isLogical(N->Operator))
      for (const NodeRef &Operand : N->Children)
        hint(Operand, Wanted.value_or(N->Operator == Op::And));
    else if (Wanted)
      Hints.try_emplace(N, *Wanted);
  }

  /// Which arm the interior takes: the one that goes on, follows the counter or does the work.
  std::optional<bool> usualArm(const NodeRef &N, const Site &At) const {
    const NodeRef &Then = N->child(1);
    const NodeRef Else = N->Children.size() > 2 ? N->child(2) : nullptr;
    const auto Fails = [](const NodeRef &Arm) {
      return leaves(Arm) ||
             (Arm && footprintOf(Arm).Does.MayLeave && footprintOf(Arm).Stores.empty());
    };
    if (Fails(Then) != Fails(Else))
      return Fails(Else);
    if (N->is(Kind::Conditional) && N->Ty->isIntegral()) {
      const auto Follows = [&](const NodeRef &Arm) {
        return followsCounter(valueOf(Arm, At).Is, At);
      };
      if (Follows(Then) != Follows(Else))
        return Follows(Then);
    }
    if (isLogical(bareValue(N->condition())->Operator))
      return std::nullopt;
    if (!Else)
      return llvm::none_of(reassignedIn(Then),
                           [&](const VariableRef &Var) { return mentions(N->condition(), Var); });
    return loadsIn(Then) == loadsIn(Else) ? std::nullopt
                                          : std::optional(loadsIn(Then) > loadsIn(Else));
  }

  NodeRef removed(const NodeRef &Test, NodeRef Replacement) {
    Found.Removed.push_back(emit::describe(Test));
    return Replacement;
  }

  NodeRef comparison(const NodeRef &Written, const NodeRef &N, const Site &At) {
    const auto Test = relationOf(N, At, Names::Keep);
    if (!Test || !isPure(N) || !followsCounter(Test->Difference.Is, At))
      return N;
    if (const auto Outcome = decide(Written, *Test, At))
      return removed(Written, literal(*Outcome ? 1 : 0, N->Ty));
    Found.Kept.push_back(emit::describe(Written));
    return N;
  }

  /// `(i + 1) % n` is `i + 1` but at one end.
  NodeRef remainder(const NodeRef &N, const Site &At) {
    Value Dividend = valueOf(N->child(0), At, Names::Keep);
    const Value Divisor = valueOf(N->child(1), At, Names::Keep);
    llvm::append_range(Dividend.Needs, Divisor.Needs);
    if (!isPure(N) || !followsCounter(Dividend.Is, At))
      return N;
    for (const int Periods : {0, 1}) {
      const Poly Rest = Dividend.Is - Divisor.Is * Periods;
      const bool Periodic = shareOf(Divisor.Is - 1 - Rest, At).value_or(0) > 0.7 &&
                            shareOf(Rest, At).value_or(1) > 0.7;
      if (ensure({Rest, Divisor.Is - 1 - Rest}, Dividend.Needs, At, Chooses && Periodic))
        return removed(N, Periods == 0 ? N->child(0) : cast(N->Ty, Rest.toNode()));
    }
    return N;
  }

  NodeRef checkedElement(const NodeRef &N, const Site &At) {
    const Value Index = valueOf(N->child(1), At);
    const Poly Count =
        N->child(0)->Ty->Count
            ? Poly(*N->child(0)->Ty->Count)
            : valueOf(make({.Is = Kind::Size, .Ty = N->child(1)->Ty, .Children = {N->child(0)}}),
                      At)
                  .Is;
    if (!followsCounter(Index.Is, At) || !ensure({Count - 1 - Index.Is}, Index.Needs, At, Chooses))
      return N;
    Node Plain = *N;
    Plain.Checked = false;
    Plain.Spelled = nullptr;
    return removed(N, make(std::move(Plain)));
  }

  NodeRef call(const NodeRef &N, Walker &Walk) {
    const std::size_t Removed = Found.Removed.size();
    const auto IsPure = [](const NodeRef &Part) { return !Part || isPure(Part); };
    if (!llvm::all_of(N->Children, IsPure))
      return N;
    const NodeRef Meaning = foldDecided(Walk.visit(inlined(N)));
    if (Found.Removed.size() != Removed && !find(Meaning, [](const NodeRef &Part) {
          return Part->Inaccessible && Part->Getter.empty();
        }))
      return Meaning;
    Found.Removed.resize(Removed);
    return N;
  }

  /// A macro that can be neither changed nor expanded stays, or goes whole: `assert`.
  NodeRef macro(const NodeRef &N, Walker &Walk) {
    const std::size_t Removed = Found.Removed.size();
    NodeRef Result = Walk.descend(N);
    if (Result == N || N->Expansion->Expandable || argumentUses(*Result))
      return Result;
    const NodeRef Left = foldDecided(Result->child(0));
    if (N->Ty && N->Ty->is(TypeKind::Void) && isPure(Left))
      return cast(voidType(), literal(0));
    Found.Removed.resize(Removed);
    return N;
  }

  NodeRef visit(const NodeRef &N, Walker &Walk) {
    if (N->is(Kind::Macro))
      return macro(N, Walk);
    if (const auto Flag = Flags.find(loadedVariable(N)); N->is(Kind::Load) && Flag != Flags.end())
      return literal(Flag->second ? 1 : 0, withConst(N->Ty, false));
    if (N->is(Kind::If) || N->is(Kind::Conditional))
      hint(N->condition(), usualArm(N, Walk.Here));
    if (N->is(Kind::Binary) && isLogical(N->Operator))
      hint(N, std::nullopt);
    // The loop's own test says nothing about a border.
    const bool Header = LoopTests.contains(N);
    if (N->is(Kind::Loop))
      LoopTests.insert(N->condition());
    const NodeRef Result = Header ? N : Walk.descend(N);
    const Site &At = Walk.Here;
    if (Header)
      return Result;
    if (Result->is(Kind::Binary) && isComparison(Result->Operator))
      return comparison(N, Result, At);
    if (Result->is(Kind::Binary, Op::Rem))
      return remainder(Result, At);
    if (Result->Checked)
      return checkedElement(Result, At);
    if (Result->is(Kind::Call) && Result->Callee->Summary)
      return call(Result, Walk);
    if (Result->is(Kind::Access))
      return withDecidedSubscripts(Result, At);
    if (Result->is(Kind::Declare) && Result != N)
      noteFlag(Result);
    return Result;
  }

  void noteFlag(const NodeRef &Declaration) {
    const VariableRef &Var = Declaration->Var;
    const auto Value = constantValue(foldDecided(Declaration->child(0)));
    if (Value && (*Value == 0 || *Value == 1) && Var->Ty->isIntegral() && !Var->Escapes &&
        !Inside.Nest->Reassigned.contains(Var) && isLogicalOrComparison(Declaration->child(0)))
      Flags[Var] = *Value == 1;
  }

  static bool isLogicalOrComparison(const NodeRef &Value) {
    const NodeRef N = bareValue(Value);
    return isGeneratedLiteral(*N) || isLogical(N->Operator) || N->Operator == Op::Not;
  }

  NodeRef withDecidedSubscripts(const NodeRef &Access, const Site &At) const {
    Nodes Children = Access->Children;
    for (NodeRef &Subscript : llvm::drop_begin(Children))
      if (Subscript && !Subscript->is(Kind::Name))
        Subscript = decided(valueOf(Subscript, At).Is, [&](const Poly &P) {
                      return holds(P, At);
                    }).toNode();
    return withChildren(Access, std::move(Children));
  }

  Site Inside;
  Range Loop;
  bool Chooses;
  Interior Found;
  std::map<NodeRef, bool> Hints;
  std::set<NodeRef> LoopTests;
  /// Locals that hold the outcome of removed tests.
  std::map<VariableRef, bool> Flags;
};

} // namespace

Interior findInterior(const Target &Loop) {
  return Decider(Loop.inside(), true).run(Loop.Loop->body());
}

Interior decideTests(const Target &Loop, const Range &Part) {
  Site Inside = Loop.inside();
  // The part's start need not be in step with the counter.
  Inside.Tests =
      Inside.Tests && Range{Part.Counter, Part.First, Part.Limit, Part.direction()}.inside();
  return Decider(Inside, false).run(Loop.Loop->body());
}

} // namespace loopwright::transform
