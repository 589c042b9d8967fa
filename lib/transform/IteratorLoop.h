// Counts the trips of a loop over a random-access iterator of the standard library, whose
// operators are known to run none of the user's code.
#pragma once

#include "transform/PlainLoop.h"

namespace loopwright::transform {

/// `end - it >= Passes` for a loop `for (...; it != end; ++it)` that changes neither otherwise.
/// Null for any other loop.
ir::NodeRef iteratorWillPass(const PlainLoop &Loop, unsigned Passes, const ir::Dialect &Language);

} // namespace loopwright::transform
