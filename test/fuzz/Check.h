// Rewrites a program of many nests, and finds out for each whether the promise holds.
#pragma once

#include "fuzz/Program.h"

#include <functional>

namespace loopwright::fuzz {

using Rewriter = std::function<test::Rewrite(const test::Source &)>;

struct Verdict {
  bool Rewritten = false;
  /// The code of the refusal, if there was one.
  std::string Refusal = {};
  /// Empty if all is well: `wrong-result`, `crash`, `broken-build`, `tool-failed`, `internal`, a
  /// warning's option, or `bad-original` for a fault of the generator.
  std::string Fault = {};
  std::string Detail = {};
  /// The index of the build that showed the fault.
  std::optional<std::size_t> Build = {};
};

/// One for each nest. All builds are tried unless one is named.
std::vector<Verdict> check(llvm::ArrayRef<Nest> Nests, const Setup &Given, const Rewriter &Tool,
                           std::optional<std::size_t> OnlyBuild = std::nullopt);

} // namespace loopwright::fuzz
