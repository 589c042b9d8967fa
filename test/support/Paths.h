// Where the things under test are.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace loopwright::test {

/// A path in the checkout: `inSource("test/cases")`.
std::string inSource(llvm::StringRef Path);
/// A path in the build folder.
std::string inBuild(llvm::StringRef Path);
/// A program of the LLVM that the build uses: `llvmTool("clang++")`.
std::string llvmTool(llvm::StringRef Name);
/// The built `loopwright`.
std::string command();

} // namespace loopwright::test
