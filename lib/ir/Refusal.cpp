#include "ir/Refusal.h"

#include "ir/Walk.h"

#include <array>

namespace loopwright::ir {

llvm::StringRef codeOf(Reason Why) {
  static constexpr std::array Codes = {
      "malformed", "not-counted",    "shape",        "early-exit", "side-effect", "dependence",
      "aliasing",  "unknown-access", "not-copyable", "in-macro",   "hidden-text", "owned-by-pragma",
      "template",  "needs-guard",    "limit",        "internal"};
  static_assert(Codes.size() == static_cast<std::size_t>(Reason::Internal) + 1);
  return Codes[static_cast<std::size_t>(Why)];
}

Place placeOf(const NodeRef &N) {
  const NodeRef Placed = find(
      N, [](const NodeRef &Part) { return Part->Where.Encoded != 0 || Part->Where.Line != 0; });
  return Placed ? Placed->Where : Place{};
}

void refuse(Reason Why, const NodeRef &At, std::string Message, std::vector<Note> Notes) {
  throw Refusal{Why, std::move(Message), placeOf(At), std::move(Notes)};
}

} // namespace loopwright::ir
