// The directives that `tune` tries next to a given one.
#pragma once

#include "directive/Directive.h"

namespace loopwright::schedule {

using Clauses = std::vector<directive::Clause>;

/// Each differs from Given in one way: a factor is doubled or halved, or a clause is dropped or
/// added. The user's promises stay. The likeliest gains come first; some may be refused.
std::vector<Clauses> neighbours(const Clauses &Given);

/// `assume` and `reassociate`
bool isPromise(const directive::Clause &Clause);

} // namespace loopwright::schedule
