// A temporary folder in which a test writes files and runs programs.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <iosfwd>
#include <string>
#include <vector>

namespace loopwright::test {

using Arguments = std::vector<std::string>;
Arguments operator+(Arguments Left, const Arguments &Right);

struct Process {
  /// Negative if it crashed or ran out of time.
  int Status = 0;
  std::string Out = {};
  std::string Err = {};
};
std::ostream &operator<<(std::ostream &Stream, const Process &Ended);

/// Fails the test if the file cannot be read.
std::string readFile(llvm::StringRef Path);

class Sandbox {
public:
  Sandbox();
  ~Sandbox();
  Sandbox(const Sandbox &) = delete;
  Sandbox &operator=(const Sandbox &) = delete;

  std::string path(llvm::StringRef Name = "") const;
  /// Creates the file's folders too, and returns its path.
  std::string write(llvm::StringRef Name, llvm::StringRef Text) const;
  std::string read(llvm::StringRef Name) const;
  bool has(llvm::StringRef Name) const;

  /// Runs a program, found on PATH, in this folder. `NAME=value` words may come before it.
  Process run(const Arguments &Command, unsigned Seconds = 300) const;
  /// The same, and the test fails unless the status is 0.
  Process succeed(const Arguments &Command) const;
  /// Runs the built command.
  Process loopwright(const Arguments &Options) const;

private:
  std::string Root;
};

} // namespace loopwright::test
