// A piece of memory that a nest touches. Within one, subscripts say which accesses meet; between
// two, there is no meeting at all, by proof or by the guard, unless both are tangled.
#pragma once

#include "analysis/Location.h"

namespace loopwright::analysis {

/// Both ends are included.
struct Span {
  Poly Low;
  Poly High;
};

struct Array;
using ArrayRef = std::shared_ptr<const Array>;

struct Array {
  /// As in a Location.
  ir::NodeRef Base = {};
  /// The name by which the user knows it.
  std::string Name = {};
  bool Written = false;
  /// Each element that a store under a test may hit is also written without one.
  bool StoredAnyway = false;
  /// Why it could not be told apart from other memory; empty if it could.
  std::string Tangled = {};
  /// For the rows of a table, the steps to the pointer or container that holds one.
  std::vector<Step> ToRow = {};
  /// Where that pointer or container is, and for other owned elements their container.
  ArrayRef Owner = {};
  /// The elements that the nest may touch, behind a plain pointer.
  std::optional<Span> Elements = {};
  /// The values of the one index in ToRow that varies.
  std::optional<Span> Rows = {};
  std::size_t RowStep = 0;

  bool isRows() const { return !ToRow.empty(); }
  /// The container whose elements these are, for rows any one of them; otherwise null.
  ir::NodeRef container() const;
  /// The lvalue that holds this row.
  ir::NodeRef rowHolder(const Poly &Row) const;
  /// Whether it is a variable, and not what a pointer or container leads to.
  bool isObject() const { return !isRows() && Base->is(ir::Kind::Name); }
};

/// The guard tests that the two do not overlap; or, if they are the same, that its rows do not.
struct Apart {
  ArrayRef First;
  ArrayRef Second;
};

/// Marks an lvalue as an element. A null subscript is unknown. Member names count as constants.
/// An array that is declared in the nest has copies, so its Name is the last child.
ir::NodeRef access(const ir::NodeRef &Lvalue, ArrayRef Of, const ir::Nodes &Subscripts,
                   const ir::VariableRef &Local);
ir::Nodes subscriptsOf(const ir::NodeRef &Access);
ir::VariableRef localOf(const ir::NodeRef &Access);
/// The Access that this lvalue is, under any Paren and Macro; or null.
ir::NodeRef accessIn(const ir::NodeRef &Lvalue);

} // namespace loopwright::analysis
