// Writes the drivers: code that makes a function's arguments, calls it and observes the results.
#pragma once

#include "oracle/Source.h"

namespace loopwright::oracle {

/// A place in the arguments about which an input says something. All rows of a matrix are one site.
struct Site {
  enum class Role : std::uint8_t {
    /// Its values follow from the seed.
    Data,
    /// An integer that the input gives.
    Number,
    /// The length of a container. The input gives it, and it grows if it is too short.
    Size,
    /// The length of a pointer's buffer, which is learnt from the original's accesses.
    Extent,
    /// What a reference refers to, or a global.
    Object,
  };
  Role Is = Role::Data;
  std::string Name = {};
  /// The parameter or global that it is part of.
  std::string Root = {};
  std::int64_t Min = 0;
  std::int64_t Max = 0;
  /// The type of what is there, if another pointer may point to it.
  std::string Holds = {};
  /// It may point to another site's memory.
  bool CanMove = false;
  bool Constant = false;
  /// There is one for each element of something.
  bool Repeated = false;

  bool isKnob() const { return Is == Role::Number || Is == Role::Size; }
};

/// One function to drive.
struct Target {
  Callable Call;
  /// The keys of the changed functions that it is or reaches.
  std::set<std::string> Exercises = {};
  bool Tolerant = false;
  /// Its numbers are parameters, and not locals that hold only what their function gives them.
  bool TakesAnyNumber = true;
  /// As in Promises::Apart.
  std::vector<std::set<std::string>> Apart = {};
  /// For the user: "sum", "the loop outlined from main".
  std::string Title = {};
  std::vector<Site> Sites = {};
};

struct HarnessOptions {
  bool IsCxx = false;
  /// Stand in for the functions and variables that other files define.
  bool DefineImports = true;
  std::set<std::string> PureFunctions = {};
};

/// Why no driver can be written. Empty if one can.
std::string obstacleTo(const Callable &Call);

/// The text that follows the user's. Fills in the targets' sites. A compiler's messages about the
/// driver of target N name the file driverName(N).
std::string writeHarness(std::vector<Target> &Targets, const HarnessOptions &Options);
std::string driverName(std::size_t Number);

} // namespace loopwright::oracle
