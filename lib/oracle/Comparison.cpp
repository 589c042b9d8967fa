#include "oracle/Comparison.h"

#include "oracle/Outline.h"
#include "oracle/Program.h"
#include "oracle/Trial.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <filesystem>

namespace loopwright::oracle {
namespace {

/// Checks slow a program down a hundredfold, so one that takes longer runs under them only if need
/// be.
constexpr double QuickSeconds = 0.03;
constexpr std::size_t ShownPieces = 10;

std::string counted(std::size_t Count, const std::string &Noun) {
  return std::to_string(Count) + " " + Noun + (Count == 1 ? "" : "s");
}

/// An input has to suit the candidate's sizes, and its globals have to be watched too.
void merge(Callable &Old, const Callable &New, const Unit &Original) {
  Old.Constants.insert(New.Constants.begin(), New.Constants.end());
  Old.HasStaticLocals |= New.HasStaticLocals;
  llvm::append_range(Old.Imports, New.Imports);
  for (const Shape &Global : New.Globals)
    if (Original.Globals.contains(Global.Name) &&
        llvm::none_of(Old.Globals, [&](const Shape &Known) { return Known.Name == Global.Name; }))
      Old.Globals.push_back(Global);
}

} // namespace

Comparison::Comparison(Sandbox &Box, const Request &What, const std::string &CompilerCommand)
    : Box(Box), What(What), Tools(Box, What, CompilerCommand),
      Original{withoutByteOrderMark(What.Original), {}},
      Candidate{withoutByteOrderMark(What.Candidate), {}} {}

void Comparison::tell(const std::string &Step) const {
  if (What.Progress)
    What.Progress(Step);
}

void Comparison::addTargets(const Function &Old, const Function *Other,
                            std::vector<Target> &Targets) {
  if (!Driven.insert(Old.Key).second)
    return;
  if (Old.Callables.empty())
    Notes.push_back(Old.Name + " is a template that this file does not instantiate");
  for (const Callable &Call : Old.Callables) {
    Target Added{.Call = Call, .Title = Call.Name};
    if (Other != nullptr)
      for (const Callable &New : Other->Callables)
        if (New.Name == Call.Name)
          merge(Added.Call, New, Original.Parsed);
    for (const Function &Each : Candidate.Parsed.Functions) {
      if (Each.Key != Old.Key && !Call.Callees.contains(Each.Name) &&
          Original.find(Each.Key) != nullptr)
        continue;
      Added.Exercises.insert(Each.Key);
      Added.Tolerant |= Allowed.Reassociated.contains(Each.Key);
      for (const auto &[Key, Group] : llvm::make_range(Allowed.Apart.equal_range(Each.Key)))
        // A callee's names mean nothing in its caller.
        Added.Apart.push_back(Key == Old.Key ? Group : std::set<std::string>());
    }
    if (const std::string Why = obstacleTo(Added.Call); Why.empty())
      Targets.push_back(std::move(Added));
    else if (Old.Name != "main")
      Notes.push_back(Old.Name + " has no driver: " + Why);
  }
}

Builds Comparison::build(std::vector<Target> Targets, bool WithMain,
                         const Insertions (&More)[2][2]) {
  tell("building with " + Tools.nameOf(Flavour::AsGiven));
  const auto TextsOf = [](const Source &File, const Insertions(&Added)[2]) {
    const std::string Emitted = File.externalDefinitions();
    return Texts{File.render(File.whole(), false, Added[0]) + Emitted,
                 File.render(File.whole(), true, Added[1]) + Emitted};
  };
  Builds Built =
      buildAll(Tools, TextsOf(Original, More[0]), TextsOf(Candidate, More[1]), std::move(Targets),
               WithMain, {Original.Parsed.IsCxx, !Tools.linksMore(), Allowed.PureFunctions});
  llvm::append_range(Notes, Built.Notes);
  return Built;
}

std::optional<std::string> Comparison::drive(const Builds &Built) {
  std::optional<std::string> Difference;
  for (std::size_t Driver = 0; Driver < Built.Targets.size(); ++Driver) {
    const std::string &Title = Built.Targets[Driver].Title;
    tell("running " + Title);
    Trial Runs(Tools, Built, Driver, Changed);
    if (const std::optional<Mismatch> Found = Runs.search())
      Difference = Difference ? *Difference + "\nthe versions of " + Title + " differ too"
                              : Runs.describe(*Found);
    Inputs += Runs.compared();
    Functions += Runs.compared() > 0 ? 1 : 0;
    if (Runs.varies())
      Variation = "what the original of " + Title + " gives varies from run to run";
    else if (Runs.compared() == 0)
      Notes.push_back("every input of " + Title + " was discarded: " + Runs.whyDiscarded());
  }
  return Difference;
}

void Comparison::markRun(llvm::StringRef Numbers) {
  llvm::SmallVector<llvm::StringRef> Words;
  llvm::SplitString(Numbers, Words);
  for (const llvm::StringRef Word : Words)
    if (std::size_t Piece = 0; !Word.getAsInteger(10, Piece) && Piece < Changed.Pieces.size())
      Changed.Pieces[Piece].Ran = true;
}

std::optional<std::string> Comparison::runMain(const Builds &Built) {
  tell("running the program");
  const std::string Hits = Box.makeFolder() + "/hits";
  Exit Last;
  const auto Compare = [&](const Builds::Pair &Programs) {
    const auto Run = [&](const Executable &Program, unsigned Seconds) {
      Command Main = Tools.commandFor(Program, Seconds);
      Main.Environment.push_back("LW_HITS=" + Hits);
      return observe(Box, Main);
    };
    return compareRuns(
        [&](unsigned Seconds) {
          Behaviour Seen = Run(Programs.Original, Seconds);
          Last = Seen.Ended;
          return Seen;
        },
        [&](unsigned Seconds) { return Run(Programs.Candidate, Seconds); },
        "the program built with " + Tools.nameOf(Programs.Candidate.Built),
        !Allowed.Reassociated.empty());
  };
  Verdict Found = Compare(Built.Optimized);
  const bool Slow = Last.ProcessorSeconds > QuickSeconds;
  if ((Found.Is == Finding::Same && (!Slow || !Changed.missing().empty())) ||
      Found.Is == Finding::Different) {
    const Verdict Checked = Compare(Built.Checked);
    // An original that fails a sanitizer proves nothing in any build.
    if (Checked.Is != Finding::Same && !Last.TimedOut)
      Found = Checked;
  }
  if (Found.Is == Finding::Different)
    return Found.Message;
  if (Found.Is == Finding::Same) {
    markRun(readFile(Hits));
    Evidence.emplace_back("the program's own run");
  } else if (Found.Is == Finding::Varies) {
    Variation = Found.Message;
  } else {
    Notes.push_back(Found.Message);
  }
  return std::nullopt;
}

std::optional<std::string> Comparison::findNewWarning(const Builds &Built) const {
  const auto FirstNew = [](const auto &Old, const auto &New) -> std::optional<std::string> {
    for (const auto &[Flag, Line] : New)
      if (!Old.contains(Flag))
        return Line;
    return std::nullopt;
  };
  // The drivers can cause a warning, so the verdict rests on the versions alone.
  if (!FirstNew(Compiler::warningsIn(Built.Optimized.Original.Diagnostics),
                Compiler::warningsIn(Built.Optimized.Candidate.Diagnostics)))
    return std::nullopt;
  const auto Line = FirstNew(Tools.warnings(Original.Text), Tools.warnings(Candidate.Text));
  if (!Line)
    return std::nullopt;
  return "the candidate has a new warning with " + Tools.nameOf(Flavour::Optimized) + ": " + *Line;
}

std::optional<std::string> Comparison::driveIndirectly() {
  std::vector<Target> Callers;
  for (const Function &Caller : Original.Parsed.Functions) {
    const Function *New = Candidate.find(Caller.Key);
    const auto Reaches = [&](const Piece *Unrun) {
      return llvm::any_of(New->Callables, [&](const Callable &Call) {
        return Call.Callees.contains(Candidate.find(Unrun->Owner)->Name);
      });
    };
    if (New != nullptr && llvm::any_of(Changed.missing(), Reaches))
      addTargets(Caller, New, Callers);
  }
  if (!Callers.empty())
    if (const Builds Built = build(Callers, false, {}); Built.CandidateError.empty())
      if (std::optional<std::string> Difference = drive(Built))
        return Difference;

  for (const std::string &Key : Changed.Functions)
    for (const bool KeepConstants : {true, false})
      if (!Changed.missing(Key).empty())
        if (std::optional<std::string> Difference = driveOutlined(Key, KeepConstants))
          return Difference;
  return std::nullopt;
}

std::optional<std::string> Comparison::driveOutlined(const std::string &Key, bool KeepConstants) {
  const std::optional<Outline> Made =
      outline(Original, Candidate, Key, "lw_outlined", KeepConstants);
  if (!Made || !Driven.insert(Made->Original.Plain).second)
    return std::nullopt;
  const auto &[Old, New] = *Made;
  const Insertions More[2][2] = {{{{Old.At, Old.Plain}}, {{Old.At, Old.Probed}}},
                                 {{{New.At, New.Plain}}, {{New.At, New.Probed}}}};
  const Unit Parsed = Tools.parse(Original.render(Original.whole(), false, More[0][0]));
  const auto Loop = llvm::find_if(
      Parsed.Functions, [](const Function &Each) { return Each.Name.ends_with("lw_outlined"); });
  if (Loop == Parsed.Functions.end())
    return std::nullopt;
  const Function &Owner = *Candidate.find(Key);
  // Which of its pointers can overlap is known only in the function that it came from.
  Target Outlined{.Call = Loop->Callables.front(),
                  .Exercises = {Key},
                  .Tolerant = Allowed.Reassociated.contains(Key),
                  .TakesAnyNumber = false,
                  .Apart = {{}},
                  .Title = "the loop outlined from " + Owner.Name};
  Outlined.Call.Constants.insert(Owner.Callables.front().Constants.begin(),
                                 Owner.Callables.front().Constants.end());
  if (!obstacleTo(Outlined.Call).empty())
    return std::nullopt;
  const Builds Built = build({Outlined}, false, More);
  if (!Built.CandidateError.empty())
    return std::nullopt;
  const std::size_t Before = Inputs;
  if (std::optional<std::string> Difference = drive(Built))
    return Difference;
  // The pieces around the outlined code hold no other change.
  for (std::size_t Number = Changed.Pieces.size() - 1; Number > 0 && Inputs > Before; --Number)
    if (Piece &Each = Changed.Pieces[Number]; Each.Owner == Key) {
      Each.Ran |= Each.Parent == 0;
      Changed.Pieces[Each.Parent].Ran |= Each.Ran;
    }
  return std::nullopt;
}

void Comparison::watchTestCommand() {
  // The user's build links nothing of ours, so each probe leaves a folder behind, once.
  const std::string Folder = Box.makeFolder();
  std::string Text = "extern int lw_mkdir(const char *, unsigned) __asm__(\"mkdir\");\n"
                     "static char lw_seen[65536];\n#define LW_HIT(n) "
                     "(!lw_seen[n] && (lw_seen[n] = 1, lw_mkdir(\"";
  llvm::raw_string_ostream(Text).write_escaped(Folder);
  Text += "/\" #n, 0700), 0))\n#line 1\n" + Candidate.render(Candidate.whole(), true);
  if (runTestCommand(Box, What, Text).succeeded())
    for (const auto &Entry : std::filesystem::directory_iterator(Folder))
      markRun(Entry.path().filename().string());
}

Verdict Comparison::conclude() const {
  std::vector<std::string> Grounds = Evidence;
  if (Inputs > 0)
    Grounds.insert(Grounds.begin(),
                   counted(Inputs, "input") + " of " + counted(Functions, "function"));
  const std::vector<const Piece *> Missing = Changed.missing();
  const std::string Agreement =
      "the same on " + llvm::join(Grounds, " and ") + ", with " + Tools.nameOf(Flavour::AsGiven);
  std::string Details;
  for (const Piece *Each : llvm::ArrayRef(Missing).take_front(ShownPieces))
    Details += "\n  never ran: " + Each->Description;
  for (const std::string &Note : Notes)
    Details += "\n  " + Note;
  if (!Variation.empty())
    return {Finding::Varies,
            Variation + (Grounds.empty() ? "" : "\n  otherwise " + Agreement) + Details};
  if (!Missing.empty())
    return {Finding::NotExercised, counted(Missing.size(), "piece") +
                                       " of the changed code could not be exercised" + Details};
  if (Grounds.empty())
    return {Finding::NotExercised, "nothing in the file could be exercised" + Details};
  std::string Message = Agreement;
  if (!Allowed.Reassociated.empty())
    Message += "; reassociated results are within 4 x operations x epsilon x the largest value";
  if (const std::size_t Excused = Changed.excused().size(); Excused > 0)
    Message += "; no input reached " + counted(Excused, "corner") + " of code that ran elsewhere";
  return {Finding::Same, Message + Details};
}

Verdict Comparison::run() {
  auto Parsing = std::async(std::launch::async, [&] { return Tools.parse(Candidate.Text); });
  Original.Parsed = Tools.parse(Original.Text);
  Candidate.Parsed = Parsing.get();
  if (!Original.Parsed.Error.empty())
    throw Obstacle("the original does not compile: " + Original.Parsed.Error);
  if (!Candidate.Parsed.Error.empty())
    return {Finding::Different, "the candidate does not compile: " + Candidate.Parsed.Error};
  Changed = findChanges(Original, Candidate);
  if (!Changed.Lost.empty())
    return {Finding::Different, "the candidate does not define " + Changed.Lost};
  if (Changed.Functions.empty() && !Changed.Elsewhere)
    return {Finding::Same, "the versions have the same code"};
  Allowed = readPromises(What, Original, Candidate);

  std::vector<Target> Targets;
  bool HasMain = false;
  for (const Function &Old : Original.Parsed.Functions) {
    HasMain |= Old.Name == "main" && What.RunMain;
    const Function *New = Candidate.find(Old.Key);
    if (New != nullptr && (Changed.Elsewhere || llvm::is_contained(Changed.Functions, Old.Key)))
      addTargets(Old, New, Targets);
  }
  const Builds Built = build(std::move(Targets), HasMain, {});
  if (!Built.CandidateError.empty())
    return {Finding::Different, Built.CandidateError};

  const std::string Binary = readFile(Built.Checked.Candidate.Path);
  const auto IsCompiled = [&](std::size_t Number) {
    return llvm::StringRef(Binary).contains("lw-piece:" + std::to_string(Number) + ";");
  };
  // The linker drops a function that nothing calls, marks and all.
  for (std::size_t Number = 1, Entry = 0; Number < Changed.Pieces.size(); ++Number) {
    Entry = Changed.Pieces[Number].Parent == 0 ? Number : Entry;
    Changed.Pieces[Number].Excluded =
        Changed.Pieces[Number].Conditional && IsCompiled(Entry) && !IsCompiled(Number);
  }

  std::optional<std::string> Difference = drive(Built);
  if (!Difference && Built.HasMain)
    Difference = runMain(Built);
  if (!Difference)
    Difference = findNewWarning(Built);
  if (!Difference && !Changed.missing().empty())
    Difference = driveIndirectly();
  if (Difference)
    return {Finding::Different, *Difference};
  if (!What.TestCommand.empty()) {
    if (!Changed.missing().empty())
      watchTestCommand();
    Evidence.emplace_back("the test command");
  }
  return conclude();
}

} // namespace loopwright::oracle
