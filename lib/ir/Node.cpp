#include "ir/Node.h"

#include "ir/Operator.h"

#include <array>

namespace loopwright::ir {

bool Effects::any() const {
  return ReadsMemory || WritesMemory || MayLeave || Observable || SetsErrno || Convergent ||
         HiddenText;
}

Effects &Effects::operator|=(const Effects &Other) {
  ReadsMemory |= Other.ReadsMemory;
  WritesMemory |= Other.WritesMemory;
  MayLeave |= Other.MayLeave;
  Observable |= Other.Observable;
  SetsErrno |= Other.SetsErrno;
  Convergent |= Other.Convergent;
  HiddenText |= Other.HiddenText;
  return *this;
}

llvm::StringRef symbolOf(Op Operator) {
  static constexpr std::array Symbols = {
      "",   "+",  "-",  "*",  "/", "%", "<<", ">>", "&", "|", "^", "<",   "<=",  ">",       ">=",
      "==", "!=", "&&", "||", ",", "-", "+",  "!",  "~", "*", "&", "min", "max", "floordiv"};
  static_assert(Symbols.size() == static_cast<std::size_t>(Op::FloorDiv) + 1);
  return Symbols[static_cast<std::size_t>(Operator)];
}

} // namespace loopwright::ir
