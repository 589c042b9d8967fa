#include "driver/Terminal.h"

#include <llvm/Support/raw_ostream.h>

namespace loopwright::driver {

void showProgress(const llvm::Twine &Text) {
  // With wrapping off, a long text cannot spill onto a line that would not be cleared.
  if (llvm::errs().is_displayed())
    llvm::errs() << ("\r\033[K\033[?7l" + Text + "\033[?7h").str();
}

} // namespace loopwright::driver
