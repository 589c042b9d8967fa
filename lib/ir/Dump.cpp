// Shows a tree's structure, a node a line.
#include "ir/Operator.h"
#include "ir/Walk.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <array>

namespace loopwright::ir {
namespace {

llvm::StringRef nameOf(Kind K) {
  static constexpr std::array Names = {
      "Literal",     "Name",   "Load",      "Paren",  "Unary",    "Binary", "Assign",   "Step",
      "Conditional", "Cast",   "Subscript", "Member", "Size",     "Data",   "Call",     "InitList",
      "Macro",       "Opaque", "Lambda",    "Access", "Block",    "Trivia", "Evaluate", "Declare",
      "If",          "Loop",   "Switch",    "Break",  "Continue", "Return", "Goto",     "Label"};
  static_assert(Names.size() == static_cast<std::size_t>(Kind::Label) + 1);
  return Names[static_cast<std::size_t>(K)];
}

void dumpInto(llvm::raw_ostream &Out, const NodeRef &N, unsigned Depth) {
  Out.indent(2 * Depth);
  if (!N) {
    Out << "-\n";
    return;
  }
  Out << nameOf(N->Is);
  const auto Add = [&](llvm::StringRef Word, bool Applies = true) {
    if (Applies && !Word.empty())
      (Out << ' ').write_escaped(Word);
  };
  Add(symbolOf(N->Operator));
  Add(N->Text);
  Add(N->Var ? N->Var->Name : "");
  Add(N->Callee ? N->Callee->Name : "");
  if (N->Spelled && (N->is(Kind::Macro) || N->is(Kind::Opaque)))
    Add(llvm::join(N->Spelled->Text, "$"));
  if (N->Loop)
    Add("#" + std::to_string(N->Loop->Id));
  Add("implicit", N->Implicit);
  Add("postfix", N->Postfix);
  Add("arrow", N->Arrow);
  Add("flat", N->Flat);
  if (N->Ty)
    Out << " : " << N->Ty->Canonical;
  Out << '\n';
  for (const NodeRef &Child : N->Children)
    dumpInto(Out, Child, Depth + 1);
}

} // namespace

std::string dump(const NodeRef &Root) {
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  dumpInto(Out, Root, 0);
  return Text;
}

} // namespace loopwright::ir
