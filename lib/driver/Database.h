// Finds out how the user's files are compiled.
#pragma once

#include "driver/Command.h"

#include <optional>

namespace loopwright::driver {

struct Selection {
  /// Empty: all that the database has.
  Words Files = {};
  /// `-p`: a build folder or the database itself.
  std::string Database = {};
  /// What follows `--`. Without Database, no database is then looked for.
  std::optional<Words> Flags = {};
  /// Tells the target, where no database names a compiler.
  std::string Compiler = {};
};

/// One command for each configuration of each file. Throws a Failure.
std::vector<Command> commandsFor(const Selection &Wanted);

} // namespace loopwright::driver
