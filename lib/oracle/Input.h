// One call of a driven function, and what came of it. runtime/Server.c is the other end.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <string>
#include <vector>

namespace loopwright::oracle {

/// How the elements of buffers are chosen.
enum class Style : std::uint8_t {
  /// Both signs and full mantissas, so that reordered sums round differently.
  Plain,
  /// Positive; integers can serve as subscripts.
  Small,
  /// Many magnitudes.
  Wide,
  /// Some elements equal a key.
  Keyed,
  /// Some elements are NaN, infinite, zero, or at the limits of their type.
  Extreme,
  Ascending,
};

/// What an input says about one site.
struct Setting {
  /// A number, or a length.
  std::int64_t Value = 0;
  /// The elements before the one that a pointer points to.
  std::int64_t Before = 0;
  /// The site into whose memory it points, Offset elements from the start. Negative: its own.
  std::int64_t Host = -1;
  std::int64_t Offset = 0;
};

struct Input {
  std::size_t Driver = 0;
  std::int64_t Seed = 0;
  Style Data = Style::Plain;
  /// Each block has 2 to this power of address space.
  unsigned SlotShift = 0;
  /// On loop trips plus accesses, and on the number of elements.
  std::int64_t WorkLimit = 0;
  std::vector<std::int64_t> Keys = {};
  std::vector<Setting> Settings = {};
};

enum class Ending : std::uint8_t {
  Returned,
  /// A trap of UndefinedBehaviorSanitizer, or a wild access.
  Undefined,
  /// An access just outside a buffer.
  Outside,
  TooLong,
  /// It breaks an assumption, or its buffers cannot overlap as it asks.
  Unfit,
  Died,
  /// The batch ended before it.
  Skipped,
};

struct Outcome {
  Ending Ended = Ending::Skipped;
  /// Loop trips plus accesses. If Died, the signal; if timed, nanoseconds.
  std::int64_t Work = 0;
  std::int64_t Digest = 0;
  struct {
    std::int64_t Site = 0;
    std::int64_t Index = 0;
    std::int64_t Length = 0;
    bool Writes = false;
  } Stray = {};
  /// The input with the lengths that were learnt.
  Input Learnt = {};
  std::vector<unsigned> Pieces = {};
  /// Lines such as "fa[3] = 0.5". The first letter gives the type: 'f'loat, 'd'ouble, 't'ext.
  std::vector<std::string> Arguments = {};
  std::vector<std::string> Results = {};
};

enum Mode : unsigned {
  Learn = 1,
  List = 2,
  /// Each input has a fresh process.
  Isolate = 4,
  IgnoreErrno = 8,
  StopAtFailure = 16,
  Time = 32,
};

/// No further input starts once the work has reached Budget.
std::string encode(llvm::ArrayRef<Input> Inputs, unsigned Modes, std::int64_t Budget);
/// One outcome for each input.
std::vector<Outcome> decode(llvm::StringRef Output, llvm::ArrayRef<Input> Inputs);

} // namespace loopwright::oracle
