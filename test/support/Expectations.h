// Programs whose directives say what the report must hold for them:
//
//   #pragma loopwright jam(4) /* expect: refused dependence | at distance (1, -1) | !assume */
//
// Each phrase must occur in the entry, and after `!` must not. A directive must be applied, with a
// guard or without, unless its comment starts with "refused".
#pragma once

#include "support/Rewrite.h"

namespace loopwright::test {

/// A file under test/.
Source testProgram(llvm::StringRef Path, Arguments Flags);

/// "status code: reason; remarks; guard".
std::string summaryOf(const ReportedLoop &Loop);

void expectReportAsCommented(const Rewrite &Result);

/// Rewrites the program, checks the report, and compares what the two versions print.
Rewrite expectRightRewrite(const Source &Program, const Arguments &Options = {});

/// From the function's name to the brace in the first column that ends it.
std::string functionIn(llvm::StringRef Text, llvm::StringRef Name);

} // namespace loopwright::test
