#include "driver/IncludeScan.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

namespace loopwright::driver {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

/// Calls Visit with the text before and after each occurrence of the word.
void forEachOccurrence(llvm::StringRef Text, llvm::StringRef Word,
                       llvm::function_ref<void(llvm::StringRef, llvm::StringRef)> Visit) {
  for (std::size_t At = Text.find(Word); At != llvm::StringRef::npos; At = Text.find(Word, At + 1))
    Visit(Text.take_front(At), Text.drop_front(At + Word.size()));
}

bool mentionsForeignPragma(llvm::StringRef Text) {
  bool Found = Text.contains("unroll") || Text.contains("UNROLL");
  forEachOccurrence(Text, "omp", [&](llvm::StringRef, llvm::StringRef After) {
    for (const char *Construct : {"tile", "interchange", "reverse", "fuse"})
      Found |= After.ltrim(" \t\\\r\n").starts_with(Construct);
  });
  return Found;
}

class Scanner {
public:
  Scanner(const CompilerCall &Call, bool ForeignPragmas) : ForeignPragmas(ForeignPragmas) {
    for (const PathArgument &Each : userDirectories(Call))
      Directories.push_back(Each.Path);
    QuoteOnly = Call.QuoteDirectories.size();
  }

  void notice(llvm::StringRef Text) {
    Found.MentionsDirective |=
        Text.contains("loopwright") || (ForeignPragmas && mentionsForeignPragma(Text));
  }

  /// Beside is the includer's folder if the name is quoted.
  void follow(llvm::StringRef Name, std::optional<llvm::StringRef> Beside,
              bool EveryMatch = false) {
    if ((path::is_absolute(Name) && enter("", Name)) ||
        (Beside && enter(*Beside, Name) && !EveryMatch))
      return;
    for (const std::string &Folder : llvm::drop_begin(Directories, Beside ? 0 : QuoteOnly))
      if (enter(Folder, Name) && !EveryMatch)
        return;
  }

  Reach finish() {
    while (!Waiting.empty()) {
      const std::string Path = std::move(Waiting.back());
      Waiting.pop_back();
      if (const auto Buffer = llvm::MemoryBuffer::getFile(Path))
        scan((*Buffer)->getBuffer(), path::parent_path(Path));
    }
    return std::move(Found);
  }

private:
  bool ForeignPragmas;
  Words Directories;
  std::size_t QuoteOnly = 0;
  Words Waiting;
  /// A file and the folder through which it was reached, which its quoted includes depend on.
  std::set<std::pair<fs::UniqueID, fs::UniqueID>> Seen;
  Reach Found;

  bool enter(llvm::StringRef Folder, llvm::StringRef Name) {
    llvm::SmallString<128> Path(Folder);
    path::append(Path, Name);
    if (Found.Files.contains(Path.str().str()))
      return true;
    fs::file_status File;
    fs::file_status Parent;
    if (fs::status(Path, File) || !fs::is_regular_file(File) ||
        fs::status(path::has_parent_path(Path) ? path::parent_path(Path) : ".", Parent))
      return false;
    Found.Files.emplace(Path.str());
    if (Seen.emplace(File.getUniqueID(), Parent.getUniqueID()).second)
      Waiting.emplace_back(Path.str());
    return true;
  }

  void scan(llvm::StringRef Text, llvm::StringRef Folder) {
    notice(Text);
    forEachOccurrence(Text, "include", [&](llvm::StringRef Before, llvm::StringRef After) {
      if (!Before.rtrim(" \t").ends_with("#"))
        return;
      const bool IsNext = After.consume_front("_next");
      After = After.ltrim(" \t").take_until([](char C) { return C == '\n'; });
      if (After.consume_front("\""))
        follow(After.split('"').first, Folder, IsNext);
      else if (After.consume_front("<"))
        follow(After.split('>').first, std::nullopt, IsNext);
      else if (const llvm::StringRef Line = Before.rtrim("# \t");
               Line.empty() || Line.ends_with("\n"))
        Found.IsComplete = false;
    });
  }
};

} // namespace

Reach scanIncludes(const CompilerCall &Call, const Words &Sources, bool ForeignPragmas) {
  Scanner Scan(Call, ForeignPragmas);
  for (const std::string &Flag : Call.Flags)
    if (Flag.find("_Pragma") != std::string::npos || Flag.find("loopwright ") != std::string::npos)
      Scan.notice(Flag);
  for (const PathArgument &Forced : Call.ForcedIncludes)
    Scan.follow(Forced.Path, "");
  for (const std::string &Source : Sources)
    Scan.follow(Source, "");
  return Scan.finish();
}

std::vector<PathArgument> userDirectories(const CompilerCall &Call) {
  Words System = Call.SystemDirectories;
  llvm::append_range(System, Words{"/usr/include", "/usr/local/include"});
  std::vector<PathArgument> Chosen = Call.QuoteDirectories;
  for (const PathArgument &Each : Call.IncludeDirectories)
    if (llvm::none_of(System, [&](const auto &Other) { return fs::equivalent(Each.Path, Other); }))
      Chosen.push_back(Each);
  return Chosen;
}

} // namespace loopwright::driver
