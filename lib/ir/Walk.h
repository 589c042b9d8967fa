// Reads and rebuilds trees. Null children are skipped everywhere.
#pragma once

#include "ir/Node.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace loopwright::ir {

using Predicate = llvm::function_ref<bool(const NodeRef &)>;
using Rewriter = llvm::function_ref<NodeRef(const NodeRef &)>;

/// Visits parents before their children.
void forEach(const NodeRef &Root, llvm::function_ref<void(const NodeRef &)> Visit);
/// The first node that matches, or null.
NodeRef find(const NodeRef &Root, Predicate Matches);
NodeRef mapChildren(const NodeRef &N, Rewriter Rewrite);
/// Rewrites each node after its children.
NodeRef rewriteUp(const NodeRef &Root, Rewriter Rewrite);
/// Replaces the outermost nodes for which Replacement is not null.
NodeRef replace(const NodeRef &Root, Rewriter Replacement);

/// The node under any Paren, Macro and Access.
NodeRef bare(const NodeRef &N);
/// The same, and under implicit casts.
NodeRef bareValue(const NodeRef &N);
/// The variable that the lvalue names, or null.
VariableRef namedVariable(const NodeRef &N);
/// The variable of which this is a Load, under any implicit casts, or null.
VariableRef loadedVariable(const NodeRef &N);
/// A block's statements with Flat blocks spliced in, or the one statement; none for null.
Nodes statementsOf(const NodeRef &Statement);
/// Whether a Name or a spelling's Mentions refer to the variable.
bool mentions(const NodeRef &Root, const VariableRef &Var);

/// The call's summary with the arguments in place, or null. A private member with a Getter
/// stays a Member, which the printer writes as that call.
NodeRef inlined(const NodeRef &Call);

/// A total order on meaning: spellings, Paren, Macro and Access do not count. It is the same in
/// every run, except between distinct variables of one name. Opaque nodes equal only themselves.
int compare(const NodeRef &A, const NodeRef &B);
inline bool sameMeaning(const NodeRef &A, const NodeRef &B) { return compare(A, B) == 0; }

/// The value of an integer constant expression, if it has one and computing it is defined.
std::optional<Wide> constantValue(const NodeRef &Expression);

/// The tree as indented text, for tests and debugging.
std::string dump(const NodeRef &Root);

} // namespace loopwright::ir
