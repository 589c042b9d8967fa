#include "fuzz/Choices.h"

#include <numeric>

namespace loopwright::fuzz {

Choices Choices::part() {
  if (NextPart == Record.Parts.end())
    return {Record.Parts.emplace_back(), Source};
  return {*NextPart++, Source};
}

unsigned Choices::weighted(const std::vector<unsigned> &Weights) {
  if (NextValue == Record.Values.size()) {
    unsigned Index = 0;
    // The standard's distributions differ between libraries, and seeds must not.
    if (Source)
      for (auto Left = (*Source)() % std::accumulate(Weights.begin(), Weights.end(), 0U);
           Left >= Weights[Index]; ++Index)
        Left -= Weights[Index];
    Record.Values.push_back(Index);
  }
  const unsigned Index = Record.Values[NextValue++];
  return Index < Weights.size() && Weights[Index] != 0 ? Index : 0;
}

} // namespace loopwright::fuzz
