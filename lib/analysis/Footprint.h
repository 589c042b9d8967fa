// What a piece of code may read, write and do, without looking at subscripts.
#pragma once

#include "ir/Scope.h"

#include <llvm/ADT/SetVector.h>

#include <set>

namespace loopwright::analysis {

/// In order of first appearance, so that output does not depend on addresses.
using Variables =
    llvm::SetVector<ir::VariableRef, std::vector<ir::VariableRef>, std::set<ir::VariableRef>>;

struct Footprint {
  /// Variables that are named, whole or in part. One that is needed as an object is in both.
  Variables Read;
  Variables Written;
  Variables Declared;
  /// The lvalues that are reached through a pointer, reference or container, in summaries too.
  /// Size and Data count as loads of the container.
  ir::Nodes Loads;
  ir::Nodes Stores;
  /// Of all nodes and calls. `at()` may leave and a volatile access is observable.
  ir::Effects Does;
  /// The first node that has any of those effects.
  ir::NodeRef FirstEffect;
  /// The first jump of each kind that leaves the code; Exit is a `return` or a `goto`.
  ir::NodeRef Break;
  ir::NodeRef Continue;
  ir::NodeRef Exit;
};

Footprint footprintOf(const ir::NodeRef &Code);

/// It is a lambda with no capture like `&other = x`, so its body names what it changes.
bool showsUseOfCaptures(const ir::NodeRef &N);

/// It changes nothing and always gives a value. It may read memory.
bool isPure(const ir::NodeRef &Expression);

/// Whether the language's type rules let these two lvalues be the same bytes.
bool typesMayAlias(const ir::NodeRef &A, const ir::NodeRef &B, const ir::Dialect &Language);

/// Whether the expression is pure and running Code cannot change its value.
bool isInvariant(const ir::NodeRef &Expression, const Footprint &Code, const ir::Dialect &Language);

} // namespace loopwright::analysis
