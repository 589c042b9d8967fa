#include "support/Paths.h"

namespace loopwright::test {

std::string inSource(llvm::StringRef Path) { return SOURCE_DIR "/" + Path.str(); }
std::string inBuild(llvm::StringRef Path) { return BUILD_DIR "/" + Path.str(); }
std::string llvmTool(llvm::StringRef Name) { return LLVM_BIN_DIR "/" + Name.str(); }
std::string command() { return inBuild("bin/loopwright"); }

} // namespace loopwright::test
