// Runs one function's driver in both versions, on inputs that aim at the pieces still to be run.
#pragma once

#include "oracle/Aim.h"
#include "oracle/Builds.h"
#include "oracle/Changes.h"

namespace loopwright::oracle {

/// An input on which the versions differ.
struct Mismatch {
  /// With its lengths learnt.
  Input Given;
  const Builds::Pair *Programs = nullptr;
  /// What the original did, which sets the error bound.
  std::int64_t Work = 0;
};

class Trial {
public:
  /// Marks the pieces that run in Changed.
  Trial(const Compiler &Tools, const Builds &Built, std::size_t Driver, Changes &Changed);

  /// Stops at the first difference.
  std::optional<Mismatch> search();
  /// Shrinks the input, and says what happens on it.
  std::string describe(Mismatch Found);

  /// The inputs on which the versions were compared.
  std::size_t compared() const { return Compared; }
  /// The original disagreed with itself on more inputs than were compared.
  bool varies() const { return Unstable > Compared; }
  /// Why most of the other inputs were discarded.
  std::string whyDiscarded() const;

private:
  /// Discards the inputs that the original does not take, and compares on the others.
  std::optional<Mismatch> attempt(llvm::ArrayRef<Input> Inputs, std::int64_t Budget);
  std::vector<Outcome> admit(llvm::ArrayRef<Input> Inputs, std::int64_t Budget);
  std::optional<Mismatch> compare(const Builds::Pair &Programs, llvm::ArrayRef<Outcome> Wanted,
                                  llvm::ArrayRef<Outcome> Got) const;
  void remember(const Outcome &Original, const Outcome &Candidate);
  std::vector<Aim::Witness> witnesses() const;
  bool anyOwned(std::vector<const Piece *> (Changes::*Select)(const std::string &) const) const;

  const Compiler &Tools;
  const Builds &Built;
  const Target &Subject;
  Changes &Changed;
  Aim Inputs;
  unsigned Modes = 0;
  /// The outcomes of the last batch, before any was discarded.
  std::vector<Outcome> Learnt;
  /// For each piece, the cheapest input that ran it.
  std::map<unsigned, Outcome> Cheapest;
  std::vector<Input> Short;
  std::map<Ending, std::size_t> Discarded;
  std::size_t Compared = 0;
  std::size_t Unstable = 0;
};

} // namespace loopwright::oracle
