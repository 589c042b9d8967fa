// From compile commands to edits, in one call.
#pragma once

#include "driver/Command.h"
#include "driver/Result.h"
#include "driver/Settings.h"

namespace loopwright::driver {

/// Told that a unit is finished, and how many are. Never called from two threads at once.
using Progress = std::function<void(const Command &Unit, std::size_t Finished)>;

/// Parses the units in parallel, rewrites their loops and merges the edits. It writes no file, and
/// the result does not depend on the number of threads. Throws a Failure.
Result rewrite(const std::vector<Command> &Units, const Settings &Asked, const Progress &Tell = {});

} // namespace loopwright::driver
