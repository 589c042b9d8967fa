// An implicit cast prints as nothing, which is right only where the language makes that very
// conversion. Rewriting moves casts to other places.
#pragma once

#include "ir/Scope.h"

namespace loopwright::emit {

/// The node's children, with an explicit cast wherever the text would otherwise mean something
/// else, and without the suffixes of literals that the context makes needless. The text of a
/// Verbatim node is a macro's, so it changes only where it must.
ir::Nodes operandsAsWritten(const ir::Node &N, bool Verbatim, const ir::Dialect &Language);

/// The builders' truth type, which C calls otherwise.
bool isForeignBool(const ir::Type &Ty, const ir::Dialect &Language);

} // namespace loopwright::emit
