// One call of the command, and the steps that its subcommands share.
#pragma once

#include "driver/Database.h"
#include "driver/Files.h"
#include "driver/Result.h"
#include "driver/Settings.h"
#include "oracle/Oracle.h"

namespace loopwright::driver {

struct Job {
  /// Files holds the words that are no options: under `launch`, the compiler's call.
  Selection Inputs = {};
  /// A subcommand sets what depends on where the result goes.
  Settings Pipeline = {};
  std::optional<bool> LineMarkers = {};
  std::optional<bool> ForeignPragmas = {};

  std::string Output = {};
  std::string OutputFolder = {};
  std::string Fixes = {};
  bool InPlace = false;
  bool Diff = false;
  bool Check = false;

  std::string Report = {};
  std::string Sarif = {};
  bool Strict = false;
  bool Verify = false;
  /// Only the compilers, the emulator, the test command and other files to link are set.
  oracle::Request Oracle = {};

  struct {
    unsigned Seconds = 60;
    std::string BuildCommand = {};
    std::string RunCommand = {};
    std::map<std::string, std::int64_t> Sizes = {};
  } Tuning = {};
};

// The subcommands. Each returns the exit status, or throws a Failure.

int runRewrite(const Job &Asked);
int runVerify(const Job &Asked);
int runTune(const Job &Asked);
/// Does not return if the compiler can take the call as it is.
int runLaunch(const Job &Asked);

/// Prints the diagnostics and, if asked, runs the oracle. The result may be written only if the
/// status is 0. Unless Talkative, nothing is printed where all is well.
int review(const Result &Got, const std::vector<Command> &Units, const Job &Asked, Settings Chosen,
           bool Talkative);

/// The reports that were asked for, which are written whatever the status.
std::vector<Output> reports(const Result &Got, const Job &Asked);

} // namespace loopwright::driver
