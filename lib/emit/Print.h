// Turns a tree into source text.
#pragma once

#include "ir/Refusal.h"
#include "ir/Scope.h"

#include <set>
#include <variant>

namespace loopwright::emit {

/// How the file around a region is written.
struct Layout {
  /// The indentation of the region's first line, and one level of it.
  std::string Indent = {};
  std::string Unit = "  ";
  std::string Newline = "\n";
  /// Whether to write `#line`, and the file name for it, unescaped.
  bool LineMarkers = false;
  std::string File = {};
  /// The line of the loop, and of the text that follows the region.
  unsigned FirstLine = 0;
  unsigned NextLine = 0;
};

/// The tree as one statement that is safe before an `else`, to stand where the loop stood: no
/// indentation before it and no line end after it, except as preprocessor lines need them.
/// Labels holds the generated labels that the function already has. Never throws.
std::variant<std::string, ir::Refusal> print(const ir::NodeRef &Tree, const Layout &Style,
                                             const ir::Scope &Around,
                                             std::set<std::string> &Labels);

/// An expression on one line, for messages and reports. Never throws.
std::string describe(const ir::NodeRef &Expression);

} // namespace loopwright::emit
