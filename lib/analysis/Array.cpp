#include "analysis/Array.h"

#include "ir/Build.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::analysis {

using namespace ir;

NodeRef Array::container() const {
  if (isRows())
    return ToRow.back().Written->Ty->is(TypeKind::Container) ? ToRow.back().Written : nullptr;
  return Base->is(Kind::Data) ? Base->child(0) : nullptr;
}

NodeRef Array::rowHolder(const Poly &Row) const {
  NodeRef Holder = Base->is(Kind::Data) ? Base->child(0) : Base;
  for (const auto &[Index, Next] : llvm::enumerate(llvm::drop_end(ToRow))) {
    if (Next.Is == Step::Form::Element) {
      const bool Counted = Holder->Ty->is(TypeKind::Container);
      Holder =
          subscript(Holder, (Index == RowStep ? Row : Next.Index).as(integerType(64, !Counted)));
      continue;
    }
    Node Member = *Next.Written;
    Member.Children = {Holder};
    Member.Arrow = false;
    Member.Spelled = nullptr;
    Holder = make(std::move(Member));
  }
  return Holder;
}

NodeRef access(const NodeRef &Lvalue, ArrayRef Of, const Nodes &Subscripts,
               const VariableRef &Local) {
  Nodes Children = {Lvalue};
  llvm::append_range(Children, Subscripts);
  if (Local)
    Children.push_back(name(Local));
  return make({.Is = Kind::Access,
               .Ty = Lvalue->Ty,
               .Children = std::move(Children),
               .Accessed = std::move(Of)});
}

VariableRef localOf(const NodeRef &Access) {
  const NodeRef &Last = Access->Children.back();
  return Access->Children.size() > 1 && Last && Last->is(Kind::Name) ? Last->Var : nullptr;
}

Nodes subscriptsOf(const NodeRef &Access) {
  return {Access->Children.begin() + 1, Access->Children.end() - (localOf(Access) ? 1 : 0)};
}

NodeRef accessIn(const NodeRef &Lvalue) {
  if (Lvalue->is(Kind::Paren) || Lvalue->is(Kind::Macro))
    return accessIn(Lvalue->child(0));
  return Lvalue->is(Kind::Access) ? Lvalue : nullptr;
}

} // namespace loopwright::analysis
