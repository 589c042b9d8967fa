#include "fuzz/Check.h"

#include "support/Paths.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <map>

namespace loopwright::fuzz {
namespace {

using llvm::StringRef;
using test::Arguments;
using test::Build;
using test::operator+; // NOLINT(misc-unused-using-decls)

constexpr unsigned SecondsToRun = 30;
constexpr std::size_t LongestMessage = 1500;

/// The original is built like the first.
std::vector<Build> builds() {
  const Arguments Warnings = {"-Wall", "-Wextra", "-Wshadow", "-pedantic", "-Wno-unknown-pragmas"};
  const Arguments Sanitizers = {"-fsanitize=address,undefined", "-fno-sanitize-recover=all"};
  return {{Build::Family::Gcc, Sanitizers + Arguments{"-O0", "-w"}},
          {Build::Family::Clang, Sanitizers + Warnings + Arguments{"-O1"}},
          {Build::Family::Gcc, Warnings + Arguments{"-O2"}}};
}

/// A fault that spoils the whole program.
struct Spoilt {
  Verdict Because;
  /// The nest that an error message points into.
  std::optional<std::size_t> Culprit = {};
};

Spoilt atFirstError(Verdict Because, StringRef Messages, StringRef Text) {
  llvm::SmallVector<StringRef> Parts;
  std::optional<std::size_t> Culprit;
  if (llvm::Regex("input[.a-z]*:([0-9]+):[0-9]+: error: .*").match(Messages, &Parts)) {
    Culprit = nestAt(Text, std::stoul(Parts[1].str()));
    Messages = Parts[0];
  }
  Because.Detail += Messages.take_front(LongestMessage);
  return {Because, Culprit};
}

class Executable {
public:
  Executable(const test::Source &Program, const Build &How) : Text(Program.Text) {
    const bool IsC = StringRef(Program.Name).ends_with(".c");
    const std::string Gcc = IsC ? "gcc" : "g++";
    Command =
        Arguments{How.Compiler == Build::Family::Gcc ? Gcc
                                                     : test::llvmTool(IsC ? "clang" : "clang++")} +
        How.Flags + Program.Flags + Arguments{"-ffp-contract=off"};
    Folder.write(Program.Name, Program.Text);
    Compiled = Folder.run(Command + Arguments{Program.Name, "-o", "program", "-lm"});
  }

  std::string explain(StringRef Messages) const {
    return llvm::join(Command, " ") + "\n" + Messages.take_front(LongestMessage).str();
  }
  void requireBuilt(const std::string &Fault, std::size_t Build) const {
    if (Compiled.Status != 0)
      throw atFirstError({true, "", Fault, explain(""), Build}, Compiled.Err, Text);
  }

  /// Each nest's hash in Out, or a status that is not 0. After a crash it starts again at the next.
  std::vector<test::Process> run(std::size_t Count) const {
    std::vector<test::Process> Results;
    while (Results.size() < Count) {
      const test::Process Ended = Folder.run(
          {"ASAN_OPTIONS=detect_leaks=0:symbolize=0", "./program", std::to_string(Results.size())},
          SecondsToRun);
      for (StringRef Rest = Ended.Out; !Rest.empty(); Rest = Rest.split('\n').second)
        Results.push_back({0, Rest.split('\n').first.str()});
      if (Results.size() < Count)
        Results.push_back({1, "", "status " + std::to_string(Ended.Status) + "\n" + Ended.Err});
    }
    return Results;
  }

  /// A message for each nest and option.
  std::map<std::pair<std::size_t, std::string>, std::string> warnings() const {
    std::map<std::pair<std::size_t, std::string>, std::string> Found;
    const llvm::Regex Warning(R"(^input[.a-z]*:([0-9]+):[0-9]+: warning: .*\[(-W[^]=]*)=?\])");
    for (const StringRef Line : llvm::split(Compiled.Err, '\n'))
      if (llvm::SmallVector<StringRef> Parts; Warning.match(Line, &Parts))
        Found.try_emplace({nestAt(Text, std::stoul(Parts[1].str())), Parts[2].str()}, Line.str());
    return Found;
  }

private:
  test::Sandbox Folder;
  std::string Text;
  Arguments Command;
  test::Process Compiled;
};

void blame(Verdict &Nest, const std::string &Fault, const std::string &Detail,
           std::optional<std::size_t> Build = std::nullopt) {
  if (Nest.Fault.empty())
    Nest = {Nest.Rewritten, Nest.Refusal, Fault, Detail, Build};
}

void readReport(const test::Rewrite &Result, std::vector<Verdict> &Verdicts) {
  for (const test::ReportedLoop &Loop : Result.Loops) {
    Verdict &Nest = Verdicts[nestAt(Result.Input.Text, Loop.Line)];
    Nest.Rewritten |= Loop.Status == "applied" || Loop.Status == "guarded";
    if (Loop.Status == "refused")
      Nest.Refusal = Loop.Code;
    if (Loop.Code == "internal")
      blame(Nest, "internal", Loop.Reason, 0);
  }
}

void compare(const test::Rewrite &Result, std::size_t Index, llvm::ArrayRef<test::Process> Wanted,
             std::vector<Verdict> &Verdicts) {
  const Build How = builds()[Index];
  const Executable Program({Result.Text, Result.Input.Name, Result.Input.Flags}, How);
  Program.requireBuilt("broken-build", Index);
  for (const auto &[Nest, Got, Right] : llvm::zip(Verdicts, Program.run(Wanted.size()), Wanted))
    if (Got.Status != 0 || Got.Out != Right.Out)
      blame(Nest, Got.Status != 0 ? "crash" : "wrong-result", Program.explain(Got.Err), Index);

  const auto Warnings = Program.warnings();
  if (Warnings.empty())
    return;
  const auto Old = Executable(Result.Input, How).warnings();
  for (const auto &[Key, Message] : Warnings)
    if (!Old.contains(Key))
      blame(Verdicts[Key.first], Key.second, Program.explain(Message), Index);
}

std::vector<Verdict> checkTogether(llvm::ArrayRef<Nest> Nests, const Setup &Given,
                                   const Rewriter &Tool, std::optional<std::size_t> OnlyBuild) {
  const test::Rewrite Result = Tool(programOf(Nests, Given));
  if (Result.Status != 0)
    throw atFirstError(
        {false, "", "tool-failed", "status " + std::to_string(Result.Status) + "\n", 0},
        Result.Diagnostics, Result.Input.Text);
  std::vector<Verdict> Verdicts(Nests.size());
  readReport(Result, Verdicts);
  if (llvm::none_of(Verdicts, [](const Verdict &Nest) { return Nest.Rewritten; }))
    return Verdicts;

  const Executable Original(Result.Input, builds().front());
  Original.requireBuilt("bad-original", 0);
  const std::vector<test::Process> Wanted = Original.run(Nests.size());
  for (const auto &[Nest, Right] : llvm::zip(Verdicts, Wanted))
    if (Right.Status != 0)
      blame(Nest, "bad-original", Original.explain(Right.Err), 0);
  for (std::size_t Index = 0; Index < builds().size(); ++Index)
    if (OnlyBuild.value_or(Index) == Index)
      compare(Result, Index, Wanted, Verdicts);
  return Verdicts;
}

} // namespace

std::vector<Verdict> check(llvm::ArrayRef<Nest> Nests, const Setup &Given, const Rewriter &Tool,
                           std::optional<std::size_t> OnlyBuild) {
  try {
    return checkTogether(Nests, Given, Tool, OnlyBuild);
  } catch (const Spoilt &Whole) {
    if (Nests.size() == 1)
      return {Whole.Because};
    if (Whole.Culprit) {
      std::vector<Nest> Others = Nests.vec();
      Others.erase(Others.begin() + *Whole.Culprit);
      std::vector<Verdict> Verdicts = check(Others, Given, Tool, OnlyBuild);
      Verdicts.insert(Verdicts.begin() + *Whole.Culprit, Whole.Because);
      return Verdicts;
    }
  }
  const std::size_t Half = Nests.size() / 2;
  std::vector<Verdict> Verdicts = check(Nests.take_front(Half), Given, Tool, OnlyBuild);
  llvm::append_range(Verdicts, check(Nests.drop_front(Half), Given, Tool, OnlyBuild));
  return Verdicts;
}

} // namespace loopwright::fuzz
