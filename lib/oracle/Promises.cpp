#include "oracle/Promises.h"

#include "directive/Scan.h"
#include "oracle/Changes.h"

#include <llvm/ADT/StringExtras.h>

namespace loopwright::oracle {
namespace {

constexpr unsigned MaxCountedLoops = 256;

/// The first function that does not end before the line.
const Function *functionAt(const Source &File, unsigned Line) {
  const Function *Best = nullptr;
  for (const Function &Each : File.Parsed.Functions)
    if (File.lineAt(Each.Text.End) >= Line && (Best == nullptr || Each.Text.End < Best->Text.End))
      Best = &Each;
  return Best;
}

void addLoops(const Statement &Outer, std::vector<const Statement *> &Loops) {
  if (Outer.Is == Statement::Kind::Loop)
    Loops.push_back(&Outer);
  for (const Statement &Child : Outer.Children)
    addLoops(Child, Loops);
}

std::set<std::string> namesIn(llvm::StringRef List) {
  llvm::SmallVector<llvm::StringRef> Names;
  llvm::SplitString(List, Names, "(), \t");
  return {Names.begin(), Names.end()};
}

void addAssumption(const Assumption &Given, unsigned Number, Source &Original, Promises &Found) {
  const Function *Owner = functionAt(Original, Given.Line);
  if (Owner == nullptr)
    return;
  std::vector<const Statement *> Loops;
  addLoops(Owner->Body, Loops);
  const auto Loop = llvm::find_if(Loops, [&](const Statement *Each) {
    return Original.lineAt(Each->Text.Begin) >= Given.Line;
  });
  const llvm::StringRef Text = llvm::StringRef(Given.Text).trim();
  const llvm::StringRef Word = Text.split('(').first.rtrim();
  const llvm::StringRef Arguments = Text.drop_front(Word.size());
  if (Word == "noalias") {
    Found.Apart.emplace(Owner->Key, namesIn(Arguments));
  } else if (Word == "pure") {
    Found.PureFunctions.merge(namesIn(Arguments));
  } else if (Word == "independent" || Loop == Loops.end()) {
    return;
  } else if (Word != "multiple") {
    probeEntry(Original, **Loop, "LW_PROBE(lw_assume(!!(" + Text.str() + ")))");
  } else if (Number < MaxCountedLoops) {
    const std::string Id = std::to_string(Number);
    probeEntry(Original, **Loop, "LW_PROBE(lw_count_trips(" + Id + ", " + Arguments.str() + "))");
    probeEntry(Original, (*Loop)->Children[0], "LW_PROBE(lw_trip(" + Id + "))");
  }
}

} // namespace

Promises readPromises(const Request &What, Source &Original, const Source &Candidate) {
  Promises Found;
  std::vector<Assumption> Assumptions = What.Assumptions;
  for (const Source *File : {&std::as_const(Original), &Candidate})
    for (const directive::Written &Text : directive::scan(File->Text))
      for (const directive::Clause &Clause : Text.Clauses) {
        const unsigned Line = Text.LastLine;
        const Function *Owner = functionAt(*File, Line);
        if (Clause.Kind == directive::ClauseKind::Reassociate && Owner != nullptr)
          Found.Reassociated.insert(Owner->Key);
        if (Clause.Kind == directive::ClauseKind::Assume && File == &Original)
          for (const directive::Argument &Each : Clause.Arguments)
            Assumptions.push_back({Line, Each.Text});
      }
  if (What.Reassociate && Found.Reassociated.empty())
    for (const Function &Each : Original.Parsed.Functions)
      Found.Reassociated.insert(Each.Key);
  for (unsigned Number = 0; Number < Assumptions.size(); ++Number)
    addAssumption(Assumptions[Number], Number, Original, Found);

  std::vector<const Statement *> Loops;
  for (const Function &Each : Original.Parsed.Functions)
    addLoops(Each.Body, Loops);
  for (const Statement *Loop : Loops)
    probeEntry(Original, Loop->Children[0], "LW_TICK");
  return Found;
}

} // namespace loopwright::oracle
