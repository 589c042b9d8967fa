// Runs Clang on one translation unit, as the user's compiler would see it.
#pragma once

#include "driver/Result.h"
#include "driver/Settings.h"
#include "driver/Toolchain.h"

namespace loopwright::driver {

struct Parsed {
  Plan Planned = {};
  /// Clang's errors as text. If there are any, there is no plan.
  std::string Errors = {};
  std::map<std::string, bool> Entered = {};
};

/// Never throws, and may be called from several threads.
Parsed parse(const Command &Unit, const Toolchain &Compiler, const Settings &Asked);

} // namespace loopwright::driver
