#include "oracle/Builds.h"

#include <llvm/ADT/StringExtras.h>

namespace loopwright::oracle {
namespace {

/// Returns whether there is something new to try.
bool leaveOutCause(const std::string &Diagnostics, Builds &Result) {
  const std::string Cause = firstErrors(Diagnostics);
  const bool Unlinked = llvm::StringRef(Cause).contains("undefined ");
  if (Unlinked && Result.HasMain) {
    Result.HasMain = false;
    Result.Notes.push_back("main cannot be linked: " + Cause);
    return true;
  }
  std::vector<Target> Kept;
  for (std::size_t Number = 0; Number < Result.Targets.size(); ++Number) {
    const bool Named = llvm::any_of(llvm::split(Diagnostics, '\n'), [&](llvm::StringRef Line) {
      return Line.starts_with(driverName(Number)) && !Line.contains("warning: ");
    });
    if (Named || Unlinked)
      Result.Notes.push_back("the driver of " + Result.Targets[Number].Title +
                             " does not build: " + Cause);
    else
      Kept.push_back(Result.Targets[Number]);
  }
  return std::exchange(Result.Targets, Kept).size() != Kept.size();
}

} // namespace

std::string firstErrors(llvm::StringRef Diagnostics) {
  for (const llvm::StringRef Line : llvm::split(Diagnostics, '\n'))
    if (const std::size_t At = Line.find("undefined reference"); At != llvm::StringRef::npos)
      return Line.substr(At).str() + "; name the file or library that has it after '--'";
    else if (Line.contains("error: ") || Line.contains("cannot find"))
      return Line.str();
  return Diagnostics.trim().take_front(500).str();
}

Builds buildAll(const Compiler &Tools, const Texts &Original, const Texts &Candidate,
                std::vector<Target> Targets, bool WithMain, const HarnessOptions &Options) {
  Builds Result{.Checked = {},
                .Optimized = {},
                .Targets = std::move(Targets),
                .HasMain = WithMain,
                .Notes = {},
                .CandidateError = {}};
  while (true) {
    const std::string Harness = writeHarness(Result.Targets, Options);
    const auto Start = [&](const std::string &Text, Flavour Kind) {
      return std::async(std::launch::async,
                        [&, Kind] { return Tools.build(Text + Harness, Result.HasMain, Kind); });
    };
    std::array Running = {
        Start(Original.Probed, Flavour::CheckedQuietly), Start(Candidate.Probed, Flavour::Checked),
        Start(Original.Plain, Flavour::Optimized), Start(Candidate.Plain, Flavour::Optimized)};
    Result.Checked = {Running[0].get(), Running[1].get()};
    Result.Optimized = {Running[2].get(), Running[3].get()};
    const Executable &Failed = Result.Optimized.Original.Path.empty() ? Result.Optimized.Original
                                                                      : Result.Checked.Original;
    if (!Failed.Path.empty())
      break;
    if (!leaveOutCause(Failed.Diagnostics, Result))
      throw Obstacle("the original does not build with " + Tools.nameOf(Failed.Built) + ": " +
                     firstErrors(Failed.Diagnostics));
  }
  if (const Executable &Plain = Result.Optimized.Candidate; Plain.Path.empty())
    Result.CandidateError = "the candidate does not build with " + Tools.nameOf(Plain.Built) +
                            ": " + firstErrors(Plain.Diagnostics);
  else if (Result.Checked.Candidate.Path.empty())
    throw Obstacle("the candidate does not build with probes in it: " +
                   firstErrors(Result.Checked.Candidate.Diagnostics));
  return Result;
}

} // namespace loopwright::oracle
