// Why a command ends early.
#pragma once

#include <llvm/ADT/Twine.h>

#include <string>
#include <system_error>

namespace loopwright::driver {

/// The oracle has the statuses above these.
enum ExitStatus : int { Done = 0, BadInput = 1, WrongCall = 2 };

/// Thrown outside Clang's frames only, and caught by the command's entry point.
struct Failure {
  std::string Message;
  int Status = BadInput;
};

[[noreturn]] inline void wrongCall(const llvm::Twine &Message) {
  throw Failure{Message.str(), WrongCall};
}

/// `require(Error, "write", Path)` fails with "cannot write 'a.c': No space left on device".
inline void require(std::error_code Error, const llvm::Twine &Verb, const llvm::Twine &Path) {
  if (Error)
    throw Failure{("cannot " + Verb + " '" + Path + "': " + Error.message()).str()};
}

} // namespace loopwright::driver
