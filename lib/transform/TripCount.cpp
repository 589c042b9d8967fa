#include "transform/TripCount.h"

#include "analysis/Header.h"
#include "emit/Print.h"
#include "ir/Build.h"
#include "ir/Walk.h"
#include "transform/Statements.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;
using analysis::footprintOf;
using analysis::Stepping;

namespace {

std::string quoted(const NodeRef &N) { return "'" + emit::describe(N) + "'"; }

/// The code without the steps of Var that run exactly once whenever it runs to its end or to a
/// `continue`. The result is for analysis only.
NodeRef takeSteps(const NodeRef &N, const VariableRef &Var, std::vector<Stepping> &Steps) {
  if (!N)
    return nullptr;
  if (N->is(Kind::Step) || N->is(Kind::Assign))
    if (const std::optional<Stepping> By = analysis::steppingOf(N); By && By->Var == Var) {
      Steps.push_back(*By);
      return By->Stride;
    }
  std::size_t Certain = N->Children.size();
  if (N->is(Kind::If) || N->is(Kind::Conditional) || N->is(Kind::Binary, Op::And) ||
      N->is(Kind::Binary, Op::Or))
    Certain = N->Text.empty() ? 1 : 0;
  else if (llvm::is_contained({Kind::Loop, Kind::Switch, Kind::Opaque, Kind::Lambda}, N->Is))
    Certain = 0;
  Nodes Children = N->Children;
  for (std::size_t Index = 0; Index < Certain; ++Index) {
    const bool MaySkipTheRest = footprintOf(Children[Index]).Continue != nullptr;
    Children[Index] = takeSteps(Children[Index], Var, Steps);
    if (MaySkipTheRest)
      break;
  }
  return withChildren(N, std::move(Children));
}

/// How one side of the comparison changes with each trip.
struct Motion {
  VariableRef Var;
  /// With its sign; empty if only known at run time.
  std::optional<Wide> Step;
  Stepping Last;
  bool InIncrement = false;
  bool InBody = false;
  /// The type in which the side wraps; null if it cannot.
  TypeRef WrapsIn;
  /// The side is the variable, perhaps converted.
  bool Plain = true;
};

class Counter {
public:
  Counter(const PlainLoop &Loop, const Context &Ctx) : Loop(Loop), Ctx(Ctx) {}

  TripCount count() {
    analysis::Comparison Test = readCondition();
    if (!steppedIn(Test.Left))
      Test = Test.mirrored();
    const VariableRef Var = steppedIn(Test.Left);
    if (!Var)
      refuse(Reason::NotCounted, Loop.Condition,
             "no variable of the condition " + quoted(Loop.Condition) + " is stepped once a trip");
    const Motion Own = motionOf(Test.Left, Var);
    Found.Tested = Test.Left;
    Found.Comparison = Test.Operator;
    Found.Bound = Test.Right;
    Found.WrapBits = Own.WrapsIn ? Own.WrapsIn->bits() : 0;
    Found.StepsLast = !Own.InBody && !Header.Step;
    Found.StepsFirst = Header.Step ? !Header.Step->Postfix : !Loop.TestsFirst;
    readPace(Own);
    readBound(Own);
    if (!Found.isPointer()) {
      const Intervals Facts = factsOnEntry(Loop, Ctx);
      Found.TestedRange = Facts.of(Found.Tested);
      Found.BoundRange = Facts.of(Found.Bound);
    }
    readEnd(Own);
    if (Found.Ends)
      readTrips(Own);
    return Found;
  }

private:
  bool isInvariant(const NodeRef &Expression) const {
    return analysis::isInvariant(Expression, Loop.Trip, Ctx.dialect());
  }

  analysis::Comparison readCondition() {
    if (Loop.Trip.Does.HiddenText)
      refuse(Reason::HiddenText,
             find(Loop.Source, [](const NodeRef &N) { return N->Does.HiddenText; }),
             "text that the flags hide may change the counter or the bound");
    if (!Loop.Condition)
      refuse(Reason::NotCounted, Loop.Source, "the loop has no condition");
    Header = steppingTestOf(Loop.Condition);
    const NodeRef Written = asWritten(Header.Test);
    const std::optional<analysis::Comparison> Test = analysis::comparisonOf(Header.Test);
    const bool Sealed = Written->is(Kind::Macro) && !Written->Expansion->Expandable;
    const auto IsCounting = [](const NodeRef &Side) {
      return Side->Ty->is(TypeKind::Integer) || Side->Ty->is(TypeKind::Pointer);
    };
    if (!Test || Sealed || !IsCounting(Test->Left) || Test->Left->Ty->Kind != Test->Right->Ty->Kind)
      refuse(Reason::NotCounted, Loop.Condition,
             "the condition " + quoted(Loop.Condition) +
                 " is not one comparison of integers or pointers");
    if (!analysis::isPure(Header.Test))
      refuse(Reason::SideEffect, Loop.Condition,
             "the condition " + quoted(Loop.Condition) + " may have side effects");
    HasLabel = mayBeEntered(Loop.Body);
    Found.InRange = Header.Test;
    return *Test;
  }

  /// The loop without its certain steps of Var, which go to Steps.
  NodeRef withoutSteps(const VariableRef &Var, std::vector<Stepping> &Steps, Motion &Into) const {
    PlainLoop Rest = {Loop.Source, {}, {}, Loop.Condition};
    Rest.Increment = takeSteps(Loop.Increment, Var, Steps);
    Into.InIncrement = !Steps.empty();
    const std::size_t Before = Steps.size();
    // A `goto` could skip or repeat a step.
    Rest.Body = HasLabel ? Loop.Body : takeSteps(Loop.Body, Var, Steps);
    Into.InBody = Steps.size() != Before;
    if (Header.Step && Steps.empty() && namedVariable(Header.Step->child(0)) == Var)
      Rest.Condition = takeSteps(Loop.Condition, Var, Steps);
    return Rest.trip();
  }

  /// The first variable in the expression that has a certain step.
  VariableRef steppedIn(const NodeRef &Side) const {
    const NodeRef Name = find(Side, [&](const NodeRef &N) {
      if (!N->is(Kind::Name) || !Loop.Trip.Written.contains(N->Var))
        return false;
      std::vector<Stepping> Steps;
      Motion Unused;
      withoutSteps(N->Var, Steps, Unused);
      return !Steps.empty();
    });
    return Name ? Name->Var : nullptr;
  }

  Motion motionOf(const NodeRef &Side, const VariableRef &Var) const {
    Motion Moves;
    Moves.Var = Var;
    std::vector<Stepping> Steps;
    const NodeRef Rest = withoutSteps(Var, Steps, Moves);
    if (!analysis::isInvariant(read(Var), footprintOf(Rest), Ctx.dialect()))
      refuse(Reason::NotCounted, Loop.Body, "the body may change the counter '" + Var->Name + "'");
    Moves.Last = Steps.back();
    Moves.Step = 0;
    bool Wraps = Var->Ty->Wraps || !sameType(promoted(Var->Ty), Var->Ty);
    for (const Stepping &By : Steps) {
      const bool Agrees = By.Step && Moves.Last.Step && (*By.Step < 0) == (*Moves.Last.Step < 0);
      if (Steps.size() > 1 && !Agrees)
        refuse(Reason::NotCounted, Loop.Body, "'" + Var->Name + "' has several different steps");
      Moves.Step = By.Step ? std::optional(*Moves.Step + *By.Step) : std::nullopt;
      // A sum in another type is converted back, which wraps.
      Wraps |= Var->Ty->isIntegral() && !sameType(commonType(Var->Ty, By.Stride->Ty), Var->Ty);
    }
    if (Wraps && Var->Ty->isIntegral())
      Moves.WrapsIn = Var->Ty;
    follow(Side, Side, Moves);
    return Moves;
  }

  /// Checks that Side moves as its variable does, and returns the values that N can have. Where
  /// the variable wraps, Side must go back to the far end of a range, which never ends the loop.
  Interval follow(const NodeRef &Part, const NodeRef &Side, Motion &Moves) const {
    const NodeRef N = bare(Part);
    const bool Pointer = N->Ty->is(TypeKind::Pointer);
    const Interval All = N->Ty->is(TypeKind::Integer) ? Interval::of(*N->Ty) : Interval{};
    if (N->is(Kind::Load) && namedVariable(N->child(0)) == Moves.Var)
      return All;
    NodeRef Inner;
    if ((N->is(Kind::Cast) && N->Ty->is(TypeKind::Integer) && N->child(0)->Ty->isIntegral()) ||
        ((N->is(Kind::Binary, Op::Add) || N->is(Kind::Binary, Op::Sub)) &&
         N->child(1)->Ty->isIntegral() && isInvariant(N->child(1))))
      Inner = N->child(0);
    else if (N->is(Kind::Binary, Op::Add) && N->child(0)->Ty->isIntegral() &&
             isInvariant(N->child(0)))
      Inner = N->child(1);
    if (Inner && Inner->Ty->is(TypeKind::Pointer) == Pointer) {
      const Interval Before = follow(Inner, Side, Moves);
      Moves.Plain &= N->is(Kind::Cast);
      if (N->is(Kind::Cast) ? Before.within(All) : Pointer || !N->Ty->Wraps)
        return N->is(Kind::Cast) ? Before : All;
      if (Moves.WrapsIn ? Moves.WrapsIn->bits() == N->Ty->bits() && Inner->Ty->Size == N->Ty->Size
                        : Inner->Ty->Size <= N->Ty->Size) {
        Moves.WrapsIn = N->Ty;
        return All;
      }
    }
    refuse(Reason::NotCounted, Side,
           quoted(Side) + " does not change by a fixed amount when '" + Moves.Var->Name + "' does");
  }

  /// Whether the new tests, which come before the body, may evaluate what the loop does after it.
  void checkEarly(const NodeRef &Expression) const {
    if (Loop.mayLeaveEarly() && !canEvaluateEarly(Expression))
      refuse(Reason::EarlyExit, Expression,
             "the loop may end before it evaluates " + quoted(Expression));
  }

  void readPace(const Motion &Own) {
    const bool Below = Found.Comparison == Op::Less || Found.Comparison == Op::LessEqual;
    Found.Upward = Own.Step ? *Own.Step > 0 : !Own.Last.Subtracts;
    const bool Towards =
        Found.Comparison == Op::NotEqual ? Own.Step.has_value() : Found.Upward == Below;
    if (!Towards || Own.Step == 0)
      refuse(Reason::NotCounted, Loop.Condition,
             "'" + Own.Var->Name + "' is not known to move towards " + quoted(Found.Bound));
    if (Own.Step) {
      Found.Pace = Found.Upward ? *Own.Step : -*Own.Step;
      return;
    }
    Found.Stride = Own.Last.Stride;
    if (!isInvariant(Found.Stride) || Own.InBody)
      refuse(Reason::NotCounted, Found.Stride,
             "the body may change the step " + quoted(Found.Stride));
    checkEarly(Found.Stride);
  }

  void readBound(const Motion &Own) {
    if (!Loop.TestsFirst)
      checkEarly(Found.InRange);
    if (Found.isPointer()) {
      const TypeRef &Element = Found.Tested->Ty->Element;
      if (Element->Size == 0 || !sameType(asWritten(Found.Bound)->Ty->Element, Element) ||
          !asWritten(Found.Bound)->Ty->is(TypeKind::Pointer))
        refuse(Reason::NotCounted, Found.Bound,
               quoted(Found.Tested) + " cannot be subtracted from " + quoted(Found.Bound));
      if (Found.Comparison == Op::NotEqual && Loop.mayLeaveEarly())
        refuse(Reason::EarlyExit, Found.Bound,
               "the loop may end early, so " + quoted(Found.Bound) + " may be in another array");
    }
    if (isInvariant(Found.Bound))
      return;
    const VariableRef Second = steppedIn(Found.Bound);
    if (Second && Second != Own.Var && Own.Step && !Header.Step &&
        Found.Comparison != Op::NotEqual) {
      const Motion Other = motionOf(Found.Bound, Second);
      if (Other.Step && *Other.Step != 0 && (*Other.Step < 0) == Found.Upward) {
        Found.Pace += Found.Upward ? -*Other.Step : *Other.Step;
        Found.BoundMoves = true;
        Found.StepsLast &= !Other.InBody;
        BoundWraps = Other.WrapsIn != nullptr;
        return;
      }
    }
    refuse(Reason::NotCounted, Found.Bound, "the body may change the bound " + quoted(Found.Bound));
  }

  /// Whether the first value past the bound still fits the type in which the counter wraps.
  bool staysInType(const Motion &Own) const {
    if (!Own.Plain && Own.WrapsIn->Size != Found.Tested->Ty->Size)
      return false;
    const Interval Room = Interval::of(*Own.WrapsIn);
    if (Found.Comparison == Op::NotEqual)
      return Found.Pace == 1 && Found.BoundRange.within(Room);
    const Wide Past = Found.Pace - (Found.isInclusive() ? 0 : 1);
    return Found.Upward ? Found.BoundRange.High + Past <= Room.High
                        : Found.BoundRange.Low - Past >= Room.Low;
  }

  void readEnd(const Motion &Own) {
    const bool Unequal = Found.Comparison == Op::NotEqual;
    if (Found.Pace == 0) {
      Found.Ends = false;
    } else if (Found.BoundMoves) {
      Found.Ends = !Own.WrapsIn && !BoundWraps;
    } else {
      Found.Ends = Own.WrapsIn ? staysInType(Own) : !Unequal || !Loop.mayLeaveEarly();
      // A power of two divides the type's range, so a counter that wraps repeats its values.
      Found.EndsOrRunsOn = !Own.WrapsIn || (Found.Pace & (Found.Pace - 1)) == 0;
    }
    // The first step may wrap before any test has seen the counter.
    const Interval &Start = Found.TestedRange;
    if (Found.StepsFirst && (Own.WrapsIn || BoundWraps)) {
      const Interval Room = Interval::of(*(Own.WrapsIn ? Own.WrapsIn : Found.Tested->Ty));
      Found.Ends &= !Unequal && Interval{Start.Low - (Found.Upward ? 0 : Found.Pace),
                                         Start.High + (Found.Upward ? Found.Pace : 0)}
                                    .within(Room);
    }
    Found.EndsOrRunsOn = !Found.StepsFirst && (Found.Ends || Found.EndsOrRunsOn);
    if (!Unequal)
      return;
    const Interval &Bound = Found.BoundRange;
    const bool Ahead = Found.Upward ? Start.High <= Bound.Low : Start.Low >= Bound.High;
    const bool AtTheEnd =
        Own.WrapsIn && Bound.isPoint() &&
        Bound.Low == (Found.Upward ? maximumOf(*Own.WrapsIn) : minimumOf(*Own.WrapsIn));
    if (Own.WrapsIn && !AtTheEnd && !(Ahead && Found.Ends))
      return;
    Found.Comparison = Found.Upward ? Op::Less : Op::Greater;
    Found.InRange = binary(Found.Comparison, Found.Tested, Found.Bound);
    WasUnequal = true;
  }

  /// `base + 3` as `base` and 3.
  static std::pair<NodeRef, Wide> splitOffset(const NodeRef &Expression) {
    const NodeRef N = bare(Expression);
    if (N->is(Kind::Binary, Op::Add) || N->is(Kind::Binary, Op::Sub))
      if (const std::optional<Wide> Offset = constantValue(N->child(1))) {
        const auto [Base, Inner] = splitOffset(N->child(0));
        return {Base, Inner + (N->Operator == Op::Add ? *Offset : -*Offset)};
      }
    return {N, 0};
  }

  /// The constant by which the bound exceeds the start: `for (j = i; j < i + 4; j++)`.
  std::optional<Wide> offsetOfBound(const Motion &Own) const {
    const auto Parts =
        analysis::headerOf(loop(Loop.Init, Loop.Condition, Loop.Increment, Loop.Body, LoopInfo{}));
    if (!Parts || !Parts->Start || Parts->Counter != Own.Var || !Own.Plain || Found.BoundMoves ||
        !sameType(Own.Var->Ty, Found.Tested->Ty))
      return std::nullopt;
    const auto [From, First] = splitOffset(Parts->Start);
    const auto [To, Last] = splitOffset(Found.Bound);
    return sameMeaning(From, To) ? std::optional(Last - First) : std::nullopt;
  }

  void readTrips(const Motion &Own) {
    Interval Gap = {Found.BoundRange.Low - Found.TestedRange.High,
                    Found.BoundRange.High - Found.TestedRange.Low};
    const std::optional<Wide> Offset = offsetOfBound(Own);
    const bool Ahead = Offset && (Found.Upward ? *Offset >= 0 : *Offset <= 0);
    if (Offset && (!Own.WrapsIn || Ahead))
      Gap = {*Offset, *Offset};
    else if (Found.isPointer() || Found.Comparison == Op::NotEqual)
      return;
    const Wide Distance = (Found.Upward ? Gap.High : -Gap.Low) + (Found.isInclusive() ? 1 : 0);
    const Wide Passes = Distance <= 0 ? 0 : (Distance + Found.Pace - 1) / Found.Pace;
    Found.MostTrips =
        std::max<Wide>(Passes - (Found.StepsFirst ? 1 : 0), 0) + (Loop.TestsFirst ? 0 : 1);
    // An unsigned `i + 4` may wrap, and then the loop does not run.
    const bool MayBeEmpty = Ahead && Own.WrapsIn && !Found.BoundRange.isPoint();
    if (Gap.isPoint() && !MayBeEmpty && !(WasUnequal && Distance % Found.Pace != 0))
      Found.Trips = Found.MostTrips;
  }

  const PlainLoop &Loop;
  const Context &Ctx;
  SteppingTest Header;
  TripCount Found;
  bool HasLabel = false;
  bool BoundWraps = false;
  bool WasUnequal = false;
};

/// The tests name the bound up to four times, which is tiresome for more than one operator.
bool isCostly(const NodeRef &Bound) {
  if (constantValue(Bound))
    return false;
  unsigned Cost = 0;
  forEach(Bound, [&](const NodeRef &N) {
    if (N->is(Kind::Call) && !N->Callee->Summary)
      Cost += 2;
    else if (N->is(Kind::Binary) || N->is(Kind::Conditional) || N->is(Kind::Opaque))
      Cost += constantValue(N) ? 0 : 1;
  });
  return Cost > 1;
}

} // namespace

std::variant<TripCount, Refusal> tripCountOf(const PlainLoop &Loop, const Context &Ctx) {
  try {
    return Counter(Loop, Ctx).count();
  } catch (Refusal &Why) {
    return std::move(Why);
  }
}

std::variant<TripCount, Refusal> countWithSavedBound(PlainLoop &Loop, const Context &Ctx) {
  auto Result = tripCountOf(Loop, Ctx);
  const auto *Count = std::get_if<TripCount>(&Result);
  if (!Count || Count->BoundMoves || Count->Trips || !isCostly(Count->Bound))
    return Result;
  const NodeRef Value = asWritten(Count->Bound);
  if (Value->Ty->Prefix.empty() || !Value->Ty->isScalar() ||
      asWritten(Loop.Condition)->is(Kind::Macro))
    return Result;
  const VariableRef Saved = newVariable("bound", withConst(Value->Ty, !Count->isPointer()));
  Loop.Condition =
      replace(Loop.Condition, [&](const NodeRef &N) { return N == Value ? read(Saved) : nullptr; });
  Loop.prepare(declare(Saved, Value));
  Loop.Trip = footprintOf(Loop.trip());
  return tripCountOf(Loop, Ctx);
}

} // namespace loopwright::transform
