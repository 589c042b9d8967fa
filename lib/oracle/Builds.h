// The four programs of a comparison: each version, checked and optimised.
#pragma once

#include "oracle/Compiler.h"
#include "oracle/Harness.h"

namespace loopwright::oracle {

struct Builds {
  struct Pair {
    Executable Original;
    Executable Candidate;
  };
  Pair Checked;
  Pair Optimized;
  /// Those whose drivers could be built, in the order of the drivers.
  std::vector<Target> Targets;
  bool HasMain = false;
  /// Why something was left out.
  std::vector<std::string> Notes;
  /// Set if the original builds and the candidate does not.
  std::string CandidateError;
};

struct Texts {
  std::string Plain;
  std::string Probed;
};

/// Leaves out main, or a target, if the original cannot be built with it. Throws an Obstacle if it
/// cannot be built at all.
Builds buildAll(const Compiler &Tools, const Texts &Original, const Texts &Candidate,
                std::vector<Target> Targets, bool WithMain, const HarnessOptions &Options);

/// The first lines of a compiler's output that name errors.
std::string firstErrors(llvm::StringRef Diagnostics);

} // namespace loopwright::oracle
