// The body of a vectorised loop, for several iterations at once.
#pragma once

#include "transform/Lanes.h"
#include "transform/Vectors.h"

namespace loopwright::transform {

struct Widened {
  ir::NodeRef Body;
  /// They start and finish the partial sums, around the loop.
  ir::Nodes Before;
  ir::Nodes After;
  /// The size of the widest lane; 0 if nothing became a vector.
  std::uint64_t Widest = 0;
  /// A statement of the innermost loops that runs lane by lane, if all of them do.
  ir::NodeRef Scalar;
};

struct WidenRequest {
  const Target &Loop;
  const analysis::Dependences &Order;
  /// The statements that the lanes must run one after the other.
  const std::set<analysis::Path> &Sequential;
  const std::vector<Partial> &Partials;
  Vectors &Types;
};

Widened widen(const WidenRequest &Request, unsigned VectorCount, unsigned LaneCount);

} // namespace loopwright::transform
