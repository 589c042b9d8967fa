// Puts other expressions and other variables in the place of variables.
#pragma once

#include "ir/Node.h"

#include <map>

namespace loopwright::ir {

struct Substitution {
  /// Replaces each Load of the variable by a value of its type. Constant offsets merge where
  /// that is exact (`i + 1` in `i + 2` gives `i + 3`), and so do their parentheses.
  std::map<VariableRef, NodeRef> Values = {};
  /// Replaces a variable or label everywhere, its declaration too.
  std::map<VariableRef, VariableRef> Renames = {};
};

/// The node that keeps Var from being replaced by a value, or null: a use as an object, a store,
/// a capture, a mention without a Name, or a macro that can neither take the change in an
/// argument nor be expanded.
NodeRef obstacleToValue(const NodeRef &Root, const VariableRef &Var);
/// The same for renaming, which uses as an object and stores do not hinder.
NodeRef obstacleToRename(const NodeRef &Root, const VariableRef &Var);

/// Throws a Refusal at an obstacle.
NodeRef substitute(const NodeRef &Root, const Substitution &With);

} // namespace loopwright::ir
