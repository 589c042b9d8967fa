// The long campaign of random programs.
#include "fuzz/Campaign.h"
#include "support/Paths.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

using namespace loopwright;
namespace cl = llvm::cl;

namespace {

void save(const fuzz::Failure &Shrunk, const std::string &Folder) {
  const std::string File =
      Folder + "/" + Shrunk.Name + llvm::sys::path::extension(Shrunk.Program.Name).str();
  llvm::Error Failed = llvm::errorCodeToError(llvm::sys::fs::create_directories(Folder));
  if (!Failed)
    Failed = llvm::writeToOutput(File, [&](llvm::raw_ostream &Out) {
      Out << Shrunk.Program.Text;
      return llvm::Error::success();
    });
  llvm::logAllUnhandledErrors(std::move(Failed), llvm::errs(), "error: ");
  (llvm::outs() << File << ": " << Shrunk.Found.Detail << "\n\n").flush();
}

} // namespace

int main(int Count, char **Words) {
  fuzz::Plan Wanted;
  cl::OptionCategory Own("Options");
  cl::opt<std::uint64_t> Seed("seed", cl::desc("The same seed gives the same nests (1)"),
                              cl::init(Wanted.Seed), cl::cat(Own));
  cl::opt<unsigned> Nests("count", cl::desc("How many nests (1000)"), cl::init(1000), cl::cat(Own));
  cl::list<std::string> Clauses("clauses", cl::desc("Only these: jam,split,auto"),
                                cl::CommaSeparated, cl::cat(Own));
  cl::opt<unsigned> Attempts("shrink", cl::desc("Smaller versions of a failure to try (120)"),
                             cl::init(Wanted.ShrinkAttempts), cl::cat(Own));
  cl::opt<std::string> Output("output", cl::desc("The folder for failures"),
                              cl::init(test::inBuild("fuzz")), cl::cat(Own));
  cl::HideUnrelatedOptions(Own);
  cl::ParseCommandLineOptions(Count, Words, "Rewrites random loop nests and checks the results\n");

  for (const std::string &Clause : Clauses)
    if (!llvm::is_contained(Wanted.Clauses, Clause)) {
      llvm::errs() << "error: '" << Clause << "' is not a transforming clause\n";
      return 2;
    }
  if (!Clauses.empty())
    Wanted.Clauses.assign(Clauses.begin(), Clauses.end());
  Wanted.Seed = Seed;
  Wanted.Count = Nests;
  Wanted.ShrinkAttempts = Attempts;
  const fuzz::Summary Result = fuzz::runCampaign(
      Wanted, [](const test::Source &Input) { return test::rewrite(Input); },
      [&](const fuzz::Failure &Shrunk) { save(Shrunk, Output); });
  llvm::outs() << describe(Result);
  return Result.Faults.empty() ? 0 : 1;
}
