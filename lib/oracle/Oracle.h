// Decides whether two versions of a file behave alike, by building and running both.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace loopwright::oracle {

/// One argument of an `assume` clause. Inputs that break `noalias`, `multiple` or an expression
/// are not tried; `independent` and `pure` are put to the test.
struct Assumption {
  /// The line of the original on which the loop starts, or its directive.
  unsigned Line = 0;
  /// `noalias`, `noalias(a, b)`, `multiple(4)`, `n > 0`
  std::string Text = {};
};

struct Request {
  /// Where the original lives: it decides the language and where `#include "..."` looks.
  /// The file itself is neither read nor written.
  std::string Path = {};
  std::string Original = {};
  /// With or without `#line`.
  std::string Candidate = {};
  /// Without the compiler, the input file, `-c` and `-o`.
  std::vector<std::string> Flags = {};
  /// What Path and Flags are relative to. Empty: the current directory.
  std::string Directory = {};
  /// `--cc`, each a command line. Empty: `cc` or `c++`.
  std::vector<std::string> Compilers = {};
  /// `--run-with`, a command line.
  std::string RunWith = {};
  /// `--verify-cmd`, a shell command. It runs in a copy of Directory, once for each version.
  std::string TestCommand = {};
  /// Floating-point results may differ within the error bound.
  bool Reassociate = false;
  std::vector<Assumption> Assumptions = {};
  /// Whether the file's own `main` is run and compared too.
  bool RunMain = true;
  /// Told of each step, such as "building with gcc -O2". May be empty.
  std::function<void(const std::string &)> Progress = {};
};

enum class Finding : std::uint8_t {
  Same,
  Different,
  /// Some changed code could not be built or made to run.
  NotExercised,
  /// The original does not agree with itself from run to run.
  Varies,
};

struct Verdict {
  Finding Is = Finding::NotExercised;
  /// For the user: a summary, then any details on further lines. No prefix, no final newline.
  std::string Message = {};
};

/// Never throws, and may be called from several threads.
Verdict verify(const Request &What);

/// The command's exit status for a finding.
constexpr int exitStatus(Finding Is) {
  if (Is == Finding::Same)
    return 0;
  return Is == Finding::Different ? 3 : 4;
}

} // namespace loopwright::oracle
