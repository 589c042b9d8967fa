#include "fuzz/Campaign.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <deque>
#include <set>

namespace loopwright::fuzz {
namespace {

class Shrinker {
public:
  Shrinker(Decisions Failing, Verdict Found, const Setup &Given, const Rewriter &Tool,
           unsigned Attempts)
      : Root(std::move(Failing)), Found(std::move(Found)), Given(Given), Tool(Tool),
        Attempts(Attempts), Best(current()) {}

  /// Goes breadth first, so that large parts are tried before small ones.
  Failure shrink(std::string Name) {
    for (std::deque<Decisions *> Waiting = {&Root}; !Waiting.empty(); Waiting.pop_front()) {
      Decisions &Part = *Waiting.front();
      if (&Part != &Root && tryZero(Part))
        continue;
      for (unsigned &Value : Part.Values)
        if (Value != 0)
          tryZero(Value);
      for (Decisions &Inner : Part.Parts)
        Waiting.push_back(&Inner);
    }
    return {std::move(Name), Found, programOf(Best, Given)};
  }

private:
  Nest current() const {
    Decisions Copy = Root;
    return generate({Copy, nullptr}, Given);
  }

  template <typename T> bool tryZero(T &Part) {
    T Saved = std::exchange(Part, {});
    if (stillFails())
      return true;
    Part = std::move(Saved);
    return false;
  }

  bool stillFails() {
    const Nest Candidate = current();
    if (Candidate.Text == Best.Text)
      return true;
    if (Attempts == 0 || Candidate.Text.size() > Best.Text.size())
      return false;
    --Attempts;
    const Verdict Now = check(Candidate, Given, Tool, Found.Build).front();
    if (Now.Fault != Found.Fault)
      return false;
    Best = Candidate;
    Found = Now;
    return true;
  }

  Decisions Root;
  Verdict Found;
  const Setup &Given;
  const Rewriter &Tool;
  unsigned Attempts;
  Nest Best;
};

Setup drawSetup(std::mt19937_64 &Random, const Plan &Wanted) {
  Decisions Record;
  Choices From(Record, &Random);
  Setup Drawn{static_cast<Language>(From.weighted({1, 5, 3})), {}, Wanted.Clauses};
  for (const auto &[Flag, Chance] :
       {std::pair("-march=native", 60U), {"-fno-math-errno", 50U}, {"-fno-strict-aliasing", 10U}})
    if (From.percent(Chance))
      Drawn.Flags.emplace_back(Flag);
  return Drawn;
}

void count(Summary &Into, const Nest &Checked, const Verdict &Found) {
  std::vector<Tally *> Tallies = {&Into.All};
  for (const std::string &Clause : Checked.Clauses)
    Tallies.push_back(&Into.ByClause[Clause]);
  for (Tally *Next : Tallies) {
    ++Next->Nests;
    Next->Rewritten += Found.Rewritten ? 1 : 0;
  }
  if (!Found.Refusal.empty())
    ++Into.Refusals[Found.Refusal];
  if (!Found.Fault.empty())
    ++Into.Faults[Found.Fault];
}

} // namespace

Summary runCampaign(const Plan &Wanted, const Rewriter &Tool,
                    const std::function<void(const Failure &)> &Report) {
  std::mt19937_64 Random(Wanted.Seed);
  Summary Result;
  std::set<std::pair<std::string, std::vector<std::string>>> Reported;
  while (Result.All.Nests < Wanted.Count) {
    const Setup Given = drawSetup(Random, Wanted);
    std::vector<Decisions> Records(
        std::min(Wanted.NestsInAProgram, Wanted.Count - Result.All.Nests));
    std::vector<Nest> Nests;
    for (Decisions &Record : Records)
      Nests.push_back(generate({Record, &Random}, Given));
    for (const auto &[Record, Checked, Found] :
         llvm::zip(Records, Nests, check(Nests, Given, Tool))) {
      count(Result, Checked, Found);
      if (!Found.Fault.empty() && Reported.emplace(Found.Fault, Checked.Clauses).second)
        Report(Shrinker(Record, Found, Given, Tool, Wanted.ShrinkAttempts)
                   .shrink(llvm::formatv("{0}-{1}-{2}", llvm::StringRef(Found.Fault).ltrim('-'),
                                         Wanted.Seed, Result.All.Nests)));
    }
  }
  return Result;
}

std::string describe(const Summary &Result) {
  const auto Line = [](const std::string &Name, const Tally &Counted) {
    return llvm::formatv("{0,-12} {1,6} nests, {2,3}% rewritten\n", Name, Counted.Nests,
                         100 * Counted.Rewritten / std::max<std::size_t>(Counted.Nests, 1))
        .str();
  };
  const auto List = [](const std::map<std::string, std::size_t> &Counts) {
    std::string Text;
    for (const auto &[Name, Count] : Counts)
      Text += llvm::formatv("{0} {1} {2}", Text.empty() ? "" : ",", Count, Name);
    return (Text.empty() ? " none" : Text) + "\n";
  };
  std::string Text;
  for (const auto &[Clause, Counted] : Result.ByClause)
    Text += Line(Clause, Counted);
  return Text + Line("all", Result.All) + "refusals:" + List(Result.Refusals) +
         "faults:" + List(Result.Faults);
}

} // namespace loopwright::fuzz
