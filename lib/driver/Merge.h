// Joins what several translation units, or several inclusions of a header, want done.
#pragma once

#include "driver/Result.h"

namespace loopwright::driver {

/// One change for each region, in the order of the file. Where the wishes for a piece of text
/// differ, no one text is known to be right for all, so its directives are refused as a conflict.
std::vector<Change> reconcile(std::vector<Change> Changes);

/// Throws a Failure if two units saw different contents of one file.
Result merge(std::vector<Plan> Units);

} // namespace loopwright::driver
