// Times the kernels, plain and rewritten, and writes the table and the chart.
#include "Results.h"
#include "support/Paths.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/raw_ostream.h>

#include <filesystem>

using namespace loopwright;
using namespace loopwright::bench;
namespace cl = llvm::cl;

namespace {

void save(const std::filesystem::path &File, const std::string &Text) {
  std::filesystem::create_directories(File.parent_path());
  if (llvm::Error Failed = llvm::writeToOutput(File.string(), [&](llvm::raw_ostream &Out) {
        Out << Text;
        return llvm::Error::success();
      }))
    throw std::runtime_error(llvm::toString(std::move(Failed)));
  llvm::outs() << "wrote " << File.string() << '\n';
}

void publish(const std::vector<Row> &Rows, const Conditions &Given,
             const std::filesystem::path &Folder) {
  std::vector<Row> Automatic;
  std::vector<Row> Directed;
  for (const Row &Measured : Rows)
    (Measured.What.isAutomatic() ? Automatic : Directed).push_back(Measured);
  std::string Page = "# Benchmark results\n\nWritten by `./dev bench`. " + describe(Given) +
                     "\nEach figure is a speed-up over the fastest of GCC, Clang and Polly on the "
                     "plain kernel.\n";
  if (!Automatic.empty()) {
    Page += "\n## With `auto`\n\n![Speed-ups](benchmark-results.svg)\n\n" + table(Automatic);
    llvm::outs() << llvm::StringRef(Page).rtrim().rsplit('\n').second << '\n';
    save(Folder / "benchmark-results.svg", chart(Automatic));
  }
  if (!Directed.empty())
    Page += "\n## With explicit directives, and against references\n\n" + table(Directed);
  save(Folder / "benchmark-results.md", Page);
}

/// Goes on after a benchmark that fails, and returns the exit status.
int run(llvm::ArrayRef<std::string> Filters, const Conditions &Given, const std::string &Output) {
  std::vector<Benchmark> Suite = loadSuite();
  llvm::erase_if(Suite, [&](const Benchmark &What) {
    return !Filters.empty() && llvm::none_of(Filters, [&](const std::string &Filter) {
      return llvm::StringRef(What.Name).contains(Filter);
    });
  });
  if (Suite.empty())
    throw std::runtime_error("no benchmark has such a name");

  std::vector<Row> Rows;
  bool AllWell = true;
  llvm::outs() << tableHead();
  for (const Benchmark &What : Suite) {
    try {
      for (const Row &Measured : measure(What, Given)) {
        (llvm::outs() << tableLine(Measured)).flush();
        AllWell &= Measured.SameBits;
        Rows.push_back(Measured);
      }
    } catch (const std::runtime_error &Failure) {
      llvm::errs() << What.Name << ": " << Failure.what() << '\n';
      AllWell = false;
    }
  }
  publish(Rows, Given, Output);
  return AllWell ? 0 : 1;
}

} // namespace

int main(int Count, char **Words) {
  cl::OptionCategory Own("Options");
  cl::list<std::string> Filters(cl::Positional, cl::desc("[part of a benchmark's name...]"),
                                cl::cat(Own));
  cl::opt<std::string> Flags("flags", cl::desc("For the compilers (-O3 -march=native)"),
                             cl::init("-O3 -march=native"), cl::cat(Own));
  cl::opt<unsigned> Runs("runs", cl::desc("Runs of each program (3)"), cl::init(3), cl::cat(Own));
  cl::opt<std::string> Output("output", cl::desc("The folder for the table and the chart"),
                              cl::init(test::inBuild("bench")), cl::cat(Own));
  cl::HideUnrelatedOptions(Own);
  cl::ParseCommandLineOptions(Count, Words, "Times the kernels beside GCC, Clang and Polly\n");
  try {
    if (Runs == 0)
      throw std::runtime_error("--runs must be at least 1");
    llvm::SmallVector<llvm::StringRef> Split;
    llvm::SplitString(Flags, Split);
    return run(Filters, {{Split.begin(), Split.end()}, Runs}, Output);
  } catch (const std::runtime_error &Failure) {
    llvm::errs() << "error: " << Failure.what() << '\n';
    return 2;
  }
}
