#include "driver/Mirror.h"

#include "driver/Failure.h"
#include "driver/Files.h"
#include "driver/GeneratedText.h"
#include "driver/IncludeScan.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/WithColor.h>

#include <filesystem>

namespace loopwright::driver {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

constexpr llvm::StringLiteral RootSuffix = ".loopwright-tmp";

std::string folderOf(llvm::StringRef Name) {
  return path::has_parent_path(Name) ? path::parent_path(Name).str() : ".";
}

const File *knownFile(const Result &Got, const std::string &Name) {
  FileKey Key = {0, 0};
  return !fs::getUniqueID(Name, Key) && Got.Files.contains(Key) ? &Got.Files.at(Key) : nullptr;
}

/// Whether the one source can be moved, with `-iquote` standing in for its folder.
bool movesAlone(const Result &Got, const std::set<std::string> &Reached) {
  std::vector<const File *> Changed;
  for (const auto &[Key, Each] : Got.Files)
    if (Each.IsInput || Each.HasDirective || !Each.Changes.empty())
      Changed.push_back(&Each);
  if (Changed.size() != 1)
    return false;
  const std::string Folder = folderOf(Changed.front()->Name);
  const auto IsHidden = [&](const std::string &Name) {
    for (llvm::StringRef Tail = Name; !Tail.empty(); Tail = Tail.split('/').second)
      if (fs::exists(Folder + "/" + Tail) && !fs::equivalent(Folder + "/" + Tail, Name))
        return true;
    return false;
  };
  return llvm::none_of(Reached, IsHidden) &&
         llvm::none_of(llvm::make_first_range(Got.Entered), IsHidden);
}

/// The real folders that a lookup of these names passes through.
std::set<std::string> foldersOf(const std::set<std::string> &Names) {
  std::set<std::string> Spelled;
  std::vector<std::string> Waiting;
  for (const std::string &Name : Names)
    llvm::append_range(Waiting, Words{absolutePath(Name), realPath(Name)});
  std::set<std::string> Real;
  while (!Waiting.empty()) {
    const std::string Folder = path::parent_path(Waiting.back()).str();
    Waiting.pop_back();
    if (Folder.empty() || !Spelled.insert(Folder).second)
      continue;
    llvm::append_range(Waiting, Words{Folder, *Real.insert(realPath(Folder)).first});
  }
  return Real;
}

/// Drops the root from each path in a Makefile rule, in whatever form a wrapper has left it.
std::string withoutRoots(llvm::StringRef Rules) {
  const std::string Marker = RootSuffix.str() + "/";
  std::string Restored;
  for (std::size_t At = Rules.find(Marker); At != llvm::StringRef::npos; At = Rules.find(Marker)) {
    std::size_t Begin = At;
    const auto Separates = [&](std::size_t Index) {
      return Rules[Index] == '\n' ||
             (Rules[Index] == ' ' && (Index == 0 || Rules[Index - 1] != '\\'));
    };
    while (Begin > 0 && !Separates(Begin - 1))
      --Begin;
    Restored += Rules.take_front(Begin);
    Rules = Rules.drop_front(At + RootSuffix.size());
  }
  return Restored + Rules.str();
}

} // namespace

Mirror::Mirror(const CompilerCall &Call) : Call(Call) {
  llvm::SmallString<128> Beside(Call.Output);
  if (Call.Output.empty())
    Beside = path::filename(Call.Inputs.front().File.Path);
  else if (isStream(Call.Output))
    fs::createUniquePath("loopwright-%%%%%%%%%%%%", Beside, /*MakeAbsolute=*/true);
  Root = (Beside + RootSuffix).str();
  // A run that was killed leaves links behind, and nothing may be written through one.
  std::error_code Error;
  std::filesystem::remove_all(Root, Error);
  require(Error, "remove", Root);
  require(fs::create_directory(Root, /*IgnoreExisting=*/false), "create", Root);
}

Mirror::~Mirror() {
  std::error_code Error;
  std::filesystem::remove_all(Root, Error);
  if (Error)
    llvm::WithColor::warning(llvm::errs(), "loopwright") << "cannot remove '" << Root << "'\n";
}

std::string Mirror::placeOf(llvm::StringRef Name) const {
  return Root + realPath(folderOf(Name)) + "/" + path::filename(Name).str();
}

void Mirror::copy(const Result &Got, const std::string &Name, const std::string &To,
                  const std::set<std::string> &Copied) const {
  const auto Map = [&](llvm::StringRef Included) {
    const bool IsCopied = path::is_absolute(Included) && Copied.contains(realPath(Included));
    return IsCopied ? absolutePath(Root) + realPath(Included) : Included.str();
  };
  const File *Known = knownFile(Got, Name);
  const File Source = Known ? *Known : File{"", Name, "", readFile(Name)};
  writeAll({{To, generatedText(Source, Map, /*LineMarkers=*/true)}});
  // For `__TIMESTAMP__`, and because ccache distrusts files that are new.
  std::error_code Error;
  std::filesystem::last_write_time(To, std::filesystem::last_write_time(Name, Error), Error);
  require(Error, "write", To);
}

void Mirror::linkEntries(const std::string &Folder, const std::set<std::string> &Mirrored) const {
  // A folder that cannot be listed still leads to the copies.
  std::error_code Error;
  for (fs::directory_iterator Each(Folder, Error, /*follow_symlinks=*/false), End;
       !Error && Each != End; Each.increment(Error)) {
    const std::string &Path = Each->path();
    if (Mirrored.contains(Path) || Path.ends_with(".gch") || Path.ends_with(".pch") ||
        Path.ends_with(RootSuffix))
      continue;
    const std::string Real = Each->type() == fs::file_type::symlink_file ? realPath(Path) : Path;
    require(
        fs::create_link(Mirrored.contains(Real) ? absolutePath(Root) + Real : Path, Root + Path),
        "create", Root + Path);
  }
}

Words Mirror::redirectAll(const Result &Got, const std::set<std::string> &Names) const {
  std::map<std::string, std::string> NameByPath;
  for (const std::string &Name : Names)
    NameByPath.emplace(realPath(Name), Name);
  const auto Paths = llvm::make_first_range(NameByPath);
  std::set<std::string> Mirrored(Paths.begin(), Paths.end());
  // Every real folder and file comes before the first link.
  const std::set<std::string> Folders = foldersOf(Names);
  for (const std::string &Folder : Folders)
    require(fs::create_directories(Root + Folder), "create", Root + Folder);
  for (const auto &[Path, Name] : NameByPath)
    copy(Got, Name, Root + Path, Mirrored);
  Mirrored.insert(Folders.begin(), Folders.end());
  for (const std::string &Folder : Folders)
    linkEntries(Folder, Mirrored);

  Words Line = Call.Line;
  std::vector<PathArgument> Arguments = userDirectories(Call);
  llvm::append_range(Arguments, Call.ForcedIncludes);
  for (const PathArgument &Each : Arguments)
    if (const std::string Real = realPath(Each.Path); Mirrored.contains(Real))
      Line[Each.Index].replace(Line[Each.Index].size() - Each.Path.size(), Each.Path.size(),
                               Root + Real);
  Line.push_back("-ffile-prefix-map=" + Root + "=");
  return Line;
}

Words Mirror::redirect(const Result &Got, const std::set<std::string> &Reached) const {
  std::set<std::string> Names = Reached;
  for (const auto &[Name, IsSystem] : Got.Entered)
    if (!IsSystem)
      Names.insert(Name);
  const bool Alone = movesAlone(Got, Reached);
  Words Line = Alone ? Call.Line : redirectAll(Got, Names);

  Words Leading;
  for (const Input &Each : Call.Inputs) {
    const std::string &Name = Each.File.Path;
    if (!knownFile(Got, Name))
      continue;
    Line[Each.File.Index] = placeOf(Name);
    Line.push_back("-ffile-prefix-map=" + placeOf(Name) + "=" + Name);
    if (Alone) {
      copy(Got, Name, placeOf(Name), {});
      Leading.push_back("-iquote" + folderOf(Name));
    }
  }
  // A precompiled header holds the loops as they were.
  if (!Alone)
    for (const std::size_t Index : llvm::reverse(Call.PrecompiledHeaderWords))
      Line.erase(Line.begin() + static_cast<std::ptrdiff_t>(Index));
  Line.insert(Line.begin() + static_cast<std::ptrdiff_t>(Call.FirstArgument), Leading.begin(),
              Leading.end());
  return Line;
}

void Mirror::restoreDepfiles() const {
  if (!Call.WritesDepfile)
    return;
  Words Candidates = {Call.Depfile};
  if (Call.Depfile.empty()) {
    Candidates = {std::filesystem::path(Call.Output).replace_extension(".d")};
    for (const Input &Each : Call.Inputs)
      Candidates.push_back(path::stem(Each.File.Path).str() + ".d");
  }
  for (const std::string &Path : Candidates) {
    const std::string Rules = fs::is_regular_file(Path) ? readFile(Path) : "";
    if (const std::string Restored = withoutRoots(Rules); Restored != Rules)
      writeAll({{Path, Restored}});
  }
}

} // namespace loopwright::driver
