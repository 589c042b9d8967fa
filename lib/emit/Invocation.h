// Finds out whether a macro's invocation can still express its changed meaning.
#pragma once

#include "ir/Written.h"

namespace loopwright::emit {

/// One use for each argument that has changed, in the order of the text; Enclosed if all of its
/// uses are. Empty if the invocation cannot be kept.
std::optional<std::vector<ir::ArgumentUse>> changedArguments(const ir::Node &Invocation);

} // namespace loopwright::emit
