// Where an lvalue is: a base that the nest does not change, and the way from there.
#pragma once

#include "analysis/Poly.h"

namespace loopwright::analysis {

struct Site;

struct Step {
  enum class Form : std::uint8_t {
    Element,
    Member,
    /// Through the pointer or the container that is stored here.
    Row,
  };
  Form Is = Form::Element;
  Poly Index = {};
  /// For a Member, its node. For a Row, the lvalue that holds it.
  ir::NodeRef Written = {};
  /// For an Element that pointer arithmetic reached within an array: the array's type. C's rules
  /// keep the index inside it, but programs do not always.
  ir::TypeRef Within = {};
};

struct Location {
  /// A pointer value, whose Path starts with an Element, or else an lvalue that names a variable.
  ir::NodeRef Base;
  std::vector<Step> Steps = {};
  /// At least zero where no index wraps.
  std::vector<Poly> Needs = {};
  /// It is somewhere in the object that the steps lead to: a union, or a struct with bit-fields.
  bool Inexact = false;
};

std::optional<Location> locate(const ir::NodeRef &Lvalue, const Site &At);
/// Where the pointer points.
std::optional<Location> locateTarget(const ir::NodeRef &Pointer, const Site &At);

} // namespace loopwright::analysis
