// Prints the user's own text, with the current children in its slots.
#include "emit/Invocation.h"
#include "emit/Prepare.h"
#include "emit/Printer.h"
#include "ir/Walk.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace loopwright::emit {

using namespace ir;
using llvm::StringRef;

namespace {

StringRef lastLine(StringRef Text) { return Text.substr(Text.rfind('\n') + 1); }

/// Whether the text ends in a preprocessor line or a `//` comment.
bool needsLineEnd(StringRef Text) {
  const StringRef Last = lastLine(Text);
  const bool Spliced = Text.drop_back(Last.size()).rtrim().ends_with("\\");
  return Spliced || isDirective(Last) || Last.contains("//");
}

/// A preprocessor line says nothing of the indentation of the lines after it.
std::string indentOfText(const Node &Trivia) {
  if (isDirective(Trivia.Text))
    for (const StringRef Line : llvm::split(Trivia.Text, '\n'))
      if (!isDirective(Line) && !Line.trim().empty())
        return Line.drop_back(Line.ltrim().size()).str();
  return Trivia.Spelled->Indent;
}

/// The preprocessor would take the text for several arguments.
bool hasOpenComma(StringRef Text) {
  int Open = 0;
  for (const char Next : Text) {
    Open += static_cast<int>(Next == '(') - static_cast<int>(Next == ')');
    if (Next == ',' && Open == 0)
      return true;
  }
  return false;
}

bool slotNeedsBraces(const Node &Parent, const NodeRef &Child) {
  if (Child->is(Kind::Block) && !Child->Flat)
    return false;
  if (Parent.is(Kind::Lambda))
    return !isDeclaration(Child) && !Child->is(Kind::Macro);
  if (isSimple(Child) || isDeclaration(Child))
    return false;
  return !Child->Spelled || Parent.Regrouped;
}

} // namespace

bool hasOwnScope(const Node &N) {
  if (N.is(Kind::Opaque))
    return !N.Synthetic && N.Text != "declaration" && N.Text != "case";
  return (N.is(Kind::Block) && !N.Flat) || N.is(Kind::If) || N.is(Kind::Loop) ||
         N.is(Kind::Switch) || N.is(Kind::Lambda);
}

void Printer::spelled(const NodeRef &N, const Shift &Move) {
  const Spelling &Spelled = *N->Spelled;
  std::string OwnName;
  if (N->is(Kind::Declare))
    OwnName = Known.declare(N);
  else if (N->is(Kind::Label) || N->is(Kind::Goto))
    OwnName = N->is(Kind::Label) ? Known.defineLabel(N) : Known.label(N->Var);
  if (N->is(Kind::Opaque) && N->Text == "declaration")
    for (const NodeRef &Child : N->Children)
      if (Child && Child->is(Kind::Name) && (N->Synthetic || !Child->Var->Generated))
        Known.declare(Child);
  if (hasOwnScope(*N))
    Known.open(N->is(Kind::Opaque) || N->is(Kind::Lambda));
  const std::vector<bool> Written = writtenChildren(*N);
  for (std::size_t I = 0; I < Written.size(); ++I)
    if (!Written[I])
      checkNames(N->child(I));
  if (N->isStatement() && isDirective(Spelled.Text.front()))
    Out.startDirective();

  const llvm::SaveAndRestore Nested(Depth, Depth + (N->isStatement() ? 0 : 1));
  for (std::size_t Position = 0; Position < Spelled.Text.size(); ++Position) {
    StringRef Text = Spelled.Text[Position];
    const bool Breakable = N->Synthetic && Text.ends_with(", ");
    Out.writeLines(Text.drop_back(Breakable ? 1 : 0), Spelled.Rigid ? nullptr : &Move,
                   N->Synthetic);
    if (Breakable)
      space();
    if (Position == Spelled.Slots.size())
      break;
    Out.separate();
    if (Spelled.Slots[Position] == Spelling::OwnName)
      Out.write(OwnName);
    else
      slot(N, Position, Move);
  }
  if (N->Synthetic && isDirective(lastLine(Spelled.Text.back())))
    Out.closeLine();
  if (hasOwnScope(*N))
    Known.close();
}

void Printer::slot(const NodeRef &Parent, std::size_t Position, const Shift &Move) {
  const auto Index = static_cast<std::size_t>(Parent->Spelled->Slots[Position]);
  const NodeRef &Child = Parent->child(Index);
  if (!Child)
    return;
  if (!Child->isStatement())
    return enclosed(Child, slotNeedsParentheses(*Parent, Position, Language));
  if (Child->is(Kind::Trivia))
    return trivia(*Child, &Move);
  if (Parent->is(Kind::Block) && Child->is(Kind::Block) && Child->Flat && !Child->Spelled)
    return items(statementsOf(Child), Out.indent());
  if (Parent->is(Kind::Loop) && Child != Parent->body())
    return Child->Spelled && !Child->is(Kind::Macro) ? spelled(Child) : unmarked(Child);
  // The slot starts where the first pragma did, which says nothing of the loop's indentation.
  if (Child->Loop && !Child->Loop->Pragmas.empty() && Child->Spelled)
    Out.freshLine(Move.applied(Child->Spelled->Indent));
  if (Parent->Text == "case" && Parent->Regrouped && isDeclaration(Child))
    Out.write("; ");
  if (slotNeedsBraces(*Parent, Child))
    braced(Child, Out.indent());
  else if (Child->is(Kind::Declare) && Child->Spelled && !Parent->is(Kind::Block))
    spelled(Child);
  else
    statement(Child);
}

void Printer::trivia(const Node &N, const Shift *Around) {
  const Shift Own{N.Spelled ? indentOfText(N) : "", Out.indent()};
  if (isDirective(N.Text))
    Out.startDirective();
  const bool Rigid = N.Spelled && N.Spelled->Rigid;
  Out.writeLines(N.Text, Rigid ? nullptr : (Around ? Around : &Own), !N.Spelled);
  if (needsLineEnd(N.Text))
    Out.closeLine();
}

std::string Printer::argument(const NodeRef &N) {
  // A macro's argument holds no preprocessor lines.
  Writer Inner({.Unit = Out.style().Unit, .Newline = Out.style().Newline});
  const llvm::SaveAndRestore OneLine(MayWrap, false);
  std::swap(Out, Inner);
  Known.open();
  if (N->isStatement())
    unmarked(N);
  else
    expression(N);
  Known.close();
  std::swap(Out, Inner);
  return Inner.finish();
}

void Printer::invocation(const Node &N) {
  const StringRef Original = N.Spelled->Text.front();
  std::string Text;
  std::size_t Copied = 0;
  checkNames(N.child(0));
  for (const ArgumentUse &Use : changedArguments(N).value_or(std::vector<ArgumentUse>())) {
    const llvm::SaveAndRestore Unchecked(Known.InMacro, true);
    const std::string Now = argument(Use.Now);
    const bool Parentheses =
        !Use.Now->isStatement() &&
        (hasOpenComma(Now) || (!Use.Enclosed && precedenceOf(Use.Now, Language) <
                                                    precedenceOf(Use.Written->Use, Language)));
    Text += Original.slice(Copied, Use.Written->Begin);
    Text += Parentheses ? "(" + Now + ")" : Now;
    Copied = Use.Written->End;
  }
  Text += Original.substr(Copied);
  const Shift Move{N.Spelled->Indent, Out.indent()};
  Out.writeLines(Text, N.Spelled->Rigid ? nullptr : &Move, false);
}

void Printer::checkNames(const NodeRef &N) {
  if (!N)
    return;
  if (N->is(Kind::Access))
    return checkNames(N->child(0));
  if (N->is(Kind::Name))
    Known.use(N);
  else if (N->is(Kind::Declare))
    Known.declare(N);
  if (hasOwnScope(*N))
    Known.open(N->is(Kind::Opaque) || N->is(Kind::Lambda));
  for (const NodeRef &Child : N->Children)
    checkNames(Child);
  if (hasOwnScope(*N))
    Known.close();
}

} // namespace loopwright::emit
