#include "transform/Buffer.h"

#include "analysis/Footprint.h"
#include "ir/Build.h"
#include "ir/Refusal.h"
#include "ir/Substitute.h"
#include "ir/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;
using namespace analysis;

namespace {

[[noreturn]] void tooLarge() {
  refuse(Reason::Limit, nullptr,
         "the buffers would take more than " + std::to_string(MaxStackBytes >> 10) +
             " KiB of stack; smaller tiles need less");
}

NodeRef zeroOf(const TypeRef &Ty) {
  if (!Ty->is(TypeKind::Array))
    return literal(0);
  return make({.Is = Kind::InitList, .Ty = Ty, .Children = {zeroOf(Ty->Element)}});
}

bool holdsNumbers(const Type &Ty) {
  return Ty.is(TypeKind::Array) ? holdsNumbers(*Ty.Element) : Ty.isArithmetic();
}

} // namespace

Buffer::Buffer(const std::string &Wish, TypeRef Element, const std::vector<Wide> &Sizes) {
  Element = withConst(Element, false);
  for (const Wide Size : llvm::reverse(Sizes)) {
    if (Size * Element->Size > MaxStackBytes)
      tooLarge();
    Element = arrayOf(Element, static_cast<std::int64_t>(std::max<Wide>(Size, 1)));
  }
  Var = newVariable(Wish, Element);
  Memory = std::make_shared<const Array>(Array{name(Var), Wish, true, true});
}

NodeRef Buffer::declaration() const {
  Node Declared = *declare(Var);
  Declared.Text = "buffer";
  return make(std::move(Declared));
}

NodeRef Buffer::row(const std::vector<Poly> &Indices) const {
  NodeRef Text = name(Var);
  for (const Poly &Index : Indices)
    Text = subscript(Text, Index.as(intType()));
  return Text;
}

NodeRef Buffer::element(const std::vector<Poly> &Indices) const {
  Nodes Subscripts;
  for (const Poly &Index : Indices)
    Subscripts.push_back(Index.toNode());
  return marked(row(Indices), Subscripts);
}

NodeRef Buffer::marked(const NodeRef &Lvalue, const Nodes &Subscripts) const {
  return access(Lvalue, Memory, Subscripts, Var);
}

NodeRef withBuffersFirst(const NodeRef &Code, bool Aligned) {
  Variables Buffers;
  NodeRef Rest = rewriteUp(Code, [&](const NodeRef &N) {
    if (!N->is(Kind::Declare) || N->Text != "buffer")
      return N->is(Kind::Block) && !N->Flat && !N->Spelled ? block(N->Children) : N;
    Buffers.insert(N->Var);
    return sequence({});
  });
  if (Buffers.empty())
    return Code;
  Nodes Statements;
  std::uint64_t Bytes = 0;
  for (const VariableRef &Var : Buffers) {
    Bytes += Var->Ty->Size;
    Type Own = *Var->Ty;
    if (Aligned && holdsNumbers(Own))
      Own.Prefix = "__attribute__((aligned(64))) " + Own.Prefix;
    const VariableRef Placed = newVariable(Var->Name, std::make_shared<const Type>(std::move(Own)));
    Statements.push_back(declare(Placed, zeroOf(Var->Ty)));
    Rest = substitute(Rest, {.Renames = {{Var, Placed}}});
  }
  if (Bytes > MaxStackBytes)
    tooLarge();
  llvm::append_range(Statements, statementsOf(Rest));
  return block(std::move(Statements));
}

} // namespace loopwright::transform
