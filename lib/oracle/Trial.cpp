#include "oracle/Trial.h"

#include "oracle/Explain.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::oracle {
namespace {

// Work is loop trips plus accesses. A limit is for one input and a budget for one batch.
constexpr std::int64_t SmallLimit = 60'000;
constexpr std::int64_t SmallBudget = 2'000'000;
constexpr std::int64_t LargeLimit = 500'000;
constexpr std::int64_t LargeBudget = 5'000'000;
constexpr std::int64_t MaxLimit = 250'000'000;
constexpr int ExtraRounds = 3;
constexpr int MaxShrinks = 40;
constexpr std::int64_t ShortWork = 3000;
/// A candidate that needs this many times the original's work, and a little more, hangs.
constexpr std::int64_t HangFactor = 50;

std::vector<Input> inputsOf(llvm::ArrayRef<Outcome> Outcomes) {
  std::vector<Input> Inputs;
  for (const Outcome &Each : Outcomes) {
    Inputs.push_back(Each.Learnt);
    Inputs.back().WorkLimit += (HangFactor * Each.Work) + SmallBudget;
  }
  return Inputs;
}

} // namespace

Trial::Trial(const Compiler &Tools, const Builds &Built, std::size_t Driver, Changes &Changed)
    : Tools(Tools), Built(Built), Subject(Built.Targets[Driver]), Changed(Changed),
      Inputs(Subject, Driver, Tools.keepsInfinities()),
      Modes((Subject.Call.HasStaticLocals ? Isolate : 0U) |
            (Tools.keepsErrno() ? 0U : IgnoreErrno)) {}

std::vector<Outcome> Trial::admit(llvm::ArrayRef<Input> Batch, std::int64_t Budget) {
  Learnt = Tools.run(Built.Checked.Original, Batch, Modes | Learn, Budget);
  std::vector<Outcome> Defined;
  for (const Outcome &Each : Learnt) {
    if (Each.Ended == Ending::Returned)
      Defined.push_back(Each);
    else if (Each.Ended != Ending::Skipped)
      ++Discarded[Each.Ended];
  }
  // Learning calls the function many times, and its static variables remember that.
  std::vector<Outcome> Checked = Defined;
  if ((Modes & Isolate) != 0)
    Checked = Tools.run(Built.Checked.Original, inputsOf(Defined), Modes);
  // Where two builds of the original disagree, it is undefined in a way that no sanitizer sees.
  const std::vector<Outcome> Optimized =
      Tools.run(Built.Optimized.Original, inputsOf(Defined), Modes);
  std::vector<Outcome> Admitted;
  for (std::size_t Index = 0; Index < Defined.size(); ++Index) {
    Defined[Index].Digest = Checked[Index].Digest;
    if (Checked[Index].Ended == Ending::Returned && Optimized[Index].Ended == Ending::Returned &&
        Optimized[Index].Digest == Checked[Index].Digest)
      Admitted.push_back(std::move(Defined[Index]));
    else
      ++Unstable;
  }
  return Admitted;
}

std::optional<Mismatch> Trial::compare(const Builds::Pair &Programs, llvm::ArrayRef<Outcome> Wanted,
                                       llvm::ArrayRef<Outcome> Got) const {
  std::vector<Outcome> Doubtful;
  for (std::size_t Index = 0; Index < Wanted.size(); ++Index) {
    const bool Returned = Got[Index].Ended == Ending::Returned;
    if (Returned && Got[Index].Digest == Wanted[Index].Digest)
      continue;
    if (!Returned || !Subject.Tolerant)
      return Mismatch{inputsOf(Wanted[Index])[0], &Programs, Wanted[Index].Work};
    Doubtful.push_back(Wanted[Index]);
  }
  const std::vector<Input> Again = inputsOf(Doubtful);
  const std::vector<Outcome> Old = Tools.run(Programs.Original, Again, Modes | List);
  const std::vector<Outcome> New = Tools.run(Programs.Candidate, Again, Modes | List);
  for (std::size_t Index = 0; Index < Again.size(); ++Index)
    if (!firstDifference(Subject, Old[Index], New[Index], Doubtful[Index].Work).empty())
      return Mismatch{Again[Index], &Programs, Doubtful[Index].Work};
  return std::nullopt;
}

void Trial::remember(const Outcome &Original, const Outcome &Candidate) {
  ++Compared;
  if (Original.Work > 0 && Original.Work < ShortWork)
    Short.push_back(Original.Learnt);
  for (const unsigned Piece : Candidate.Pieces) {
    Changed.Pieces[Piece].Ran = true;
    const auto [Known, IsNew] = Cheapest.try_emplace(Piece, Original);
    if (!IsNew && Original.Work < Known->second.Work)
      Known->second = Original;
  }
}

std::optional<Mismatch> Trial::attempt(llvm::ArrayRef<Input> Batch, std::int64_t Budget) {
  const std::vector<Outcome> Wanted = admit(Batch, Budget);
  const std::vector<Input> Admitted = inputsOf(Wanted);
  const std::vector<Outcome> Got =
      Tools.run(Built.Checked.Candidate, Admitted, Modes | StopAtFailure);
  if (std::optional<Mismatch> Found = compare(Built.Checked, Wanted, Got))
    return Found;
  for (std::size_t Index = 0; Index < Wanted.size(); ++Index)
    remember(Wanted[Index], Got[Index]);
  return compare(Built.Optimized, Wanted,
                 Tools.run(Built.Optimized.Candidate, Admitted, Modes | StopAtFailure));
}

std::vector<Aim::Witness> Trial::witnesses() const {
  std::vector<Aim::Witness> Found;
  std::set<std::pair<std::int64_t, std::int64_t>> Seen;
  for (const auto &[Piece, Best] : Cheapest) {
    const auto Stride = static_cast<std::int64_t>(Changed.Pieces[Piece].Stride);
    if (Seen.emplace(Best.Learnt.Seed, Stride).second)
      Found.push_back({Best.Learnt, Stride});
  }
  return Found;
}

bool Trial::anyOwned(std::vector<const Piece *> (Changes::*Select)(const std::string &)
                         const) const {
  return llvm::any_of(Subject.Exercises,
                      [&](const std::string &Owner) { return !(Changed.*Select)(Owner).empty(); });
}

std::optional<Mismatch> Trial::search() {
  // A function with fixed sizes may be large whatever its input.
  std::int64_t Floor = SmallLimit;
  for (;; Floor *= 64) {
    if (std::optional<Mismatch> Found = attempt(Inputs.probes(Floor), 40 * SmallLimit + Floor))
      return Found;
    if (Compared + Unstable > 0 || Learnt[0].Ended != Ending::TooLong || Floor * 64 > MaxLimit)
      break;
  }
  Inputs.calibrate(Learnt);
  if (std::optional<Mismatch> Found = attempt(Inputs.small(Floor), SmallBudget))
    return Found;
  for (int Round = 0; Round <= ExtraRounds && !varies(); ++Round) {
    const std::int64_t Limit = std::max(Floor, LargeLimit << (2 * Round));
    const std::int64_t Budget = LargeBudget << (Round == 0 ? 0 : Round + 1);
    if (std::optional<Mismatch> Found = attempt(Inputs.large(Limit), Budget))
      return Found;
    if (std::optional<Mismatch> Found = attempt(Inputs.around(witnesses(), Limit), Budget))
      return Found;
    if (Compared == 0 ||
        !(anyOwned(&Changes::missing) || (Round == 0 && anyOwned(&Changes::excused))))
      break;
  }
  std::vector<Input> Bases;
  for (const Aim::Witness &Each : witnesses())
    Bases.push_back(Each.Given);
  // As many short inputs as witnesses, and a few more.
  const std::size_t Step = 1 + (Short.size() / (Bases.size() + 16));
  for (std::size_t Index = 0; Index < Short.size(); Index += Step)
    Bases.push_back(Short[Index]);
  return attempt(Inputs.overlapping(Bases), LargeBudget);
}

std::string Trial::describe(Mismatch Found) {
  for (int Step = 0; Step < MaxShrinks; ++Step) {
    Input Failing = Found.Given;
    Failing.WorkLimit = SmallLimit + (2 * Found.Work);
    std::optional<Mismatch> Smaller =
        attempt(Inputs.simpler(Failing), SmallBudget + std::min(200 * Found.Work, MaxLimit));
    if (!Smaller)
      break;
    Found = *Smaller;
  }
  return explain(Tools, Subject, Found, Modes);
}

std::string Trial::whyDiscarded() const {
  const auto Most = std::ranges::max_element(Discarded, llvm::less_second());
  if (Most == Discarded.end() || Most->first == Ending::Died)
    return "the original crashes or exits";
  if (Most->first == Ending::TooLong)
    return "the original runs too long; smaller sizes in the flags may help";
  return Most->first == Ending::Unfit ? "an assumption does not hold"
                                      : "the original fails a sanitizer";
}

} // namespace loopwright::oracle
