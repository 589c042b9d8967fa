// Tells the user of errors and refusals, as Clang would.
#pragma once

#include "driver/Result.h"

#include <llvm/Support/raw_ostream.h>

namespace loopwright::driver {

/// Malformed directives and refusals, with carets. If Strict, a refusal is an error.
void printDiagnostics(const Result &Got, bool Strict, llvm::raw_ostream &Stream);

/// The same as a SARIF 2.1 document.
std::string sarifReport(const Result &Got, bool Strict);

} // namespace loopwright::driver
