// Builds and runs the oracle's programs with one of the user's compilers.
#pragma once

#include "frontend/Signature.h"
#include "oracle/Input.h"
#include "oracle/Oracle.h"
#include "oracle/Sandbox.h"

#include <future>
#include <map>

namespace loopwright::oracle {

using Words = std::vector<std::string>;

enum class Flavour : std::uint8_t {
  /// Under the sanitizers; undefined behaviour traps, so that an input is discarded cheaply.
  CheckedQuietly,
  Checked,
  /// `-O2`, with warnings.
  Optimized,
  /// With the user's flags alone.
  AsGiven,
};

struct Executable {
  /// Empty if the build failed.
  std::string Path = {};
  std::string Diagnostics = {};
  std::string Text = {};
  Flavour Built = Flavour::Optimized;
};

class Compiler {
public:
  /// An empty command line stands for the system's compiler. What.Directory is absolute.
  Compiler(Sandbox &Box, const Request &What, const std::string &CommandLine);

  /// "gcc -O2"
  std::string nameOf(Flavour Kind) const;
  /// The flags name libraries or other files of the program.
  bool linksMore() const { return !LinkInputs.empty(); }
  bool keepsErrno() const;
  bool keepsInfinities() const;

  frontend::signature::Unit parse(const std::string &Text) const;
  /// The text is the user's and a harness. It may be called from several threads.
  Executable build(const std::string &Text, bool WithMain, Flavour Kind) const;
  /// The warnings about a version alone, by their flag.
  std::map<std::string, std::string> warnings(const std::string &Text) const;
  static std::map<std::string, std::string> warningsIn(llvm::StringRef Diagnostics);

  /// Runs the user's main.
  Command commandFor(const Executable &Program, unsigned Seconds) const;
  /// Runs the drivers. Errors takes what the sanitizers report.
  std::vector<Outcome> run(const Executable &Program, llvm::ArrayRef<Input> Inputs, unsigned Modes,
                           std::int64_t Budget = INT64_MAX, std::string *Errors = nullptr) const;
  /// A shell script that builds both programs, runs them on the input and shows the difference.
  std::string script(const Executable &Original, const Executable &Candidate, const Input &Failing,
                     unsigned Modes) const;

private:
  Words compileCommand(Flavour Kind) const;
  Words buildCommand(Flavour Kind, const std::string &File, const std::string &Runtime,
                     const std::string &Output) const;
  Words runtimeCommand() const;
  std::string atUsersPath(const std::string &Text) const;

  Sandbox &Box;
  const Request &What;
  Words Program;
  Words Flags;
  Words LinkInputs;
  Words Emulator;
  Words Environment;
  std::string Language;
  std::string Triple;
  bool IsClang = false;
  std::shared_future<std::string> RuntimeObject;
};

} // namespace loopwright::oracle
