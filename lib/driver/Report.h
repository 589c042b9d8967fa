// What became of each directive, for programs and for people.
#pragma once

#include "driver/Result.h"

namespace loopwright::driver {

std::string jsonReport(const Result &Got);

/// "3 applied, 1 guarded, 0 refused, 2 unchanged"
std::string summary(const Result &Got);

/// JSON is Unicode, and sources need not be.
std::string validUtf8(llvm::StringRef Text);

} // namespace loopwright::driver
