#include "CommandLine.h"
#include "driver/Failure.h"

#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/WithColor.h>

int main(int Count, char **Arguments) {
  using namespace loopwright;
  llvm::CrashRecoveryContext::Enable();
  try {
    const tool::Invocation Call = tool::parseCommandLine({Arguments + 1, Arguments + Count});
    return Call.Run(Call.Asked);
  } catch (const driver::Failure &Failed) {
    llvm::WithColor::error(llvm::errs(), "loopwright") << Failed.Message << '\n';
    if (Failed.Status == driver::WrongCall)
      llvm::errs() << "See 'loopwright --help'.\n";
    return Failed.Status;
  }
}
