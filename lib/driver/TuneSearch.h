// Looks for the fastest directives, one change at a time.
#pragma once

#include "driver/TuneText.h"

#include <deque>
#include <functional>

namespace loopwright::driver {

struct Entrant {
  Choice Chosen;
  /// Runs it once, and returns the seconds. Negative if it fails.
  std::function<double()> Run;
  std::vector<double> Seconds = {};
  /// Why it cannot win.
  std::string Fault = {};
  bool InFinal = false;

  double median() const;
  /// How far its runs lie from their median, as a fraction of it.
  double noise() const;
  /// By more than the noise of both.
  bool beats(const Entrant &Other) const;
};

struct Contest {
  /// Builds a choice. Nothing if it is refused, or gives the same code as an earlier one.
  std::function<std::optional<Entrant>(const Choice &)> Enter;
  /// The share of the time budget that is used up.
  std::function<double()> Spent;
};

/// The original comes first, then Start if it could be entered, then the rest as they were tried.
std::deque<Entrant> search(Entrant Original, const Choice &Start, const Contest &Rules);

} // namespace loopwright::driver
