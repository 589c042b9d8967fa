// Turns conditions on a counter into bounds of its loop.
#pragma once

#include "analysis/Site.h"

namespace loopwright::transform {

/// The part of a range in which the conditions are all at least zero. Its ends are neither in step
/// with the counter nor within the range. Each condition must have a slope of known sign.
analysis::Range solved(analysis::Range Values, const std::vector<analysis::Poly> &Conditions,
                       const analysis::Site &Before);

/// The same as a range that a loop can run over: in step, and with a start that fits its type.
analysis::Range narrowed(const analysis::Range &Values,
                         const std::vector<analysis::Poly> &Conditions,
                         const analysis::Site &Before);

/// The iterations that make whole groups of Factor, and those left over.
std::pair<analysis::Range, analysis::Range> inGroups(const analysis::Range &Values, ir::Wide Factor,
                                                     const analysis::Site &Before);

/// Whether the loop surely has no iteration.
bool isEmpty(const analysis::Range &Values, const analysis::Site &Before);

/// The counter plus a constant, as a value of its type. The caller knows that it is in range.
ir::NodeRef counterPlus(const ir::VariableRef &Counter, ir::Wide Offset);

ir::LoopInfo withRole(ir::LoopInfo Info, ir::Piece Role);

} // namespace loopwright::transform
