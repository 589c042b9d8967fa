// The values that a counted loop's counter takes.
#pragma once

#include "analysis/Formula.h"

namespace loopwright::analysis {

struct Range {
  ir::VariableRef Counter;
  Poly First;
  /// Never reached: the counter stays below it, or above it if Step is negative.
  Poly Limit;
  Wide Step = 1;
  /// The user assumes that its iterations do not depend on each other.
  bool Independent = false;

  Wide direction() const { return Step > 0 ? 1 : -1; }
  Wide stride() const { return Step * direction(); }
  Poly counter() const { return Poly::of(Counter); }
  /// How far B lies beyond A, in the loop's direction.
  Poly distance(const Poly &A, const Poly &B) const { return (B - A) * direction(); }
  Poly earlier(const Poly &A, const Poly &B) const { return Step > 0 ? minOf(A, B) : maxOf(A, B); }
  Poly later(const Poly &A, const Poly &B) const { return Step > 0 ? maxOf(A, B) : minOf(A, B); }

  /// At least zero if the loop runs.
  Poly runs() const { return distance(First, Limit) - 1; }
  /// The next three are right only if it runs.
  Poly trips() const { return ceilDiv(distance(First, Limit), stride()); }
  Poly last() const { return First + (trips() - 1) * Step; }
  /// The counter's largest or smallest value.
  Poly extreme(bool Largest) const { return Largest == (Step > 0) ? last() : First; }
  /// The number of the current iteration, from 0.
  Poly iteration() const { return floorDiv(distance(First, counter()), stride()); }
  /// The first value in step with the counter that is not before Position.
  Poly aligned(const Poly &Position) const {
    return First + ceilDiv(distance(First, Position), stride()) * Step;
  }
  /// The counter's value after the loop.
  Poly exit() const { return aligned(later(First, Limit)); }

  /// What is known of the counter inside the loop.
  Formula inside() const;
  /// A constant that the trip count never exceeds, where the form of the bounds shows one.
  std::optional<Wide> maxTrips() const;
  bool dependsOn(const ir::VariableRef &Var) const {
    return First.dependsOn(Var) || Limit.dependsOn(Var);
  }
  Range between(const Poly &From, const Poly &To) const {
    return {Counter, From, To, Step, Independent};
  }
};

/// A loop over the range, whose header has exact bounds. It declares the counter if Declares.
ir::NodeRef loopOver(const Range &Values, ir::NodeRef Body, ir::LoopInfo Info,
                     bool Declares = true);

} // namespace loopwright::analysis
