#include "oracle/Stopwatch.h"

#include "oracle/Aim.h"
#include "oracle/Builds.h"
#include "oracle/Program.h"

#include <llvm/ADT/StringExtras.h>

#include <filesystem>

namespace loopwright::oracle {
namespace {

constexpr unsigned RunSeconds = 600;
constexpr std::int64_t Unlimited = std::int64_t{1} << 40;
constexpr std::int64_t EnoughNanoseconds = 4'000'000;
constexpr std::int64_t MaxOwnSize = 1 << 18;

Request withAbsoluteFolder(Request What) {
  What.Directory = std::filesystem::current_path() / What.Directory;
  return What;
}

/// `width` names `width`, `src[].width` and `dst(width)`.
bool names(llvm::StringRef Name, llvm::StringRef Site) {
  Site.consume_back(")");
  return Site == Name || Site.substr(Site.find_last_of(".>(") + 1) == Name;
}

/// No check tells an unchecked build that a table of rows is too short, so buffers start out long.
void lengthen(const Target &Subject, Input &Given) {
  std::int64_t Longest = 1;
  for (const auto &[Where, Set] : llvm::zip(Subject.Sites, Given.Settings))
    Longest = Where.isKnob() ? std::max(Longest, Set.Value) : Longest;
  for (std::size_t Index = 0; Index < Subject.Sites.size(); ++Index) {
    const Site &Where = Subject.Sites[Index];
    const bool Describes = llvm::any_of(Subject.Sites, [&](const Site &Other) {
      return Other.Is != Site::Role::Data && Other.Name.starts_with(Where.Name + "[].");
    });
    if (Where.Is == Site::Role::Extent)
      Given.Settings[Index].Value = std::max(Where.Min, Describes ? 1 : Longest);
  }
}

} // namespace

Stopwatch::Stopwatch(const Request &Given, Workload Asked, const std::vector<unsigned> &Lines)
    : What(withAbsoluteFolder(Given)), Load(std::move(Asked)),
      Tools(Box, What, What.Compilers.empty() ? "" : What.Compilers.front()),
      Plain{withoutByteOrderMark(What.Original), {}} {
  if (!Load.RunCommand.empty()) {
    Description = "'" + Load.RunCommand + "'";
    Original = prepare(What.Original);
    return;
  }
  Plain.Parsed = Tools.parse(Plain.Text);
  const bool RunsMain =
      Load.Sizes.empty() && llvm::any_of(Plain.Parsed.Functions,
                                         [](const Function &Each) { return Each.Name == "main"; });
  for (const Function &Each : Plain.Parsed.Functions) {
    const auto Holds = [&](unsigned Line) {
      return Plain.lineAt(Each.Text.Begin) <= Line && Line <= Plain.lineAt(Each.Text.End);
    };
    if (RunsMain || llvm::none_of(Lines, Holds))
      continue;
    for (const Callable &Call : Each.Callables) {
      if (const std::string Why = obstacleTo(Call); !Why.empty())
        throw Obstacle(Each.Name + " has no driver: " + Why + "; time it with --run-cmd");
      Targets.push_back({.Call = Call, .Title = Call.Name});
    }
  }
  if (!RunsMain && Targets.empty())
    throw Obstacle("there is no main and no function to call; give a command with --run-cmd");
  Harness =
      Plain.externalDefinitions() + writeHarness(Targets, {Plain.Parsed.IsCxx, !Tools.linksMore()});
  Original = prepare(What.Original);
  if (RunsMain)
    Description = "the program";
  else
    chooseInputs();
  Description += ", with " + Tools.nameOf(Flavour::AsGiven);
}

void Stopwatch::chooseInputs() {
  std::vector<std::string> Knobs;
  for (const Target &Subject : Targets)
    for (const Site &Each : Subject.Sites)
      if (Each.isKnob())
        Knobs.push_back(Each.Name);
  for (const std::string &Name : llvm::make_first_range(Load.Sizes))
    if (!Name.empty() && llvm::none_of(Knobs, [&](auto &Knob) { return names(Name, Knob); }))
      throw Obstacle("there is no size '" + Name + "'; there are: " + llvm::join(Knobs, ", "));

  for (std::size_t Driver = 0; Driver < Targets.size(); ++Driver) {
    const Target &Subject = Targets[Driver];
    const auto Try = [&](std::int64_t Size) {
      const auto ValueOf = [&](const std::string &Knob) {
        const auto Named =
            llvm::find_if(Load.Sizes, [&](const auto &Each) { return Each.first == Knob; });
        const auto Ending = llvm::find_if(Load.Sizes, [&](const auto &Each) {
          return !Each.first.empty() && names(Each.first, Knob);
        });
        return Named != Load.Sizes.end() ? Named->second
                                         : (Ending != Load.Sizes.end() ? Ending->second : Size);
      };
      Input Given = Aim(Subject, Driver, false).given(ValueOf, Unlimited);
      lengthen(Subject, Given);
      return Tools.run(Original, Given, Learn | Time)[0];
    };
    const bool Chosen = Load.Sizes.contains("");
    std::int64_t Size = Chosen ? Load.Sizes[""] : 5;
    Outcome Best = Try(Size);
    if (Best.Ended != Ending::Returned)
      throw Obstacle("the original of " + Subject.Title +
                     " does not run at these sizes; give each with --size=NAME=N");
    // Sizes stay odd: a power of two is a special case for the caches, and a mask has a middle.
    while (!Chosen && Best.Work < EnoughNanoseconds && Size < MaxOwnSize) {
      Size = (Size * (Best.Work < EnoughNanoseconds / 1000 ? 6 : 3) / 2) | 1;
      const Outcome Larger = Try(Size);
      if (Larger.Ended != Ending::Returned)
        break;
      Best = Larger;
    }
    Inputs.push_back(Best.Learnt);
    std::vector<std::string> Values;
    for (const auto &[Where, Set] : llvm::zip(Subject.Sites, Best.Learnt.Settings))
      if (Where.isKnob())
        Values.push_back(Where.Name + "=" + std::to_string(Set.Value));
    Description +=
        (Driver == 0 ? "" : " and ") + Subject.Title + "(" + llvm::join(Values, ", ") + ")";
  }
}

Executable Stopwatch::prepare(const std::string &Text) {
  if (Load.RunCommand.empty()) {
    Executable Built =
        Tools.build(withoutByteOrderMark(Text) + Harness, Targets.empty(), Flavour::AsGiven);
    if (Built.Path.empty())
      throw Obstacle("it does not build: " + firstErrors(Built.Diagnostics));
    return Built;
  }
  const std::string Copy = Box.makeFolder();
  copyWith(What, Text, Copy);
  const Exit Built = Box.run({{"/bin/sh", "-c", Load.BuildCommand}, Copy, {}, RunSeconds});
  if (!Built.succeeded())
    throw Obstacle("the build command " + Built.describe() + ": " + firstErrors(Built.Errors));
  return {.Path = Copy};
}

double Stopwatch::seconds(const Executable &Version) {
  if (!Targets.empty()) {
    double Sum = 0;
    for (const Outcome &Each : Tools.run(Version, Inputs, Time)) {
      if (Each.Ended != Ending::Returned)
        throw Obstacle("it does not return");
      Sum += static_cast<double>(Each.Work) * 1e-9;
    }
    return Sum;
  }
  const Exit Ended =
      Load.RunCommand.empty()
          ? observe(Box, Tools.commandFor(Version, RunSeconds)).Ended
          : Box.run({{"/bin/sh", "-c", Load.RunCommand}, Version.Path, {}, RunSeconds});
  if (!Ended.succeeded())
    throw Obstacle("it " + Ended.describe());
  // Processor time is the steadier, but a command may have threads.
  return std::min(Ended.ProcessorSeconds, Ended.ClockSeconds);
}

} // namespace loopwright::oracle
