// `loopwright FILE...` and `loopwright -p BUILD_DIR`
#include "driver/Destinations.h"
#include "driver/Failure.h"
#include "driver/Job.h"
#include "driver/Patch.h"
#include "driver/Pipeline.h"
#include "driver/Report.h"
#include "driver/Terminal.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/WithColor.h>

#include <csignal>

namespace loopwright::driver {
namespace {

enum class Destination : std::uint8_t { Nowhere, Print, File, Folder, InPlace, Diff, Fixes };

Destination destinationOf(const Job &Asked) {
  std::vector<Destination> Named;
  for (const auto &[IsNamed, Where] : {std::pair(!Asked.Output.empty(), Destination::File),
                                       {!Asked.OutputFolder.empty(), Destination::Folder},
                                       {Asked.InPlace, Destination::InPlace},
                                       {Asked.Diff, Destination::Diff},
                                       {!Asked.Fixes.empty(), Destination::Fixes}})
    if (IsNamed)
      Named.push_back(Where);
  const std::size_t Count = Asked.Inputs.Files.size();
  if (Named.size() > 1)
    wrongCall("give only one of -o, --output-dir, -i, --diff and --export-fixes");
  if (Count != 1 && !Asked.Output.empty())
    wrongCall("-o takes one input file; use --output-dir for several");
  if (Count != 1 && !Asked.Pipeline.Find.At.empty())
    wrongCall("--at takes one input file");
  if (!Named.empty())
    return Named.front();
  if (Count == 1 && !Asked.Check)
    return Destination::Print;
  const bool HasPurpose = Asked.Check || Asked.Verify || !Asked.Report.empty() ||
                          !Asked.Sarif.empty() || !Asked.Inputs.Database.empty();
  if (!HasPurpose && Count == 0)
    wrongCall("no input: name a file, or a build folder with -p");
  if (!HasPurpose)
    wrongCall("several files need -i, --output-dir, --diff, --export-fixes or --check");
  return Destination::Nowhere;
}

Settings settingsFor(const Job &Asked, Destination Where) {
  Settings Chosen = Asked.Pipeline;
  Chosen.Generated = Where == Destination::File || Where == Destination::Folder;
  Chosen.LineMarkers = Asked.LineMarkers.value_or(Chosen.Generated);
  Chosen.Find.ForeignPragmas = Asked.ForeignPragmas.value_or(true);
  Chosen.Find.MainFileOnly = Where == Destination::Print || Where == Destination::File;
  return Chosen;
}

std::vector<Output> outputsFor(const Result &Got, const Job &Asked, Destination Where,
                               bool LineMarkers) {
  switch (Where) {
  case Destination::Print:
    return {printed(Got, LineMarkers)};
  case Destination::File:
    return {generatedFile(Got, Asked.Output, LineMarkers)};
  case Destination::Folder:
    return generatedTree(Got, Asked.OutputFolder, LineMarkers);
  case Destination::InPlace:
    return inPlace(Got);
  case Destination::Diff:
    return {{"-", unifiedDiff(Got)}};
  case Destination::Fixes:
    protectSources(Got, Asked.Fixes);
    return {{Asked.Fixes, exportedFixes(Got)}};
  case Destination::Nowhere:
    break;
  }
  return {};
}

int check(const Result &Got, const std::vector<Output> &Outputs) {
  bool Failed = std::ranges::any_of(Got.Entries, &Entry::deservesWarning);
  for (const Output &Each : Outputs) {
    const bool Exists = llvm::sys::fs::is_regular_file(Each.Path);
    if (Each.Path == "-" || (Exists && readFile(Each.Path) == Each.Text))
      continue;
    llvm::WithColor::error(llvm::errs(), "loopwright")
        << "'" << Each.Path << "' is " << (Exists ? "stale" : "missing") << '\n';
    Failed = true;
  }
  return Failed ? BadInput : Done;
}

void summarize(const Result &Got, std::size_t Units, bool Written) {
  const auto Changed =
      std::ranges::count_if(Got.outputs(), [](const File *Each) { return !Each->Changes.empty(); });
  llvm::errs() << "loopwright: " << Units << (Units == 1 ? " file: " : " files: ") << summary(Got)
               << "; " << Changed << (Written ? " rewritten" : " to rewrite, none written") << '\n';
}

} // namespace

int runRewrite(const Job &Asked) {
  const Destination Where = destinationOf(Asked);
  const Settings Chosen = settingsFor(Asked, Where);
  const std::vector<Command> Units = commandsFor(Asked.Inputs);
  const bool IsProject = Asked.Inputs.Files.size() != 1;
  const Result Got = rewrite(Units, Chosen, [&](const Command &Unit, std::size_t Finished) {
    if (IsProject)
      showProgress("[" + llvm::Twine(Finished) + "/" + llvm::Twine(Units.size()) + "] " +
                   Unit.File);
  });
  showProgress("");

  int Status = review(Got, Units, Asked, Chosen, /*Talkative=*/true);
  std::vector<Output> Outputs = reports(Got, Asked);
  if (Status == Done && Asked.Check)
    Status = check(Got, outputsFor(Got, Asked, Where, Chosen.LineMarkers));
  else if (Status == Done)
    llvm::append_range(Outputs, outputsFor(Got, Asked, Where, Chosen.LineMarkers));
  // A limit on the size of files is then an error of the write, which is reported.
  std::signal(SIGXFSZ, SIG_IGN);
  writeAll(Outputs);
  if (IsProject)
    summarize(Got, Units.size(), Status == Done && !Asked.Check && Where != Destination::Nowhere);
  return Status;
}

} // namespace loopwright::driver
