// Writes GCC and Clang vector types and the operations that have no operator.
#pragma once

#include "ir/Scope.h"

#include <map>

namespace loopwright::transform {

class Vectors {
public:
  explicit Vectors(const ir::Scope &Around) : Around(Around) {}

  /// Whether values of this type can be lanes.
  static bool isLane(const ir::Type &Scalar);

  /// A `bool` lane is an `int` that holds 0 or 1.
  ir::TypeRef of(const ir::TypeRef &Scalar, unsigned Lanes);
  /// The type of a comparison of two such vectors: lanes of 0 or -1.
  ir::TypeRef maskFor(const ir::TypeRef &Vector);
  /// The typedefs that the code uses.
  ir::Nodes typedefsFor(const ir::NodeRef &Code) const;

  /// Converts each of the values to the lane type.
  ir::NodeRef build(const ir::TypeRef &Vector, const ir::Nodes &Values) const;
  /// The vector in memory that starts at this element, as an lvalue.
  ir::NodeRef at(const ir::TypeRef &Vector, const ir::NodeRef &Element, bool Writable) const;
  /// Converts lane by lane, as C would.
  ir::NodeRef converted(const ir::TypeRef &Vector, const ir::NodeRef &Value);
  /// The same bits as another type of the same size.
  ir::NodeRef bitsAs(const ir::TypeRef &Vector, const ir::NodeRef &Value) const;
  /// `?:` with a scalar condition.
  ir::NodeRef either(const ir::NodeRef &Condition, const ir::NodeRef &Then,
                     const ir::NodeRef &Else) const;
  /// Mask must be cheap to repeat.
  ir::NodeRef select(const ir::NodeRef &Mask, const ir::NodeRef &Then, const ir::NodeRef &Else);

private:
  const ir::Scope &Around;
  std::map<std::string, ir::TypeRef> Declared;
};

} // namespace loopwright::transform
