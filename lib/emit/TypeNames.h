// Writes types in declarations and casts.
#pragma once

#include "ir/Scope.h"

namespace loopwright::emit {

/// This and castText throw a Refusal at the node where the type has no name.
std::string declarationOf(const ir::NodeRef &Declare, const std::string &Name,
                          const ir::Dialect &Language);
/// Whether they are declarations that `T a, b;` can express.
bool shareSpecifiers(const ir::Nodes &Statements);

/// The text around the operand of a cast.
struct CastText {
  std::string Before;
  /// Empty for a cast in C's style, whose operand may need parentheses.
  std::string After = {};
};
CastText castText(const ir::NodeRef &Result, const ir::TypeRef &From, const ir::Dialect &Language);

} // namespace loopwright::emit
