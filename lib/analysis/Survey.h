// Finds out, once and on the user's own nest, what memory it touches. Every later form of the nest
// makes the same accesses, so what is proved or guarded here holds for all of them.
#pragma once

#include "analysis/Use.h"

namespace loopwright::analysis {

enum class Depth : std::uint8_t {
  /// Which loads are invariant, without comparing any addresses.
  Proved,
  /// The same, with a guard against the stores that might hit them.
  Guarded,
  /// All that reordering needs.
  Full,
};

/// Fills in the premises. At full depth, it returns the tree with an Access node around each
/// lvalue in memory that is not an invariant load, and each part of a local array or struct.
ir::NodeRef survey(const ir::NodeRef &Tree, Depth How, const Distinctions &Given, Premises &Nest);

/// Takes every load that only the nest's own stores could change as invariant, for passes that run
/// before the survey and do not depend on it.
void assumeStable(const ir::NodeRef &Tree, Premises &Nest);

/// Records which invariant expressions the original evaluates, and when.
void noteReached(const ir::NodeRef &Tree, Premises &Nest);

} // namespace loopwright::analysis
