// The line that tells a waiting user what is going on.
#pragma once

#include <llvm/ADT/Twine.h>

namespace loopwright::driver {

/// Replaces the line, if standard error is a terminal. An empty text clears it.
void showProgress(const llvm::Twine &Text);

} // namespace loopwright::driver
