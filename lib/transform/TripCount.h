// Shows that the trips left in a loop can be told from its counter and its bound.
#pragma once

#include "transform/PlainLoop.h"

namespace loopwright::transform {

/// The condition is `Tested Comparison Bound`, and each trip brings the two closer by Pace.
struct TripCount {
  ir::NodeRef Tested;
  /// `!=` only where the counter may have to wrap to reach the bound.
  ir::Op Comparison = ir::Op::Less;
  ir::NodeRef Bound;
  /// That comparison, without a step that the loop's own condition may have.
  ir::NodeRef InRange;
  bool Upward = true;
  /// 0 if it is known only at run time, as Stride.
  ir::Wide Pace = 0;
  ir::NodeRef Stride;
  /// The bound is a second counter, which comes the other way.
  bool BoundMoves = false;
  /// The condition sees the counter only after this iteration's step: `while (--n)`.
  bool StepsFirst = false;
  /// Only the increment steps, so a `break` leaves the counter as the iteration found it.
  bool StepsLast = false;
  /// The counter wraps at this width; 0 if it cannot.
  unsigned WrapBits = 0;

  /// For integers: at the loop's entry, and the bound's while it does not move.
  Interval TestedRange;
  Interval BoundRange;

  /// The loop ends where the distance says. Otherwise the counter may pass the bound and go on.
  bool Ends = false;
  /// It ends there, or its condition never fails.
  bool EndsOrRunsOn = false;
  /// The number of iterations, and a limit on it, apart from early exits.
  std::optional<ir::Wide> Trips;
  std::optional<ir::Wide> MostTrips;

  bool isPointer() const { return Tested->Ty->is(ir::TypeKind::Pointer); }
  bool isInclusive() const {
    return Comparison == ir::Op::LessEqual || Comparison == ir::Op::GreaterEqual;
  }
};

/// The refusal says why the loop is not counted.
std::variant<TripCount, ir::Refusal> tripCountOf(const PlainLoop &Loop, const Context &Ctx);

/// The same, after putting a bound that is costly to compute into a local.
std::variant<TripCount, ir::Refusal> countWithSavedBound(PlainLoop &Loop, const Context &Ctx);

} // namespace loopwright::transform
