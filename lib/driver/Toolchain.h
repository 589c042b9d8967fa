// Asks the user's compiler for its target and its system headers.
#pragma once

#include "driver/Command.h"

#include <map>
#include <mutex>

namespace loopwright::driver {

struct Toolchain {
  /// Make Clang parse for that target, with those headers.
  Words Flags = {};
  /// The folder of GCC's own headers. Most of them are of no use to Clang, but omp.h is.
  std::string PrivateHeaders = {};

  bool isGcc() const { return !PrivateHeaders.empty(); }
};

/// Asks each compiler once. May be used from several threads.
class Toolchains {
public:
  /// Empty if the command names no compiler, or it gives no answer.
  Toolchain of(const Command &Unit);

private:
  std::mutex Lock;
  std::map<Words, Toolchain> Known;
};

} // namespace loopwright::driver
