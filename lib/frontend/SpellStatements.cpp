// The text between statements: comments, pragmas and `#if` groups.
#include "frontend/Speller.h"
#include "ir/Build.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::frontend {

using namespace ir;
using llvm::ArrayRef;
using llvm::StringRef;

namespace {

bool isComment(const RawToken &Token) { return Token.Is == Lexeme::Comment; }

/// Whether each hidden arm of the group is one statement, as the active one is.
bool hasOneStatementAnArm(const SourceText &Text, int Group) {
  int Depth = 0;
  int Statements = 0;
  bool Hidden = true;
  bool Ended = false;
  for (const RawToken &Token : Text.tokens(Text.group(Group)).drop_front()) {
    if (Token.isConditional() && Token.Group == Group) {
      if (Hidden && (Statements != 1 || !Ended))
        return false;
      Statements = 0;
      Hidden = true;
    }
    Hidden &= !Token.isCode();
    if (!Token.Hidden || Token.Is > Lexeme::Other)
      continue;
    const StringRef Word = Text.text(Token);
    Depth += static_cast<int>(Word == "{" || Word == "(");
    Depth -= static_cast<int>(Word == "}" || Word == ")");
    Statements -= static_cast<int>(Depth == 0 && Word == "else");
    Ended = Depth == 0 && (Word == ";" || Word == "}");
    Statements += static_cast<int>(Ended);
  }
  return Text.group(Group).HasElse;
}

bool hasWholeGroups(const SourceText &Text, Span Part) {
  return llvm::all_of(Text.tokens(Part), [&](const RawToken &Token) {
    return !Token.isConditional() || Part.contains(Text.group(Token.Group));
  });
}

} // namespace

Span Speller::throughEndif(Span Statement) const {
  int Open = Text.before(Statement.End).back().Group;
  for (; Open >= 0 && Text.group(Open).Begin > Statement.Begin; Open = Text.group(Open).Parent) {
    const ArrayRef<RawToken> Rest = Text.tokens({Statement.End, Text.group(Open).End});
    if (llvm::any_of(Rest, [](const RawToken &Token) { return Token.isCode(); }) ||
        !hasOneStatementAnArm(Text, Open))
      break;
    Statement.End = Text.group(Open).End;
  }
  return Statement;
}

NodeRef Speller::trivia(Span Written, bool Trailing) const {
  return finish({.Is = Kind::Trivia,
                 .Text = Text.text(Written).str(),
                 .Where = All.place(Text.location(Written.Begin)),
                 .Trailing = Trailing},
                Written, {});
}

/// A blank line is a Trivia without text, and without a slot.
void Speller::addTrivia(Span Gap, std::vector<Placed> &Into) const {
  const auto LinesBetween = [&](unsigned Begin, unsigned End) {
    return Text.text({Begin, End}).count('\n');
  };
  const auto AddBlank = [&](unsigned Begin, unsigned End) {
    if (LinesBetween(Begin, End) > 1)
      Into.push_back({make({.Is = Kind::Trivia}), {}});
  };
  unsigned Done = Gap.Begin;
  ArrayRef<RawToken> Tokens = Text.tokens(Gap);
  while (!Tokens.empty()) {
    const unsigned Begin = Tokens.front().Begin;
    AddBlank(Done, Begin);
    if (Dropped.contains(Begin)) {
      Done = All.spanOf(Text, Text.location(Begin)).End;
      Into.push_back({nullptr, {}});
      Tokens = Text.tokens({std::max(Done, Begin + 1), Gap.End});
      continue;
    }
    const bool Trailing = Done == Gap.Begin && LinesBetween(Done, Begin) == 0;
    Done = Begin;
    while (!Tokens.empty() && !Dropped.contains(Tokens.front().Begin) &&
           (!Trailing || LinesBetween(Done, Tokens.front().Begin) == 0)) {
      Done = Tokens.front().End;
      Tokens = Tokens.drop_front();
    }
    Into.push_back({trivia({Begin, Done}, Trailing), {Begin, Done}});
  }
  AddBlank(Done, Gap.End);
}

/// A part without a node is text that is left out, so the block prints from its structure.
NodeRef Speller::join(Node Block, const std::vector<Placed> &Parts, Span Whole) const {
  Block.Children.clear();
  std::vector<Slot> Slots;
  bool Complete = true;
  for (const Placed &Part : Parts) {
    Complete &= Part.Node != nullptr;
    if (Part.Written.End != 0)
      Slots.push_back({static_cast<int>(Block.Children.size()), Part.Written});
    if (Part.Node)
      Block.Children.push_back(Part.Node);
  }
  return Complete ? finish(std::move(Block), Whole, Slots) : make(std::move(Block));
}

Speller::Placed Speller::placeStatement(const NodeRef &N, Span Whole, unsigned Level, bool IsRoot) {
  NodeRef Made = spellNode(N, Whole, Level);
  if (Level > 0)
    return {Made, Whole};
  const Preamble Before = All.preamble(Text, Whole.Begin, Made->is(Kind::Loop));
  if (Made->is(Kind::Loop)) {
    LoopInfo Info = *Made->Loop;
    Info.Pragmas = Before.OtherPragmas;
    Node Copy = *Made;
    Copy.Loop = std::make_shared<const LoopInfo>(std::move(Info));
    Made = make(std::move(Copy));
  }
  if (!Before.Comments.empty()) {
    Nodes Parts;
    for (const Span &Comment : Before.Comments)
      Parts.push_back(trivia(Comment, false));
    Parts.push_back(Made);
    Made = sequence(std::move(Parts));
  }
  const Span WithOwn{Before.Begin, Whole.End};
  if (IsRoot || Before.ConstructBegin == Before.Begin || N->is(Kind::Declare) || N->Flat ||
      Dropped.contains(Before.ConstructBegin))
    return {Made, WithOwn};
  // Whatever takes the statement's place must remain one statement under the pragma.
  const Span Construct{Before.ConstructBegin, Whole.End};
  return {finish({.Is = Kind::Opaque, .Children = {Made}, .Where = placeOf(Made)}, Construct,
                 {{0, WithOwn}}),
          Construct};
}

Speller::Placed Speller::placeArm(const NodeRef &Parent, std::size_t Index, Span Arm, Span Whole,
                                  unsigned Level) {
  const NodeRef &N = Parent->child(Index);
  const auto Around = [](const RawToken &Token) { return !Token.isCode(); };
  const auto GapBefore = [&](unsigned Offset) {
    const ArrayRef<RawToken> Tokens = Text.tokens({Whole.Begin, Offset});
    return Tokens.take_back(llvm::find_if_not(llvm::reverse(Tokens), Around) - Tokens.rbegin());
  };
  // Comments before a brace become the first statements within it.
  ArrayRef<RawToken> Before = GapBefore(Arm.Begin);
  const bool Inside = N->is(Kind::Block) && !N->Flat && !originOf(N)->Rearranged &&
                      !Before.empty() && llvm::all_of(Before, isComment) && runsOf(N, Arm, Level);
  const Placed Statement = Inside ? Placed{spellBlock(N, Arm, Level, Before.front().Begin),
                                           {Before.front().Begin, Arm.End}}
                                  : placeStatement(N, Arm, Level);

  Before = GapBefore(Statement.Written.Begin);
  ArrayRef<RawToken> After = Text.tokens({Arm.End, Whole.End}).take_while(Around);
  if (Before.empty() && After.empty())
    return Statement;
  const Span Outer{Before.empty() ? Statement.Written.Begin : Before.front().Begin,
                   After.empty() ? Arm.End : After.back().End};
  // Hidden text is the parent's own unless it is only another version of this statement.
  const bool Hides = !llvm::all_of(Before, isComment) || !llvm::all_of(After, isComment);
  const bool Alternative =
      hasWholeGroups(Text, Outer) &&
      llvm::all_of(llvm::concat<const RawToken>(Before, After), [&](const RawToken &Token) {
        return !Token.Hidden || Text.group(Token.Group).contains(Arm);
      });
  if (Hides && (Parent->is(Kind::If) || !Alternative))
    return Statement;

  std::vector<Placed> Parts;
  if (!Before.empty())
    addTrivia({(Before.begin() - 1)->End, Statement.Written.Begin}, Parts);
  Parts.push_back(Statement);
  addTrivia({Arm.End, Outer.End}, Parts);
  return {join({.Is = Kind::Block, .Where = placeOf(Statement.Node), .Flat = true}, Parts, Outer),
          Outer};
}

/// Empty if the block's braces or its statements cannot be told apart in the text.
std::optional<std::vector<Speller::Run>> Speller::runsOf(const NodeRef &Block, Span Whole,
                                                         unsigned Level) const {
  const ArrayRef<RawToken> Tokens = Text.tokens(Whole);
  if (Block->Flat || Tokens.front().Is != Lexeme::Other || Text.text(Tokens.back()) != "}")
    return std::nullopt;
  std::vector<Run> Runs;
  unsigned Done = Tokens.front().End;
  Nodes Waiting;
  for (const NodeRef &Child : Block->Children) {
    Waiting.push_back(Child);
    const std::optional<Span> Written = Waiting.size() == 1
                                            ? extentOf(Child, Level)
                                            : locate({originOf(Waiting.front())->Tokens.getBegin(),
                                                      originOf(Child)->Tokens.getEnd()},
                                                     Level);
    if (!Written)
      continue;
    if (Written->Begin < Done || Written->End >= Whole.End)
      return std::nullopt;
    Done = Written->End;
    const bool Several = Waiting.size() > 1;
    Runs.push_back({Several ? make({.Is = Kind::Block, .Children = Waiting, .Flat = true}) : Child,
                    *Written, Several});
    Waiting.clear();
  }
  return Waiting.empty() ? std::optional(std::move(Runs)) : std::nullopt;
}

NodeRef Speller::spellBlock(const NodeRef &N, Span Whole, unsigned Level, unsigned Begin) {
  const std::optional<std::vector<Run>> Runs = runsOf(N, Whole, Level);
  if (!Runs)
    return spellMacro(N, Whole, Level);
  std::vector<Placed> Parts;
  if (Begin < Whole.Begin)
    addTrivia({Text.before(Begin).back().End, Text.before(Whole.Begin).back().End}, Parts);
  unsigned Done = Text.from(Whole.Begin).front().End;
  for (const Run &Next : *Runs) {
    const Placed Statement = Next.Several
                                 ? Placed{spellMacro(Next.Node, Next.Written, Level), Next.Written}
                                 : placeStatement(Next.Node, Next.Written, Level);
    addTrivia({Done, Statement.Written.Begin}, Parts);
    Parts.push_back(Statement);
    Done = Statement.Written.End;
  }
  addTrivia({Done, Whole.End - 1}, Parts);
  return join(copyAt(N), Parts, {Begin, Whole.End});
}

Spelt Speller::spellRegion(const Nodes &Statements) {
  std::vector<Placed> Parts;
  Span Whole;
  for (const NodeRef &Statement : Statements) {
    const NodeRef At = make(copyAt(Statement));
    const std::optional<Span> Written = extentOf(Statement, 0);
    if (!Written)
      refuse(Reason::InMacro, At, "the loop ends in the middle of a macro or in another file");
    if (!hasWholeGroups(Text, *Written))
      refuse(Reason::HiddenText, At, "an #if group holds only a part of the loop");
    Loop = *Written;
    const Placed Next = placeStatement(Statement, *Written, 0, Parts.empty());
    if (Next.Node->is(Kind::Macro))
      refuse(Reason::InMacro, At, "a macro gives several parts of the loop at once");
    if (Parts.empty())
      Whole.Begin = Next.Written.Begin;
    else
      addTrivia({Whole.End, Next.Written.Begin}, Parts);
    Whole.End = Next.Written.End;
    Parts.push_back(Next);
  }
  if (!hasWholeGroups(Text, Whole))
    refuse(Reason::HiddenText, Parts.back().Node, "an #if group holds only one of the loops");
  Nodes Children;
  for (const Placed &Part : Parts)
    Children.push_back(Part.Node);
  return {sequence(std::move(Children)), Whole};
}

} // namespace loopwright::frontend
