#include "schedule/Auto.h"

namespace loopwright::schedule {

std::vector<Proposal> propose(transform::Nest) { return {}; }

} // namespace loopwright::schedule
