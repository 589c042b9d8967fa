// Groups the marked loops into regions, and lifts each.
#pragma once

#include "frontend/Sites.h"

namespace loopwright::frontend {

void addRegions(const std::shared_ptr<Unit> &Shared, const Sites &Loops, Findings &Into);

} // namespace loopwright::frontend
