// One place where a nest reads or writes memory, and the array that such places are grouped into.
#pragma once

#include "analysis/Walker.h"

namespace loopwright::analysis {

struct Use {
  ir::NodeRef Lvalue;
  /// The node that type-based alias rules are asked about.
  ir::NodeRef Typed;
  bool Stores = false;
  Site At;
  /// Empty where the text does not show it, or it needs no Access node.
  Path Position = {};
  std::optional<Location> Where = {};
  /// Its subscripts, once the array's shape is known. Empty ones are unknown.
  std::vector<std::optional<Poly>> Subscripts = {};
};

struct UsedArray {
  std::shared_ptr<Array> Memory;
  std::vector<Use *> Uses;
};

/// Recovers the dimensions of flat subscripts, and sets each use's Subscripts. It has the guard
/// test that a row stays within its pitch, and that no subscript wraps.
void recoverShape(const UsedArray &Used);

/// Whether the user's assumptions, `restrict`, distinct objects or the type rules keep them apart.
struct Distinctions {
  bool All = false;
  std::vector<std::vector<std::string>> Named = {};
  bool MayGuard = true;
};

/// Shows that no store to one array hits the other, or has the guard test it. With one array
/// twice, the same for its rows. Returns why neither is possible, or an empty string.
std::string separate(const UsedArray &A, const UsedArray &B, const std::vector<UsedArray> &All,
                     const Distinctions &Given, Premises &Nest);

} // namespace loopwright::analysis
