// `loopwright tune FILE`
#include "driver/Failure.h"
#include "driver/Job.h"
#include "driver/Pipeline.h"
#include "driver/Terminal.h"
#include "driver/TuneSearch.h"
#include "driver/Verification.h"
#include "oracle/Stopwatch.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

#include <chrono>

namespace loopwright::driver {
namespace {

using Clock = std::chrono::steady_clock;

/// The code without the comments that name its clauses.
std::string codeOf(llvm::StringRef Text) {
  std::string Code;
  for (const directive::Written &Each : directive::scan(Text)) {
    Code.append(Text.begin(), Each.Whole.begin());
    Text = llvm::StringRef(Each.Whole.end(), Text.end() - Each.Whole.end());
  }
  return Code + Text.str();
}

std::string duration(double Seconds) {
  if (Seconds >= 1)
    return llvm::formatv("{0:f2} s ", Seconds);
  return Seconds >= 1e-3 ? llvm::formatv("{0:f2} ms", Seconds * 1e3).str()
                         : llvm::formatv("{0:f2} us", Seconds * 1e6).str();
}

class Tuner {
public:
  Tuner(const Job &Asked, const Command &Unit, const Settings &Chosen, const Result &Got)
      : Asked(Asked), Unit(Unit), Chosen(Chosen), Source(Got),
        Base(requestFor(Unit, Asked.Oracle)) {
    Base.Original = Source.file().Original;
    this->Chosen.Find.At.clear();
    this->Chosen.Find.All.clear();
  }

  int run(Clock::time_point Started) {
    if (Source.applied().empty())
      throw Failure{"'" + Source.file().Shown + "' has no loop to tune"};
    showProgress("building the original");
    oracle::Stopwatch Timer(
        Base, {Asked.Tuning.BuildCommand, Asked.Tuning.RunCommand, Asked.Tuning.Sizes},
        Source.loopLines());
    Watch = &Timer;
    Timer.seconds(Timer.original());
    const auto Spent = [&] {
      return std::chrono::duration<double>(Clock::now() - Started).count() / Asked.Tuning.Seconds;
    };
    std::deque<Entrant> All =
        search({withoutRewrites(Source.applied()), runner(Timer.original())}, Source.applied(),
               {[&](const Choice &Tried) { return enter(Tried, Spent()); }, Spent});
    const Entrant *Winner = chooseWinner(All);
    showProgress("");
    printTable(All);
    return finish(All, Winner);
  }

private:
  std::function<double()> runner(const oracle::Executable &Version) const {
    return [this, Version] {
      try {
        return Watch->seconds(Version);
      } catch (const oracle::Obstacle &) {
        return -1.0;
      }
    };
  }

  /// The rewritten file. Nothing if a directive is refused or the code stays as it is.
  std::optional<std::string> expand(const Choice &Tried,
                                    oracle::Request *Promised = nullptr) const {
    Command Copy = Unit;
    Copy.File = Watch->sandbox().makeFolder() + "/" + llvm::sys::path::filename(Unit.File).str();
    Copy.Flags.insert(Copy.Flags.begin(),
                      {"-iquote", llvm::sys::path::parent_path(Source.file().Path).str()});
    oracle::writeFile(Copy.File, Source.with(Tried));
    const Result Got = rewrite({Copy}, Chosen);
    const auto IsRefused = [](const Entry &Told) {
      return Told.deservesWarning() && Told.What.From == directive::Origin::Own;
    };
    if (!Got.ParseErrors.empty() || !Got.Errors.empty() || llvm::any_of(Got.Entries, IsRefused) ||
        llvm::none_of(Got.Entries, std::mem_fn(&Entry::isRewritten)))
      return std::nullopt;
    const File &Rewritten = *Got.outputs().front();
    if (Promised != nullptr)
      Promised->Original = Rewritten.Original;
    return applyEdits(Rewritten.Original, Rewritten.Changes);
  }

  std::optional<Entrant> enter(const Choice &Tried, double Spent) {
    const std::string Name = Source.describe(Tried);
    if (!Named.insert(Name).second)
      return std::nullopt;
    showProgress(llvm::formatv("[{0:P0}] {1}", Spent, Name.substr(0, 70)));
    const std::optional<std::string> Text = expand(Tried);
    if (!Text || !Built.insert(codeOf(*Text)).second)
      return std::nullopt;
    try {
      return Entrant{Tried, runner(Watch->prepare(*Text))};
    } catch (const oracle::Obstacle &Why) {
      return Entrant{.Chosen = Tried, .Run = {}, .Fault = Why.what()};
    }
  }

  /// The fastest that beats the original and passes the oracle. Null if there is none.
  const Entrant *chooseWinner(std::deque<Entrant> &All) {
    std::vector<Entrant *> Ranked;
    for (Entrant &Each : All)
      if (Each.InFinal && Each.beats(All.front()))
        Ranked.push_back(&Each);
    llvm::sort(Ranked,
               [](const Entrant *A, const Entrant *B) { return A->median() < B->median(); });
    // What the user has stays, unless another is clearly faster.
    if (const auto Start =
            llvm::find_if(Ranked, [&](const Entrant *Each) { return isStart(*Each); });
        Start != Ranked.end() && !Ranked.front()->beats(**Start))
      std::rotate(Ranked.begin(), Start, Start + 1);
    for (Entrant *Each : Ranked) {
      showProgress("verifying " + Source.describe(Each->Chosen).substr(0, 70));
      oracle::Request Request = Base;
      Request.Candidate = expand(Each->Chosen, &Request).value();
      oracle::Verdict Found = oracle::verify(Request);
      // A program that is written to be timed often prints its time.
      Request.RunMain = false;
      if (Found.Is == oracle::Finding::Varies)
        Found = oracle::verify(Request);
      if (Found.Is == oracle::Finding::Same)
        return Each;
      Each->Fault = "it does not pass the oracle";
      showProgress("");
      llvm::errs() << "loopwright: " << Source.describe(Each->Chosen) << ": " << Found.Message
                   << '\n';
      const int Status = oracle::exitStatus(Found.Is);
      Rejection = Rejection == Done ? Status : std::min(Rejection, Status);
    }
    return nullptr;
  }

  bool isStart(const Entrant &Each) const {
    return Source.describe(Each.Chosen) == Source.describe(Source.applied());
  }

  void printTable(const std::deque<Entrant> &All) const {
    std::multimap<double, const Entrant *> Ranked;
    for (const Entrant &Each : All)
      Ranked.emplace(Each.median(), &Each);
    llvm::outs() << "Timed " << Watch->description() << ".\n\n"
                 << "      time   noise  speed-up  runs  directive\n";
    for (const auto &[Seconds, Each] : Ranked) {
      if (Each->Seconds.empty())
        llvm::outs().indent(36);
      else
        llvm::outs() << llvm::formatv("{0,10} {1,7:P1} {2,8:f2}x {3,5}  ", duration(Seconds),
                                      Each->noise(), All.front().median() / Seconds,
                                      Each->Seconds.size());
      llvm::outs() << Source.describe(Each->Chosen)
                   << (Each->Fault.empty() ? "" : " (" + Each->Fault + ")") << '\n';
    }
    llvm::outs() << '\n';
  }

  int finish(const std::deque<Entrant> &All, const Entrant *Winner) const {
    const Entrant &Original = All.front();
    if (Winner == nullptr && Rejection != Done)
      return Rejection;
    const bool StartLoses = All.size() > 1 && isStart(All[1]) && Original.beats(All[1]);
    if (Winner != nullptr)
      llvm::outs() << llvm::formatv("Winner, {0:f2}x as fast as the original and verified: {1}\n",
                                    Original.median() / Winner->median(),
                                    Source.describe(Winner->Chosen));
    else
      llvm::outs() << "No candidate beats the original by more than the noise"
                   << (StartLoses ? ", and the file's directive is slower.\n" : ".\n");
    llvm::outs().flush();
    const File &Input = Source.file();
    const std::string Tuned = Winner != nullptr ? Source.with(Winner->Chosen)
                              : StartLoses      ? Source.with(Original.Chosen)
                                                : Input.Original;
    if (Asked.InPlace && Tuned != Input.Original)
      writeAll({{Input.Path, Tuned, Input.Original}});
    return Done;
  }

  const Job &Asked;
  const Command &Unit;
  Settings Chosen;
  TunableText Source;
  oracle::Request Base;
  oracle::Stopwatch *Watch = nullptr;
  std::set<std::string> Named;
  std::set<std::string> Built;
  /// The oracle's status, if it has rejected a finalist.
  int Rejection = Done;
};

} // namespace

int runTune(const Job &Asked) {
  const Clock::time_point Started = Clock::now();
  if (Asked.Inputs.Files.size() != 1)
    wrongCall("'tune' takes one file");
  if (Asked.Tuning.RunCommand.empty() && !Asked.Tuning.BuildCommand.empty())
    wrongCall("--build-cmd needs --run-cmd");
  if (!Asked.Tuning.RunCommand.empty() && !Asked.Tuning.Sizes.empty())
    wrongCall("give either --run-cmd or --size");
  const std::vector<Command> Units = {commandsFor(Asked.Inputs).front()};
  Settings Chosen = Asked.Pipeline;
  Chosen.Find.MainFileOnly = true;
  Chosen.Find.ForeignPragmas = false;
  Result Got = rewrite(Units, Chosen);
  if (Got.Entries.empty() && Got.Errors.empty() && Got.ParseErrors.empty()) {
    Chosen.Find.All = {{directive::ClauseKind::Auto}};
    Got = rewrite(Units, Chosen);
  }
  Job Unverified = Asked;
  Unverified.Verify = false;
  if (const int Status = review(Got, Units, Unverified, Chosen, /*Talkative=*/false);
      Status != Done)
    return Status;
  try {
    return Tuner(Asked, Units.front(), Chosen, Got).run(Started);
  } catch (const std::runtime_error &Why) {
    showProgress("");
    throw Failure{"cannot time the original: " + std::string(Why.what()),
                  oracle::exitStatus(oracle::Finding::NotExercised)};
  }
}

} // namespace loopwright::driver
