// Prints statements from their structure.
#include "emit/Prepare.h"
#include "emit/Printer.h"
#include "emit/TypeNames.h"
#include "ir/Walk.h"
#include "ir/Written.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace loopwright::emit {

using namespace ir;
using llvm::ArrayRef;
using llvm::StringRef;

namespace {

NodeRef optionalChild(const Node &N, std::size_t Index) {
  return Index < N.Children.size() ? N.child(Index) : nullptr;
}

/// Splices Flat blocks, and puts a label's statement after the label.
void appendItems(const NodeRef &N, Nodes &Items) {
  if (!N)
    return;
  const bool Label = N->is(Kind::Label) && !N->Spelled;
  const bool Spliced = N->is(Kind::Block) && N->Flat && !(N->Spelled && isDeclarationGroup(*N));
  if (!Spliced)
    Items.push_back(N);
  if (Label || Spliced)
    for (const NodeRef &Child : N->Children)
      appendItems(Child, Items);
}

Nodes itemsOf(const NodeRef &N) {
  Nodes Items;
  if (N && N->is(Kind::Block) && !N->Flat)
    for (const NodeRef &Child : N->Children)
      appendItems(Child, Items);
  else
    appendItems(N, Items);
  return Items;
}

/// A Flat block of one statement is that statement.
NodeRef unwrapped(const NodeRef &N) {
  if (!N || !N->is(Kind::Block) || !N->Flat)
    return N;
  const Nodes Items = itemsOf(N);
  return Items.size() == 1 ? Items.front() : N;
}

bool isCode(const NodeRef &N) { return !N->is(Kind::Trivia); }

/// An `if` that is one statement under all flags, and so can follow an `else` directly.
bool continuesChain(const NodeRef &Else) { return Else->is(Kind::If) && Else->Text.empty(); }

/// Whether an `else` after it would go to an `if` outside it.
bool isClosed(const NodeRef &N) {
  if (N->is(Kind::If)) {
    const NodeRef Else = unwrapped(optionalChild(*N, 2));
    return Else && ((!N->Spelled && !continuesChain(Else)) || isClosed(Else));
  }
  if (N->is(Kind::Loop))
    return !N->Spelled || N->Loop->Form == LoopForm::Do || isClosed(N->body());
  return isSimple(N) || (N->is(Kind::Block) && !N->Flat);
}

/// Loops around one simple statement read well without braces.
bool isBareNest(const NodeRef &Body) {
  const NodeRef N = unwrapped(Body);
  if (N && N->is(Kind::Loop))
    return N->Loop->Pragmas.empty() && N->Loop->Form != LoopForm::Do && isBareNest(N->body());
  return isSimple(N);
}

/// A generated statement takes the line of a macro in it, which may use `__LINE__`.
unsigned lineOf(const NodeRef &N) {
  if (N->is(Kind::Trivia) || (N->is(Kind::Block) && !isDeclarationGroup(*N)))
    return 0;
  if (N->Where.Line != 0)
    return N->Where.Line;
  for (const NodeRef &Child : N->Children) {
    if (!Child || (Child->isStatement() && !N->is(Kind::Block)))
      continue;
    if (const NodeRef Macro = find(Child, [](const NodeRef &Part) {
          return Part->is(Kind::Macro) && !constantValue(Part);
        }))
      return Macro->Where.Line;
  }
  return 0;
}

/// For each item, how far a block that opens there must reach, so that the variables that the
/// item declares stay in scope.
std::vector<std::size_t> reachOf(ArrayRef<NodeRef> Items) {
  llvm::DenseMap<const Variable *, std::size_t> LastUse;
  std::vector<std::size_t> Reach(Items.size());
  for (std::size_t I = Items.size(); I-- > 0;) {
    const Node &Item = *Items[I];
    forEach(Items[I], [&](const NodeRef &N) { LastUse.try_emplace(N->Var.get(), I); });
    if (Item.is(Kind::Declare) && Item.Var->Generated)
      Reach[I] = LastUse[Item.Var.get()];
    else
      Reach[I] = isDeclaration(Items[I]) ? Items.size() - 1 : I;
  }
  return Reach;
}

} // namespace

bool isSimple(const NodeRef &Statement) {
  if (!Statement)
    return false;
  switch (Statement->Is) {
  case Kind::Evaluate:
    return optionalChild(*Statement, 0) != nullptr;
  case Kind::Macro: {
    const NodeRef &Meaning = Statement->child(0);
    return isSimple(Meaning) || (Meaning->Loop && Meaning->Loop->Form == LoopForm::Do);
  }
  case Kind::Break:
  case Kind::Continue:
  case Kind::Return:
  case Kind::Goto:
    return true;
  default:
    return false;
  }
}

bool isDeclaration(const NodeRef &Statement) {
  const NodeRef N = bare(Statement);
  if (N->is(Kind::Opaque))
    return N->Text == "declaration" ||
           (N->Synthetic && StringRef(N->Spelled->Text.front()).contains("typedef "));
  return N->is(Kind::Declare) || isDeclarationGroup(*N);
}

void Printer::region(const NodeRef &Tree) {
  const std::string Indent = Out.indent();
  Nodes Items;
  appendItems(Tree, Items);
  const auto Code = llvm::find_if(Items, isCode);
  const bool Alone = llvm::count_if(Items, isCode) == 1 && isClosed(*Code) &&
                     llvm::none_of(Items, [](const NodeRef &N) {
                       return N->is(Kind::Trivia) && N->Spelled && StringRef(N->Text).contains('#');
                     });
  if (Alone)
    items(Items, Indent);
  else
    braced(Tree, Indent);
}

void Printer::statement(const NodeRef &N) {
  const unsigned Line = lineOf(N);
  if (N->Loop)
    pragmas(*N);
  Out.mark(Line);
  const llvm::SaveAndRestore KeepsLines(MayWrap,
                                        !Describing && (Line == 0 || !Out.style().LineMarkers));
  const llvm::SaveAndRestore Outermost(Depth, 0U);
  unmarked(N);
}

void Printer::unmarked(const NodeRef &N) {
  const std::string Indent = Out.indent();
  if (N->is(Kind::Macro))
    return invocation(*N);
  if (N->is(Kind::Trivia))
    return trivia(*N);
  // One of several declarators is no statement by itself.
  const bool Fragment =
      N->is(Kind::Declare) && N->Spelled && !StringRef(N->Spelled->Text.back()).ends_with(";");
  if (N->Spelled && !Fragment)
    return spelled(N);
  switch (N->Is) {
  case Kind::Block:
    return isDeclarationGroup(*N) ? declarations(N) : braced(N, Indent);
  case Kind::Declare:
    return declarations(N);
  case Kind::If:
    return branch(*N, Indent);
  case Kind::Loop:
    return loop(*N, Indent);
  case Kind::Switch:
    Out.write("switch ");
    enclosed(N->child(0), true);
    return body(N->body(), true, Indent);
  case Kind::Label:
    return braced(N, Indent);
  case Kind::Evaluate:
  case Kind::Return: {
    const NodeRef Value = optionalChild(*N, 0);
    if (N->is(Kind::Return))
      Out.write(Value ? "return " : "return");
    if (Value)
      expression(Value);
    return Out.write(";");
  }
  case Kind::Break:
    return Out.write("break;");
  case Kind::Continue:
    return Out.write("continue;");
  case Kind::Goto:
    return Out.write("goto " + Known.label(N->Var) + ";");
  default:
    structure(N);
  }
}

void Printer::item(ArrayRef<NodeRef> Rest, const std::string &Indent) {
  const NodeRef &N = Rest.front();
  if (N->is(Kind::Trivia) && N->Trailing && !Out.isClosed()) {
    Out.write(N->Text.empty() || llvm::isSpace(N->Text.front()) ? "" : " ");
    return trivia(*N);
  }
  if (N->is(Kind::Label) && !N->Spelled) {
    const auto *Next = std::find_if(Rest.begin() + 1, Rest.end(), isCode);
    StringRef Outer = Indent;
    Outer.consume_back(Out.style().Unit);
    Out.freshLine(Outer);
    return Out.write(Known.defineLabel(N) +
                     (Next == Rest.end() || isDeclaration(*Next) ? ":;" : ":"));
  }
  Out.freshLine(Indent);
  if (N->is(Kind::Trivia) && StringRef(N->Text).trim().empty())
    Out.newline(Indent);
  else
    statement(N);
}

void Printer::items(ArrayRef<NodeRef> Items, const std::string &Indent) {
  std::vector<std::size_t> Reach;
  bool AfterStatement = false;
  for (std::size_t I = 0; I < Items.size(); ++I) {
    const bool Declares = isDeclaration(Items[I]);
    if (!Declares || !AfterStatement || Language.mixesDeclarations()) {
      AfterStatement |= !Declares && isCode(Items[I]);
      item(Items.drop_front(I), Indent);
      continue;
    }
    if (Reach.empty())
      Reach = reachOf(Items);
    std::size_t Last = I;
    for (std::size_t Inside = I; Inside <= Last; ++Inside)
      Last = std::max(Last, Reach[Inside]);
    Out.freshLine(Indent);
    Out.write("{");
    Known.open();
    items(Items.slice(I, Last + 1 - I), Indent + Out.style().Unit);
    Known.close();
    Out.freshLine(Indent);
    Out.write("}");
    I = Last;
  }
}

void Printer::braced(const NodeRef &N, const std::string &Indent) {
  const NodeRef Whole = unwrapped(N);
  if (Whole && Whole->is(Kind::Block) && !Whole->Flat && Whole->Spelled) {
    // The closing brace shows the block's indentation; the opening one may end a long header.
    const StringRef Tail = Whole->Spelled->Text.back();
    const StringRef Last = Tail.rsplit('\n').second;
    const bool OwnLine = Last.ltrim() == "}";
    return spelled(Whole, {OwnLine ? Last.drop_back().str() : Whole->Spelled->Indent, Indent});
  }
  const Nodes Items = itemsOf(Whole);
  if (Items.size() == 1 && Items.front()->is(Kind::Block) && !Items.front()->Flat) {
    // In C++ a body's outermost block may not declare a name of its header again.
    const auto UsersDeclaration = [](const NodeRef &Item) {
      return isDeclaration(Item) && !(Item->Var && Item->Var->Generated);
    };
    if (!Language.Cxx || llvm::none_of(itemsOf(Items.front()), UsersDeclaration))
      return braced(Items.front(), Indent);
  }
  Out.write("{");
  Known.open();
  items(Items, Indent + Out.style().Unit);
  Known.close();
  if (!Items.empty())
    Out.freshLine(Indent);
  Out.write("}");
}

void Printer::body(const NodeRef &N, bool Braces, const std::string &Indent) {
  if (Braces) {
    Out.write(" ");
    return braced(N, Indent);
  }
  Out.newline(Indent + Out.style().Unit);
  statement(unwrapped(N));
}

void Printer::declarations(const NodeRef &N) {
  const Nodes Group = statementsOf(N);
  const bool SameType = shareSpecifiers(Group);
  for (const NodeRef &One : Group) {
    const bool First = &One == &Group.front();
    if (!First)
      space(1);
    if (!One->is(Kind::Declare)) {
      unmarked(One);
      continue;
    }
    Out.write(SameType && !First ? Known.declare(One)
                                 : declarationOf(One, Known.declare(One), Language));
    if (const NodeRef Value = optionalChild(*One, 0)) {
      Out.write(" =");
      space(3);
      atLeast(Precedence::Assignment, Value);
    }
    Out.write(SameType && &One != &Group.back() ? "," : ";");
  }
}

void Printer::condition(const NodeRef &N) {
  if (!N)
    return Out.write(Language.Cxx ? "true" : "1");
  // An assignment draws a warning without parentheses of its own.
  enclosed(N, bareValue(N)->is(Kind::Assign) && precedenceOf(N, Language) < Precedence::Unary);
}

void Printer::branch(const Node &N, const std::string &Indent) {
  const NodeRef Then = unwrapped(N.child(1));
  const NodeRef Else = unwrapped(optionalChild(N, 2));
  const bool Conditional = !N.Text.empty();
  const bool Chains = Else && continuesChain(Else);
  const bool Braces = Conditional || !isSimple(Then) || (Else && !isSimple(Else));
  if (Conditional) {
    Out.directive("#if " + N.Text);
    Out.newline(Indent);
  }
  if (N.condition() || !Conditional) {
    Out.write(N.Constant ? "if constexpr (" : "if (");
    condition(N.condition());
    Out.write(")");
    body(Then, Braces, Indent);
    if (Else) {
      Braces ? Out.write(" ") : Out.newline(Indent);
      Out.write("else");
    }
  } else {
    braced(Then, Indent);
  }
  const bool TwoArms = Conditional && Else && !N.condition();
  if (Conditional)
    Out.directive(TwoArms ? "#else" : "#endif");
  if (!Else)
    return;
  if (!Conditional && !Chains)
    return body(Else, Braces, Indent);
  Conditional ? Out.newline(Indent) : Out.write(" ");
  Chains ? statement(Else) : braced(Else, Indent);
  if (TwoArms)
    Out.directive("#endif");
}

void Printer::pragmas(const Node &Loop) {
  const std::string Indent = Out.indent();
  unsigned Lines = 0;
  for (const StringRef Pragma : Loop.Loop->Pragmas)
    Lines += 1 + static_cast<unsigned>(Pragma.trim().count('\n'));
  if (Lines != 0 && Loop.Where.Line > Lines)
    Out.mark(Loop.Where.Line - Lines);
  for (const StringRef Pragma : Loop.Loop->Pragmas) {
    isDirective(Pragma) ? Out.startDirective() : Out.freshLine(Indent);
    Out.writeLines(Pragma.trim(), nullptr, true);
    Out.newline(Indent);
  }
}

void Printer::forHeader(const Node &N) {
  const bool Range = N.Loop->Form == LoopForm::Range;
  Out.write("for (");
  if (N.init())
    unmarked(N.init());
  else if (!Range)
    Out.write(";");
  if (Range) {
    // The range is evaluated outside the element's scope, but written after it.
    const std::string Source = argument(N.child(1));
    const NodeRef &Element = N.child(2);
    Out.write(N.init() ? " " : "");
    if (Element->is(Kind::Macro))
      invocation(*Element);
    else if (Element->Spelled)
      spelled(Element);
    else
      Out.write(declarationOf(Element, Known.declare(Element), Language));
    return Out.writeLines(" : " + Source + ")", nullptr, false);
  }
  if (N.condition()) {
    N.init() ? space() : Out.write(" ");
    condition(N.condition());
  }
  Out.write(";");
  if (N.increment()) {
    space();
    expression(N.increment());
  }
  Out.write(")");
}

void Printer::loop(const Node &N, const std::string &Indent) {
  const LoopForm Form = N.Loop->Form;
  if (Form == LoopForm::Do) {
    if (N.increment())
      refuse(Reason::Internal, N.increment(), "a do loop has an increment");
    Out.write("do");
    body(N.body(), true, Indent);
    if (N.condition() &&
        find(N.condition(), [](const NodeRef &Part) { return Part->is(Kind::Macro); }))
      Out.mark(placeOf(N.condition()).Line);
    Out.write(" while (");
    condition(N.condition());
    return Out.write(");");
  }
  Known.open();
  if (Form == LoopForm::While && !N.increment()) {
    Out.write("while (");
    condition(N.condition());
    Out.write(")");
  } else {
    forHeader(N);
  }
  body(N.body(), !isBareNest(N.body()), Indent);
  Known.close();
}

} // namespace loopwright::emit
