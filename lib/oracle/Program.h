// Compares two versions by running each as a whole: its `main`, or the user's test command.
#pragma once

#include "oracle/Oracle.h"
#include "oracle/Sandbox.h"

#include <map>

namespace loopwright::oracle {

/// What can be seen of one run.
struct Behaviour {
  Exit Ended = {};
  /// The files that it left in its folder, by name.
  std::map<std::string, std::string> Files = {};
};

/// Runs a version, within so many seconds.
using Runner = std::function<Behaviour(unsigned Seconds)>;

/// Runs What in a folder of its own.
Behaviour observe(Sandbox &Box, Command What);

/// Subject names what runs, as in "the program built with gcc -O2". With Tolerant, printed
/// floating-point numbers may differ a little.
Verdict compareRuns(const Runner &Original, const Runner &Candidate, const std::string &Subject,
                    bool Tolerant);

/// Copies the request's folder into Copy, where the file then holds Text.
void copyWith(const Request &What, llvm::StringRef Text, const std::string &Copy);
/// Runs the test command in a copy of the request's folder, where the file holds Text.
Exit runTestCommand(Sandbox &Box, const Request &What, llvm::StringRef Text);
Verdict compareTestCommand(Sandbox &Box, const Request &What);

/// The lines are the same but for small differences in floating-point numbers.
bool nearlyEqual(const std::string &Left, const std::string &Right);

/// The line of a sanitizer's report that names the fault. Empty if there is none.
std::string sanitizerReport(llvm::StringRef Errors);

} // namespace loopwright::oracle
