#include "analysis/Location.h"

#include "analysis/Evaluate.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::analysis {

using namespace ir;

namespace {

using Found = std::optional<Location>;

Found then(Found From, Step Next) {
  if (From && !From->Inexact)
    From->Steps.push_back(std::move(Next));
  return From;
}

Found advanced(Found From, const NodeRef &Offset, int Sign, const Site &At) {
  if (!From || From->Inexact)
    return From;
  if (From->Steps.empty() || From->Steps.back().Is != Step::Form::Element)
    return std::nullopt;
  // A negative index that is converted to size_t reaches the same address.
  const NodeRef Index = bare(Offset);
  const bool Widened = Index->is(Kind::Cast) &&
                       Index->Ty->bits() == At.Nest->Language->PointerBits &&
                       Index->child(0)->Ty->is(TypeKind::Integer) && Index->child(0)->Ty->Signed &&
                       Index->child(0)->Ty->Size <= Index->Ty->Size;
  const Value By = valueOf(Widened ? Index->child(0) : Offset, At);
  From->Steps.back().Index += By.Is * Sign;
  llvm::append_range(From->Needs, By.Needs);
  return From;
}

/// The first element behind a pointer or container that is stored in Holder. One row of a table
/// is told from the others by its place in the table, even where that place is invariant.
Found behind(const NodeRef &Holder, const NodeRef &Pointer, const Site &At) {
  const Found Slot = locate(Holder, At);
  const bool InTable = Slot && llvm::any_of(Slot->Steps, [](const Step &Part) {
                         return Part.Is == Step::Form::Element && Part.Index != Poly(0);
                       });
  const bool Subscripted = Slot && !Slot->Steps.empty() &&
                           Slot->Steps.back().Is == Step::Form::Element && !namedVariable(Holder);
  if (!InTable && !Subscripted && At.Nest->isInvariant(Pointer))
    return Location{Pointer, {Step()}};
  if (!Slot || Slot->Inexact || !isInMemory(Holder))
    return At.Nest->isInvariant(Pointer) ? Found(Location{Pointer, {Step()}}) : std::nullopt;
  return then(then(Slot, {.Is = Step::Form::Row, .Written = Holder}), {});
}

Found firstElement(const NodeRef &Sequence, const Site &At) {
  const Type &Ty = *Sequence->Ty;
  if (Ty.is(TypeKind::Array) || Ty.Storage == Elements::Inline)
    return then(locate(Sequence, At), {});
  const NodeRef Data =
      make({.Is = Kind::Data, .Ty = pointerTo(Ty.Element), .Children = {Sequence}});
  return behind(Sequence, Data, At);
}

Found within(Found Element, const TypeRef &Sequence) {
  if (Element && !Element->Inexact && Element->Steps.size() > 1 &&
      Element->Steps.back().Is == Step::Form::Element &&
      (Sequence->is(TypeKind::Array) || Sequence->Storage == Elements::Inline))
    Element->Steps.back().Within = Sequence;
  return Element;
}

} // namespace

std::optional<Location> locate(const NodeRef &Lvalue, const Site &At) {
  const NodeRef N = bare(Lvalue);
  switch (N->Is) {
  case Kind::Name: {
    if (!N->Var->Reference || !At.Nest->Declared.contains(N->Var))
      return Location{N};
    const auto Bound = At.Pointers.find(N->Var);
    return Bound == At.Pointers.end() ? std::nullopt : Found(Bound->second);
  }
  case Kind::Member: {
    Found Object = N->Arrow ? locateTarget(N->child(0), At) : locate(N->child(0), At);
    const Type &Record = N->Arrow ? *N->child(0)->Ty->Element : *N->child(0)->Ty;
    // Only a union's members are surely inside it: another irregular member may be a reference.
    if (N->Irregular && !Record.Union)
      return std::nullopt;
    if (Object)
      Object->Inexact |= N->Irregular;
    return then(Object, {.Is = Step::Form::Member, .Written = N});
  }
  case Kind::Subscript:
    return advanced(N->child(0)->Ty->is(TypeKind::Pointer) ? locateTarget(N->child(0), At)
                                                           : firstElement(N->child(0), At),
                    N->child(1), 1, At);
  case Kind::Unary:
    return N->Operator == Op::Dereference ? locateTarget(N->child(0), At) : std::nullopt;
  case Kind::Call:
    return N->Callee->Summary ? locate(inlined(N), At) : std::nullopt;
  case Kind::Load:
    // An accessor that returns the element's value.
    return locate(N->child(0), At);
  default:
    return std::nullopt;
  }
}

std::optional<Location> locateTarget(const NodeRef &Pointer, const Site &At) {
  const NodeRef N = bare(Pointer);
  if (N->is(Kind::Load)) {
    const auto Bound = At.Pointers.find(loadedVariable(N));
    if (Bound != At.Pointers.end() && !Bound->first->Reference)
      return Bound->second;
    return behind(N->child(0), N, At);
  }
  if (N->is(Kind::Binary, Op::Add) || N->is(Kind::Binary, Op::Sub)) {
    const std::size_t Base = N->child(0)->Ty->is(TypeKind::Pointer) ? 0 : 1;
    return advanced(locateTarget(N->child(Base), At), N->child(1 - Base),
                    N->Operator == Op::Add ? 1 : -1, At);
  }
  if (N->is(Kind::Unary, Op::AddressOf)) {
    const NodeRef Object = bare(N->child(0));
    const bool Indexed =
        Object->is(Kind::Subscript) && !Object->child(0)->Ty->is(TypeKind::Pointer);
    return Indexed ? within(locate(Object, At), Object->child(0)->Ty) : locate(Object, At);
  }
  if (N->is(Kind::Data) || (N->is(Kind::Cast) && N->child(0)->Ty->is(TypeKind::Array)))
    return within(firstElement(N->child(0), At), N->child(0)->Ty);
  if (N->is(Kind::Call) && N->Callee->Summary)
    return locateTarget(inlined(N), At);
  return At.Nest->isInvariant(N) ? Found(Location{N, {Step()}}) : std::nullopt;
}

} // namespace loopwright::analysis
