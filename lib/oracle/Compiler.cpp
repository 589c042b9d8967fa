#include "oracle/Compiler.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/raw_ostream.h>

#include <filesystem>

namespace loopwright::oracle {
namespace {

struct RuntimeFile {
  const char *Name;
  const char *Text;
};
constexpr RuntimeFile RuntimeFiles[] = {
#include "RuntimeFiles.inc"
};

constexpr unsigned BuildSeconds = 600;
constexpr unsigned BatchSeconds = 300;
constexpr const char *SanitizerOptions =
    "ASAN_OPTIONS=detect_leaks=0:symbolize=0:handle_segv=0:detect_stack_use_after_return=0:"
    "allocator_may_return_null=1:hard_rss_limit_mb=4096:print_legend=0:alloc_dealloc_mismatch=0";

bool startsWithAny(llvm::StringRef Word, std::initializer_list<llvm::StringRef> Prefixes) {
  return llvm::any_of(Prefixes, [&](llvm::StringRef Prefix) { return Word.starts_with(Prefix); });
}

Words operator+(Words Left, const Words &Right) {
  llvm::append_range(Left, Right);
  return Left;
}

bool isChecked(Flavour Kind) { return Kind == Flavour::Checked || Kind == Flavour::CheckedQuietly; }

/// The functions that runtime/Arena.c and runtime/Server.c stand in front of.
std::string wrapping(Flavour Kind) {
  std::string Names = "main malloc calloc realloc aligned_alloc posix_memalign free";
  for (const char *Aligned : {"", "St11align_val_t"})
    for (const char *Operator : {"_Znwm", "_Znam", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm"})
      Names += std::string(" ") + Operator + Aligned;
  if (isChecked(Kind)) {
    Names += " memcmp memcpy memmove memset strlen __asan_memcpy __asan_memmove __asan_memset";
    for (const char *Access : {"load", "store"})
      for (const char *Size : {"1", "2", "4", "8", "16", "N"})
        Names += std::string(" __asan_") + Access + Size + "_noabort";
  }
  std::string Flag = "-Wl,--gc-sections";
  for (const llvm::StringRef Name : llvm::split(Names, ' '))
    Flag += ",--wrap=" + Name.str();
  return Flag;
}

std::string forShell(const Words &Command) {
  std::string Line;
  for (const std::string &Word : Command) {
    Line += Line.empty() ? "'" : " '";
    for (const char Each : Word)
      Line += Each == '\'' ? "'\\''" : std::string(1, Each);
    Line += '\'';
  }
  return Line;
}

} // namespace

Compiler::Compiler(Sandbox &Box, const Request &What, const std::string &CommandLine)
    : Box(Box), What(What), Emulator(splitCommand(What.RunWith)),
      Environment{SanitizerOptions, "OMP_NUM_THREADS=1"} {
  const llvm::StringRef Extension = llvm::sys::path::extension(What.Path);
  Language = Extension == ".c" || Extension == ".h" ? "c" : "c++";
  const llvm::Regex Linked(R"(^(-l.+|[^-].*\.(o|a|so[.0-9]*|c|cc|cpp|cxx))$)");
  for (std::size_t Index = 0; Index < What.Flags.size(); ++Index) {
    const std::string &Flag = What.Flags[Index];
    const bool HasValue = Index + 1 < What.Flags.size();
    if (Flag.starts_with("-x")) {
      const std::string &Name = Flag == "-x" && HasValue ? What.Flags[++Index] : Flag;
      Language = llvm::StringRef(Name).contains("++") ? "c++" : "c";
    } else if ((Flag == "-include" || Flag == "-D") && HasValue) {
      Flags = Flags + Words{Flag, What.Flags[++Index]};
    } else if (Linked.match(Flag) && Flag != "-lm" && Flag != "-lpthread") {
      LinkInputs.push_back(Flag);
    } else if (!startsWithAny(Flag, {"-Werror", "-pedantic-errors", "-fsanitize", "-flto"}) &&
               !llvm::is_contained<llvm::StringRef>({"-c", "-w", "-shared", "-static"}, Flag)) {
      Flags.push_back(Flag);
      if (Extension == ".h" && startsWithAny(Flag, {"-std=c++", "-std=gnu++"}))
        Language = "c++";
    }
  }
  Program = splitCommand(CommandLine);
  if (Program.empty())
    Program = {Language == "c" ? "cc" : "c++"};
  for (Words *Command : {&Program, &Emulator})
    if (!Command->empty() && llvm::StringRef(Command->front()).contains('/'))
      Command->front() = std::filesystem::absolute(Command->front());

  const Exit Version = Box.run({.Arguments = Program + Words{"-v"}, .Environment = {"LC_ALL=C"}});
  const llvm::StringRef Answer = Version.Errors;
  Triple = Answer.split("Target: ").second.split('\n').first;
  IsClang = Answer.contains("clang version");
  if (Triple.empty())
    throw Obstacle("'" + Program.front() +
                   "' is neither GCC nor Clang, whose sanitizers are needed");
  if (!Emulator.empty() && std::getenv("QEMU_LD_PREFIX") == nullptr) {
    const Exit Library =
        Box.run({.Arguments = runtimeCommand() + Words{"-print-file-name=libc.so.6"}});
    Environment.push_back("QEMU_LD_PREFIX=" + llvm::sys::path::parent_path(Library.Output).str() +
                          "/..");
  }

  RuntimeObject = std::async(std::launch::async, [this] {
    const std::string Folder = this->Box.makeFolder();
    for (const RuntimeFile &File : RuntimeFiles)
      writeFile(Folder + "/" + File.Name, File.Text);
    const Exit Built = this->Box.run(
        {.Arguments = runtimeCommand() + Words{Folder + "/Server.c", "-o", Folder + "/Server.o"},
         .Directory = this->What.Directory});
    if (!Built.succeeded())
      throw Obstacle("'" + Program.front() + "' cannot build for Linux\n" + Built.Errors);
    return Folder + "/Server.o";
  });
}

std::string Compiler::nameOf(Flavour Kind) const {
  const std::string Name = llvm::sys::path::filename(Program.front()).str();
  return Name + (isChecked(Kind) ? " and sanitizers" : Kind == Flavour::Optimized ? " -O2" : "");
}

bool Compiler::keepsErrno() const {
  return llvm::none_of(Flags, [](llvm::StringRef Flag) {
    return startsWithAny(Flag, {"-fno-math-errno", "-ffast-math", "-Ofast"});
  });
}

bool Compiler::keepsInfinities() const {
  return llvm::none_of(Flags, [](llvm::StringRef Flag) {
    return startsWithAny(Flag, {"-ffinite-math", "-fno-signed-zeros", "-ffast-math", "-Ofast"});
  });
}

frontend::signature::Unit Compiler::parse(const std::string &Text) const {
  Words Parsing = Words{"--target=" + Triple} + Flags + Words{"-x", Language};
  // Under OpenMP a loop is hidden in a captured statement.
  llvm::erase_if(Parsing, [](llvm::StringRef Flag) { return Flag.starts_with("-fopenmp"); });
  return frontend::signature::read(Text, What.Path, Parsing, What.Directory);
}

Words Compiler::runtimeCommand() const {
  Words Command = Program;
  bool IsValue = false;
  for (const std::string &Flag : Flags) {
    if (IsValue || startsWithAny(Flag, {"-m32", "-mx32", "-mabi", "-mfloat-abi", "--target",
                                        "-target", "--sysroot", "--gcc-toolchain"}))
      Command.push_back(Flag);
    IsValue = Flag == "-target" || Flag == "--sysroot";
  }
  return Command + Words{"-w", "-O0", "-fPIC", "-fno-builtin", "-pipe", "-c", "-x", "c"};
}

Words Compiler::compileCommand(Flavour Kind) const {
  const std::filesystem::path Source = std::filesystem::path(What.Directory) / What.Path;
  Words Command = Program + Words{"-O2", "-pipe", "-iquote", Source.parent_path()} + Flags;
  if (Kind != Flavour::AsGiven)
    Command = Command + Words{"-ffp-contract=off", "-fno-fast-math", "-g0"};
  if (Kind == Flavour::Optimized)
    return Command + Words{"-O2",
                           "-Wall",
                           "-Wextra",
                           "-Wshadow",
                           "-Wno-unknown-pragmas",
                           "-fdiagnostics-color=never"};
  Command.push_back("-w");
  if (Kind == Flavour::AsGiven)
    return Command;
  // Without optimisation, every access of the source is made. Under an emulator there are only
  // the checks that need no library.
  const bool Native = Emulator.empty();
  Command =
      Command + Words{"-O0",
                      Native ? "-fsanitize=address" : "-fsanitize=kernel-address",
                      "-fsanitize=undefined,float-cast-overflow",
                      "-fno-sanitize=vptr",
                      "-fno-sanitize-recover=undefined,float-cast-overflow",
                      Native ? "-fsanitize-recover=address" : "-fsanitize-recover=kernel-address"};
  if (!Native || Kind == Flavour::CheckedQuietly)
    Command.emplace_back("-fsanitize-undefined-trap-on-error");
  if (!IsClang)
    return Command + Words{"--param=asan-instrumentation-with-call-threshold=0"};
  Command = Command + Words{"-fno-sanitize=function", "-mllvm",
                            "-asan-instrumentation-with-call-threshold=0"};
  return Native ? Command : Command + Words{"-mllvm", "-asan-stack=0", "-mllvm", "-asan-globals=0"};
}

Words Compiler::buildCommand(Flavour Kind, const std::string &File, const std::string &Runtime,
                             const std::string &Output) const {
  const bool IsCxx = Language == "c++";
  return compileCommand(Kind) + (IsCxx ? Words{"-fno-access-control"} : Words{}) +
         Words{"-ffunction-sections",
               "-fdata-sections",
               "-x",
               Language,
               File,
               "-x",
               "none",
               Runtime,
               wrapping(Kind),
               "-o",
               Output} +
         LinkInputs +
         // The run-time part refers to operator new only weakly, which alone links no library.
         (IsCxx ? Words{"-Wl,--no-as-needed", "-lstdc++"} : Words{}) + Words{"-lm"};
}

std::string Compiler::atUsersPath(const std::string &Text) const {
  std::string Result = "#line 1 \"";
  llvm::raw_string_ostream(Result).write_escaped(What.Path);
  return Result + "\"\n" + Text;
}

Executable Compiler::build(const std::string &Text, bool WithMain, Flavour Kind) const {
  const auto *Interface = llvm::find_if(RuntimeFiles, [](const RuntimeFile &File) {
    return File.Name == std::string("Interface.h");
  });
  Executable Result{.Built = Kind};
  Result.Text = Interface->Text + atUsersPath(Text) +
                "LW_EXPORT int __real_main(int, char **, char **);\n"
                "LW_EXPORT int (*const lw_main)(int, char **, char **) = " +
                (WithMain ? "__real_main;\n" : "0;\n");
  const std::string Folder = Box.makeFolder();
  writeFile(Folder + "/source", Result.Text);
  const Exit Built = Box.run({.Arguments = buildCommand(Kind, Folder + "/source",
                                                        RuntimeObject.get(), Folder + "/program"),
                              .Directory = What.Directory,
                              .Environment = {"LC_ALL=C"},
                              .Seconds = BuildSeconds});
  Result.Diagnostics = Built.Errors;
  Result.Path = Built.succeeded() ? Folder + "/program" : "";
  return Result;
}

std::map<std::string, std::string> Compiler::warningsIn(llvm::StringRef Diagnostics) {
  std::map<std::string, std::string> Found;
  for (const llvm::StringRef Line : llvm::split(Diagnostics, '\n'))
    if (Line.contains(": warning: ") && !Line.starts_with("<driver"))
      Found.emplace(Line.rsplit(" [-W").second, Line);
  return Found;
}

std::map<std::string, std::string> Compiler::warnings(const std::string &Text) const {
  const std::string Folder = Box.makeFolder();
  writeFile(Folder + "/source", atUsersPath(Text));
  const Words Files = {"-c", "-x", Language, Folder + "/source", "-o", Folder + "/object"};
  return warningsIn(Box.run({.Arguments = compileCommand(Flavour::Optimized) + Files,
                             .Directory = What.Directory,
                             .Environment = {"LC_ALL=C"},
                             .Seconds = BuildSeconds})
                        .Errors);
}

Command Compiler::commandFor(const Executable &Built, unsigned Seconds) const {
  return {
      .Arguments = Emulator + Words{Built.Path}, .Environment = Environment, .Seconds = Seconds};
}

std::vector<Outcome> Compiler::run(const Executable &Built, llvm::ArrayRef<Input> Inputs,
                                   unsigned Modes, std::int64_t Budget, std::string *Errors) const {
  if (Inputs.empty())
    return {};
  Command Serving = commandFor(Built, BatchSeconds);
  Serving.Directory = Box.makeFolder();
  writeFile(Serving.Directory + "/inputs", encode(Inputs, Modes, Budget));
  Serving.Environment.emplace_back("LW_INPUTS=inputs");
  const Exit Ended = Box.run(Serving);
  std::filesystem::remove_all(Serving.Directory);
  if (!Ended.succeeded())
    throw Obstacle("the driver built with " + nameOf(Built.Built) + " " + Ended.describe() +
                   (Ended.Status == 127 ? "; a program for another machine needs --run-with" : "") +
                   ("\n" + llvm::StringRef(Ended.Errors).take_front(1000)).str());
  if (Errors != nullptr)
    *Errors = Ended.Errors;
  return decode(Ended.Output, Inputs);
}

std::string Compiler::script(const Executable &Original, const Executable &Candidate,
                             const Input &Failing, unsigned Modes) const {
  std::string Text =
      "#!/bin/sh\n# Builds two versions of a file and shows how they differ on one "
      "input.\nset -e\nwork=$(mktemp -d)\ntrap 'rm -rf \"$work\"' EXIT\ncd \"$work\"\n";
  const auto Add = [&](const std::string &Name, const std::string &Contents) {
    Text +=
        "cat >" + Name + " <<'END-OF-LOOPWRIGHT-FILE'\n" + Contents + "END-OF-LOOPWRIGHT-FILE\n";
  };
  Add("inputs", encode(Failing, Modes | List, INT64_MAX));
  Add("original.source", Original.Text);
  Add("candidate.source", Candidate.Text);
  for (const RuntimeFile &File : RuntimeFiles)
    Add(File.Name, File.Text);
  // The user's flags are relative to their folder. Our own files are marked with a tab.
  const auto Build = [&](const Words &Command) {
    std::string Line = forShell(Command);
    for (std::size_t At = 0; (At = Line.find("'\t", At)) != std::string::npos;)
      Line.replace(At, 2, "\"$work\"/'");
    Text += "(cd " + forShell({What.Directory}) + " && " + Line + ")\n";
  };
  Build(runtimeCommand() + Words{"\tServer.c", "-o", "\tServer.o"});
  for (const auto &[Name, Version] :
       {std::pair<std::string, const Executable &>{"original", Original},
        {"candidate", Candidate}}) {
    Build(buildCommand(Version.Built, "\t" + Name + ".source", "\tServer.o", "\t" + Name) +
          Words{"-w"});
    Text += "env LW_INPUTS=inputs " + forShell(Environment + Emulator) + " ./" + Name + " >" +
            Name + ".log\nsed -n 's/^>.//p' " + Name + ".log >" + Name + ".results\n";
  }
  return Text +
         "echo Arguments:\nsed -n 's/^<./  /p' original.log\n"
         "grep -q '^= 0 0 ' candidate.log || { echo The candidate does not return.; exit 1; }\n"
         "diff -u original.results candidate.results\n";
}

} // namespace loopwright::oracle
