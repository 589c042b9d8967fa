// The driver of one function.
#pragma once

#include "oracle/Harness.h"

namespace loopwright::oracle {

/// Defines `lw_drive_N`, and the imports that are not yet in Defined. Fills in the target's sites.
std::string writeDriver(Target &Subject, std::size_t Number, const HarnessOptions &Options,
                        std::set<std::string> &Defined);

} // namespace loopwright::oracle
