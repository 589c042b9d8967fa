// Makes a compiler read rewritten files in place of the user's, which stay untouched.
//
// A compiler cannot be told to replace one header. So the folders that lead to the user's files are
// built again under a root of ours. In them each file that the unit reads is a copy whose `#line`
// names the original, and all else is a link. Where only the source file changes, one copy and
// `-iquote` do the same for less, and precompiled headers stay valid.
#pragma once

#include "driver/Command.h"
#include "driver/Result.h"

namespace loopwright::driver {

class Mirror {
public:
  /// The root lies beside the call's output and is named after it, so that the compiler's
  /// arguments are the same in every run and caches hit. All members throw a Failure.
  explicit Mirror(const CompilerCall &Call);
  ~Mirror();
  Mirror(const Mirror &) = delete;
  Mirror &operator=(const Mirror &) = delete;

  /// Writes the copies, and returns the call that compiles them. Reached has the names of headers
  /// that the compiler may read although Clang did not.
  Words redirect(const Result &Got, const std::set<std::string> &Reached) const;

  /// Makes the dependency file that the compiler wrote name the user's files.
  void restoreDepfiles() const;

private:
  const CompilerCall &Call;
  std::string Root;

  std::string placeOf(llvm::StringRef Name) const;
  void copy(const Result &Got, const std::string &Name, const std::string &To,
            const std::set<std::string> &Copied) const;
  void linkEntries(const std::string &Folder, const std::set<std::string> &Mirrored) const;
  Words redirectAll(const Result &Got, const std::set<std::string> &Names) const;
};

} // namespace loopwright::driver
