#include "support/Rewrite.h"

#include "support/Paths.h"

#include <llvm/Support/JSON.h>

namespace loopwright::test {

std::vector<ReportedLoop> parseReport(llvm::StringRef Json) {
  llvm::Expected<llvm::json::Value> Report = llvm::json::parse(Json);
  if (!Report)
    throw std::runtime_error("the report is not JSON: " + toString(Report.takeError()));
  std::vector<ReportedLoop> Loops;
  for (const llvm::json::Value &Value : *Report->getAsObject()->getArray("loops")) {
    const llvm::json::Object &Entry = *Value.getAsObject();
    const auto Text = [&](llvm::StringRef Key) { return Entry.getString(Key).value_or("").str(); };
    std::vector<std::string> Remarks;
    if (const llvm::json::Array *Listed = Entry.getArray("remarks"))
      for (const llvm::json::Value &Remark : *Listed)
        Remarks.emplace_back(Remark.getAsString().value_or(""));
    Loops.push_back({Text("file"), static_cast<unsigned>(Entry.getInteger("line").value_or(0)),
                     Text("directive"), Text("status"), Text("reason"), Text("code"),
                     Text("clauses"), Text("guard"), Remarks});
  }
  return Loops;
}

std::string Rewrite::statuses() const {
  std::string All;
  for (const ReportedLoop &Loop : Loops)
    All += (All.empty() ? "" : " ") + Loop.Status;
  return All;
}

Rewrite rewrite(const Source &Input, const Arguments &Options) {
  const Sandbox Box;
  Box.write(Input.Name, Input.Text);
  const Process Ended =
      Box.loopwright(Options + Arguments{Input.Name, "--report=report.json", "--"} + Input.Flags);
  Rewrite Result = {Input, Ended.Status, Ended.Out, Ended.Err, {}};
  if (Box.has("report.json"))
    Result.Loops = parseReport(Box.read("report.json"));
  return Result;
}

Build sanitized(Build::Family Compiler) {
  return {Compiler, {"-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"}};
}

Build optimized(Build::Family Compiler) { return {Compiler, {"-O2"}}; }

Process compileAndRun(const Source &Program, const Build &How) {
  return compileAndRun(Sandbox(), Program, How);
}

Process compileAndRun(const Sandbox &Box, const Source &Program, const Build &How) {
  const bool IsC = llvm::StringRef(Program.Name).ends_with(".c");
  const std::string Compiler = How.Compiler == Build::Family::Gcc
                                   ? (IsC ? "gcc" : "g++")
                                   : llvmTool(IsC ? "clang" : "clang++");
  Box.write(Program.Name, Program.Text);
  const Process Compiled =
      Box.run(Arguments{Compiler, "-Wall", "-Wextra", "-Wshadow", "-Werror", "-Wno-unknown-pragmas",
                        "-ffp-contract=off"} +
              How.Flags + Program.Flags + Arguments{Program.Name, "-o", "program", "-lm"});
  return Compiled.Status != 0 ? Compiled : Box.run({"./program"}, 120);
}

testing::AssertionResult behavesTheSame(const Rewrite &Result, const std::vector<Build> &Builds) {
  if (Result.Status != 0)
    return testing::AssertionFailure() << "status " << Result.Status << '\n' << Result.Diagnostics;
  const Process Wanted = compileAndRun(Result.Input, {Build::Family::Gcc, {"-O0", "-w"}});
  if (Wanted.Status != 0 || Wanted.Out.empty())
    return testing::AssertionFailure() << "the original fails or prints nothing: " << Wanted;

  for (const Build &How : Builds) {
    const Process Got = compileAndRun({Result.Text, Result.Input.Name, Result.Input.Flags}, How);
    if (Got.Status != 0 || Got.Out != Wanted.Out)
      return testing::AssertionFailure()
             << "with " << (How.Compiler == Build::Family::Gcc ? "GCC " : "Clang ")
             << testing::PrintToString(How.Flags) << ", status " << Got.Status << '\n'
             << Got.Err << "the original prints:\n"
             << Wanted.Out.substr(0, 2000) << "\nthe result prints:\n"
             << Got.Out.substr(0, 2000) << "\nthe result:\n"
             << Result.Text;
  }
  return testing::AssertionSuccess();
}

} // namespace loopwright::test
