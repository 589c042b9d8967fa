#include "driver/Installation.h"

namespace loopwright::driver {

llvm::StringRef version() { return LOOPWRIGHT_VERSION; }
llvm::StringRef clangPath() { return LOOPWRIGHT_CLANG; }

} // namespace loopwright::driver
