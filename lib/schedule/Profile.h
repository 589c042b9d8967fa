// What the cost model needs to know about the innermost loop that does most of a nest's work.
#pragma once

#include "transform/Nest.h"

namespace loopwright::schedule {

/// How an access moves when one loop's counter does.
enum class Motion : std::uint8_t { Stays, Contiguous, Strided };

/// One loop around the hot body.
struct Level {
  transform::Target Loop;
  std::string Name;
  /// No dependence of the hot body crosses its iterations.
  bool Parallel = true;
  /// A variable outside the hot body carries a value from one iteration to the next.
  bool Serial = false;
  /// It has a few iterations, or slides a window over an outer loop's elements.
  bool Short = false;
  /// A test on the way to the hot body depends on its counter, or one iteration is a pivot.
  bool Tested = false;
  /// An inner loop's trip count depends on its counter.
  bool Triangular = false;
  /// Inner loops whose range only moves along with this counter, and by how much.
  std::vector<std::pair<std::string, ir::Wide>> Dragged = {};
  /// It holds other deep loops beside the way to the hot body.
  bool Forks = false;
};

struct Stream {
  std::string Array;
  bool Writes = false;
  /// A copy of it would stay valid, and holds only what is read.
  bool Packable = false;
  /// It is written under a test on data, which vectors can do only lane by lane.
  bool Sometimes = false;
  std::uint64_t ElementSize = 0;
  /// For each level.
  std::vector<Motion> Moves = {};
};

struct Profile {
  std::vector<Level> Levels;
  /// The distinct elements that the hot body touches.
  std::vector<Stream> Streams;
  /// Issue slots for arithmetic, and cycles in calls that have no vector form.
  double Operations = 0;
  double CallCycles = 0;
  /// The cycles by which each iteration waits for the one before; 0 if the compiler may reorder.
  double Latency = 0;
  /// The values that are carried from one iteration to the next.
  unsigned Accumulators = 0;
  /// The size of the widest value that it computes with.
  std::uint64_t LaneSize = 1;
};

/// Empty if the nest has no counted innermost loop that touches memory.
std::optional<Profile> profileOf(transform::Nest &Whole);

} // namespace loopwright::schedule
