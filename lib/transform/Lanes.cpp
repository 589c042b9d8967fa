#include "transform/Lanes.h"

#include "analysis/Header.h"
#include "ir/Build.h"
#include "ir/Substitute.h"
#include "ir/Walk.h"
#include "transform/Locals.h"
#include "transform/Nest.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;
using namespace analysis;

namespace {

/// Gives each member of one local struct a variable.
class Members {
public:
  explicit Members(VariableRef Var) : Var(std::move(Var)) {
    for (const Field &Each : this->Var->Ty->Fields)
      Parts.push_back(newVariable(this->Var->Name + "_" + Each.Name, withConst(Each.Ty, false)));
  }

  NodeRef rewrite(const NodeRef &Code) const {
    return replace(Code, [&](const NodeRef &N) -> NodeRef {
      if (N->is(Kind::Block) && !N->Flat)
        return block(mapChildren(N, [&](const NodeRef &Part) { return rewrite(Part); })->Children);
      if (N->is(Kind::Declare) && N->Var == Var)
        return eachMember(
            [&](std::size_t Index) { return declare(Parts[Index], partOf(N->child(0), Index)); },
            N->child(0));
      const NodeRef Copy = N->is(Kind::Evaluate) ? bare(N->child(0)) : nullptr;
      if (Copy && Copy->is(Kind::Assign, Op::None) && isPure(Copy->child(0)) &&
          (namedVariable(Copy->child(0)) == Var || loadedVariable(Copy->child(1)) == Var))
        return eachMember(
            [&](std::size_t Index) {
              return evaluate(
                  assign(memberOf(Copy->child(0), Index), partOf(Copy->child(1), Index)));
            },
            Copy->child(1));
      const NodeRef Own = N->is(Kind::Access) ? bare(N) : N;
      if (!Own->is(Kind::Member) || namedVariable(Own->child(0)) != Var)
        return nullptr;
      const auto Which =
          llvm::find_if(Var->Ty->Fields, [&](const Field &Each) { return Each.Name == Own->Text; });
      return name(Parts[Which - Var->Ty->Fields.begin()]);
    });
  }

private:
  /// Null, so that the struct stays, unless the value can be taken apart.
  NodeRef eachMember(llvm::function_ref<NodeRef(std::size_t)> Statement,
                     const NodeRef &Value) const {
    const NodeRef Whole = bare(Value);
    if (Whole && (!isPure(Whole) ||
                  !(Whole->is(Kind::Load) || (Whole->is(Kind::InitList) && !mentions(Whole, Var)))))
      return nullptr;
    Nodes Statements;
    for (std::size_t Index = 0; Index < Parts.size(); ++Index)
      Statements.push_back(Statement(Index));
    return sequence(std::move(Statements));
  }

  NodeRef memberOf(const NodeRef &Object, std::size_t Index) const {
    if (namedVariable(Object) == Var)
      return name(Parts[Index]);
    const NodeRef Element = accessIn(Object);
    const NodeRef Text =
        member(rewrite(Element ? Element->child(0) : Object), Var->Ty->Fields[Index]);
    // It keeps the whole struct's subscripts, and is not contiguous in any of them.
    Nodes Subscripts = Element ? subscriptsOf(Element) : Nodes();
    Subscripts.push_back(nullptr);
    return Element ? access(Text, Element->Accessed, Subscripts, localOf(Element)) : Text;
  }

  NodeRef partOf(const NodeRef &Value, std::size_t Index) const {
    const NodeRef Whole = bare(Value);
    if (!Whole || Whole->is(Kind::Load))
      return Whole ? load(memberOf(Whole->child(0), Index)) : nullptr;
    return Index < Whole->Children.size() && Whole->child(Index) ? rewrite(Whole->child(Index))
                                                                 : literal(0);
  }

  VariableRef Var;
  std::vector<VariableRef> Parts;
};

bool readsElement(const NodeRef &Code) {
  return find(Code, [](const NodeRef &N) { return N->is(Kind::Load) && accessIn(N->child(0)); }) !=
         nullptr;
}

} // namespace

NodeRef preparedForLanes(const Target &Loop, Nest &Whole) {
  NodeRef Body = Loop.Loop->body();
  for (const VariableRef &Var : footprintOf(Body).Declared)
    if (!Var->Ty->Fields.empty() && !Var->Reference && !Var->Escapes &&
        !obstacleToRename(Body, Var))
      if (const NodeRef Apart = Members(Var).rewrite(Body); !mentions(Apart, Var))
        Body = Apart;

  const Definitions Stable = stableLocals(Body, Whole.tree(), Whole.Facts);
  Definitions Inlined;
  forEach(Body, [&](const NodeRef &N) {
    const auto Local = N->is(Kind::Declare) ? Stable.find(N->Var) : Stable.end();
    if (Local == Stable.end())
      return;
    const Variables Used = footprintOf(Local->second).Read;
    const bool Follows = llvm::any_of(Used, [&](const VariableRef &Var) {
      return Var == Loop.Values.Counter || Inlined.contains(Var);
    });
    const bool FromData =
        readsElement(Local->second) || llvm::any_of(Used, [&](const VariableRef &Var) {
          return Stable.contains(Var) && !Inlined.contains(Var) &&
                 readsElement(expanded(Stable.at(Var), Stable)) &&
                 mentions(expanded(Stable.at(Var), Stable), Loop.Values.Counter);
        });
    const bool Address = N->Var->Reference || N->Var->Ty->is(TypeKind::Pointer);
    if (Address || (Follows && N->Var->Ty->isIntegral() && !FromData))
      Inlined.insert(*Local);
  });
  const NodeRef WithoutDeclarations = rewriteUp(Body, [&](const NodeRef &N) {
    if (N->is(Kind::Declare) && Inlined.contains(N->Var))
      return sequence({});
    return N->is(Kind::Block) && !N->Flat && !N->Spelled ? block(N->Children) : N;
  });
  return expanded(WithoutDeclarations, Inlined);
}

NodeRef withPartials(const Target &Loop, Nest &Whole, std::vector<Partial> &Found) {
  NodeRef Body = Loop.Loop->body();
  const Variables Own = footprintOf(Body).Declared;
  for (const VariableRef &Var : reassignedIn(Body)) {
    const bool Integer = Var->Ty->is(TypeKind::Integer) && Var->Ty->bits() >= 32;
    if (Own.contains(Var) || Var->Escapes ||
        !(Integer || (Var->Ty->is(TypeKind::Floating) && Whole.Ctx->Given.Reassociate)))
      continue;
    const TypeRef Ty =
        Integer ? Whole.Ctx->dialect().unsignedType(Var->Ty) : withConst(Var->Ty, false);
    Partial Sum{Var, newVariable(Var->Name + "_part", Ty), Op::None};
    const NodeRef Changed = replace(Body, [&](const NodeRef &N) -> NodeRef {
      const auto Update = N->isStatement() ? reductionOf(N) : std::nullopt;
      const Op Family = !Update                       ? Op::None
                        : Update->Operator == Op::Sub ? Op::Add
                                                      : Update->Operator;
      if (!Update || namedVariable(Update->Accumulator) != Var ||
          Update->Operand->Ty->Size > Ty->Size ||
          (Sum.Operator != Op::None && Sum.Operator != Family))
        return nullptr;
      Sum.Operator = Family;
      return evaluate(assign(name(Sum.Part), cast(Ty, Update->Operand), Update->Operator));
    });
    if (mentions(Changed, Var))
      continue;
    // Only -0.0 leaves every sum as it is.
    const NodeRef Identity = Sum.Operator == Op::BitAnd ? literal(maximumOf(*Ty), Ty)
                             : Sum.Operator == Op::Mul  ? literal(1)
                             : Integer                  ? literal(0)
                                                        : unary(Op::Negate, cast(Ty, literal(0)));
    Nodes Statements = {declare(Sum.Part, Identity)};
    llvm::append_range(Statements, Changed->Children);
    Body = block(std::move(Statements));
    Found.push_back(Sum);
  }
  return Body;
}

Lanes::Lanes(const Target &Loop)
    : Loop(Loop.Loop), Locals(footprintOf(Loop.Loop->body()).Declared) {
  spreadFrom(Loop.Values.Counter);
}

void Lanes::spreadFrom(const VariableRef &Var) {
  Varying.insert(Var);
  while (spread(Loop->body(), false)) {
  }
}

bool Lanes::varies(const NodeRef &Code) const {
  return find(Code, [&](const NodeRef &N) {
           if (N->Var && Varying.contains(N->Var))
             return true;
           return N->Spelled && llvm::any_of(Varying, [&](const VariableRef &Var) {
                    return !Var->Generated && llvm::is_contained(N->Spelled->Mentions, Var->Name);
                  });
         }) != nullptr;
}

bool Lanes::canShare(const NodeRef &Statement) const {
  if (!Statement->is(Kind::Loop))
    return Statement->is(Kind::Block) ||
           (Statement->is(Kind::If) && isPure(Statement->condition()));
  const Footprint Body = footprintOf(Statement->body());
  const auto Form = headerOf(Statement);
  return Form && Form->DeclaresCounter && Form->OtherIncrements.empty() && !Body.Break &&
         !Body.Continue && !varies(Statement->init()) && !varies(Statement->condition()) &&
         !varies(Statement->increment());
}

/// Marks the locals that the statement gives different values. Returns whether it found new ones.
bool Lanes::spread(const NodeRef &Statement, bool Diverged) {
  if (!Statement)
    return false;
  bool Grew = false;
  if (canShare(Statement) && !(Diverged && Statement->is(Kind::Loop))) {
    const bool Parts = Diverged || (Statement->is(Kind::If) && varies(Statement->condition()));
    const std::size_t First = Statement->is(Kind::Loop) ? 3 : Statement->is(Kind::If) ? 1 : 0;
    for (const NodeRef &Part : llvm::drop_begin(Statement->Children, First))
      Grew |= spread(Part, Parts);
    return Grew;
  }
  const bool Declares = Statement->is(Kind::Declare);
  const Footprint Own = footprintOf(Statement);
  const bool Differs = varies(Statement) || (Diverged && !Declares) || !Own.Stores.empty() ||
                       llvm::any_of(reassignedIn(Statement),
                                    [&](const VariableRef &Var) { return !Locals.contains(Var); });
  if (!Differs)
    return false;
  if (Declares)
    Grew |= Varying.insert(Statement->Var);
  for (const VariableRef &Var : reassignedIn(Statement))
    if (Locals.contains(Var) && !Own.Declared.contains(Var))
      Grew |= Varying.insert(Var);
  return Grew;
}

Path Lanes::unitOf(const Path &Position) const {
  NodeRef N = Loop;
  Path Unit;
  for (const unsigned Index : Position) {
    if (!Unit.empty() &&
        (!canShare(N) || (N->is(Kind::If) && (Index == 0 || varies(N->condition())))))
      break;
    N = N->child(Index);
    Unit.push_back(Index);
  }
  return Unit;
}

} // namespace loopwright::transform
