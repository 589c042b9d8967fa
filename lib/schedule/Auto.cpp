// Each candidate gets an estimate in cycles for one iteration of the hot body: the most of what its
// loads, its arithmetic and its chain of dependences take. Candidates that beat the estimate for
// the compiler's own code by a clear margin are proposed, the cheapest first.
#include "schedule/Auto.h"

#include "schedule/Profile.h"
#include "transform/BorderTests.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::schedule {

using directive::Clause;
using directive::ClauseKind;

namespace {

constexpr double LoadsPerCycle = 2;
constexpr double OperationsPerCycle = 3;
/// For each lane of a vector whose elements are not contiguous.
constexpr double GatherCycles = 0.7;
/// Rows that are written side by side also evict each other from the cache.
constexpr double ScatterFactor = 4;
/// For an access that takes one element from each cache line.
constexpr double LineCycles = 1.5;
constexpr double TestCycles = 1;
/// For lanes whose results must be taken up one by one after each run of the hot loop.
constexpr double SerialPenalty = 1.4;
/// Estimates are rough, and `auto` must not lose.
constexpr double LeastGain = 1.25;
constexpr std::size_t MostProposals = 6;
/// A packed panel stays in the first-level cache, and the rows that pass over it in the second.
constexpr unsigned PanelBytes = 16 << 10;
constexpr unsigned RowsPerPanel = 240;

struct Candidate {
  double Cycles = 0;
  Proposal What;
  /// The outermost level that it changes.
  std::size_t Top = 0;
};

directive::Argument sized(const Level &Loop, ir::Wide Size) {
  return {Loop.Name, ir::toString(Size)};
}

/// How a group of iterations is laid out: Vectors of Lanes along one level, and Rows along another.
struct Shape {
  std::size_t Along = 0;
  unsigned Vectors = 1;
  std::optional<std::size_t> Across = {};
  unsigned Rows = 1;
  bool Packs = false;
};

class Planner {
public:
  Planner(const Profile &Hot, const ir::Dialect &Target)
      : Hot(Hot), Inner(Hot.Levels.size() - 1), Registers(Target.VectorRegisters),
        Lanes(Target.Cuda ? 0 : Target.VectorBytes / Hot.LaneSize) {}

  std::vector<Candidate> candidates() {
    for (std::size_t Along = Hot.Levels.size(); Lanes > 1 && Along-- > 0;)
      addVectors(Along);
    addJams();
    addInterchange();
    return std::move(Found);
  }

  /// The compiler vectorises an innermost loop that is long, straight and free of recurrences.
  double baseline() const {
    const bool Tested = llvm::any_of(Hot.Levels, [](const Level &Each) { return Each.Tested; });
    double Loads = 0;
    bool Straight = !Hot.Levels[Inner].Tested && !Hot.Levels[Inner].Short && Hot.Latency == 0 &&
                    Hot.CallCycles == 0;
    for (const Stream &Each : Hot.Streams) {
      Straight &= Each.Moves[Inner] != Motion::Strided;
      Loads += Each.Moves[Inner] == Motion::Stays     ? 0
               : Each.Moves[Inner] == Motion::Strided ? strideCycles(Each)
                                                      : accessCycles(Each);
    }
    const double Cycles = std::max({Loads, Hot.Operations / OperationsPerCycle, Hot.Latency});
    return Straight ? Cycles / std::max(Lanes, 1U)
                    : Cycles + Hot.CallCycles + (Tested ? TestCycles : 0);
  }

private:
  static double accessCycles(const Stream &Each) {
    return 1 / LoadsPerCycle + (Each.Writes ? 1 : 0);
  }

  /// A column walk is slow if an outer loop would have walked the rows.
  double strideCycles(const Stream &Each) const {
    return llvm::is_contained(Each.Moves, Motion::Contiguous) ? LineCycles : accessCycles(Each);
  }

  bool isReused(const Stream &Each, std::size_t Level) const {
    return Each.Moves[Level] == Motion::Stays && !Hot.Levels[Level].Short;
  }

  /// The loop whose iterations share most of the vectors that run along another.
  std::optional<std::size_t> sharingLevel(std::size_t Along, std::size_t Reduction) const {
    std::optional<std::size_t> Best;
    std::ptrdiff_t Most = 0;
    for (std::size_t Index = Hot.Levels.size(); Index-- > 0;) {
      const Level &Each = Hot.Levels[Index];
      const auto Shared = llvm::count_if(Hot.Streams, [&](const Stream &Own) {
        return !Own.Writes && Own.Moves[Along] != Motion::Stays &&
               Own.Moves[Reduction] != Motion::Stays && isReused(Own, Index);
      });
      if (Index != Along && Index != Reduction && !Each.Tested && Each.Dragged.empty() &&
          !Each.Forks && Shared > Most) {
        Best = Index;
        Most = Shared;
      }
    }
    return Best;
  }

  double vectorCycles(const Shape &Group, std::size_t Moving) const {
    double Loads = 0;
    for (const Stream &Each : Hot.Streams) {
      const Motion Along = Each.Moves[Group.Along];
      const bool Shared = Group.Across && Each.Moves[*Group.Across] == Motion::Stays;
      const bool Packed = Group.Packs && Each.Packable && Shared;
      const double Cycles = (Along != Motion::Strided && !Each.Sometimes) || Packed
                                ? accessCycles(Each) + (Along == Motion::Strided ? 0.2 : 0)
                                : GatherCycles * Lanes * (Each.Writes ? ScatterFactor : 1);
      if (Each.Moves[Moving] != Motion::Stays)
        Loads += Cycles * (Along == Motion::Stays ? 1 : Group.Vectors) * (Shared ? 1 : Group.Rows);
      else if (Along == Motion::Strided)
        Loads += 0.1 * Group.Vectors;
    }
    const double Copies = Group.Vectors * Group.Rows;
    const double Work = Hot.Operations * Copies / OperationsPerCycle;
    return (std::max({Loads, Work, Hot.Latency}) + 0.05 * Loads) / (Copies * Lanes) +
           Hot.CallCycles;
  }

  std::vector<Clause> preparation(const Level &Along) const {
    std::vector<Clause> Clauses;
    for (const auto &[Name, Shift] : Along.Dragged)
      Clauses.push_back({ClauseKind::Skew, {{"", Name}, sized(Along, -Shift)}});
    if (Along.Tested && !transform::findInterior(Along.Loop).Removed.empty())
      Clauses.push_back({ClauseKind::Split, {{"", Along.Name}}});
    return Clauses;
  }

  /// The arrays whose vectors all rows share, and which the innermost loop does not walk in order.
  std::vector<directive::Argument> packable(const Shape &Group, std::size_t Moving) const {
    std::vector<directive::Argument> Arrays;
    for (const Stream &Each : Hot.Streams) {
      const bool Far = Each.Moves[Group.Along] == Motion::Strided ||
                       (Each.Moves[Group.Along] == Motion::Contiguous &&
                        Each.Moves[Moving] == Motion::Strided && *Group.Across < Group.Along);
      const auto Sides =
          llvm::count_if(Each.Moves, [](Motion Move) { return Move != Motion::Stays; });
      const auto Named = [&](const directive::Argument &Known) { return Known.Text == Each.Array; };
      if (Each.Packable && Far && Each.Moves[Moving] != Motion::Stays &&
          isReused(Each, *Group.Across) &&
          Sides <= static_cast<std::ptrdiff_t>(2 + std::min(Group.Along, *Group.Across)) &&
          llvm::none_of(Arrays, Named))
        Arrays.push_back({"", Each.Array});
    }
    return Arrays;
  }

  /// Moving is the loop that will be innermost, if that is not the hot one.
  void addShape(const Shape &Group, std::size_t Moving, std::vector<Clause> Clauses,
                double Penalty = 1) {
    const Level &Along = Hot.Levels[Group.Along];
    const unsigned Width = Lanes * Group.Vectors;
    const std::vector<directive::Argument> Arrays =
        Group.Packs ? packable(Group, Moving) : std::vector<directive::Argument>();
    if (Group.Packs && Arrays.empty())
      return;
    std::size_t Top = std::min({Group.Along, Group.Across.value_or(Group.Along), Moving});
    if (Group.Packs && *Group.Across < Group.Along) {
      const unsigned Depth = PanelBytes / (Width * Hot.LaneSize) / Arrays.size();
      Clauses.push_back({ClauseKind::Tile,
                         {sized(Hot.Levels[*Group.Across], RowsPerPanel), sized(Along, Width),
                          sized(Hot.Levels[Moving], Depth)}});
    } else if (Group.Packs && Group.Along == 0) {
      Clauses.push_back({ClauseKind::Tile, {sized(Along, Width)}});
    } else if (Group.Packs) {
      return;
    }
    Clauses.push_back({ClauseKind::Vectorize, {sized(Along, Width)}});
    if (Group.Packs)
      Clauses.push_back({ClauseKind::Pack, Arrays});
    if (Group.Across)
      Clauses.push_back({ClauseKind::Jam, {sized(Hot.Levels[*Group.Across], Group.Rows)}});
    std::string Gain =
        std::to_string(Width) + " iterations of '" + Along.Name + "' run side by side in vectors";
    if (Group.Across)
      Gain += ", and " + std::to_string(Group.Rows) + " of '" + Hot.Levels[*Group.Across].Name +
              "' share their loads";
    if (Along.Serial && Group.Along + 1 == Moving)
      Penalty *= SerialPenalty;
    Found.push_back({vectorCycles(Group, Moving) * Penalty, {Clauses, Gain}, Top});
  }

  /// The lanes run along an outer loop, whose iterations each keep their values in registers.
  void addOuterVectors(std::size_t Along, std::size_t Moving, const std::vector<Clause> &First) {
    const unsigned Carried = std::max(Hot.Accumulators, 1U);
    const unsigned Chains =
        std::max(1U, std::min(Registers / 2 / Carried,
                              static_cast<unsigned>(32 / std::max(Hot.Operations, 4.0))));
    if (const auto Across = sharingLevel(Along, Moving); Across && Chains >= 4) {
      const Shape Block{Along, Chains / 4, Across, 4};
      // A bare multiply-add leaves registers for two more rows.
      const bool Lean = Hot.Operations <= 2 && *Across < Along && !Hot.Levels[*Across].Triangular;
      addShape({Along, Block.Vectors, Across, Lean ? 6U : 4U, true}, Moving, First, 0.9);
      addShape(Block, Moving, First);
    }
    const bool Gathers = llvm::any_of(
        Hot.Streams, [&](const Stream &Each) { return Each.Moves[Along] == Motion::Strided; });
    const unsigned Vectors = Gathers ? 1 : std::min({Chains, 4U, std::max(64 / Lanes, 1U)});
    addShape({Along, Vectors}, Moving, First, 1.01);
  }

  /// The last candidate again, with two rows that share what the jammed updates read.
  void addSecondJam(std::size_t Reduction) {
    for (std::size_t Rows = Reduction + 1; Rows < Inner; ++Rows) {
      if (Hot.Levels[Rows].Tested || llvm::none_of(Hot.Streams, [&](const Stream &Each) {
            return Each.Moves[Inner] == Motion::Contiguous && isReused(Each, Rows);
          }))
        continue;
      Candidate Both = Found.back();
      Both.Cycles *= 0.8;
      Both.What.Clauses.back().Arguments.push_back(sized(Hot.Levels[Rows], 2));
      return Found.push_back(Both);
    }
  }

  void addVectors(std::size_t Along) {
    const Level &Own = Hot.Levels[Along];
    const auto Trips = analysis::withValues(Own.Loop.Values.trips()).constant();
    if (!Own.Parallel || Own.Triangular || Own.Short || (Trips && *Trips < Lanes))
      return;
    if (Along != Inner)
      return addOuterVectors(Along, Inner, preparation(Own));
    // An element that an outer loop updates again and again belongs in a register.
    for (std::size_t Reduction = Inner; Reduction-- > 0;) {
      if (Hot.Levels[Reduction].Forks ||
          llvm::none_of(Hot.Streams,
                        [&](const Stream &Each) {
                          return Each.Writes && Each.Moves[Inner] == Motion::Contiguous &&
                                 Each.Moves[Reduction] == Motion::Stays;
                        }) ||
          llvm::all_of(Hot.Streams,
                       [&](const Stream &Each) { return Each.Moves[Reduction] == Motion::Stays; }))
        continue;
      if (Reduction + 1 == Inner && !Hot.Levels[Reduction].Triangular &&
          sharingLevel(Inner, Reduction))
        addOuterVectors(
            Inner, Reduction,
            {{ClauseKind::Interchange, {{"", Own.Name}, {"", Hot.Levels[Reduction].Name}}}});
      addShape({Inner, 1, Reduction, 4}, Inner, preparation(Own));
      addSecondJam(Reduction);
    }
    if (!Own.Tested || llvm::any_of(Hot.Streams, [](const Stream &Each) { return Each.Sometimes; }))
      return;
    addShape({Inner, 1}, Inner, preparation(Own), 0.7);
    // Two rows of a stencil share a part of their loads.
    if (Inner > 0 && Hot.Levels[Inner - 1].Parallel && Hot.Levels[Inner - 1].Tested) {
      std::vector<Clause> Both = preparation(Hot.Levels[Inner - 1]);
      llvm::append_range(Both, preparation(Own));
      addShape({Inner, 1, Inner - 1, 2}, Inner, Both, 0.6);
    }
  }

  /// Copies of an outer loop hide a recurrence's latency, if their rows do not crowd the cache.
  void addJams() {
    if (Hot.Latency <= 1 || Inner == 0)
      return;
    for (std::size_t Index = Inner; Index-- > 0;) {
      const Level &Own = Hot.Levels[Index];
      if (Own.Short || Own.Forks)
        continue;
      std::set<std::string> Rows;
      double Loads = 0;
      for (const Stream &Each : Hot.Streams) {
        if (Each.Moves[Inner] != Motion::Stays && Each.Moves[Index] != Motion::Stays)
          Rows.insert(Each.Array);
        Loads += Each.Moves[Inner] == Motion::Stays || Each.Moves[Index] == Motion::Stays
                     ? 0
                     : accessCycles(Each) * 0.8;
      }
      const unsigned Factor =
          Rows.size() <= 1 && Hot.Accumulators <= 1 && Hot.Operations <= 4 ? 8 : 4;
      const double Cycles =
          std::max({Loads, Hot.Operations / OperationsPerCycle, Hot.Latency / Factor}) +
          Hot.CallCycles;
      const std::string Gain = std::to_string(Factor) + " iterations of '" + Own.Name +
                               "' overlap their chains of dependences";
      std::vector<Clause> Clauses = preparation(Own);
      Clauses.push_back({ClauseKind::Jam, {sized(Own, Factor)}});
      const double Order = 1 + 0.05 * static_cast<double>(Inner - Index);
      Found.push_back({Cycles * Order, {Clauses, Gain}, Index});
      if (!Own.Parallel && Index + 1 == Inner && !Own.Triangular && !Hot.Levels[Inner].Parallel) {
        Clauses.insert(Clauses.begin(),
                       {ClauseKind::Skew,
                        {{"", Hot.Levels[Inner].Name},
                         sized(Own, 2 * Own.Loop.Values.direction() *
                                        Hot.Levels[Inner].Loop.Values.direction())}});
        Found.push_back({Cycles * Order * 1.01, {Clauses, Gain}, Index});
      }
    }
  }

  /// Walks the rows instead of the columns, which the compiler can then vectorise.
  void addInterchange() {
    if (Inner == 0 || Hot.Levels[Inner].Short || Hot.Levels[Inner - 1].Short ||
        !Hot.Levels[Inner - 1].Parallel || Hot.Levels[Inner - 1].Tested ||
        Hot.Levels[Inner - 1].Loop.Loop->body()->Children.size() > 1)
      return;
    double Loads = 0;
    for (const Stream &Each : Hot.Streams) {
      if (Each.Moves[Inner - 1] == Motion::Strided || Each.Moves[Inner] == Motion::Contiguous) {
        if (Each.Moves[Inner - 1] != Motion::Stays)
          return;
      }
      Loads += Each.Moves[Inner - 1] == Motion::Stays ? 0 : 1 / LoadsPerCycle;
    }
    const double Cycles =
        std::max(Loads, Hot.Operations / OperationsPerCycle) / std::max(Lanes, 1U) + Hot.CallCycles;
    const bool Reused = sharingLevel(Inner - 1, Inner).has_value();
    Found.push_back({Cycles * (Reused ? 2 : 0.9),
                     {{{ClauseKind::Interchange,
                        {{"", Hot.Levels[Inner].Name}, {"", Hot.Levels[Inner - 1].Name}}}},
                      "the innermost loop walks along rows"},
                     Inner - 1});
  }

  const Profile &Hot;
  std::size_t Inner;
  unsigned Registers;
  unsigned Lanes;
  std::vector<Candidate> Found;
};

} // namespace

std::vector<Proposal> propose(transform::Nest Whole) {
  const auto Hot = profileOf(Whole);
  if (!Hot)
    return {};
  Planner Plans(*Hot, Whole.Ctx->dialect());
  std::multimap<double, Candidate> ByCost;
  for (const Candidate &Each : Plans.candidates())
    if (Each.Cycles * LeastGain <= Plans.baseline())
      ByCost.emplace(Each.Cycles, Each);
  std::vector<Proposal> Best;
  for (const Candidate &Each : llvm::make_second_range(ByCost)) {
    // Below a loop that holds several nests, each of them is planned for by itself.
    if (Best.size() == MostProposals ||
        llvm::any_of(llvm::ArrayRef(Hot->Levels).take_front(Each.Top),
                     [](const Level &Outer) { return Outer.Forks; }))
      break;
    Best.push_back(Each.What);
  }
  return Best;
}

} // namespace loopwright::schedule
