#include "driver/Verification.h"

#include "driver/Failure.h"
#include "driver/Terminal.h"

#include <llvm/Support/Program.h>
#include <llvm/Support/WithColor.h>

namespace loopwright::driver {
namespace {

void addPromises(const Entry &Told, oracle::Request &Request) {
  for (const directive::Clause &Each : Told.What.Clauses) {
    Request.Reassociate |= Each.Kind == directive::ClauseKind::Reassociate;
    if (Each.Kind == directive::ClauseKind::Assume)
      for (const directive::Argument &Assumed : Each.Arguments)
        Request.Assumptions.push_back({Told.Loop.Line, Assumed.Text});
  }
}

} // namespace

oracle::Request requestFor(const Command &Unit, oracle::Request Base) {
  Base.Path = Unit.File;
  Base.Directory = Unit.Directory;
  Base.Flags.insert(Base.Flags.begin(), Unit.Flags.begin(), Unit.Flags.end());
  if (Base.Compilers.empty() && !Unit.Compiler.empty()) {
    llvm::raw_string_ostream Quoted(Base.Compilers.emplace_back());
    llvm::sys::printArg(Quoted, Unit.Compiler, /*Quote=*/false);
  }
  return Base;
}

int judge(oracle::Request What, llvm::StringRef Shown, bool Talkative) {
  if (Talkative)
    What.Progress = [&](const std::string &Step) { showProgress(Shown + ": " + Step); };
  const oracle::Verdict Found = oracle::verify(What);
  showProgress("");
  if (Found.Is != oracle::Finding::Same)
    llvm::WithColor::error(llvm::errs(), Shown) << Found.Message << '\n';
  else if (Talkative)
    llvm::errs() << Shown << ": verified: " << Found.Message << '\n';
  return oracle::exitStatus(Found.Is);
}

int verifyResult(const Result &Got, const std::vector<Command> &Units, const oracle::Request &Base,
                 bool Talkative) {
  std::map<const File *, std::vector<const Entry *>> Rewritten;
  for (const Entry &Told : Got.Entries)
    if (Told.isRewritten())
      Rewritten[Got.fileAt(Told.Loop)].push_back(&Told);

  int Status = Done;
  for (const File *Source : Got.outputs()) {
    if (!Rewritten.contains(Source))
      continue;
    const Command &Unit = Units[Source->Unit];
    oracle::Request Request = requestFor(Unit, Base);
    Request.Path = Source->Name;
    if (Source->Name != Unit.File)
      llvm::append_range(Request.Flags, Words{"-x", Unit.isCxx() ? "c++" : "c"});
    Request.Original = Source->Original;
    Request.Candidate = applyEdits(Source->Original, Source->Changes);
    for (const Entry *Told : Rewritten[Source])
      addPromises(*Told, Request);
    if (const int Verdict = judge(std::move(Request), Source->Shown, Talkative); Verdict != Done)
      Status = Status == Done ? Verdict : std::min(Status, Verdict);
  }
  return Status;
}

} // namespace loopwright::driver
