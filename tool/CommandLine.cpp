#include "CommandLine.h"

#include "driver/Failure.h"
#include "driver/Installation.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/raw_ostream.h>

#include <array>
#include <getopt.h>

namespace loopwright::tool {
namespace {

using driver::Job;
using driver::wrongCall;
using llvm::StringRef;

/// The subcommands that take an option.
enum Scope : std::uint8_t { Rewrite = 1, Verify = 2, Launch = 4, Tune = 8, Everywhere = 0xff };

struct Subcommand {
  StringRef Name;
  Scope Is;
  int (*Run)(const Job &);
  StringRef Usage;
};

constexpr auto Subcommands = std::to_array<Subcommand>({
    {"", Rewrite, driver::runRewrite,
     "[OPTIONS] FILE... [-- FLAGS]          rewrite; one file is printed\n"
     "  loopwright -p BUILD_DIR [OPTIONS] [FILE...]      rewrite a project"},
    {"verify", Verify, driver::runVerify,
     "verify ORIGINAL CANDIDATE [-- FLAGS]  check that two versions behave alike"},
    {"tune", Tune, driver::runTune,
     "tune FILE [OPTIONS] [-- FLAGS]        measure directives, keep the fastest"},
    {"launch", Launch, driver::runLaunch,
     "launch [OPTIONS] COMPILER ARGS...     rewrite, then compile"},
});

/// An option as it was given.
struct Given {
  std::string Name;
  std::string Value;

  [[noreturn]] void reject(const llvm::Twine &Why) const {
    wrongCall("in '" + Name + (Name.size() > 2 ? "=" : " ") + Value + "': " + Why);
  }

  unsigned count() const {
    unsigned Number = 0;
    if (StringRef(Value).getAsInteger(10, Number) || Number == 0)
      reject("expected a positive number");
    return Number;
  }

  std::pair<std::string, std::int64_t> size() const {
    const std::size_t Sign = Value.rfind('=');
    std::int64_t Number = 0;
    if (StringRef(Value).substr(Sign + 1).getAsInteger(10, Number))
      reject("expected N or NAME=N");
    return {Sign == std::string::npos ? "" : Value.substr(0, Sign), Number};
  }

  bool choice(StringRef Yes, StringRef No) const {
    if (Value != Yes && Value != No)
      reject("expected '" + Yes + "' or '" + No + "'");
    return Value == Yes;
  }

  std::vector<directive::Clause> clauses(std::size_t From = 0) const {
    auto Parsed = directive::parseClauses(StringRef(Value).substr(From));
    if (const auto *Error = std::get_if<directive::SyntaxError>(&Parsed))
      reject(Error->Message);
    return std::get<std::vector<directive::Clause>>(std::move(Parsed));
  }

  frontend::Placement placement() const {
    std::size_t Colon = Value.find(':');
    while (StringRef(Value).substr(Colon).starts_with("::"))
      Colon = Value.find(':', Colon + 2);
    if (Colon == std::string::npos || Colon == 0)
      reject("expected LINE:CLAUSES or FUNCTION:CLAUSES");
    const std::string Place = Value.substr(0, Colon);
    unsigned Line = 0;
    if (!llvm::isDigit(Place.front()))
      return {0, Place, clauses(Colon + 1)};
    if (StringRef(Place).getAsInteger(10, Line) || Line == 0)
      reject("expected a line number");
    return {Line, "", clauses(Colon + 1)};
  }
};

struct Option {
  /// With its dashes.
  const char *Name;
  /// Null if it takes none.
  const char *Value;
  unsigned Scopes;
  const char *Help;
  void (*Apply)(Job &, const Given &);
};

// clang-format off
constexpr auto Options = std::to_array<Option>({
  {"-o", "FILE", Rewrite, "write a generated file, with #line",
   [](Job &J, const Given &G) { J.Output = G.Value; }},
  {"--output-dir", "DIR", Rewrite | Launch, "write generated files under DIR",
   [](Job &J, const Given &G) { J.OutputFolder = G.Value; }},
  {"-i", nullptr, Rewrite | Tune, "change the sources, all of them or none",
   [](Job &J, const Given &) { J.InPlace = true; }},
  {"--diff", nullptr, Rewrite, "print what -i would change",
   [](Job &J, const Given &) { J.Diff = true; }},
  {"--export-fixes", "FILE", Rewrite, "write that for clang-apply-replacements",
   [](Job &J, const Given &G) { J.Fixes = G.Value; }},
  {"--line-markers", "on|off", Rewrite | Launch, "whether to write #line",
   [](Job &J, const Given &G) { J.LineMarkers = G.choice("on", "off"); }},
  {"--check", nullptr, Rewrite, "write nothing; fail on a refusal or a stale output",
   [](Job &J, const Given &) { J.Check = true; }},
  {"--at", "PLACE:CLAUSES", Rewrite | Launch | Tune, "a directive for a line's or a function's loop",
   [](Job &J, const Given &G) { J.Pipeline.Find.At.push_back(G.placement()); }},
  {"--all", "CLAUSES", Rewrite | Launch | Tune, "a directive for every loop that takes it",
   [](Job &J, const Given &G) { J.Pipeline.Find.All = G.clauses(); }},
  {"--pragmas", "own|all", Rewrite | Launch, "whether to act on other tools' pragmas too",
   [](Job &J, const Given &G) { J.ForeignPragmas = G.choice("all", "own"); }},
  {"--strict", nullptr, Rewrite | Launch, "a refused directive is an error",
   [](Job &J, const Given &) { J.Strict = true; }},
  {"--no-guards", nullptr, Rewrite | Launch | Tune, "refuse what needs a run-time check",
   [](Job &J, const Given &) { J.Pipeline.Limits.AllowGuards = false; }},
  {"--max-factor", "N", Rewrite | Launch | Tune, "the largest factor of a clause",
   [](Job &J, const Given &G) { J.Pipeline.Limits.MaxFactor = G.count(); }},
  {"--max-growth", "N", Rewrite | Launch | Tune, "the most syntax nodes in a rewritten loop",
   [](Job &J, const Given &G) { J.Pipeline.Limits.MaxNodes = G.count(); }},
  {"--verify", nullptr, Rewrite | Launch | Tune, "build and run both versions before writing",
   [](Job &J, const Given &) { J.Verify = true; }},
  {"--verify-cmd", "COMMAND", Everywhere, "verify with this shell command, run in a copy",
   [](Job &J, const Given &G) { J.Verify = true; J.Oracle.TestCommand = G.Value; }},
  {"--cc", "COMPILER", Everywhere, "a compiler to verify with; may be repeated",
   [](Job &J, const Given &G) { J.Oracle.Compilers.push_back(G.Value); }},
  {"--run-with", "COMMAND", Everywhere, "an emulator for what that compiler builds",
   [](Job &J, const Given &G) { J.Oracle.RunWith = G.Value; }},
  {"--budget", "SECONDS", Tune, "how long tune may measure; 60 by default",
   [](Job &J, const Given &G) { J.Tuning.Seconds = G.count(); }},
  {"--size", "[NAME=]N", Tune, "tune the functions alone, with this size",
   [](Job &J, const Given &G) { J.Tuning.Sizes.insert(G.size()); }},
  {"--run-cmd", "COMMAND", Tune, "tune on this shell command, run in a copy",
   [](Job &J, const Given &G) { J.Tuning.RunCommand = G.Value; }},
  {"--build-cmd", "COMMAND", Tune, "what to run once before that command",
   [](Job &J, const Given &G) { J.Tuning.BuildCommand = G.Value; }},
  {"--report", "FILE", Rewrite | Launch, "write what became of each directive, as JSON",
   [](Job &J, const Given &G) { J.Report = G.Value; }},
  {"--sarif", "FILE", Rewrite | Launch, "write the diagnostics as SARIF",
   [](Job &J, const Given &G) { J.Sarif = G.Value; }},
  {"-p", "BUILD_DIR", Everywhere & ~Launch, "take files and flags from compile_commands.json",
   [](Job &J, const Given &G) { J.Inputs.Database = G.Value; }},
  {"-j", "N", Rewrite, "files in parallel; by default one a core",
   [](Job &J, const Given &G) { J.Pipeline.Jobs = G.count(); }},
  {"--help", nullptr, Everywhere, "print this text", nullptr},
  {"--version", nullptr, Everywhere, "print the version", nullptr},
});
// clang-format on

bool isLong(const Option &Each) { return StringRef(Each.Name).starts_with("--"); }

int printHelp(const Job &) {
  llvm::outs() << "Rewrites the loops of C and C++ files as '#pragma loopwright' asks.\n\nUsage:\n";
  for (const Subcommand &Each : Subcommands)
    llvm::outs() << "  loopwright " << Each.Usage << '\n';
  llvm::outs() << "\nOptions:\n";
  for (const Option &Each : Options) {
    std::string Form = Each.Name;
    if (Each.Value)
      Form.append(isLong(Each) ? "=" : " ").append(Each.Value);
    llvm::outs() << "  " << llvm::left_justify(Form, 24) << Each.Help << '\n';
  }
  llvm::outs() << "\nExit status: 0 done, 1 an error in the input, 2 a wrong call,\n"
                  "3 the versions differ, 4 the code could not be exercised.\n";
  return driver::Done;
}

int printVersion(const Job &) {
  llvm::outs() << "loopwright " << driver::version() << " (LLVM " LLVM_VERSION_STRING ")\n";
  return driver::Done;
}

/// Reads options with getopt_long.
class OptionReader {
public:
  OptionReader(driver::Words &Arguments, bool StopAtFirstWord)
      : Short(StopAtFirstWord ? "+:h" : ":h") {
    for (std::string &Word : Arguments)
      Pointers.push_back(Word.data());
    for (const Option &Each : Options) {
      if (isLong(Each))
        Long.push_back({Each.Name + 2, Each.Value ? required_argument : no_argument, nullptr, 0});
      else
        Short.append(Each.Name + 1).append(Each.Value ? ":" : "");
    }
    Long.push_back({});
  }

  std::optional<Given> next() {
    int Index = 0;
    const int Letter = getopt_long(static_cast<int>(Pointers.size()), Pointers.data(),
                                   Short.c_str(), Long.data(), &Index);
    if (Letter == -1)
      return std::nullopt;
    if (Letter == ':')
      wrongCall(llvm::Twine("'") + Pointers[optind - 1] + "' needs a value");
    if (Letter == '?' && optopt != 0)
      wrongCall("unknown option '-" + llvm::Twine(static_cast<char>(optopt)) +
                "'; compiler flags go after '--'");
    if (Letter == '?')
      wrongCall(llvm::Twine("unknown option '") + Pointers[optind - 1] + "'");
    if (Letter == 'h')
      return Given{"--help", ""};
    return Given{Letter == 0 ? std::string("--") + Long[Index].name
                             : std::string{'-', static_cast<char>(Letter)},
                 optarg ? optarg : ""};
  }

  driver::Words rest() const { return {Pointers.begin() + optind, Pointers.end()}; }

private:
  std::vector<char *> Pointers;
  std::string Short;
  std::vector<option> Long;
};

} // namespace

Invocation parseCommandLine(driver::Words Arguments) {
  const auto *Chosen = std::ranges::find(
      Subcommands, Arguments.empty() ? StringRef() : Arguments.front(), &Subcommand::Name);
  if (Chosen == Subcommands.end() || Chosen->Name.empty()) {
    Chosen = Subcommands.begin();
    Arguments.insert(Arguments.begin(), "loopwright");
  }

  Job Asked;
  if (const auto Dashes = std::ranges::find(Arguments, "--");
      Dashes != Arguments.end() && Chosen->Is != Launch) {
    Asked.Inputs.Flags.emplace(Dashes + 1, Arguments.end());
    Arguments.erase(Dashes, Arguments.end());
  }
  OptionReader Reader(Arguments, Chosen->Is == Launch);
  while (const std::optional<Given> Next = Reader.next()) {
    const Option &Row = *std::ranges::find(Options, Next->Name, &Option::Name);
    if (!Row.Apply)
      return {Next->Name == "--help" ? printHelp : printVersion};
    if ((Row.Scopes & Chosen->Is) == 0)
      wrongCall("'" + Next->Name + "' is no option of " +
                (Chosen->Name.empty() ? "a plain rewrite" : "'" + Chosen->Name.str() + "'"));
    if (Row.Value && Next->Value.empty())
      wrongCall("'" + Next->Name + "' needs a value");
    Row.Apply(Asked, *Next);
  }
  Asked.Inputs.Files = Reader.rest();
  if (!Asked.Oracle.Compilers.empty())
    Asked.Inputs.Compiler = StringRef(Asked.Oracle.Compilers.front()).split(' ').first;
  for (const driver::Input &Other :
       driver::parseFlags(Asked.Inputs.Flags.value_or(driver::Words())).Inputs)
    if (!llvm::is_contained(Asked.Inputs.Files, Other.File.Path))
      Asked.Oracle.Flags.push_back(Other.File.Path);
  Asked.Pipeline.Colors = llvm::errs().has_colors();
  return {Chosen->Run, std::move(Asked)};
}

} // namespace loopwright::tool
