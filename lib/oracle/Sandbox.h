// A temporary folder and the processes that run in it. Neither outlives the object, or the tool.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <atomic>
#include <csignal>
#include <stdexcept>
#include <string>
#include <vector>

namespace loopwright::oracle {

/// The work cannot go on, for a reason that says nothing about the candidate.
struct Obstacle : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Command {
  std::vector<std::string> Arguments = {};
  std::string Directory = {};
  /// `NAME=value`, on top of the tool's own.
  std::vector<std::string> Environment = {};
  /// Processor time of each process. The clock may run several times as long.
  unsigned Seconds = 120;
};

struct Exit {
  int Status = 0;
  int Signal = 0;
  bool TimedOut = false;
  std::string Output = {};
  std::string Errors = {};
  double ProcessorSeconds = 0;
  double ClockSeconds = 0;

  [[nodiscard]] bool succeeded() const { return Status == 0 && Signal == 0 && !TimedOut; }
  /// "exits with status 2"
  [[nodiscard]] std::string describe() const;
};

class Sandbox {
public:
  Sandbox();
  ~Sandbox();
  Sandbox(const Sandbox &) = delete;
  Sandbox &operator=(const Sandbox &) = delete;

  /// A new, empty folder. Like run, it may be called from several threads.
  std::string makeFolder();
  Exit run(const Command &What);

private:
  std::string Root;
  std::atomic<unsigned> Names = 0;
  sigset_t SignalsBefore = {};
  int Janitor = 0;
  int Lifeline = -1;
};

void writeFile(const std::string &Path, llvm::StringRef Text);
/// Empty if there is no such file.
std::string readFile(const std::string &Path);
/// Splits a command line as a shell would, without expanding anything.
std::vector<std::string> splitCommand(llvm::StringRef Line);

} // namespace loopwright::oracle
