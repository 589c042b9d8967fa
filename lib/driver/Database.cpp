#include "driver/Database.h"

#include "driver/Failure.h"
#include "driver/Files.h"

#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <map>

namespace loopwright::driver {
namespace {

namespace fs = llvm::sys::fs;
namespace tooling = clang::tooling;

constexpr llvm::StringLiteral DatabaseName = "compile_commands.json";

/// Looks in the folder and those above it, and in the `build` folder of each.
std::string findDatabase(llvm::StringRef Folder) {
  for (; !Folder.empty(); Folder = llvm::sys::path::parent_path(Folder))
    for (const char *Place : {"/", "/build/"})
      if (std::string Path = (Folder + Place + DatabaseName).str(); fs::exists(Path))
        return Path;
  return "";
}

class Finder {
public:
  explicit Finder(const Selection &Wanted)
      : Wanted(Wanted), Given(parseFlags(Wanted.Flags.value_or(Words()))) {
    Given.Compiler = Wanted.Compiler;
    if (!Wanted.Database.empty())
      Named = fs::is_directory(Wanted.Database) ? (Wanted.Database + "/" + DatabaseName).str()
                                                : Wanted.Database;
  }

  std::vector<Command> wholeProject() {
    const std::string Path = databaseFor(absolutePath("."));
    if (Path.empty())
      wrongCall("no input: name a file, or a build folder with -p");
    std::vector<Command> Units;
    for (const tooling::CompileCommand &Listed : load(Path).getAllCompileCommands())
      if (Command Unit = convert(Listed);
          llvm::is_contained<llvm::StringRef>({"c", "c++", "cuda"}, Unit.Language))
        Units.push_back(std::move(Unit));
    return Units;
  }

  std::vector<Command> of(const std::string &File) {
    require(fs::access(File, fs::AccessMode::Exist), "read", File);
    if (fs::is_directory(File))
      wrongCall("'" + File + "' is a folder; name files, or a build folder with -p");
    const Command Plain = Given.commandFor(File, Given.Language);
    const std::string Absolute = absolutePath(File);
    const std::string Path = databaseFor(llvm::sys::path::parent_path(Absolute));
    std::vector<Command> Units;
    // Flags are borrowed from a similar file only for a header, or if the user named the database.
    const bool MayBorrow = !Named.empty() || Plain.Language.ends_with("header");
    if (!Path.empty())
      for (const tooling::CompileCommand &Listed : load(Path).getCompileCommands(realPath(File)))
        if (Listed.Heuristic.empty() || MayBorrow)
          Units.push_back(convert(Listed));
    if (Units.empty() && Plain.Language.empty())
      throw Failure{"the name '" + File +
                    "' does not tell its language; add '-- -x c' or '-- -x c++'"};
    return Units.empty() ? std::vector{Plain} : Units;
  }

private:
  const Selection &Wanted;
  CompilerCall Given;
  std::string Named;
  std::map<std::string, std::unique_ptr<tooling::CompilationDatabase>> Loaded;

  std::string databaseFor(llvm::StringRef Folder) const {
    if (!Named.empty() || Wanted.Flags)
      return Named;
    const std::string Nearby = findDatabase(Folder);
    return Nearby.empty() ? findDatabase(absolutePath(".")) : Nearby;
  }

  const tooling::CompilationDatabase &load(const std::string &Path) {
    std::unique_ptr<tooling::CompilationDatabase> &Slot = Loaded[Path];
    if (Slot)
      return *Slot;
    if (!fs::exists(Path))
      wrongCall("there is no '" + Path +
                "'; CMake writes it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
    std::string Error;
    Slot = tooling::JSONCompilationDatabase::loadFromFile(Path, Error,
                                                          tooling::JSONCommandLineSyntax::Gnu);
    if (!Slot)
      throw Failure{"cannot read '" + Path + "': " + Error};
    Slot = tooling::inferMissingCompileCommands(std::move(Slot));
    return *Slot;
  }

  Command convert(const tooling::CompileCommand &Listed) const {
    CompilerCall Call = parseCall(Listed.CommandLine, absolutePath(Listed.Directory));
    llvm::append_range(Call.Flags, Given.Flags);
    // `__FILE__` is the name on the command line, which may differ from the database's.
    const std::string Real = realPath(absolutePath(Listed.Filename, Call.Directory));
    for (const Input &Each : Call.Inputs)
      if (realPath(absolutePath(Each.File.Path, Call.Directory)) == Real)
        return Call.commandFor(Each.File.Path, Each.Language);
    return Call.commandFor(Listed.Filename, Call.Language);
  }
};

} // namespace

std::vector<Command> commandsFor(const Selection &Wanted) {
  Finder Find(Wanted);
  if (Wanted.Files.empty())
    return Find.wholeProject();
  std::vector<Command> Units;
  for (const std::string &File : Wanted.Files)
    llvm::append_range(Units, Find.of(File));
  return Units;
}

} // namespace loopwright::driver
