#include "driver/Destinations.h"

#include "driver/Failure.h"
#include "driver/GeneratedText.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace loopwright::driver {
namespace {

namespace fs = llvm::sys::fs;
using llvm::sys::path::parent_path;

/// From the real path of a source to the real path of its generated form.
using Placement = std::map<std::string, std::string>;

const File &onlyInput(const Result &Got) {
  const std::vector<const File *> All = Got.outputs();
  return **std::ranges::find_if(All, &File::IsInput);
}

/// A quoted include looks beside its file first. What it found there, it must find from the new
/// place too: in its generated form, if there is one.
std::string relocate(llvm::StringRef Name, const File &Source, const Placement &Places) {
  const llvm::StringRef Folder = parent_path(Places.at(Source.Path));
  const std::string Found = realPath(absolutePath(Name, parent_path(Source.Path)));
  if (!fs::is_regular_file(Found))
    return Name.str();
  const std::string Wanted = Places.contains(Found) ? Places.at(Found) : Found;
  const std::string Way = relativePath(Wanted, Folder);
  const bool StillFound = realPath(absolutePath(Name, Folder)) == Wanted;
  return StillFound || Way.find_first_of("\"\n") != std::string::npos ? Name.str() : Way;
}

std::string generate(const Result &Got, const File &Source, const Placement &Places,
                     bool LineMarkers) {
  protectSources(Got, Places.at(Source.Path));
  if (Source.Changes.empty() && !Source.HasDirective)
    return Source.Original;
  return generatedText(
      Source, [&](llvm::StringRef Name) { return relocate(Name, Source, Places); }, LineMarkers);
}

std::string rootOf(const std::vector<const File *> &Sources, const std::string &Base) {
  const auto HasAll = [&](llvm::StringRef Folder) {
    return std::ranges::none_of(Sources, [&](const File *Each) {
      return relativePath(Each->Path, Folder).starts_with("../");
    });
  };
  std::string Root = realPath(Base);
  if (!HasAll(Root))
    for (Root = parent_path(Sources.front()->Path); !HasAll(Root);)
      Root = parent_path(Root).str();
  return Root;
}

} // namespace

void protectSources(const Result &Got, const std::string &Path) {
  if (FileKey Existing = {0, 0}; !fs::getUniqueID(Path, Existing) && Got.Files.contains(Existing))
    wrongCall("an output would replace the source '" + Got.Files.at(Existing).Shown +
              "'; only -i changes sources");
}

std::vector<Output> inPlace(const Result &Got) {
  std::vector<Output> Outputs;
  for (const File *Source : Got.outputs())
    if (!Source->Changes.empty())
      Outputs.push_back(
          {Source->Shown, applyEdits(Source->Original, Source->Changes), Source->Original});
  return Outputs;
}

Output printed(const Result &Got, bool LineMarkers) {
  const File &Source = onlyInput(Got);
  const std::string Text = applyEdits(Source.Original, Source.Changes);
  return {"-",
          LineMarkers && !Source.Changes.empty() ? withLeadingMarker(Text, Source.Name) : Text};
}

Output generatedFile(const Result &Got, const std::string &Path, bool LineMarkers) {
  const File &Source = onlyInput(Got);
  return {Path, generate(Got, Source, {{Source.Path, realPath(Path)}}, LineMarkers)};
}

std::vector<Output> generatedTree(const Result &Got, const std::string &Folder, bool LineMarkers,
                                  const std::string &Base) {
  const std::vector<const File *> Sources = Got.outputs();
  const std::string Root = rootOf(Sources, Base);
  const auto PathOf = [&](const File *Source) {
    return Folder + "/" + relativePath(Source->Path, Root);
  };
  Placement Places;
  for (const File *Source : Sources)
    Places[Source->Path] = realPath(PathOf(Source));
  std::vector<Output> Outputs;
  for (const File *Source : Sources)
    Outputs.push_back({PathOf(Source), generate(Got, *Source, Places, LineMarkers)});
  return Outputs;
}

} // namespace loopwright::driver
