// The guard's tests on addresses.
#pragma once

#include "transform/Arithmetic.h"

namespace loopwright::transform {

/// Statements that leave Flag true only if all the pairs are apart; it is true before them. They
/// compare addresses as integers, and so form no pointer. They may add to the conditions. If
/// the nest AffordsAllPairs, rows that are not in order of address are compared each with each.
ir::Nodes testApart(const std::vector<analysis::Apart> &Pairs, const ir::VariableRef &Flag,
                    Conditions &Guard, bool AffordsAllPairs);

/// "c is apart from a, b", for the report.
std::string describeApart(const std::vector<analysis::Apart> &Pairs);

} // namespace loopwright::transform
