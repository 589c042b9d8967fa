// The command's subcommands and options.
#pragma once

#include "driver/Job.h"

namespace loopwright::tool {

struct Invocation {
  /// Returns the exit status.
  int (*Run)(const driver::Job &) = nullptr;
  driver::Job Asked = {};
};

/// The arguments do not include the program's name. Throws a Failure.
Invocation parseCommandLine(driver::Words Arguments);

} // namespace loopwright::tool
