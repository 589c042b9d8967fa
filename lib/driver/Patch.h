// Edits in the forms that other tools apply.
#pragma once

#include "driver/Result.h"

namespace loopwright::driver {

/// For `patch -p1` and `git apply` in the current directory. A file outside of it has its
/// absolute path.
std::string unifiedDiff(const Result &Got);

/// For clang-apply-replacements. Throws a Failure if a text is not UTF-8, which YAML cannot hold.
std::string exportedFixes(const Result &Got);

} // namespace loopwright::driver
