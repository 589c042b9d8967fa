// Facts about operators.
#pragma once

#include "ir/Node.h"

#include <llvm/ADT/StringRef.h>

namespace loopwright::ir {

/// `+`, `<=`, ...; `min`, `max` and `floordiv` for the exact operators.
llvm::StringRef symbolOf(Op Operator);

inline bool isComparison(Op Operator) { return Operator >= Op::Less && Operator <= Op::NotEqual; }
inline bool isShift(Op Operator) { return Operator == Op::Shl || Operator == Op::Shr; }
inline bool isLogical(Op Operator) { return Operator == Op::And || Operator == Op::Or; }
inline bool isAdditive(Op Operator) { return Operator == Op::Add || Operator == Op::Sub; }
inline bool isBitwise(Op Operator) { return Operator >= Op::BitAnd && Operator <= Op::BitXor; }
inline bool isExactOnly(Op Operator) { return Operator >= Op::Min; }

/// The comparison of integers that holds where this one fails.
inline Op opposite(Op Comparison) {
  switch (Comparison) {
  case Op::Less:
    return Op::GreaterEqual;
  case Op::LessEqual:
    return Op::Greater;
  case Op::Greater:
    return Op::LessEqual;
  case Op::GreaterEqual:
    return Op::Less;
  default:
    return Comparison == Op::Equal ? Op::NotEqual : Op::Equal;
  }
}

} // namespace loopwright::ir
