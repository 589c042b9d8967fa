#include "frontend/Speller.h"
#include "ir/Build.h"
#include "ir/Walk.h"
#include "ir/Written.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace loopwright::frontend {

using namespace ir;

namespace {

bool isTransparent(const NodeRef &N) { return written(N) != N; }

bool isArm(const NodeRef &Parent, std::size_t Index) {
  return (Parent->is(Kind::If) && Index > 0) ||
         (Parent->is(Kind::Loop) && Index + 1 == Parent->Children.size());
}

bool canBePrinted(const Node &N) {
  if (N.is(Kind::Opaque) || N.is(Kind::Lambda) || N.Inaccessible)
    return false;
  if (N.is(Kind::Cast) && !N.Implicit)
    return !N.Ty->Prefix.empty();
  return !N.is(Kind::Declare) || !N.Var->Ty->Prefix.empty();
}

/// Precedence may tear an argument apart in one use and not in another.
bool overlapInPart(std::vector<Macro::Argument> Arguments) {
  llvm::sort(Arguments, [](const auto &A, const auto &B) { return A.Begin < B.Begin; });
  return std::ranges::adjacent_find(Arguments, [](const auto &A, const auto &B) {
           return B.Begin < A.End && (A.Begin != B.Begin || A.End != B.End);
         }) != Arguments.end();
}

} // namespace

const Origin *Speller::originOf(const NodeRef &N) const {
  const auto Found = From.find(written(N).get());
  return Found == From.end() ? nullptr : &Found->second;
}

std::optional<Span> Speller::locate(clang::SourceRange Tokens, unsigned Level) const {
  const std::optional<TextRange> Found = All.locate(Tokens, Level);
  if (!Found || Found->File != Text.id())
    return std::nullopt;
  return Span{Found->Begin, Found->End};
}

std::optional<Span> Speller::extentOf(const NodeRef &N, unsigned Level) const {
  const Origin *Source = originOf(N);
  const std::optional<Span> Found = Source ? locate(Source->Tokens, Level) : std::nullopt;
  return Found && (N->is(Kind::Loop) || N->is(Kind::If)) ? throughEndif(*Found) : Found;
}

/// Empty if the node's own tokens come from a macro's definition.
std::optional<std::vector<Speller::Slot>> Speller::slotsOf(const NodeRef &N, Span Whole,
                                                           unsigned Level) const {
  std::vector<Slot> Slots;
  for (const auto &[Index, Child] : llvm::enumerate(N->Children)) {
    if (!Child || !originOf(Child))
      continue;
    const std::optional<Span> Written = extentOf(Child, Level);
    if (!Written || Written->Begin < Whole.Begin)
      return std::nullopt;
    Slots.push_back({static_cast<int>(Index), {Written->Begin, std::min(Written->End, Whole.End)}});
  }
  const Origin &Source = *originOf(N);
  if (Source.Name.isValid()) {
    const std::optional<Span> Name = locate(Source.Name, Level);
    if (!Name || !Whole.contains(*Name) || Own.macrosIn(*Name).GivesTokens)
      return std::nullopt;
    // A global may be written with another qualifier than its variable has.
    if (Text.text(*Name) == N->Var->Name && (!N->is(Kind::Name) || *Name == Whole))
      Slots.push_back({Spelling::OwnName, *Name});
  }
  llvm::sort(Slots, [](const Slot &A, const Slot &B) { return A.Written.Begin < B.Written.Begin; });
  if (std::ranges::adjacent_find(Slots, [](const Slot &A, const Slot &B) {
        return B.Written.Begin < A.Written.End;
      }) != Slots.end())
    return std::nullopt;
  const bool StartsWithMacro = Own.macrosIn({Whole.Begin, Whole.Begin + 1}).GivesTokens;
  if (Slots.empty() && StartsWithMacro && !(N->is(Kind::Literal) && Text.text(Whole) == N->Text))
    return std::nullopt;
  return Slots;
}

Node Speller::copyAt(const NodeRef &N) const {
  Node Made = *N;
  if (const Origin *Source = originOf(N))
    Made.Where = All.place(Source->Tokens.getBegin());
  return Made;
}

NodeRef Speller::finish(Node Made, Span Whole, const std::vector<Slot> &Slots) const {
  Spelling Spelled{{}, {}, Text.indentAt(Whole.Begin).str()};
  TextFacts Facts;
  unsigned Done = Whole.Begin;
  const auto AddText = [&](unsigned End) {
    Spelled.Text.push_back(Text.text({Done, End}).str());
    Own.read({Done, End}, Loop, Facts);
  };
  for (const Slot &Next : Slots) {
    AddText(Next.Written.Begin);
    Spelled.Slots.push_back(Next.Index);
    Done = Next.Written.End;
  }
  AddText(Whole.End);
  Spelled.Rigid = Facts.Rigid;
  Spelled.Mentions = std::move(Facts.Mentions);
  Made.Spelled = std::make_shared<const Spelling>(std::move(Spelled));
  Made.Inaccessible = false;
  Made.Does |= Facts.Does;
  if (Made.Unique.empty())
    Made.Unique = Facts.Unique;
  if (Facts.HasLines && (Made.is(Kind::If) || (Made.Ty && !Made.is(Kind::Macro)))) {
    // It keeps its spelling, and nothing moves out of it.
    Made.Is = Made.is(Kind::Lambda) ? Kind::Lambda : Kind::Opaque;
    Made.Value.reset();
  }
  return make(std::move(Made));
}

NodeRef Speller::spellNode(const NodeRef &N, Span Whole, unsigned Level) {
  if (isTransparent(N)) {
    Node Made = copyAt(N);
    Made.Children = {spellNode(N->child(0), Whole, Level)};
    return make(std::move(Made));
  }
  const llvm::SaveAndRestore InLoop(Loop, N->is(Kind::Loop) ? Whole : Loop);
  if (originOf(N)->Rearranged)
    return spellRearranged(N, Level);
  if (N->is(Kind::Block))
    return spellBlock(N, Whole, Level, Whole.Begin);
  std::optional<std::vector<Slot>> Slots = slotsOf(N, Whole, Level);
  if (!Slots)
    return spellMacro(N, Whole, Level);

  Node Made = copyAt(N);
  for (Slot &Next : *Slots) {
    if (Next.Index == Spelling::OwnName)
      continue;
    const NodeRef &Child = N->child(Next.Index);
    Placed Done{nullptr, Next.Written};
    if (isArm(N, Next.Index))
      Done = placeArm(N, Next.Index, Next.Written, Whole, Level);
    else if (Child->isStatement() && Next.Written.Begin > Whole.Begin)
      Done = placeStatement(Child, Next.Written, Level);
    else
      Done.Node = spellNode(Child, Next.Written, Level);
    Made.Children[Next.Index] = Done.Node;
    Next.Written = Done.Written;
  }
  const NodeRef Spelled = finish(std::move(Made), Whole, *Slots);
  const bool LosesLines = (N->is(Kind::Loop) || N->is(Kind::Label)) && Spelled->Does.HiddenText;
  if (LosesLines && originOf(N)->Marked)
    refuse(Reason::HiddenText, Spelled, "the loop's header has an #if group in it");
  return LosesLines ? sealed(Spelled, Whole) : Spelled;
}

NodeRef Speller::spellRearranged(const NodeRef &N, unsigned Level) {
  if (!N)
    return nullptr;
  const Origin *Source = originOf(N);
  if (Source && !Source->Rearranged) {
    const std::optional<Span> Written = extentOf(N, Level);
    if (!Written)
      refuse(Reason::InMacro, make(copyAt(N)), "a macro gives only a part of this statement");
    return N->isStatement() ? placeStatement(N, *Written, Level).Node
                            : spellNode(N, *Written, Level);
  }
  Node Made = copyAt(N);
  for (NodeRef &Child : Made.Children)
    Child = spellRearranged(Child, Level);
  return make(std::move(Made));
}

/// A Macro node whose meaning cannot be changed.
NodeRef Speller::sealed(const NodeRef &N, Span Whole) const {
  return finish({.Is = Kind::Macro,
                 .Ty = N->Ty,
                 .Children = {N},
                 .Expansion = std::make_shared<const Macro>(Macro{N}),
                 .Where = N->Where},
                Whole, {});
}

NodeRef Speller::meaningOf(const NodeRef &N, Span Whole, unsigned Level, Macro &Into) {
  if (!N)
    return nullptr;
  if (const Origin *Source = originOf(N)) {
    clang::SourceRange Tokens = Source->Tokens;
    for (unsigned Left = 0; Tokens.isValid(); ++Left, Tokens = All.leaveArgument(Tokens)) {
      const std::optional<Span> Written = Left >= Level ? locate(Tokens, 0) : std::nullopt;
      if (!Written || *Written == Whole || !Whole.contains(*Written))
        continue;
      const Placed Use = N->isStatement() && Left == 0 && !N->Flat
                             ? placeStatement(N, *Written, Left)
                             : Placed{spellNode(N, *Written, Left), *Written};
      Into.Arguments.push_back(
          {Use.Node, Use.Written.Begin - Whole.Begin, Use.Written.End - Whole.Begin});
      return Use.Node;
    }
  }
  Node Made = copyAt(N);
  Into.Expandable &= canBePrinted(Made);
  for (NodeRef &Child : Made.Children)
    Child = meaningOf(Child, Whole, Level, Into);
  return make(std::move(Made));
}

NodeRef Speller::spellMacro(const NodeRef &N, Span Whole, unsigned Level) {
  Macro Expansion{nullptr, {}, true};
  Expansion.Original = meaningOf(N, Whole, Level, Expansion);

  // The arguments have read their own text, but only the outermost macro knows its expansion.
  TextFacts Facts;
  std::vector<Macro::Argument> Sorted = Expansion.Arguments;
  llvm::sort(Sorted, [](const auto &A, const auto &B) { return A.Begin < B.Begin; });
  Sorted.push_back({nullptr, Whole.End - Whole.Begin, Whole.End - Whole.Begin});
  Invocation Used;
  unsigned Done = Whole.Begin;
  for (const Macro::Argument &Next : Sorted) {
    const Span Between{Done, std::max(Done, Whole.Begin + Next.Begin)};
    Own.read(Between, Loop, Facts);
    const Invocation Here = Own.macrosIn(Between);
    Used.GivesTokens |= Here.GivesTokens;
    Used.StaysWhole |= Here.StaysWhole;
    Used.Stringifies |= Here.Stringifies || Here.Pastes;
    Done = std::max(Done, Whole.Begin + Next.End);
  }
  const bool Declarations =
      N->Flat && N->child(0)->is(Kind::Declare) && originOf(N->child(0))->Tokens.isInvalid();
  Expansion.Expandable &= (Used.GivesTokens || Declarations) && !Used.StaysWhole &&
                          !Facts.HasLines && Facts.Unique.empty();
  if (Used.Stringifies || overlapInPart(Expansion.Arguments))
    Expansion.Arguments.clear();

  TextFacts InAll;
  Own.read(Whole, Loop, InAll);
  Node Made = *Expansion.Original;
  // A declaration of several variables needs no macro if its parts can be printed one by one.
  if (!Declarations || !Expansion.Expandable || Used.Stringifies)
    Made = {.Is = Kind::Macro,
            .Ty = N->Ty,
            .Children = {Expansion.Original},
            .Expansion = std::make_shared<const Macro>(Expansion),
            .Where = All.place(Text.location(Whole.Begin))};
  Made.Does |= Facts.Does;
  Made.Unique = Facts.Unique;
  Made.Spelled = std::make_shared<const Spelling>(Spelling{{Text.text(Whole).str()},
                                                           {},
                                                           Text.indentAt(Whole.Begin).str(),
                                                           InAll.Rigid,
                                                           std::move(Facts.Mentions)});
  return make(std::move(Made));
}

Spelt spell(const Nodes &Statements, const Origins &From, Sources &All, const SourceText &Text,
            const llvm::DenseSet<unsigned> &Dropped) {
  return Speller(From, All, Text, Dropped).spellRegion(Statements);
}

} // namespace loopwright::frontend
