// Chooses the clauses for `auto`.
#pragma once

#include "transform/Nest.h"

namespace loopwright::schedule {

struct Proposal {
  std::vector<directive::Clause> Clauses;
  /// Why it should be faster.
  std::string Gain;
};

/// Clause lists that should make the nest faster, the best first. The first that is legal is meant
/// to be used. With none, the loops inside the nest may still have some.
std::vector<Proposal> propose(transform::Nest Whole);

} // namespace loopwright::schedule
