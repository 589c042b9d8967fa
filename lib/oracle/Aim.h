// Chooses a function's inputs: where its loops begin, end, and hand over to each other.
#pragma once

#include "oracle/Harness.h"
#include "oracle/Input.h"

#include <random>

namespace loopwright::oracle {

/// The inputs depend only on the target and on the calls made here.
class Aim {
public:
  Aim(const Target &Subject, std::size_t Driver, bool WithInfinities);

  /// These show how the work grows with each number. Their outcomes go to calibrate.
  std::vector<Input> probes(std::int64_t Limit);
  void calibrate(llvm::ArrayRef<Outcome> Probed);

  /// Negative, zero and short trip counts, and the limits of the types.
  std::vector<Input> small(std::int64_t Limit);
  /// Sizes around the function's constants.
  std::vector<Input> large(std::int64_t Limit);
  /// An input on which a loop with some stride ran.
  struct Witness {
    Input Given;
    std::int64_t Stride = 0;
  };
  /// Takes one size of a witness at a time past the stride, and through its residues.
  std::vector<Input> around(llvm::ArrayRef<Witness> Witnesses, std::int64_t Limit);
  /// The inputs again, with one buffer in or near another.
  std::vector<Input> overlapping(llvm::ArrayRef<Input> Inputs);
  /// Simpler inputs, the simplest first.
  std::vector<Input> simpler(const Input &Failing) const;

  /// Each number has the value that the callback gives for its name.
  Input given(llvm::function_ref<std::int64_t(const std::string &)> ValueOf, std::int64_t Limit);

private:
  /// One for each knob.
  using Values = std::vector<std::int64_t>;

  Input make(const Values &Chosen, std::int64_t Limit);
  Input with(Input Base, const Values &Chosen) const;
  Values valuesOf(const Input &Given) const;
  /// Gives a value to each knob that does not add to the work, such as a pitch or a key.
  Values settled(Values Chosen);
  /// Short ranges at the ends of the types.
  std::vector<Input> extreme();
  Values scattered(std::int64_t Most);
  double estimate(const Values &Chosen) const;
  std::int64_t notable();
  std::int64_t between(std::int64_t Low, std::int64_t High);
  template <typename Range> const auto &anyOf(const Range &Choices) {
    return Choices[between(0, static_cast<std::int64_t>(Choices.size()) - 1)];
  }
  bool mayOverlap(const Site &Guest, const Site &Host) const;

  const Target &Subject;
  std::size_t Driver;
  std::vector<Style> Styles;
  /// The sites that are knobs.
  std::vector<std::size_t> Knobs;
  /// The power of each knob by which the work grows.
  std::vector<double> Powers;
  /// The knobs whose power is not zero.
  std::vector<std::size_t> Active;
  double BaseWork = 100;
  std::vector<std::int64_t> Constants;
  std::vector<std::int64_t> Sizes;
  std::mt19937_64 Random;
  std::int64_t Seeds = 0;
};

} // namespace loopwright::oracle
