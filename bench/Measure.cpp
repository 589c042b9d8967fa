#include "Measure.h"

#include "support/Paths.h"
#include "support/Rewrite.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Regex.h>
#include <llvm/TargetParser/Host.h>

namespace loopwright::bench {
namespace {

using test::Arguments;
using test::operator+; // NOLINT(misc-unused-using-decls)

Arguments exactFlags(const Conditions &Given) {
  return Given.Flags + Arguments{"-ffp-contract=off", "-fno-math-errno"};
}

std::string outputOf(const test::Sandbox &Folder, const Arguments &Command) {
  const test::Process Ended = Folder.run(Command);
  if (Ended.Status != 0)
    throw std::runtime_error(Ended.Err + "failed: " + llvm::join(Command, " "));
  return Ended.Out;
}

class Programs {
public:
  Programs(const Benchmark &What, const Conditions &Given)
      : What(What), Sources(test::inSource("bench/kernels/" + What.Kernel + "/")),
        Cxx(llvm::sys::fs::exists(Sources + "kernel.cpp")), Extension(Cxx ? ".cpp" : ".c"),
        Flags(exactFlags(Given) + Arguments{Cxx ? "-std=c++20" : "-std=c11", "-I" + Sources,
                                            "-I" + test::inSource("bench/kernels")}) {
    outputOf(Folder, Arguments{gcc(), "-c", Sources + "main" + Extension, "-o", "main.o"} + Flags);
    const std::string Plain = Sources + "kernel" + Extension;
    build(Gcc, {gcc(), Plain});
    build(Clang, {clang(), Plain});
    build(Polly, {clang(), Plain, "-mllvm", "-polly"});
    const std::string Rewritten = rewrite(Plain);
    build(OursGcc, {gcc(), Rewritten});
    build(OursClang, {clang(), Rewritten});
    if (What.Against) {
      build(ReferenceGcc, {gcc(), Sources + What.Against->Source});
      build(ReferenceClang, {clang(), Sources + What.Against->Source});
    }
  }

  Row time(const std::string &Size, unsigned Runs) const {
    Row Result{.What = What, .Size = Size, .Clauses = llvm::join(Clauses, "; ")};
    std::string Expected;
    for (unsigned Run = 0; Run < Runs; ++Run)
      for (const Variant Which : Built) {
        const std::string Printed = outputOf(Folder, {program(Which), Size});
        const auto [Seconds, Hash] = llvm::StringRef(Printed).split(' ');
        const double Taken = std::stod(Seconds.str());
        Result.Seconds[Which] = Run == 0 ? Taken : std::min(Result.Seconds[Which], Taken);
        if (Expected.empty())
          Expected = Hash;
        // Only our own results and the exact references are on trial.
        const bool MustMatch = Which < ReferenceGcc ? Which != Polly : What.Against->Exact;
        Result.SameBits &= !MustMatch || Hash == Expected;
      }
    return Result;
  }

private:
  std::string gcc() const { return Cxx ? "g++" : "gcc"; }
  std::string clang() const { return test::llvmTool(Cxx ? "clang++" : "clang"); }
  std::string program(Variant Which) const { return Folder.path(std::to_string(Which)); }

  void build(Variant Which, const Arguments &Compile) {
    outputOf(Folder, Compile + Flags + Arguments{"-c", "-o", "kernel.o"});
    Arguments Link = {gcc(), "kernel.o", "main.o", "-o", program(Which), "-lm"};
    if (Which >= ReferenceGcc && !What.Against->Library.empty())
      Link.push_back("-l" + What.Against->Library);
    outputOf(Folder, Link);
    Built.push_back(Which);
  }

  std::string rewrite(const std::string &Plain) {
    std::string Text = test::readFile(Plain);
    if (!What.At.empty())
      Text = llvm::Regex("#pragma loopwright auto").sub("", Text);
    const std::string Result = "rewritten" + Extension;
    Arguments Command = {test::command(), Folder.write("kernel" + Extension, Text), "-o", Result,
                         "--report=report.json"};
    for (const std::string &Directive : What.At)
      Command = Command + Arguments{"--at=" + Directive, "--strict"};
    outputOf(Folder, Command + Arguments{"--"} + Flags);
    for (const test::ReportedLoop &Loop : test::parseReport(Folder.read("report.json")))
      if (!Loop.Clauses.empty() && !llvm::is_contained(Clauses, Loop.Clauses))
        Clauses.push_back(Loop.Clauses);
    return Result;
  }

  const Benchmark &What;
  test::Sandbox Folder;
  std::string Sources;
  bool Cxx;
  std::string Extension;
  Arguments Flags;
  std::vector<Variant> Built;
  std::vector<std::string> Clauses;
};

} // namespace

double Row::bestPlain() const { return std::min({Seconds[Gcc], Seconds[Clang], Seconds[Polly]}); }

std::vector<Row> measure(const Benchmark &What, const Conditions &Given) {
  const Programs Built(What, Given);
  std::vector<Row> Rows;
  for (const char *Size : {"small", "large"})
    if (What.Size.empty() || What.Size == Size)
      Rows.push_back(Built.time(Size, Given.Runs));
  return Rows;
}

std::string describe(const Conditions &Given) {
  const test::Sandbox Folder;
  const auto Version = [&](const Arguments &Command) {
    return llvm::StringRef(outputOf(Folder, Command)).trim().str();
  };
  return "One core of a " + llvm::sys::getHostCPUName().str() + " processor, GCC " +
         Version({"gcc", "-dumpfullversion"}) + " and Clang " +
         Version({test::llvmTool("clang"), "-dumpversion"}) + " with `" +
         llvm::join(exactFlags(Given), " ") + "`, the best of " + std::to_string(Given.Runs) +
         " interleaved runs.";
}

} // namespace loopwright::bench
