// Seeded draws that are the same with every standard library.
#pragma once

#include <random>
#include <vector>

namespace loopwright::test {

class Dice {
public:
  explicit Dice(unsigned Seed) : Engine(Seed) {}

  /// Both ends included.
  int between(int Low, int High) { return Low + static_cast<int>(Engine() % (High - Low + 1)); }
  bool oneIn(int Count) { return between(1, Count) == 1; }
  template <typename T> T among(const std::vector<T> &Choices) {
    return Choices[Engine() % Choices.size()];
  }

private:
  std::mt19937 Engine;
};

} // namespace loopwright::test
