// Paths, and writing several files all or not at all.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>
#include <vector>

namespace loopwright::driver {

/// Directory is the current one if it is empty.
std::string absolutePath(llvm::StringRef Path, llvm::StringRef Directory = "");
/// Absolute, with links resolved as far as the path exists.
std::string realPath(llvm::StringRef Path);
/// The way from the folder to the path; both are real.
std::string relativePath(llvm::StringRef Path, llvm::StringRef Folder);

/// Standard output, a device or a pipe.
bool isStream(llvm::StringRef Path);

/// Throws a Failure.
std::string readFile(const std::string &Path);

struct Output {
  /// `-` is standard output.
  std::string Path;
  std::string Text;
  /// For a source that is replaced: what it must still hold.
  std::optional<std::string> Expected = {};
};

/// A file that exists keeps its mode, its owner and its links. Every text is on disk beside its
/// file before the first one is replaced, so if this throws a Failure no file has changed, and if
/// the process is killed each is whole. A file with several hard links has to be overwritten; for
/// that moment the staged text stays beside it.
void writeAll(const std::vector<Output> &Outputs);

} // namespace loopwright::driver
