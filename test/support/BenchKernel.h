// A kernel of bench/kernels, with directives of a test's choice in place of its `auto`.
#pragma once

#include "support/Rewrite.h"

namespace loopwright::test {

class BenchKernel {
public:
  explicit BenchKernel(const std::string &Name);

  /// Each directive is `LINE:CLAUSES`.
  Rewrite with(const Arguments &Directives) const;
  /// Runs the driver at the small size on a version of the kernel; the output is the hash alone.
  Process run(llvm::StringRef Text) const;
  void expectSameBits(llvm::StringRef Text) const;

private:
  std::string Folder;
  bool IsC;
  Source Plain;
  Sandbox Box;
};

} // namespace loopwright::test
