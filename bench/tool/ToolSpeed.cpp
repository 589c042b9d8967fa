// Times the tool beside the compiler, and prints a Markdown table. The argument is the number of
// rounds. The two sides of a row take turns, and each keeps its best time and its least memory.
#include "support/Paths.h"
#include "support/Sandbox.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Program.h>

#include <chrono>

namespace {

using namespace loopwright::test;

struct Cost {
  double Milliseconds = 1e300;
  double Megabytes = 1e300;
};

void measure(const Arguments &Command, Cost &Best) {
  std::optional<llvm::sys::ProcessStatistics> Used;
  const auto Program = llvm::sys::findProgramByName(Command.front());
  const auto Start = std::chrono::steady_clock::now();
  const int Status =
      llvm::sys::ExecuteAndWait(Program ? *Program : Command.front(),
                                std::vector<llvm::StringRef>(Command.begin(), Command.end()),
                                std::nullopt, {{"", "", ""}}, 0, 0, nullptr, nullptr, &Used);
  const std::chrono::duration<double, std::milli> Taken = std::chrono::steady_clock::now() - Start;
  if (Status != 0)
    throw std::runtime_error("this failed: " + llvm::join(Command, " "));
  Best = {std::min(Best.Milliseconds, Taken.count()),
          std::min(Best.Megabytes, static_cast<double>(Used->PeakMemory) / 1024)};
}

/// Functions with an unrolled and a jammed loop in turn; without directives if the prefix is `//`.
std::string loops(int Count, const std::string &Prefix = "#pragma loopwright") {
  std::string Text;
  for (int Index = 0; Index < Count; ++Index)
    Text += "void f" + std::to_string(Index) +
            "(int n, const float *a, const float *x, float *y) {\n" + Prefix +
            (Index % 2 == 0 ? " jam(4)" : " unroll(j:4)") + R"(
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = 0; j < n; j++)
      sum += a[i * n + j] * x[j];
    y[i] = sum;
  }
}
)";
  return Text;
}

constexpr const char *CHeaders = "#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n";
constexpr const char *CxxHeaders = "#include <algorithm>\n#include <iostream>\n#include <map>\n"
                                   "#include <random>\n#include <regex>\n#include <vector>\n";
constexpr const char *LargeC = "#define STB_IMAGE_IMPLEMENTATION\n#define STBI_NO_SIMD\n"
                               "#include <stb/stb_image.h>\n";

class Benchmark {
public:
  explicit Benchmark(int Rounds) : Rounds(Rounds) {}

  void run() {
    llvm::outs() << "| Measured | Against | Time, ms | Ratio | Memory, MB | Ratio | Goal |\n"
                    "| --- | --- | --- | --- | --- | --- | --- |\n";
    rewriting("small C file", "small.c", CHeaders + loops(2), "1.2");
    rewriting("C file with stb_image", "large.c", LargeC + loops(2), "1.2");
    rewriting("header-heavy C++", "heavy.cpp", CxxHeaders + loops(2), "0.6");
    launching("small C file", "gcc", "plain.c", CHeaders + loops(2, "//"));
    launching("header-heavy C++", "g++", "plain.cpp", CxxHeaders + loops(2, "//"));
    row("1,000 loops", {command(), Box.write("many.c", loops(1000)), "--"}, "100 loops",
        {command(), Box.write("few.c", loops(100)), "--"}, "12");
    row("200 files", project(200, 1), "20 files", project(20, 1), "12");
    row("200 files, `-j 1`", project(200, 1), "`-j 2`", project(200, 2), "at least 1.7");
  }

private:
  int Rounds;
  Sandbox Box;

  void row(const std::string &Name, const Arguments &Command, const std::string &OtherName,
           const Arguments &Other, const std::string &Goal) const {
    Cost Ours;
    Cost Theirs;
    for (int Round = 0; Round < Rounds; ++Round) {
      measure(Command, Ours);
      measure(Other, Theirs);
    }
    llvm::outs() << llvm::formatv(
        "| {0} | {1} | {2:f0} / {3:f0} | {4:f2} | {5:f0} / {6:f0} | {7:f2} | {8} |\n", Name,
        OtherName, Ours.Milliseconds, Theirs.Milliseconds, Ours.Milliseconds / Theirs.Milliseconds,
        Ours.Megabytes, Theirs.Megabytes, Ours.Megabytes / Theirs.Megabytes, Goal);
    llvm::outs().flush();
  }

  void rewriting(const std::string &What, const std::string &Name, const std::string &Text,
                 const std::string &Goal) const {
    const std::string Path = Box.write(Name, Text);
    row("rewriting a " + What, {command(), "--strict", Path, "--"}, "`clang -fsyntax-only`",
        {llvmTool("clang"), "-fsyntax-only", Path}, Goal);
  }

  void launching(const std::string &What, const std::string &Compiler, const std::string &Name,
                 const std::string &Text) const {
    const Arguments Compile = {Compiler, "-O2", "-c", Box.write(Name, Text), "-o", Box.path("a.o")};
    row("`launch`, " + What + " without directives", Arguments{command(), "launch"} + Compile,
        "`" + Compiler + " -O2`", Compile, "1.05, or 20 ms more");
  }

  Arguments project(int Files, int Jobs) const {
    const std::string Folder = "project" + std::to_string(Files);
    llvm::json::Array Entries;
    for (int Index = 0; Index < Files; ++Index) {
      const std::string Path =
          Box.write(Folder + "/" + std::to_string(Index) + ".c", CHeaders + loops(2));
      Entries.push_back(llvm::json::Object{
          {"directory", Box.path()}, {"file", Path}, {"arguments", {"cc", "-c", Path}}});
    }
    Box.write(Folder + "/compile_commands.json",
              llvm::formatv("{0}", llvm::json::Value(std::move(Entries))).str());
    return {command(), "--diff", "-p", Box.path(Folder), "-j", std::to_string(Jobs)};
  }
};

} // namespace

int main(int Count, char **Words) {
  int Rounds = 7;
  if (Count > 2 || (Count == 2 && (!llvm::to_integer(Words[1], Rounds) || Rounds < 1))) {
    llvm::errs() << "usage: bench-tool [ROUNDS]\n";
    return 2;
  }
  try {
    Benchmark(Rounds).run();
  } catch (const std::runtime_error &Error) {
    llvm::errs() << "bench-tool: " << Error.what() << '\n';
    return 1;
  }
}
