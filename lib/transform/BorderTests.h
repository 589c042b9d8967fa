// Finds the tests in a loop's body that its counter decides, and takes them out.
#pragma once

#include "transform/Nest.h"

namespace loopwright::transform {

struct Interior {
  /// The body where all of Conditions are at least zero.
  ir::NodeRef Body;
  /// Each is linear in the counter, and can be evaluated before the loop.
  std::vector<analysis::Poly> Conditions = {};
  std::vector<std::string> Removed = {};
  std::vector<std::string> Kept = {};
};

/// Picks for each test the outcome that it has away from the borders.
Interior findInterior(const Target &Loop);

/// The body without the tests on the counter that this part of the range decides.
Interior decideTests(const Target &Loop, const analysis::Range &Part);

/// Where an inner loop does nothing unless a test on its own counter holds, and that test depends
/// on the outer counter too, the test becomes the inner loop's bounds.
ir::NodeRef tightenInnerLoops(const ir::NodeRef &Body, const analysis::Site &Inside);

} // namespace loopwright::transform
