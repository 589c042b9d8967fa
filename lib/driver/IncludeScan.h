// Follows a file's includes by their text alone, through every arm of every `#if`. It costs far
// less than a parse, and it sees the arms that only the user's compiler takes.
#pragma once

#include "driver/Command.h"

#include <set>

namespace loopwright::driver {

struct Reach {
  /// The sources and the headers outside system folders, as the compiler would spell them.
  std::set<std::string> Files;
  /// One of them, or a flag, has a word that every directive needs.
  bool MentionsDirective = false;
  /// Not so if a macro names an included file.
  bool IsComplete = true;
};

Reach scanIncludes(const CompilerCall &Call, const Words &Sources, bool ForeignPragmas);

/// The `-iquote` and `-I` arguments that do not name a system folder.
std::vector<PathArgument> userDirectories(const CompilerCall &Call);

} // namespace loopwright::driver
