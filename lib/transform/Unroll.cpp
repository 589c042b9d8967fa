// `unroll(N)`: N copies of the body a trip.
//
//   for (int i = 0; i < n; i++)        int i = 0;
//     y[i] = x[i];                =>   for (; i < n - n % 2; i += 2) {
//                                        y[i] = x[i];
//                                        y[i + 1] = x[i + 1];
//                                      }
//                                      if (i < n) { y[i] = x[i]; i++; }
//
// A loop whose trips cannot be counted keeps its test between the copies and has no remainder.
// Only a body that cannot be copied, or a limit on growth, is a reason to refuse.
#include "analysis/Header.h"
#include "ir/Build.h"
#include "ir/Walk.h"
#include "transform/Accumulators.h"
#include "transform/Copies.h"
#include "transform/InOrder.h"
#include "transform/IteratorLoop.h"
#include "transform/Offsets.h"
#include "transform/Statements.h"
#include "transform/Tidy.h"
#include "transform/TripTests.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;

namespace {

/// The most iterations that an array subscripted by a counter has elements for. GCC warns about a
/// copy past that, though it never runs.
Wide tripsThatArraysAllow(const PlainLoop &Loop, unsigned Factor) {
  Wide Most = Factor;
  for (const NodeRef &Part : analysis::operandsOf(Loop.Increment, Op::Comma)) {
    const std::optional<analysis::Stepping> By = analysis::steppingOf(Part);
    if (!By || By->Step.value_or(0) == 0)
      continue;
    const Wide Pace = *By->Step < 0 ? -*By->Step : *By->Step;
    forEach(Loop.trip(), [&](const NodeRef &N) {
      // A member array of one element is the old way to write a flexible one.
      if (N->is(Kind::Subscript) && N->child(0)->Ty->Count.value_or(0) > 1 &&
          loadedVariable(N->child(1)) == By->Var)
        Most = std::min(Most, (*N->child(0)->Ty->Count + Pace - 1) / Pace);
    });
  }
  return std::max<Wide>(Most, 2);
}

class Unroller {
public:
  Unroller(PlainLoop Given, unsigned Factor, Context &Ctx)
      : Loop(std::move(Given)), Factor(Factor), Ctx(Ctx), Partial(Loop, Factor, Ctx) {}

  NodeRef run() {
    const bool Assumed = isAssumedOf(Loop, Ctx);
    if (Assumed && Ctx.Given.TripMultiple % Factor == 0)
      return withoutRemainder();
    const auto First = tripCountOf(Loop, Ctx);
    const auto *Count = std::get_if<TripCount>(&First);
    if (!Count) {
      const NodeRef Test = iteratorWillPass(Loop, Factor, Ctx.dialect());
      return Test && !Loop.Trip.Does.Convergent ? withIterator(Test)
                                                : withTests(std::get<Refusal>(First).Message);
    }
    Loop = withStepsInHeader(std::move(Loop));
    if ((Loop.TestsFirst || Count->Trips) &&
        tripsDivide(*Count, Factor, Assumed ? Ctx.Given.Assumed : Nodes{}))
      return withoutRemainder();
    if (Loop.Trip.Does.Convergent)
      return withTests("threads must reach a call in the body together");
    if (!willPass(*Count, Factor, Ctx.dialect()))
      return withTests("the counter's type has no room for a whole trip");

    const TripCount Saved = std::get<TripCount>(countWithSavedBound(Loop, Ctx));
    if (Ctx.Given.RemainderFirst && Saved.EndsOrRunsOn && Loop.TestsFirst)
      return withProlog(Saved);
    return withEpilog(wholeTripTest(Saved, Factor, Ctx.dialect()), Saved);
  }

private:
  /// The main loop with its accumulators around it.
  Nodes accumulating(Nodes Statements) const {
    return {Partial.declarations(), sequence(std::move(Statements)), Partial.total()};
  }

  NodeRef withTests(const std::string &Why) {
    Ctx.Remarks.push_back("the exit test stays between the copies: " + Why);
    // A `continue` may as well start the next trip, unless threads must stay in step.
    NodeRef Body =
        Loop.Trip.Does.Convergent ? selfContained(Loop.Body) : withoutContinue(Loop.Body);
    if (!Body)
      Body = Loop.Body;
    Nodes Statements;
    for (unsigned Copy = 0; Copy < Factor; ++Copy) {
      if (Copy != 0 && Loop.Increment)
        Statements.push_back(evaluate(Loop.Increment));
      if (Copy != 0 && Loop.Condition && constantValue(Loop.Condition).value_or(0) == 0)
        Statements.push_back(breakUnless(Loop.Condition));
      Statements.push_back(copyOf(Partial.inCopy(Body, Copy), Copy == 0));
    }
    return Loop.assemble(accumulating({Loop.rest(Piece::Main, block(std::move(Statements)))}));
  }

  /// A main loop with no test between the copies. Without a Test it has the loop's own.
  NodeRef mainLoop(const Offsets &Counters, const NodeRef &Test) const {
    const NodeRef Body = selfContained(Loop.Body);
    Nodes Statements;
    for (unsigned Copy = 0; Copy < Factor; ++Copy) {
      if (Copy != 0)
        Statements.push_back(Counters.between());
      if (Copy != 0 || (Test && Loop.TestsFirst))
        Statements.push_back(discard(Loop.Condition));
      Statements.push_back(copyOf(Counters.inCopy(Partial.inCopy(Body, Copy), Copy), Copy == 0));
    }
    if (!Test && !Loop.TestsFirst)
      return Loop.rest(Piece::Main, block(std::move(Statements)));
    if (!Loop.TestsFirst)
      Statements.push_back(discard(Loop.Condition));
    return Loop.piece(Piece::Main, Test ? Test : Loop.Condition, Counters.afterTrip(),
                      block(std::move(Statements)));
  }

  Nodes dividingLoop() const { return accumulating({mainLoop(Offsets(Loop, Factor, Ctx), {})}); }

  NodeRef withoutRemainder() const { return Loop.assemble(dividingLoop()); }

  /// The iterations left over, where their number is known.
  NodeRef knownRemainder(Wide Iterations, bool EndsLoop = false) const {
    const NodeRef Body = selfContained(Loop.Body);
    Nodes Statements;
    for (Wide Index = 0; Index < Iterations; ++Index) {
      if (Loop.TestsFirst)
        Statements.push_back(discard(Loop.Condition));
      Statements.push_back(copyOf(Body, false));
      const NodeRef Step =
          EndsLoop && Index + 1 == Iterations ? Loop.lastIncrement() : Loop.Increment;
      Statements.push_back(discard(Loop.TestsFirst ? Step : Loop.Condition));
    }
    return sequence(std::move(Statements));
  }

  bool isStraight(const TripCount &Count) const {
    return Ctx.Given.RemainderUnrolled || (Factor == 2 && Loop.TestsFirst) ||
           (Count.Trips && *Count.Trips % Factor == 1);
  }

  /// A compiler does well to unroll a remainder whose length it knows.
  static NodeRef cold(const NodeRef &Remainder, const TripCount &Count) {
    return Count.Trips ? Remainder : markedCold(Remainder);
  }

  NodeRef epilog(const TripCount &Count) const {
    if (!isStraight(Count))
      return cold(Loop.rest(Piece::Remainder, duplicate(Loop.Body)), Count);
    if (Count.Trips)
      return catchingBreaks(sequence({knownRemainder(*Count.Trips % Factor, true),
                                      discard(Loop.TestsFirst ? Loop.Condition : nullptr)}));
    // The main loop of a `do` leaves it at least one iteration.
    return lastIterations(Loop, Loop.TestsFirst ? Factor - 1 : Factor, Count.Ends,
                          Piece::Remainder);
  }

  NodeRef withIterator(const NodeRef &Test) const { return withEpilog({Test}, TripCount{}); }

  NodeRef withEpilog(const TripTest &Test, const TripCount &Count) const {
    if (Ctx.Given.RemainderFirst)
      Ctx.Remarks.emplace_back(
          "the remainder runs last, as the trip count is not known before the loop");
    const Offsets Counters(Loop, Factor, Ctx);
    const bool StillHolds =
        Count.StepsLast && (Test.HoldsThroughout || Counters.leavesAlone(Test.Condition));
    WatchedPiece Main = watchBreaks(mainLoop(Counters, Test.Condition), StillHolds);
    Main.Statements = accumulating(std::move(Main.Statements));
    Main.continueWith(epilog(Count));
    return Loop.assemble({Test.Limit, sequence(std::move(Main.Statements))});
  }

  NodeRef withProlog(const TripCount &Count) const {
    const NodeRef Main = unbraced(sequence(dividingLoop()));
    const NodeRef Odd = hasOddTrips(Count, Factor, Ctx.dialect());
    if (!isStraight(Count)) {
      const NodeRef Step = discard(Loop.Condition);
      const NodeRef Body = duplicate(Loop.Body);
      WatchedPiece Prolog =
          watchBreaks(cold(Loop.piece(Piece::Remainder, Odd, Loop.Increment,
                                      isEmpty(Step) ? Body : block({Step, unbraced(Body)})),
                           Count),
                      Count.StepsLast);
      Prolog.continueWith(Main);
      return Loop.assemble(std::move(Prolog.Statements));
    }
    Nodes Statements;
    if (Count.Trips)
      Statements.push_back(knownRemainder(*Count.Trips % Factor));
    for (unsigned Index = 1; Index < Factor && !Count.Trips; ++Index)
      Statements.push_back(ifThen(Odd, block({knownRemainder(1)})));
    Statements.push_back(Main);
    return Loop.assemble({catchingBreaks(sequence(std::move(Statements)))});
  }

  PlainLoop Loop;
  unsigned Factor;
  Context &Ctx;
  Accumulators Partial;
};

} // namespace

NodeRef unroll(const NodeRef &Loop, unsigned Factor, Context &Ctx) {
  if (Factor <= 1)
    return Loop;
  // Inner directives may have left a body so large that analysing it takes long.
  checkGrowth(Loop, Loop->body(), 2, Ctx);
  const std::size_t RemarksBefore = Ctx.Remarks.size();
  PlainLoop Plain = plainLoopOf(Loop, Ctx);
  if (!Plain.TestsFirst && constantValue(Plain.Condition) == 0)
    return unrollFully(Loop, Ctx);
  const auto Count = tripCountOf(Plain, Ctx);
  const auto *Known = std::get_if<TripCount>(&Count);
  if (Known && Known->MostTrips && *Known->MostTrips < Factor && Factor <= Ctx.Limits.MaxFactor) {
    Ctx.Remarks.resize(RemarksBefore);
    Ctx.Remarks.push_back("unrolled fully, as the loop runs at most " +
                          toString(*Known->MostTrips) + " times");
    return unrollFully(Loop, Ctx);
  }
  checkGrowth(Plain, Factor, Ctx);
  if (const Wide Allowed = tripsThatArraysAllow(Plain, Factor); Allowed < Factor) {
    Factor = static_cast<unsigned>(Allowed);
    Ctx.Remarks.push_back("unrolled by " + toString(Allowed) +
                          ", as an array in the body has no elements for more");
  }
  return Unroller(std::move(Plain), Factor, Ctx).run();
}

} // namespace loopwright::transform
