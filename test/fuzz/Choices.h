// The random decisions behind one program, as a tree. Zero is always the simplest decision and any
// tree gives a valid program, so a failure shrinks by setting parts of its tree to zero.
#pragma once

#include <cstdint>
#include <list>
#include <random>
#include <string>
#include <vector>

namespace loopwright::fuzz {

struct Decisions {
  std::vector<unsigned> Values;
  std::list<Decisions> Parts;
};

/// Replays recorded decisions. Past their end it draws and records new ones, or takes zero if it
/// has no source.
class Choices {
public:
  Choices(Decisions &Record, std::mt19937_64 *Source)
      : Record(Record), Source(Source), NextPart(Record.Parts.begin()) {}

  /// For one piece of the program, so that a change to it leaves the others alone.
  Choices part();

  /// An index, as likely as its weight. The first is the fallback and must always be valid.
  unsigned weighted(const std::vector<unsigned> &Weights);
  unsigned below(std::size_t Count) { return weighted(std::vector<unsigned>(Count, 1)); }
  bool percent(unsigned Chance) { return weighted({100 - Chance, Chance}) == 1; }
  template <typename T> T pick(const std::vector<T> &From) { return From[below(From.size())]; }
  std::string word(const std::vector<std::string> &From) { return pick(From); }

private:
  Decisions &Record;
  std::mt19937_64 *Source;
  std::size_t NextValue = 0;
  std::list<Decisions>::iterator NextPart;
};

} // namespace loopwright::fuzz
