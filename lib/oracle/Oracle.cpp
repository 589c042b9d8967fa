#include "oracle/Oracle.h"

#include "oracle/Program.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <filesystem>

namespace loopwright::oracle {
namespace {

Verdict compareBuilds(Sandbox &Box, const Request &What, const std::string &Compiler,
                      const std::string &Level) {
  const std::filesystem::path Source = std::filesystem::path(What.Directory) / What.Path;
  const std::string Name = Compiler + " " + Level;
  if (What.Progress)
    What.Progress("building with " + Name);
  std::vector<Runner> Runners;
  for (const std::string *Text : {&What.Original, &What.Candidate}) {
    const std::string Folder = Box.makeFolder();
    const std::string File = Folder + "/" + Source.filename().string();
    llvm::StringRef Body = *Text;
    Body.consume_front("\xEF\xBB\xBF");
    std::string Start;
    llvm::raw_string_ostream(Start).write_escaped(What.Path);
    writeFile(File, "#line 1 \"" + Start + "\"\n" + Body.str());
    std::vector<std::string> Build = splitCommand(Compiler);
    llvm::append_range(Build, What.Flags);
    llvm::append_range(Build, splitCommand(Level));
    Build.insert(Build.end(), {"-w", "-ffp-contract=off", "-iquote", Source.parent_path(), File,
                               "-o", Folder + "/program", "-lm"});
    const Exit Built = Box.run({.Arguments = Build, .Directory = What.Directory});
    if (!Built.succeeded())
      return {Runners.empty() ? Finding::NotExercised : Finding::Different,
              (Runners.empty() ? "the original" : "the candidate") +
                  (" does not build with " + Name + "\n" + Built.Errors)};
    std::vector<std::string> Run = splitCommand(What.RunWith);
    Run.push_back(Folder + "/program");
    Runners.emplace_back([&Box, Run](unsigned Seconds) {
      return observe(
          Box,
          {.Arguments = Run, .Environment = {"ASAN_OPTIONS=detect_leaks=0"}, .Seconds = Seconds});
    });
  }
  return compareRuns(Runners[0], Runners[1], "the program built with " + Name, What.Reassociate);
}

} // namespace

Verdict verify(const Request &Given) {
  try {
    Request What = Given;
    What.Directory = std::filesystem::current_path() / What.Directory;
    Sandbox Box;
    if (!What.TestCommand.empty())
      return compareTestCommand(Box, What);
    if (What.Compilers.empty())
      What.Compilers = {What.Path.ends_with(".c") ? "cc" : "c++"};
    for (const std::string &Compiler : What.Compilers)
      for (const char *Level :
           {"-O2", "-O0 -fsanitize=address,undefined -fno-sanitize-recover=all"})
        if (Verdict Found = compareBuilds(Box, What, Compiler, Level); Found.Is != Finding::Same)
          return Found;
    return {Finding::Same, "the program behaves the same"};
  } catch (const std::exception &Failure) {
    return {Finding::NotExercised, Failure.what()};
  }
}

} // namespace loopwright::oracle
