// `loopwright launch COMPILER ARGS...`
#include "driver/Destinations.h"
#include "driver/Failure.h"
#include "driver/IncludeScan.h"
#include "driver/Job.h"
#include "driver/Mirror.h"
#include "driver/Pipeline.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/WithColor.h>

#include <csignal>
#include <unistd.h>

namespace loopwright::driver {
namespace {

/// As a shell reports a command that it cannot find.
constexpr int CannotRun = 127;
constexpr const char *IgnoreOurPragmas = "-Wno-unknown-pragmas";

[[noreturn]] void cannotRun(const std::string &Program, std::error_code Why) {
  throw Failure{"cannot run '" + Program + "': " + Why.message(), CannotRun};
}

/// Becomes the compiler.
[[noreturn]] void handOver(Words Line, bool HasOurPragmas) {
  if (HasOurPragmas)
    Line.emplace_back(IgnoreOurPragmas);
  std::vector<char *> Pointers;
  for (std::string &Word : Line)
    Pointers.push_back(Word.data());
  Pointers.push_back(nullptr);
  ::execvp(Pointers.front(), Pointers.data());
  cannotRun(Line.front(), {errno, std::generic_category()});
}

int compile(const Words &Line) {
  const llvm::ErrorOr<std::string> Program = llvm::sys::findProgramByName(Line.front());
  if (!Program)
    cannotRun(Line.front(), Program.getError());
  // Ctrl-C ends the compiler, and this process once it has tidied up.
  std::signal(SIGINT, [](int) {});
  std::string Message;
  const int Status =
      llvm::sys::ExecuteAndWait(*Program, std::vector<llvm::StringRef>(Line.begin(), Line.end()),
                                std::nullopt, {}, 0, 0, &Message);
  if (Status < 0)
    throw Failure{"'" + Line.front() + "' failed: " + Message, Status == -1 ? CannotRun : BadInput};
  return Status;
}

std::vector<Command> unitsOf(const CompilerCall &Call) {
  std::vector<Command> Units;
  for (const Input &Each : Call.Inputs)
    if (Command Unit = Call.commandFor(Each.File.Path, Each.Language);
        llvm::is_contained<llvm::StringRef>({"c", "c++", "c-header", "c++-header"},
                                            Unit.Language) &&
        llvm::sys::fs::is_regular_file(Unit.File))
      Units.push_back(std::move(Unit));
  return Units;
}

/// Preprocessing and precompiling a header are left to the compiler.
bool makesCode(const CompilerCall &Call, const std::vector<Command> &Units) {
  return Call.MakesCode && !llvm::is_contained(Call.Flags, "-emit-pch") &&
         llvm::none_of(Units,
                       [](const Command &Unit) { return Unit.Language.ends_with("header"); });
}

bool needsMirror(const Result &Got) {
  return llvm::any_of(llvm::make_second_range(Got.Files),
                      [](const File &Each) { return Each.HasDirective || !Each.Changes.empty(); });
}

void warnOfParseErrors(const Result &Got, const Command &Unit) {
  llvm::WithColor::warning(llvm::errs(), "loopwright")
      << "Clang cannot parse '" << Unit.File << "', so it is compiled as it is\n";
  // The cause must not look like an error to whoever reads the build's log.
  const llvm::StringRef Errors = Got.ParseErrors;
  llvm::WithColor::note(llvm::errs(), "loopwright")
      << Errors.split("error: ").second.split('\n').first << '\n';
}

} // namespace

int runLaunch(const Job &Asked) {
  const Words &Line = Asked.Inputs.Files;
  if (Line.empty())
    wrongCall("'launch' needs a compiler and its arguments");
  const CompilerCall Call = parseCall(Line);
  const std::vector<Command> Units = unitsOf(Call);
  if (Units.empty())
    handOver(Line, false);

  Settings Chosen = Asked.Pipeline;
  Chosen.Generated = true;
  Chosen.LineMarkers = Asked.LineMarkers.value_or(true);
  Chosen.Find.ForeignPragmas = Asked.ForeignPragmas.value_or(false);
  Words Sources;
  std::ranges::transform(Units, std::back_inserter(Sources), &Command::File);
  const Reach Reached = scanIncludes(Call, Sources, Chosen.Find.ForeignPragmas);
  const bool HasWork =
      Reached.MentionsDirective || !Chosen.Find.All.empty() || !Chosen.Find.At.empty();
  if (!makesCode(Call, Units))
    handOver(Line, Reached.MentionsDirective);

  const Result Got = HasWork || !Reached.IsComplete ? rewrite(Units, Chosen) : Result();
  writeAll(reports(Got, Asked));
  if (!Got.ParseErrors.empty() && !(HasWork && Asked.Strict)) {
    if (HasWork)
      warnOfParseErrors(Got, Units.front());
    handOver(Line, Reached.MentionsDirective);
  }
  if (const int Status = review(Got, Units, Asked, Chosen, /*Talkative=*/false); Status != Done)
    return Status;
  // A pragma that a macro puts together cannot always be taken out.
  const bool MayHavePragmas = llvm::any_of(Got.Entries, [](const Entry &Told) {
    return Told.What.From == directive::Origin::Own && !Told.isRewritten();
  });
  if (!needsMirror(Got))
    handOver(Line, MayHavePragmas);

  if (!Asked.OutputFolder.empty())
    writeAll(generatedTree(Got, Asked.OutputFolder, Chosen.LineMarkers, "/"));
  const Mirror Copies(Call);
  Words Redirected = Copies.redirect(Got, Reached.Files);
  if (MayHavePragmas)
    Redirected.emplace_back(IgnoreOurPragmas);
  const int Status = compile(Redirected);
  Copies.restoreDepfiles();
  return Status;
}

} // namespace loopwright::driver
