#include "oracle/Aim.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>
#include <numeric>
#include <utility>

namespace loopwright::oracle {
namespace {

/// A probe has every knob at the first, or one of them at the second. Masks often have to be odd.
constexpr std::int64_t ProbeHigh = 5;
constexpr std::int64_t ProbeLow = 3;
constexpr std::int64_t MaxSweep = 19;
constexpr std::int64_t MaxResidues = 128;
constexpr std::int64_t MaxSize = 1 << 24;
constexpr std::size_t MaxKeys = 64;
constexpr int Draws = 120;

} // namespace

Aim::Aim(const Target &Subject, std::size_t Driver, bool WithInfinities)
    : Subject(Subject), Driver(Driver), Styles{Style::Plain, Style::Small, Style::Plain},
      Constants(Subject.Call.Constants.begin(), Subject.Call.Constants.end()), Sizes{8, 16, 32, 64},
      Random(Driver) { // NOLINT(bugprone-random-generator-seed): runs must repeat
  // The error bound is for terms of like size.
  if (!Subject.Tolerant)
    Styles.insert(Styles.end(), {Style::Keyed, Style::Wide, Style::Ascending,
                                 WithInfinities ? Style::Extreme : Style::Keyed});
  for (std::size_t Index = 0; Index < Subject.Sites.size(); ++Index)
    if (Subject.Sites[Index].isKnob())
      Knobs.push_back(Index);
  Powers.assign(Knobs.size(), 1);
  Constants.push_back(0);
  for (const std::int64_t Constant : Constants)
    if (Constant > 3 && Constant <= MaxSize)
      Sizes.push_back(Constant);
}

std::int64_t Aim::between(std::int64_t Low, std::int64_t High) {
  return Low + static_cast<std::int64_t>(Random() % static_cast<std::uint64_t>(High - Low + 1));
}

std::int64_t Aim::notable() {
  const std::int64_t Size = anyOf(Sizes);
  const std::array<std::int64_t, 8> Near = {Size - 1,
                                            Size,
                                            Size,
                                            Size + 1,
                                            Size + 2,
                                            (2 * Size) + 1,
                                            Size + between(3, 12),
                                            Size + between(0, Size + 8)};
  return anyOf(Near);
}

Input Aim::with(Input Base, const Values &Chosen) const {
  for (std::size_t Index = 0; Index < Subject.Sites.size(); ++Index)
    if (!Subject.Sites[Index].isKnob()) {
      Base.Settings[Index].Value =
          Subject.Sites[Index].Min * (Subject.Sites[Index].Is == Site::Role::Extent);
      Base.Settings[Index].Before = 0;
    }
  for (std::size_t Knob = 0; Knob < Knobs.size(); ++Knob) {
    const Site &Where = Subject.Sites[Knobs[Knob]];
    Base.Settings[Knobs[Knob]].Value = std::clamp(Chosen[Knob], Where.Min, Where.Max);
  }
  return Base;
}

Input Aim::make(const Values &Chosen, std::int64_t Limit) {
  const auto HasBlock = [](const Site &Each) {
    return Each.Is != Site::Role::Data && Each.Is != Site::Role::Number;
  };
  const bool HasRows = llvm::any_of(
      Subject.Sites, [&](const Site &Each) { return Each.Repeated && HasBlock(Each); });
  const bool Few = llvm::count_if(Subject.Sites, HasBlock) < 24;
  Input Made{.Driver = Driver,
             .Seed = ++Seeds,
             .Data = Styles[Seeds % Styles.size()],
             .SlotShift = HasRows ? 21U
                          : Few   ? 27U
                                  : 24U,
             .WorkLimit = Limit,
             .Settings = std::vector<Setting>(Subject.Sites.size())};
  // Few keys at a time, or none would be met early.
  for (int Count = 0; Count < 2; ++Count)
    Made.Keys.push_back(anyOf(Constants));
  Made = with(Made, Chosen);
  for (std::size_t Knob = 0; Knob < Knobs.size() && Made.Keys.size() < MaxKeys; ++Knob)
    if (Subject.Sites[Knobs[Knob]].Is == Site::Role::Number && Powers[Knob] == 0)
      Made.Keys.push_back(Made.Settings[Knobs[Knob]].Value);
  return Made;
}

Aim::Values Aim::valuesOf(const Input &Given) const {
  Values Chosen;
  for (const std::size_t Knob : Knobs)
    Chosen.push_back(Given.Settings[Knob].Value);
  return Chosen;
}

Input Aim::given(llvm::function_ref<std::int64_t(const std::string &)> ValueOf,
                 std::int64_t Limit) {
  Values Chosen;
  for (const std::size_t Knob : Knobs)
    Chosen.push_back(ValueOf(Subject.Sites[Knob].Name));
  Input Made = make(Chosen, Limit);
  Made.Data = Style::Small;
  return Made;
}

std::vector<Input> Aim::probes(std::int64_t Limit) {
  std::vector<Input> Inputs;
  for (std::size_t Knob = 0; Knob <= Knobs.size(); ++Knob) {
    Values Chosen(Knobs.size(), ProbeHigh);
    if (Knob > 0)
      Chosen[Knob - 1] = ProbeLow;
    Inputs.push_back(make(Chosen, Limit));
    Inputs.back().Seed = 0;
    Inputs.back().Data = Style::Small;
  }
  for (const std::int64_t Value : {1, 2})
    Inputs.push_back(make(Values(Knobs.size(), Value), Limit));
  return Inputs;
}

void Aim::calibrate(llvm::ArrayRef<Outcome> Probed) {
  // Passing an argument is an access too. With no more work than that, the range was empty.
  if (Probed[0].Ended == Ending::Returned &&
      std::cmp_greater(Probed[0].Work, Subject.Call.Parameters.size())) {
    BaseWork = static_cast<double>(Probed[0].Work);
    for (std::size_t Knob = 0; Knob < Knobs.size(); ++Knob) {
      // A knob that must not be smaller than the others is a capacity.
      const Outcome &Lowered = Probed[Knob + 1];
      const double Ratio =
          Lowered.Ended == Ending::Returned ? BaseWork / static_cast<double>(Lowered.Work) : 1;
      Powers[Knob] =
          std::min(3.0, std::abs(std::log(Ratio) / std::log(1.0 * ProbeHigh / ProbeLow)));
      Powers[Knob] = Powers[Knob] == 0 ? 0 : std::max(1.0, Powers[Knob]);
    }
  }
  if (llvm::all_of(Powers, [](double Power) { return Power == 0; }))
    Powers.assign(Knobs.size(), 1);
  for (std::size_t Knob = 0; Knob < Knobs.size(); ++Knob)
    if (Powers[Knob] != 0)
      Active.push_back(Knob);
}

double Aim::estimate(const Values &Chosen) const {
  double Work = BaseWork;
  for (const std::size_t Knob : Active) {
    const std::int64_t Value = std::min(Chosen[Knob], Subject.Sites[Knobs[Knob]].Max);
    Work *= std::pow(std::max(1.0, static_cast<double>(Value)) / ProbeHigh, Powers[Knob]);
  }
  return Work;
}

Aim::Values Aim::settled(Values Chosen) {
  std::int64_t Largest = 0;
  for (const std::size_t Knob : Active)
    Largest = std::max(Largest, Chosen[Knob]);
  const bool Roomy = between(0, 2) != 0;
  for (std::size_t Knob = 0; Knob < Knobs.size(); ++Knob) {
    if (Powers[Knob] != 0)
      continue;
    const std::int64_t Other = Chosen[anyOf(Active)];
    // Of a pair of sizes such as width and height, each may have to equal that of another pair.
    const std::array<std::int64_t, 4> Room = {Largest, Largest, Largest + 1, Largest + 3};
    const std::array<std::int64_t, 8> Any = {Largest, Other, Other,          Other - 1,
                                             0,       1,     between(-2, 9), anyOf(Constants)};
    Chosen[Knob] = Roomy ? anyOf(Room) : anyOf(Any);
    if (Subject.Sites[Knobs[Knob]].Max < MaxSweep)
      Chosen[Knob] = between(0, Subject.Sites[Knobs[Knob]].Max);
  }
  return Chosen;
}

Aim::Values Aim::scattered(std::int64_t Most) {
  Values Chosen(Knobs.size());
  for (std::int64_t &Value : Chosen)
    Value = between(1, Most);
  return Chosen;
}

std::vector<Input> Aim::small(std::int64_t Limit) {
  std::vector<Input> Inputs;
  const auto Add = [&](const Values &Chosen) {
    if (estimate(Chosen) <= static_cast<double>(Limit))
      Inputs.push_back(make(Chosen, Limit));
  };
  for (std::int64_t Value = -2; Value <= MaxSweep; ++Value) {
    Add(Values(Knobs.size(), Value));
    for (std::size_t Turn = 0; Turn < std::max<std::size_t>(Active.size(), 3) && !Active.empty();
         ++Turn) {
      Values Chosen = scattered(4);
      Chosen[Active[Turn % Active.size()]] = Value;
      Add(settled(Chosen));
    }
  }
  for (int Draw = 0; Draw < Draws && !Active.empty(); ++Draw) {
    Values Chosen = Draw % 4 == 3 ? scattered(12) : settled(scattered(Draw % 2 == 0 ? 12 : 20));
    if (Draw % 8 == 5)
      Chosen[anyOf(Active)] = anyOf(Constants);
    Add(Chosen);
  }
  if (Subject.TakesAnyNumber)
    llvm::append_range(Inputs, extreme());
  return Inputs;
}

std::vector<Input> Aim::extreme() {
  // Most of these run too long, so they are cut short.
  const std::int64_t Limit = (4 * static_cast<std::int64_t>(BaseWork)) + 1000;
  std::vector<Input> Inputs;
  for (std::size_t Last = 0; Last < std::min<std::size_t>(Knobs.size(), 6); ++Last)
    for (const std::int64_t Distance : {0, 1, 6, 7, 12, 17})
      for (const bool Top : {true, false}) {
        // One number is at the end of its type. The others are near it, or else small.
        Values Chosen = scattered(9);
        for (std::size_t Knob = 0; Knob < Knobs.size(); ++Knob) {
          const Site &Where = Subject.Sites[Knobs[Knob]];
          const std::int64_t Gap = Knob == Last ? 0 : Distance;
          if (Where.Is == Site::Role::Number &&
              (Knob == Last || (Distance != 0 && (Powers[Knob] != 0 || Distance % 2 == 0))))
            Chosen[Knob] = Top ? Where.Max - Gap : Where.Min + Gap;
        }
        Inputs.push_back(make(Chosen, Limit));
      }
  return Inputs;
}

std::vector<Input> Aim::large(std::int64_t Limit) {
  std::vector<Input> Inputs;
  for (int Draw = 0; Draw < 20 * Draws && Inputs.size() < Draws && !Active.empty(); ++Draw) {
    Values Chosen = scattered(Draw % 3 == 0 ? 9 : 3);
    const std::int64_t Shared = notable();
    for (const std::size_t Knob : Active)
      if (between(0, 3) < Draw % 5)
        Chosen[Knob] = Draw % 2 == 0 ? Shared : notable();
    Chosen[anyOf(Active)] = Shared;
    // The estimate is too high where loops follow each other, so some inputs ignore it.
    if (estimate(Chosen) <= static_cast<double>(Limit) * (Draw % 16 == 0 ? 50 : 1))
      Inputs.push_back(make(settled(Chosen), Limit));
  }
  return Inputs;
}

std::vector<Input> Aim::around(llvm::ArrayRef<Witness> Witnesses, std::int64_t Limit) {
  std::vector<Input> Edges;
  std::vector<Input> Others;
  const auto Vary = [&](std::vector<Input> &To, const Input &Base, std::size_t Knob,
                        std::int64_t Value) {
    Values Chosen = valuesOf(Base);
    const std::int64_t Growth = std::max<std::int64_t>(0, Value - Chosen[Knob]);
    Chosen[Knob] = Value;
    // A pitch keeps up with its row.
    for (std::size_t Other = 0; Other < Knobs.size(); ++Other)
      if (Powers[Other] == 0 && Chosen[Other] >= Value - Growth &&
          Subject.Sites[Knobs[Other]].Max >= MaxSweep)
        Chosen[Other] = std::max(Chosen[Other], Value);
    if (estimate(Chosen) <= 2 * static_cast<double>(Limit))
      To.push_back(make(Chosen, Limit));
  };
  std::set<std::int64_t> Strides;
  for (const auto &[Base, Stride] : Witnesses) {
    if (Stride < 2 || Stride > MaxSize || !Strides.insert(Stride).second)
      continue;
    for (const std::size_t Knob : Active) {
      const std::int64_t From = std::min(valuesOf(Base)[Knob], 2 * Stride);
      for (const std::int64_t Value : {Stride + 1, (2 * Stride) + 3, From + Stride})
        Vary(Edges, Base, Knob, Value);
      if (From >= Stride && Stride <= MaxResidues)
        for (std::int64_t Residue = 0; Residue < Stride; ++Residue)
          Vary(Others, Base, Knob, From + Residue);
    }
  }
  for (int Draw = 0; Draw < Draws && !Active.empty() && !Witnesses.empty(); ++Draw)
    Vary(Others, anyOf(Witnesses).Given, anyOf(Active), Draw % 3 == 0 ? between(1, 12) : notable());
  for (std::size_t Count = Others.size(); Count > 1; --Count)
    std::swap(Others[Count - 1], Others[Random() % Count]);
  llvm::append_range(Edges, Others);
  return Edges;
}

bool Aim::mayOverlap(const Site &Guest, const Site &Host) const {
  if (!Guest.CanMove || Host.Holds.empty() || Host.Holds != Guest.Holds ||
      (Guest.Constant && Host.Constant) || (&Guest == &Host && !Guest.Repeated))
    return false;
  const auto Names = [](const std::set<std::string> &Group, const Site &Where) {
    return llvm::any_of(Group, [&](const std::string &Name) {
      return Where.Root == Name ||
             llvm::StringRef(Where.Name)
                 .ends_with(llvm::StringRef(Name).substr(Name.find_last_of(".>") + 1));
    });
  };
  return llvm::none_of(Subject.Apart, [&](const std::set<std::string> &Group) {
    if (Group.size() == 1)
      return Names(Group, Guest) || Names(Group, Host);
    return Group.empty() || (Names(Group, Guest) && Names(Group, Host));
  });
}

std::vector<Input> Aim::overlapping(llvm::ArrayRef<Input> Inputs) {
  std::vector<std::pair<std::size_t, std::size_t>> Pairs;
  for (std::size_t Guest = 0; Guest < Subject.Sites.size(); ++Guest)
    for (std::size_t Host = 0; Host <= Guest; ++Host)
      if (mayOverlap(Subject.Sites[Guest], Subject.Sites[Host]))
        Pairs.emplace_back(Guest, Host);
  std::vector<Input> Result;
  if (Pairs.empty() || Inputs.empty() || Subject.Call.HasRestrictLocals)
    return Result;
  for (std::size_t Draw = 0; Draw < Draws + (8 * Pairs.size()); ++Draw) {
    const auto [Guest, Host] = Pairs[Draw % Pairs.size()];
    const Input &Base = anyOf(Inputs);
    const std::int64_t Own = Base.Settings[Guest].Value;
    const std::int64_t Other = Base.Settings[Host].Value;
    const Values Chosen = valuesOf(Base);
    const std::int64_t Row = Chosen.empty() ? 4 : std::min(anyOf(Chosen), Other);
    // The same start, close by, a row apart, and with only one element in common.
    const std::array<std::int64_t, 10> Offsets = {
        0, 0, 1, -1, between(-4, 8), Row, -Row, Other - 1, 1 - Own, between(-Own, std::abs(Other))};
    Result.push_back(with(Base, Chosen));
    Result.back().Settings[Guest].Host = static_cast<std::int64_t>(Host);
    Result.back().Settings[Guest].Offset = std::clamp(anyOf(Offsets), -MaxSize, MaxSize);
  }
  return Result;
}

std::vector<Input> Aim::simpler(const Input &Failing) const {
  const Values Now = valuesOf(Failing);
  std::multimap<double, Input> Found;
  const auto Weight = [](const Values &Chosen) {
    return std::accumulate(Chosen.begin(), Chosen.end(), 0.0, [](double Sum, std::int64_t Value) {
      return Sum + std::abs(static_cast<double>(Value));
    });
  };
  const auto Add = [&](const Values &Chosen) {
    Input Made = with(Failing, Chosen);
    const double Size = Weight(valuesOf(Made));
    // Other data may show at a small size what this shows only at a large one.
    for (std::int64_t Turn = 0; Turn < (Size < 200 ? 3 : 1) && Size < Weight(Now);
         ++Turn, Made.Seed += 4)
      Found.emplace(Size, Made);
  };
  for (std::size_t Knob = 0; Knob < Knobs.size(); ++Knob) {
    std::set<std::int64_t> Lower = {Now[Knob] - (Now[Knob] > 0 ? 1 : -1)};
    for (std::int64_t Value = 0; Value <= MaxSweep; ++Value)
      Lower.insert(Value);
    for (std::int64_t Step = 1; Step <= Now[Knob] / 2; Step *= 2)
      Lower.insert(Now[Knob] - Step);
    for (const std::int64_t Value : Lower) {
      Values Alone = Now;
      Alone[Knob] = Value;
      Add(Alone);
      // Sizes that have to agree go down together.
      Values Together = Now;
      std::ranges::replace(Together, Now[Knob], Value);
      if (Together != Alone)
        Add(Together);
    }
  }
  Input Apart = with(Failing, Now);
  for (Setting &Each : Apart.Settings)
    if (std::exchange(Each.Host, -1) >= 0)
      Found.emplace(-1, Apart);

  return {llvm::make_second_range(Found).begin(), llvm::make_second_range(Found).end()};
}

} // namespace loopwright::oracle
