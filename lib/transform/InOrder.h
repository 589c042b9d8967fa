// The clauses that keep the order of all operations, and so take any loop. Each returns the
// statement that replaces the loop, in which the loop that later clauses act on keeps its Id and
// the role Main, or throws a Refusal.
#pragma once

#include "transform/Context.h"

namespace loopwright::transform {

/// With `reassociate`, reductions get several accumulators.
ir::NodeRef unroll(const ir::NodeRef &Loop, unsigned Factor, Context &Ctx);
ir::NodeRef unrollFully(const ir::NodeRef &Loop, Context &Ctx);
ir::NodeRef peel(const ir::NodeRef &Loop, unsigned First, unsigned Last, Context &Ctx);
ir::NodeRef unswitch(const ir::NodeRef &Loop, Context &Ctx);

} // namespace loopwright::transform
