// Brings a nest into the one form that the reordering clauses know. The meaning stays the same.
#pragma once

#include "analysis/Site.h"

namespace loopwright::transform {

/// Refuses what must keep its place in the order: exits, calls with effects, volatile accesses.
void checkReorderable(const ir::NodeRef &Tree);

/// Every body and branch becomes a block of single statements. Counted `while` loops become `for`
/// loops, headers keep only their counter, and `continue` becomes `if`. Calls that read memory in
/// more ways than as one element give way to their summaries.
ir::NodeRef structured(const ir::NodeRef &Tree);

/// Each counted loop declares its counter, and pointers and indices that it advances become
/// expressions of that counter. Their final values are assigned after the loop.
ir::NodeRef withoutInductions(const ir::NodeRef &Tree, analysis::Premises &Nest);

/// Whether the code may read the variable before it has assigned it.
bool readsFirst(const ir::NodeRef &Code, const ir::VariableRef &Var);

/// Gives the variable a local stand-in wherever it starts a new life. Its value must not be read
/// first, nor afterwards.
ir::NodeRef privatized(const ir::NodeRef &Code, const ir::VariableRef &Var);

/// Narrows the scope of each local that is declared without a value, and drops last stores to
/// locals that nothing reads.
ir::NodeRef withNarrowLocals(const ir::NodeRef &Tree);

} // namespace loopwright::transform
