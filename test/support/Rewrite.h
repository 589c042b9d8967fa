// Rewrites a source text with the built command, and holds the result against the original.
//
//   const Rewrite Result = rewrite({.Text = Program}, {"--all=unroll(4)"});
//   EXPECT_EQ(Result.statuses(), "applied refused");
//   EXPECT_TRUE(behavesTheSame(Result));
#pragma once

#include "support/Sandbox.h"

#include <gtest/gtest.h>

namespace loopwright::test {

struct Source {
  std::string Text;
  /// Its extension chooses the language.
  std::string Name = "input.c";
  /// For the tool and for the compilers.
  Arguments Flags = {};
};

/// One entry of the JSON report.
struct ReportedLoop {
  std::string File;
  unsigned Line = 0;
  std::string Directive;
  std::string Status;
  std::string Reason;
  std::string Code;
  std::string Clauses;
  std::string Guard;
  std::vector<std::string> Remarks;
};
std::vector<ReportedLoop> parseReport(llvm::StringRef Json);

struct Rewrite {
  Source Input;
  int Status = 0;
  std::string Text;
  std::string Diagnostics;
  std::vector<ReportedLoop> Loops;

  /// The status of each loop in the order of the file, with spaces between.
  std::string statuses() const;
};

/// The text is what the command prints; pass `--line-markers=on` for `#line`.
Rewrite rewrite(const Source &Input, const Arguments &Options = {});

struct Build {
  enum class Family : std::uint8_t { Gcc, Clang };
  Family Compiler = Family::Gcc;
  Arguments Flags = {};
};
/// `-O1` under ASan and UBSan.
Build sanitized(Build::Family Compiler);
/// `-O2`, where GCC has the most to warn about.
Build optimized(Build::Family Compiler);

/// Compiles with `-Wall -Wextra -Wshadow -Werror -ffp-contract=off` and runs the program. If it
/// does not compile, the result is the compiler's.
Process compileAndRun(const Source &Program, const Build &How);
/// The same, and the source and `program` stay in the folder.
Process compileAndRun(const Sandbox &Box, const Source &Program, const Build &How);

/// The command succeeded, and in each build the result compiles without a warning and prints what
/// the original prints, which must be something. The original is built once, unoptimised.
testing::AssertionResult behavesTheSame(const Rewrite &Result,
                                        const std::vector<Build> &Builds = {
                                            sanitized(Build::Family::Gcc),
                                            sanitized(Build::Family::Clang)});

} // namespace loopwright::test
