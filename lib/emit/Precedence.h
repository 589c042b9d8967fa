// Decides where an operand needs parentheses.
#pragma once

#include "ir/Scope.h"

namespace loopwright::emit {

enum class Precedence : std::uint8_t {
  Comma,
  Assignment,
  Conditional,
  Or,
  And,
  BitOr,
  BitXor,
  BitAnd,
  Equality,
  Relational,
  Shift,
  Additive,
  Multiplicative,
  Unary,
  Postfix,
};

Precedence precedenceOf(const ir::NodeRef &Expression, const ir::Dialect &Language);

/// For a child of an operator that is printed from its structure: by the grammar, or because a
/// compiler would warn.
bool operandNeedsParentheses(const ir::Node &Parent, std::size_t Index,
                             const ir::Dialect &Language);
/// For the child in this one of a spelling's slots. What the user wrote there never does.
bool slotNeedsParentheses(const ir::Node &Parent, std::size_t Position,
                          const ir::Dialect &Language);

/// A generated literal whose digits alone would have another type.
bool literalNeedsCast(const ir::Node &Literal);

} // namespace loopwright::emit
