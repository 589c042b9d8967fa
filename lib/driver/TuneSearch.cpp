#include "driver/TuneSearch.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace loopwright::driver {
namespace {

/// Below this, a gain may come from where the code happens to lie.
constexpr double LeastGain = 0.03;
/// The rest of the budget is for the final.
constexpr double SearchShare = 0.75;
constexpr std::size_t HeatRuns = 3;
constexpr std::size_t FinalRuns = 9;
constexpr std::size_t Finalists = 3;

double medianOf(std::vector<double> Values) {
  llvm::sort(Values);
  return (Values[Values.size() / 2] + Values[(Values.size() - 1) / 2]) / 2;
}

/// Runs them in turn, so that a change in the machine's load meets all alike.
void race(const std::vector<Entrant *> &Field, std::size_t Runs, const Contest &Rules) {
  for (std::size_t Run = 0; Run < Runs && (Run < HeatRuns || Rules.Spent() < 1); ++Run)
    for (std::size_t Turn = 0; Turn < Field.size(); ++Turn) {
      Entrant &Each = *Field[(Turn + Run) % Field.size()];
      if (!Each.Fault.empty())
        continue;
      if (Run == 0)
        Each.Seconds.clear();
      if (const double Seconds = Each.Run(); Seconds >= 0)
        Each.Seconds.push_back(Seconds);
      else
        Each.Fault = "it fails to run";
    }
}

} // namespace

double Entrant::median() const { return Seconds.empty() ? HUGE_VAL : medianOf(Seconds); }

double Entrant::noise() const {
  if (Seconds.empty())
    return 0;
  const double Middle = median();
  std::vector<double> Distances;
  for (const double Each : Seconds)
    Distances.push_back(std::abs(Each - Middle));
  return Middle > 0 ? medianOf(Distances) / Middle : 0;
}

bool Entrant::beats(const Entrant &Other) const {
  const double Margin = std::max(LeastGain, 2 * (noise() + Other.noise()));
  return Fault.empty() && median() * (1 + Margin) < Other.median();
}

std::deque<Entrant> search(Entrant Original, const Choice &Start, const Contest &Rules) {
  std::deque<Entrant> All = {std::move(Original)};
  // The climb starts from the user's choice even if that is slower than the original.
  Entrant *Best = &All.front();
  if (std::optional<Entrant> First = Rules.Enter(Start))
    Best = &All.emplace_back(std::move(*First));
  std::vector<Entrant *> Field = {&All.front()};
  if (Best != Field[0])
    Field.push_back(Best);
  race(Field, HeatRuns, Rules);

  for (bool Moved = true; std::exchange(Moved, false);)
    for (std::size_t Slot = 0; Slot < Start.size(); ++Slot)
      for (const schedule::Clauses &Next : schedule::neighbours(Best->Chosen[Slot])) {
        Choice Tried = Best->Chosen;
        Tried[Slot] = Next;
        std::optional<Entrant> Built =
            Rules.Spent() < SearchShare ? Rules.Enter(Tried) : std::nullopt;
        if (!Built)
          continue;
        Entrant &Rival = All.emplace_back(std::move(*Built));
        race({&Rival, Best}, HeatRuns, Rules);
        if (Rival.beats(*Best)) {
          Best = &Rival;
          Moved = true;
          break;
        }
      }

  // The fastest of many is partly the luckiest, so the final starts from no measurements.
  std::vector<Entrant *> Ranked;
  for (Entrant &Each : All)
    if (!llvm::is_contained(Field, &Each))
      Ranked.push_back(&Each);
  llvm::sort(Ranked, [](const Entrant *A, const Entrant *B) { return A->median() < B->median(); });
  llvm::append_range(Field, llvm::ArrayRef(Ranked).take_front(Finalists));
  race(Field, FinalRuns, Rules);
  for (Entrant &Each : All)
    Each.InFinal = llvm::is_contained(Field, &Each);
  return All;
}

} // namespace loopwright::driver
