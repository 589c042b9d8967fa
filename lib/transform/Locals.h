// Locals that only name a value: they can be computed again elsewhere, or written out in place.
#pragma once

#include "analysis/Premises.h"

namespace loopwright::transform {

using Definitions = std::map<ir::VariableRef, ir::NodeRef>;

/// The locals in Code whose initialiser has no effect and one value throughout their scope.
Definitions stableLocals(const ir::NodeRef &Code, const ir::NodeRef &WholeTree,
                         const analysis::Premises &Nest);

/// The code with their definitions in the place of these locals. Throws where a macro or a use as
/// an object is in the way.
ir::NodeRef expanded(const ir::NodeRef &Code, const Definitions &Locals);

/// The code with an lvalue in the place of the variable, and an assignment for its declaration.
ir::NodeRef storedIn(const ir::NodeRef &Code, const ir::VariableRef &Var,
                     const ir::NodeRef &Lvalue);

/// Loads sizes, members and containers' pointers once, before the code. The compiler cannot know
/// that the guard has shown them to stay the same.
ir::NodeRef withInvariantsInLocals(const ir::NodeRef &Code, analysis::Premises &Guarded);

} // namespace loopwright::transform
