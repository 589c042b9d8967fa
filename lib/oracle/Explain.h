// Says how two versions differ on an input.
#pragma once

#include "oracle/Trial.h"

namespace loopwright::oracle {

/// The first listed result that differs, by more than the error bound if the target has one.
/// Empty if there is none.
std::string firstDifference(const Target &Subject, const Outcome &Original,
                            const Outcome &Candidate, std::int64_t Work);

/// Names the arguments and the difference, and writes a script that reproduces it.
std::string explain(const Compiler &Tools, const Target &Subject, const Mismatch &Found,
                    unsigned Modes);

} // namespace loopwright::oracle
