// What a clause knows beside its loop.
#pragma once

#include "transform/Apply.h"

namespace loopwright::transform {

/// The clauses that hold for a whole directive.
struct Settings {
  bool RemainderFirst = false;
  bool RemainderUnrolled = false;
  bool Reassociate = false;
  /// From `reassociate(N)`; 0 if not given.
  unsigned Accumulators = 0;
  /// From `assume(multiple(N))`, for the directive's own loop.
  ir::Wide TripMultiple = 1;
  /// From `assume(EXPR)`: conditions that hold on entry to the directive's loop.
  ir::Nodes Assumed = {};
  bool AllDistinct = false;
  /// From `assume(noalias(a, b))`: each list names pointers that do not overlap each other.
  std::vector<std::vector<std::string>> Distinct = {};
};

struct Context {
  const ir::Scope &Around;
  const Options &Limits;
  /// The loop that the directive stands before.
  unsigned LoopId = 0;
  Settings Given = {};
  std::vector<std::string> Remarks = {};
  /// That loop while no clause has touched it, and so is entered as the source says; else null.
  ir::NodeRef Untouched = {};

  const ir::Dialect &dialect() const { return Around.dialect(); }
};

} // namespace loopwright::transform
