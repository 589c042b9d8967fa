// Writes known values in the place of variables, where no compiler minds.
#pragma once

#include "ir/Scope.h"

#include <map>

namespace loopwright::transform {

using Constants = std::map<ir::VariableRef, ir::Wide>;

/// The code with literals for these variables and without the arms that they make dead. Null if a
/// literal could draw a warning, as in `x / 0` or `u < 0`, or be taken for a null pointer.
ir::NodeRef withLiterals(const ir::NodeRef &Code, const Constants &Values,
                         const ir::Dialect &Language);

} // namespace loopwright::transform
