// Builds one benchmark in every way, and times the programs in turns.
#pragma once

#include "Suite.h"

#include <array>
#include <cstdint>

namespace loopwright::bench {

/// The plain kernel comes first, then the rewritten one, then the reference.
enum Variant : std::uint8_t {
  Gcc,
  Clang,
  Polly,
  OursGcc,
  OursClang,
  ReferenceGcc,
  ReferenceClang,
  VariantCount
};

struct Conditions {
  std::vector<std::string> Flags;
  unsigned Runs = 3;
};

struct Row {
  Benchmark What;
  std::string Size;
  /// The best of the runs; 0 for a variant that does not exist.
  std::array<double, VariantCount> Seconds = {};
  bool SameBits = true;
  /// What the tool applied.
  std::string Clauses = {};

  double bestPlain() const;
  double speedUp(Variant Which) const { return bestPlain() / Seconds[Which]; }
};

/// A row for each size. Throws std::runtime_error if a step fails.
std::vector<Row> measure(const Benchmark &What, const Conditions &Given);

/// The processor, the compilers and the flags, as one sentence.
std::string describe(const Conditions &Given);

} // namespace loopwright::bench
