// Facts that the build fixes.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace loopwright::driver {

llvm::StringRef version();
/// The Clang that the tool is built on. The parser finds its built-in headers from this path.
llvm::StringRef clangPath();

} // namespace loopwright::driver
