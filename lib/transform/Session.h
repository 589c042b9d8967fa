// Applies the directives that act on one nest together, so that they share one guard.
#pragma once

#include "transform/Clauses.h"

namespace loopwright::transform {

struct Step {
  /// Which of the region's requests this is.
  std::size_t Request = 0;
  std::vector<directive::Clause> Clauses;
  LoopIds Ids;
  /// It stands before the nest's outermost loop.
  bool Outermost = true;
  Context Ctx;
};

/// A refusal, and the step that is to blame.
struct Blame {
  std::size_t Step = 0;
  ir::Refusal Why;
};

struct Applied {
  ir::NodeRef Statement;
  std::string Guard;
  /// For each step.
  std::vector<std::vector<std::string>> Remarks;
  unsigned TestsRemoved = 0;
};

Engine engineOf(const std::vector<directive::Clause> &Clauses);

/// The loops with the steps applied in their order. Clauses that keep the order of operations wait
/// until the others are done, which gives the same code from simpler nests. Afterwards sees the
/// rewritten code without the original. Prepared may be the nest of an earlier call. Throws Blame.
Applied applySteps(const ir::NodeRef &Loops, std::vector<Step> Steps,
                   llvm::function_ref<ir::NodeRef(const ir::NodeRef &)> Afterwards,
                   const Nest *Prepared = nullptr);

} // namespace loopwright::transform
