// `peel(N, M)`: the first N and the last M iterations stand outside the loop.
//
//   for (i = 0; i < n; i++)        i = 0;
//     f(i);                   =>   if (i < n) {
//                                    f(i); i++;
//                                    for (; i < n && n - i > 1; i++) f(i);
//                                    if (i < n) { f(i); i++; }
//                                  }
//
// The first iterations of any loop can be peeled, the last only those of a counted one.
#include "ir/Build.h"
#include "transform/Copies.h"
#include "transform/InOrder.h"
#include "transform/Statements.h"
#include "transform/Tidy.h"
#include "transform/TripTests.h"

namespace loopwright::transform {

using namespace ir;

namespace {

TripCount countForLast(PlainLoop &Loop, const Context &Ctx) {
  if (Loop.Trip.Does.Convergent)
    refuse(Reason::SideEffect, Loop.Trip.FirstEffect,
           "threads must reach a call in the body together, which peeling the end could prevent");
  auto Count = countWithSavedBound(Loop, Ctx);
  if (auto *Why = std::get_if<Refusal>(&Count)) {
    Why->Message = "the last iterations cannot be told in advance: " + Why->Message;
    refuseHeader(Loop, std::move(*Why));
  }
  return std::get<TripCount>(std::move(Count));
}

/// The loop from an iteration's top, with its last iterations peeled.
NodeRef withLastPeeled(const PlainLoop &Loop, const TripCount &Count, unsigned Last,
                       const Context &Ctx) {
  // The test of a `do` comes after an iteration, and so vouches for one more.
  const NodeRef Test = willPass(Count, Loop.TestsFirst ? Last + 1 : Last, Ctx.dialect());
  const NodeRef Tail = lastIterations(Loop, Last, Count.Ends, Piece::Border);
  if (!Test)
    return Tail;
  const NodeRef Step = sideEffectsOf(Loop.Condition);
  NodeRef Body = Loop.Body;
  if (Step && Loop.TestsFirst)
    Body = block({evaluate(Step), unbraced(Body)});
  WatchedPiece Main =
      watchBreaks(Loop.piece(Piece::Main, Test, Loop.TestsFirst ? Loop.Increment : Step, Body),
                  Count.StepsLast);
  Main.continueWith(Tail);
  return unbraced(sequence(std::move(Main.Statements)));
}

} // namespace

NodeRef peel(const NodeRef &Loop, unsigned First, unsigned Last, Context &Ctx) {
  if (First == 0 && Last == 0)
    return Loop;
  PlainLoop Plain = plainLoopOf(Loop, Ctx);
  checkGrowth(Plain, Wide{First} + Last, Ctx);
  std::optional<TripCount> Count;
  if (Last != 0)
    Count = countForLast(Plain, Ctx);

  Intervals Facts = factsOnEntry(Plain, Ctx);
  const NodeRef Body = selfContained(Plain.Body);
  std::vector<Iteration> Iterations;
  for (unsigned Index = 0; Index < First; ++Index) {
    const NodeRef Condition = Plain.TestsFirst || Index != 0 ? Plain.Condition : nullptr;
    const auto [Holds, Left] = Facts.pass(Condition);
    if (Holds == false && Index != 0)
      return Plain.assemble({straightLine(Iterations, discard(Left))});
    const bool Known = Holds == true;
    Iterations.push_back(
        {Known ? nullptr : Condition,
         {discard(Known ? Left : nullptr), copyOf(Body, false), discard(Plain.Increment)}});
    Facts.run(Plain.Body);
    Facts.run(Plain.Increment);
  }

  if (First != 0 && !Plain.TestsFirst) {
    // What is left of a `do` is a `while`, whose test sees the body's step at once.
    Plain.TestsFirst = true;
    if (Count && !steppingTestOf(Plain.Condition).Step)
      Count->StepsFirst = false;
  }
  if (Intervals Next = Facts; First != 0 && Next.pass(Plain.Condition).Holds == false)
    return Plain.assemble({straightLine(Iterations, discard(Plain.Condition))});
  const NodeRef Rest =
      Count ? withLastPeeled(Plain, *Count, Last, Ctx) : Plain.rest(Piece::Main, Plain.Body);
  return Plain.assemble({straightLine(Iterations, Rest)});
}

} // namespace loopwright::transform
