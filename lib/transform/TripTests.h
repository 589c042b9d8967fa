// Writes the conditions that look ahead in a counted loop. They are pure, none of their parts can
// overflow, and they hold for any value that the counter has at the top of an iteration.
#pragma once

#include "transform/TripCount.h"

namespace loopwright::transform {

/// Holds only if the loop's next Passes tests will. Null if the types leave no room for so many.
ir::NodeRef willPass(const TripCount &Count, ir::Wide Passes, const ir::Dialect &Language);

/// The condition of a loop that starts at the entry and takes Factor iterations a trip.
struct TripTest {
  /// Null as for willPass.
  ir::NodeRef Condition;
  /// A declaration that it needs, or null.
  ir::NodeRef Limit = {};
  /// It is true for every value that the counter has within a trip, and not only for the first.
  bool HoldsThroughout = false;
};
TripTest wholeTripTest(const TripCount &Count, unsigned Factor, const ir::Dialect &Language);

/// Holds while the iterations left are not a multiple of Factor. Needs EndsOrRunsOn.
ir::NodeRef hasOddTrips(const TripCount &Count, unsigned Factor, const ir::Dialect &Language);

/// Whether the iterations are known to be a multiple of Factor, given these true conditions.
bool tripsDivide(const TripCount &Count, unsigned Factor, const ir::Nodes &Assumed);

} // namespace loopwright::transform
