// The whole comparison of two versions under one compiler.
#pragma once

#include "oracle/Builds.h"
#include "oracle/Changes.h"
#include "oracle/Promises.h"

namespace loopwright::oracle {

/// Drives the changed functions and runs main. For pieces that have still not run, it drives their
/// callers and their outlined loops, and last looks at what the test command runs.
class Comparison {
public:
  /// What.Directory is absolute.
  Comparison(Sandbox &Box, const Request &What, const std::string &CompilerCommand);

  Verdict run();

private:
  void tell(const std::string &Step) const;
  /// Adds the ways to call Old that have drivers. Other is the candidate's version, if it has one.
  void addTargets(const Function &Old, const Function *Other, std::vector<Target> &Targets);
  Builds build(std::vector<Target> Targets, bool WithMain, const Insertions (&More)[2][2]);
  /// Each of these returns the message about a difference, if it finds one.
  std::optional<std::string> drive(const Builds &Built);
  std::optional<std::string> runMain(const Builds &Built);
  std::optional<std::string> findNewWarning(const Builds &Built) const;
  std::optional<std::string> driveIndirectly();
  std::optional<std::string> driveOutlined(const std::string &Key, bool KeepConstants);
  void watchTestCommand();
  void markRun(llvm::StringRef Numbers);
  Verdict conclude() const;

  Sandbox &Box;
  const Request &What;
  Compiler Tools;
  Source Original;
  Source Candidate;
  Changes Changed;
  Promises Allowed;
  /// The keys of functions, and the texts of outlines.
  std::set<std::string> Driven;
  /// What was compared, and why something was not.
  std::vector<std::string> Evidence;
  std::vector<std::string> Notes;
  std::size_t Functions = 0;
  std::size_t Inputs = 0;
  std::string Variation;
};

} // namespace loopwright::oracle
