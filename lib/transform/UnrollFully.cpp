// `unroll(full)`: no loop is left.
//
//   for (int gap = 4; gap > 0; gap >>= 1)        x ^= x >> 4;
//     x ^= x >> gap;                        =>   x ^= x >> 2;
//                                                x ^= x >> 1;
//
// The trip count, or a limit on it, must be a constant. Tests that a limit leaves open stay. The
// counter stays a variable where a literal would mean something else or draw a warning.
#include "analysis/Header.h"
#include "ir/Build.h"
#include "ir/Walk.h"
#include "transform/Accumulators.h"
#include "transform/Copies.h"
#include "transform/InOrder.h"
#include "transform/Literals.h"
#include "transform/Statements.h"
#include "transform/Tidy.h"
#include "transform/TripCount.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;
using analysis::footprintOf;

namespace {

/// What is known of one iteration before the program runs.
struct Forecast {
  /// What is left of the condition before it, and whether that may fail.
  NodeRef Test;
  bool MayFail = false;
  /// Of the variables that the increment writes.
  Constants Values = {};
};

struct Schedule {
  std::vector<Forecast> Iterations;
  /// What is left of the condition that ends the loop.
  NodeRef LastTest;
  Constants LastValues;
};

Constants valuesOf(const analysis::Variables &Counters, const Intervals &Facts) {
  Constants Values;
  for (const VariableRef &Var : Counters)
    if (Var->Ty->is(TypeKind::Integer))
      if (const Interval Range = Facts.of(read(Var)); Range.isPoint())
        Values[Var] = Range.Low;
  return Values;
}

[[noreturn]] void refuseUnbounded(const PlainLoop &Loop,
                                  const std::variant<TripCount, Refusal> &Count,
                                  const Context &Ctx) {
  if (const auto *Known = std::get_if<TripCount>(&Count); Known && Known->Trips)
    checkGrowth(Loop, *Known->Trips, Ctx);
  Refusal Why = {Reason::NotCounted,
                 "the trip count is not a constant, and nothing limits it to " +
                     toString(Ctx.Limits.MaxFactor) + " or less",
                 placeOf(Loop.Condition ? Loop.Condition : Loop.Source)};
  if (const auto *Cause = std::get_if<Refusal>(&Count))
    Why.Notes.push_back({Cause->Where, Cause->Message});
  if (Loop.Trip.Does.HiddenText)
    Why = std::get<Refusal>(Count);
  refuseHeader(Loop, std::move(Why));
}

Schedule scheduleOf(const PlainLoop &Loop, const analysis::Variables &Counters,
                    const Context &Ctx) {
  const auto Count = tripCountOf(Loop, Ctx);
  const auto *Known = std::get_if<TripCount>(&Count);
  if (Known && Known->Trips)
    checkGrowth(Loop, *Known->Trips, Ctx);
  Intervals Facts = factsOnEntry(Loop, Ctx);
  Schedule Plan;
  for (Wide Index = 0;; ++Index) {
    const NodeRef Condition = Loop.TestsFirst || Index != 0 ? Loop.Condition : nullptr;
    Plan.LastValues = valuesOf(Counters, Facts);
    const auto [Holds, Left] = Facts.pass(Condition);
    if (Holds == false || (Known && Known->MostTrips == Index)) {
      Plan.LastTest = Left;
      return Plan;
    }
    if (Index == Ctx.Limits.MaxFactor)
      refuseUnbounded(Loop, Count, Ctx);
    Plan.Iterations.push_back(
        {Left, !Holds && !(Known && Known->Trips), valuesOf(Counters, Facts)});
    Facts.run(Loop.Body);
    Facts.run(Loop.Increment);
  }
}

Iteration iterationOf(const Forecast &Known, const NodeRef &Test, const NodeRef &Copy,
                      const NodeRef &Increment) {
  return {Known.MayFail ? Test : nullptr,
          {discard(Known.MayFail ? nullptr : Test), Copy, discard(Increment)}};
}

std::size_t countOuterLabels(const NodeRef &Code) {
  std::set<VariableRef> Labels;
  forEach(Code, [&](const NodeRef &N) {
    if (N->is(Kind::Goto))
      Labels.insert(N->Var);
  });
  forEach(Code, [&](const NodeRef &N) {
    if (N->is(Kind::Label))
      Labels.erase(N->Var);
  });
  return Labels.size();
}

/// The init without the parts that only give the counters their first values; empty if those
/// cannot be taken out.
std::optional<Nodes> initWithout(const PlainLoop &Loop, const analysis::Variables &Counters) {
  Nodes Kept;
  for (const NodeRef &Part : analysis::partsOfInit(Loop.Init)) {
    const bool Declares = Part->is(Kind::Declare);
    const NodeRef Store = Part->is(Kind::Evaluate) ? bare(Part->child(0)) : Part;
    const VariableRef Var = Store->is(Kind::Assign) ? namedVariable(Store->child(0))
                            : Declares              ? Part->Var
                                                    : nullptr;
    if (Counters.contains(Var) && !Store->Children.empty() &&
        analysis::isPure(Store->Children.back()))
      continue;
    if (llvm::any_of(Counters, [&](const VariableRef &One) { return mentions(Part, One); }) ||
        (Declares && Part->Var->Ty->Prefix.empty()))
      return std::nullopt;
    Kept.push_back(Part);
  }
  return Kept;
}

/// Whether the increment does nothing but set these variables, which nothing else sets or sees.
bool areCountersPrivate(const PlainLoop &Loop, const analysis::Variables &Counters,
                        const Schedule &Plan, const Context &Ctx) {
  const analysis::Footprint Step = footprintOf(Loop.Increment);
  const bool MayStop = Loop.mayLeaveEarly() ||
                       llvm::any_of(Plan.Iterations, [](const Forecast &F) { return F.MayFail; });
  return !Counters.empty() && !Step.Does.any() && Step.Stores.empty() &&
         Plan.LastValues.size() == Counters.size() && !sideEffectsOf(Plan.LastTest) &&
         llvm::all_of(Counters, [&](const VariableRef &Var) {
           return !Var->Escapes && takesValue(Loop.Body, Var, Ctx.dialect()) &&
                  takesValue(Loop.Condition, Var, Ctx.dialect()) &&
                  !(MayStop && isSeenAfter(Var, Loop, Ctx));
         });
}

/// The copies with literals for the counters; null where that is not the same.
NodeRef withLiteralCounters(PlainLoop Loop, const analysis::Variables &Counters,
                            const Schedule &Plan, const Accumulators &Partial, const Context &Ctx) {
  const std::optional<Nodes> Init = initWithout(Loop, Counters);
  if (!Init || !areCountersPrivate(Loop, Counters, Plan, Ctx))
    return nullptr;
  std::vector<Iteration> Iterations;
  for (const Forecast &Known : Plan.Iterations) {
    const auto Index = static_cast<unsigned>(Iterations.size());
    const NodeRef Body =
        withLiterals(Partial.inCopy(Loop.Body, Index), Known.Values, Ctx.dialect());
    const NodeRef Test =
        Known.Test ? withLiterals(Known.Test, Known.Values, Ctx.dialect()) : nullptr;
    if (Known.Values.size() != Counters.size() || !Body || (Known.Test && !Test))
      return nullptr;
    const NodeRef Tidied = dropUnusedLocals(single(Body), Loop.Body);
    Iterations.push_back(iterationOf(Known, Test, copyOf(selfContained(Tidied), Index == 0), {}));
    if (alwaysJumps(Tidied) && !footprintOf(Tidied).Continue)
      break;
  }
  Nodes Pieces = {Partial.declarations(), straightLine(Iterations, nullptr), Partial.total()};
  // A label after the loop must not lose its last `goto`.
  if (countOuterLabels(sequence(Pieces)) != countOuterLabels(Loop.Body))
    return nullptr;
  const analysis::Variables Declared = footprintOf(Loop.Init).Declared;
  for (const VariableRef &Var : Counters)
    if (!Declared.contains(Var) || Var->Borrowed)
      Pieces.push_back(Declared.contains(Var)
                           ? declare(Var, literal(Plan.LastValues.at(Var), Var->Ty))
                           : evaluate(assign(name(Var), number(Plan.LastValues.at(Var), Var->Ty))));
  Loop.Init = Init->empty() ? nullptr : sequence(*Init);
  return Loop.assemble(std::move(Pieces));
}

NodeRef withVariableCounters(const PlainLoop &Loop, const Schedule &Plan,
                             const Accumulators &Partial) {
  const NodeRef Body = selfContained(Loop.Body);
  std::vector<Iteration> Iterations;
  for (const Forecast &Known : Plan.Iterations) {
    const auto Index = static_cast<unsigned>(Iterations.size());
    const bool Last = &Known == &Plan.Iterations.back();
    Iterations.push_back(iterationOf(Known, Known.Test,
                                     copyOf(Partial.inCopy(Body, Index), Index == 0),
                                     Last ? Loop.lastIncrement() : Loop.Increment));
  }
  NodeRef Copies = straightLine(Iterations, discard(Plan.LastTest));
  // The only copy of a loop that never runs keeps the labels and functions that it names in use.
  if (Iterations.empty() && (Loop.Trip.Exit || Loop.Trip.Does.any()))
    Copies = straightLine({{Loop.Condition, {copyOf(Body, true)}}}, nullptr);
  return Loop.assemble({Partial.declarations(), Copies, Partial.total()});
}

} // namespace

NodeRef unrollFully(const NodeRef &Loop, Context &Ctx) {
  const PlainLoop Plain = plainLoopOf(Loop, Ctx);
  const analysis::Variables Counters = footprintOf(Plain.Increment).Written;
  const Schedule Plan = scheduleOf(Plain, Counters, Ctx);
  checkGrowth(Plain, Plan.Iterations.size(), Ctx);
  const Accumulators Partial(Plain, static_cast<unsigned>(Plan.Iterations.size()), Ctx);
  NodeRef Result = withLiteralCounters(Plain, Counters, Plan, Partial, Ctx);
  if (!Result)
    Result = withVariableCounters(Plain, Plan, Partial);
  return dropUnusedLocals(Result, Loop);
}

} // namespace loopwright::transform
