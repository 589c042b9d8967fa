// Brings a tree into a form that can be printed node by node.
#pragma once

#include "ir/Scope.h"

namespace loopwright::emit {

/// In the result every Macro prints as an invocation, every Paren is written, every implicit cast
/// is one that the language makes, every loop's init fits its header, and no declaration is
/// Borrowed. Throws a Refusal where a macro can be neither kept nor expanded, unless Lenient.
ir::NodeRef prepare(const ir::NodeRef &Tree, const ir::Dialect &Language, bool Lenient);

/// A Flat block that prints as one declaration: `int i = 0, j = 1;`.
bool isDeclarationGroup(const ir::Node &N);

} // namespace loopwright::emit
