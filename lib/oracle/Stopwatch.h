// Times versions of a file on one workload.
#pragma once

#include "oracle/Compiler.h"
#include "oracle/Harness.h"

namespace loopwright::oracle {

/// Without a command or a size, it is the file's main, or else its functions at a size that takes
/// a few milliseconds.
struct Workload {
  /// Shell commands, run in a copy of the folder. Only the second is timed.
  std::string BuildCommand = {};
  std::string RunCommand = {};
  /// For the functions' integers and containers, by name. The empty name stands for all others.
  std::map<std::string, std::int64_t> Sizes = {};
};

/// All members throw an Obstacle if they fail.
class Stopwatch {
public:
  /// The functions to drive are those that hold the original's Lines. The first compiler is used.
  Stopwatch(const Request &Given, Workload Load, const std::vector<unsigned> &Lines);

  /// Builds a version. It may be called from several threads.
  Executable prepare(const std::string &Text);
  const Executable &original() const { return Original; }
  double seconds(const Executable &Version);
  /// "matmul at m = 64, n = 64, with gcc"
  const std::string &description() const { return Description; }
  Sandbox &sandbox() { return Box; }

private:
  void chooseInputs();

  Request What;
  Workload Load;
  Sandbox Box;
  Compiler Tools;
  Source Plain;
  std::vector<Target> Targets;
  std::string Harness;
  std::vector<Input> Inputs;
  Executable Original;
  std::string Description;
};

} // namespace loopwright::oracle
