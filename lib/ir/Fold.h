// Merges the constants that meet when a value takes a variable's place.
#pragma once

#include "ir/Node.h"

namespace loopwright::ir {

/// The same value of the same type, with no overflow that N lacks: `(i + 1) + 2` gives `i + 3`,
/// `2 * 4` gives `8` and `0 + j` gives `j`. Named constants stay. Looks at the top node only.
NodeRef foldOffsets(const NodeRef &N);

} // namespace loopwright::ir
