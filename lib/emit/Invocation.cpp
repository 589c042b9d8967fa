#include "emit/Invocation.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::emit {

using namespace ir;

std::optional<std::vector<ArgumentUse>> changedArguments(const Node &Invocation) {
  if (!Invocation.Spelled)
    return std::nullopt;
  std::vector<ArgumentUse> Changed;
  if (Invocation.child(0) == Invocation.Expansion->Original)
    return Changed;
  const auto Uses = argumentUses(Invocation);
  if (!Uses)
    return std::nullopt;
  const auto RangeOf = [](const ArgumentUse &Use) {
    return std::pair(Use.Written->Begin, Use.Written->End);
  };
  for (ArgumentUse Use : *Uses) {
    const auto SameRange = [&](const ArgumentUse &Other) { return RangeOf(Other) == RangeOf(Use); };
    if (readsAlike(Use.Now, Use.Written->Use) || llvm::any_of(Changed, SameRange))
      continue;
    for (const ArgumentUse &Other : *Uses) {
      if (Other.Written->End <= Use.Written->Begin || Use.Written->End <= Other.Written->Begin)
        continue;
      if (!SameRange(Other) || !readsAlike(Other.Now, Use.Now))
        return std::nullopt;
      Use.Enclosed &= Other.Enclosed;
    }
    Changed.push_back(Use);
  }
  std::ranges::sort(Changed, {}, RangeOf);
  return Changed;
}

} // namespace loopwright::emit
