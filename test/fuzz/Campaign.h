// Checks many random nests, and shrinks those that fail.
#pragma once

#include "fuzz/Check.h"

#include <map>

namespace loopwright::fuzz {

struct Plan {
  std::uint64_t Seed = 1;
  std::size_t Count = 200;
  std::size_t NestsInAProgram = 25;
  std::vector<std::string> Clauses = allClauses();
  /// How many smaller versions of a failure to try.
  unsigned ShrinkAttempts = 120;
};

struct Failure {
  /// The fault, the seed and the nest's number.
  std::string Name;
  Verdict Found;
  test::Source Program;
};

struct Tally {
  std::size_t Nests = 0;
  std::size_t Rewritten = 0;
};

struct Summary {
  Tally All;
  std::map<std::string, Tally> ByClause;
  std::map<std::string, std::size_t> Refusals;
  std::map<std::string, std::size_t> Faults;
};

/// Reports the first failure of each fault and set of clauses, as soon as it is shrunk.
Summary runCampaign(const Plan &Wanted, const Rewriter &Tool,
                    const std::function<void(const Failure &)> &Report);

std::string describe(const Summary &Result);

} // namespace loopwright::fuzz
