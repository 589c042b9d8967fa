#include "oracle/Changes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace loopwright::oracle {
namespace {
using Kind = Statement::Kind;
using Need = Piece::Need;

constexpr std::size_t MaxPieces = 1 << 16;
/// A literal up to this may be a copy's offset. A larger one makes a condition a new one.
constexpr unsigned MaxOffset = 1024;

bool hasLoop(const Statement &Outer) {
  return Outer.Is == Kind::Loop || llvm::any_of(Outer.Children, hasLoop);
}

/// What a condition is about, whichever copy of a loop's body it stands in.
std::set<std::string> subjectsOf(const Source &File, Span Condition) {
  std::set<std::string> Subjects;
  for (const Span Token : File.tokens(Condition)) {
    const llvm::StringRef Word = File.text(Token);
    std::uint64_t Value = 0;
    if (llvm::isAlpha(Word[0]) || Word[0] == '_')
      Subjects.insert(Word.rtrim("0123456789_").str());
    else if (!Word.rtrim("uUlL").getAsInteger(0, Value) && Value > MaxOffset)
      Subjects.insert(Word.str());
  }
  return Subjects;
}

class PieceFinder {
public:
  /// Old is null if nothing of the function can be taken for unchanged.
  PieceFinder(const Source &Original, const Function *Old, Source &Candidate, const Function &New,
              std::vector<Piece> &Pieces)
      : Candidate(Candidate), New(New), Pieces(Pieces) {
    if (Old != nullptr) {
      OldSpelling = Original.spelling(Old->Text);
      addConditions(Original, Old->Body);
    }
    visitChildren(New.Body, {.Parent = add(New.Body, New.Body, "the body", {}, Need::Required)});
  }

private:
  struct Context {
    unsigned Parent = 0;
    /// In a block that the tool wrote.
    bool Generated = false;
    /// In a loop or a user's branch, within such a block.
    bool Nested = false;
    bool Optional = false;
    bool Conditional = false;
  };

  void addConditions(const Source &Original, const Statement &Outer) {
    if (Outer.Is == Kind::Branch)
      OldConditions.push_back(subjectsOf(Original, Outer.Condition));
    for (const Statement &Child : Outer.Children)
      addConditions(Original, Child);
  }

  bool isUnchanged(const Statement &Node) const {
    return OldSpelling.find(Candidate.spelling(Node.Text)) != std::string::npos;
  }

  bool isUnderDirective(const Statement &Node) const {
    const llvm::ArrayRef<Span> Before = Candidate.tokens({New.Text.Begin, Node.Text.Begin});
    int Open = 0;
    for (std::size_t Index = 1; Index < Before.size(); ++Index)
      if (const llvm::StringRef Word = Candidate.text(Before[Index]);
          Candidate.text(Before[Index - 1]) == "#")
        Open += Word.starts_with("if") ? 1 : -static_cast<int>(Word == "endif");
    return Open > 0;
  }

  unsigned add(const Statement &Entered, const Statement &Shown, const std::string &What,
               const Context &Around, Need Needs, const std::string &Family = {}) {
    if (!Entered.Placed || Pieces.size() == MaxPieces)
      return Around.Parent;
    const auto Number = static_cast<unsigned>(Pieces.size());
    std::string Description = What;
    if (&Shown != &Entered) {
      const Span Header{Shown.Text.Begin, Shown.Children[0].Text.Begin};
      llvm::SmallVector<llvm::StringRef> Words;
      llvm::SplitString(Candidate.text({Header.Begin, Candidate.tokens(Header).empty()
                                                          ? Header.End
                                                          : Candidate.tokens(Header).back().End}),
                        Words);
      Description += " '" + llvm::join(Words, " ").substr(0, 100) + "'";
    }
    Description += " of " + New.Name + ", at line " +
                   std::to_string(Candidate.lineAt(Shown.Text.Begin)) + " of the candidate";
    Pieces.push_back({.Needs = Around.Optional ? Need::Optional : Needs,
                      .Family = New.Key + Family,
                      .Parent = Around.Parent,
                      .Owner = New.Key,
                      .Description = Description,
                      .Stride = Shown.Stride,
                      .Conditional = Around.Conditional || isUnderDirective(Shown)});
    probeEntry(Candidate, Entered, "LW_HIT(" + std::to_string(Number) + ")");
    return Number;
  }

  void visitLoop(const Statement &Loop, Context Around) {
    const bool Continues = Candidate.spelling(Loop.Text).starts_with(" for ( ; ");
    const char *What = Continues ? "the remainder loop" : "the loop";
    Around.Parent = add(Loop.Children[0], Loop, Loop.Stride > 1 ? "the main loop" : What, Around,
                        Around.Nested ? Need::OneOfFamily : Need::Required,
                        " loop " + std::to_string(Loop.Stride));
    Around.Nested = Around.Generated;
    visit(Loop.Children[0], Around);
  }

  /// An arm such as `end = n;` in generated code only prepares a loop.
  bool doesWork(const Statement &Arm) const {
    return hasLoop(Arm) || Candidate.text(Arm.Text).contains('[') ||
           Candidate.tokens(Arm.Text).size() > 12;
  }

  void visitBranch(const Statement &Branch, const Context &Around) {
    const std::set<std::string> Subjects = subjectsOf(Candidate, Branch.Condition);
    const auto Users = llvm::find_if(OldConditions, [&](const std::set<std::string> &Old) {
      return std::ranges::includes(Old, Subjects);
    });
    const bool IsUsers = Users != OldConditions.end();
    for (const Statement &Arm : Branch.Children) {
      const bool IsElse = &Arm != Branch.Children.data();
      if (isUnchanged(unbraced(Arm)) && (IsUsers || (IsElse && hasLoop(Arm))))
        continue;
      Context Inside = Around;
      Inside.Conditional |= IsUsers || llvm::any_of(New.Callables, [](const Callable &Call) {
                              return Call.IsInstance;
                            });
      Need Needs = IsUsers || Around.Nested ? Need::OneOfFamily : Need::Required;
      if (Around.Generated) {
        // The other arm of a guard is the original code, and may need an input that is undefined.
        Inside.Optional |= IsElse || !doesWork(Arm) || (Around.Nested && !hasLoop(Arm));
        Inside.Nested |= IsUsers;
        Needs = IsUsers && !hasLoop(Arm) ? Need::Optional : Needs;
      }
      const std::string Family =
          (IsElse ? " else " : " if ") +
          (IsUsers ? std::to_string(Users - OldConditions.begin()) : llvm::join(Subjects, " "));
      const char *What = hasLoop(Arm) ? "the guarded path under" : "the arm of";
      Inside.Parent = add(Arm, Branch, IsElse ? "the else arm of" : What, Inside, Needs, Family);
      visit(Arm, Inside);
    }
  }

  void visitChildren(const Statement &Outer, Context Around) {
    unsigned Gap = Outer.Text.Begin;
    // After a jump or a label, entering the block no longer shows that a statement ran.
    bool MayBeSkipped = Outer.Is != Kind::Block;
    for (const Statement &Child : Outer.Children) {
      Around.Generated |= hasMarker(Candidate.text({Gap, Child.Text.Begin}));
      Gap = Child.Text.End;
      const bool Straight = Child.Is == Kind::Other || Child.Is == Kind::Block;
      if (MayBeSkipped && Straight && !Around.Generated && !isUnchanged(Child) &&
          !Candidate.spelling(Outer.Text).starts_with(" switch ")) {
        add(Child, Child, "the statement", Around, Need::Required);
        MayBeSkipped = false;
      }
      visit(Child, Around);
      MayBeSkipped |= Child.Is != Kind::Block && !Child.Children.empty() && mayJump(Child);
    }
  }

  bool mayJump(const Statement &Node) const {
    const std::string Words = Candidate.spelling(Node.Text);
    return llvm::any_of(std::array{" return ", " goto ", " throw ", " case ", " default "},
                        [&](const char *Jump) { return Words.find(Jump) != std::string::npos; });
  }

  void visit(const Statement &Node, const Context &Around) {
    if (isUnchanged(Node))
      return;
    if (Node.Is == Kind::Loop)
      visitLoop(Node, Around);
    else if (Node.Is == Kind::Branch)
      visitBranch(Node, Around);
    else
      visitChildren(Node, Around);
  }

  Source &Candidate;
  const Function &New;
  std::vector<Piece> &Pieces;
  std::string OldSpelling;
  std::vector<std::set<std::string>> OldConditions;
};

std::string outsideFunctions(const Source &File) {
  std::vector<Span> Bodies;
  for (const Function &Each : File.Parsed.Functions)
    Bodies.push_back(Each.Text);
  llvm::sort(Bodies, [](Span A, Span B) { return A.Begin < B.Begin; });
  std::string Result;
  unsigned Done = 0;
  for (const Span Body : Bodies) {
    Result += File.spelling({Done, Body.Begin}).substr(1);
    Done = std::max(Done, Body.End);
  }
  return Result + File.spelling({Done, File.whole().End}).substr(1);
}

std::vector<const Piece *> unrun(const std::vector<Piece> &Pieces, const std::string &Owner,
                                 bool Excused) {
  std::set<std::string> Families;
  for (const Piece &Each : Pieces)
    if (Each.Ran)
      Families.insert(Each.Family);
  std::vector<const Piece *> Found;
  for (const Piece &Each : Pieces) {
    if (Each.Ran || !Pieces[Each.Parent].Ran || Each.Needs == Need::Optional || Each.Excluded ||
        (!Owner.empty() && Each.Owner != Owner))
      continue;
    if (Excused == (Each.Needs == Need::OneOfFamily && Families.contains(Each.Family)))
      Found.push_back(&Each);
  }
  return Found;
}

} // namespace

std::vector<const Piece *> Changes::missing(const std::string &Owner) const {
  return unrun(Pieces, Owner, false);
}

std::vector<const Piece *> Changes::excused(const std::string &Owner) const {
  return unrun(Pieces, Owner, true);
}

bool hasMarker(llvm::StringRef Text) { return Text.contains("Rewritten by loopwright"); }

void probeEntry(Source &File, const Statement &Where, const std::string &Code) {
  if (!Where.Placed)
    return;
  if (Where.Is == Kind::Block)
    File.Probes.emplace(Where.Text.Begin + 1, "(void)(" + Code + "); ");
  else
    File.Probes.emplace(Where.Text.Begin, " if (" + Code + ") {} else ");
}

Changes findChanges(const Source &Original, Source &Candidate) {
  Changes Found;
  Found.Elsewhere = outsideFunctions(Original) != outsideFunctions(Candidate);
  for (const Function &Old : Original.Parsed.Functions)
    if (Old.Exported && Candidate.find(Old.Key) == nullptr)
      Found.Lost = Old.Name;
  for (const Function &New : Candidate.Parsed.Functions) {
    const Function *Old = Original.find(New.Key);
    const bool SameText =
        Old != nullptr && Original.spelling(Old->Text) == Candidate.spelling(New.Text);
    if (SameText && (!Found.Elsewhere || Old->Meaning == New.Meaning))
      continue;
    Found.Functions.push_back(New.Key);
    const PieceFinder Finder(Original, SameText ? nullptr : Old, Candidate, New, Found.Pieces);
  }
  return Found;
}

} // namespace loopwright::oracle
