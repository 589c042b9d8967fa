#include "transform/Locals.h"

#include "analysis/Header.h"
#include "analysis/Site.h"
#include "ir/Build.h"
#include "ir/Refusal.h"
#include "ir/Substitute.h"
#include "ir/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;
using namespace analysis;

namespace {

void checkReplaceable(const NodeRef &Code, const VariableRef &Var) {
  if (const NodeRef Obstacle = obstacleToRename(Code, Var))
    refuse(Reason::InMacro, Obstacle,
           "'" + Var->Name + "' is named here in a way that cannot be rewritten");
}

std::string wishFor(const NodeRef &Value) {
  std::string Wish;
  forEach(Value, [&](const NodeRef &N) {
    const std::string Part = N->is(Kind::Name)     ? N->Var->Name
                             : N->is(Kind::Member) ? N->Text
                             : N->is(Kind::Call)   ? N->Callee->Name
                             : N->is(Kind::Size)   ? "size"
                             : N->is(Kind::Data)   ? "data"
                                                   : "";
    if (!Part.empty() && Part != "this" &&
        llvm::all_of(Part, [](char C) { return std::isalnum(C) || C == '_'; }))
      Wish = llvm::StringRef(Part).trim('_').str() + (Wish.empty() ? "" : "_") + Wish;
  });
  return Wish.empty() ? "value" : Wish;
}

} // namespace

Definitions stableLocals(const NodeRef &Code, const NodeRef &WholeTree, const Premises &Nest) {
  Variables Counters;
  forEach(WholeTree, [&](const NodeRef &N) {
    const auto Form = N->is(Kind::Loop) ? headerOf(N) : std::nullopt;
    if (Form && Form->DeclaresCounter && !reassignedIn(N->body()).contains(Form->Counter))
      Counters.insert(Form->Counter);
  });
  Definitions Found;
  Variables Unstable;
  forEach(Code, [&](const NodeRef &N) {
    if (!N->is(Kind::Declare))
      return;
    const bool Names = N->Var->Reference || (N->Var->Ty->isScalar() && !N->Var->Escapes);
    const bool Stable = Names && N->child(0) && !N->Does.any() &&
                        !Nest.Reassigned.contains(N->Var) && !N->child(0)->is(Kind::InitList) &&
                        Nest.isSteady(N->child(0), Counters) &&
                        (!N->Var->Reference || !bare(N->child(0))->is(Kind::Load));
    // The pieces of a split loop may each give one local another definition.
    if (!Stable || !sameMeaning(Found.try_emplace(N->Var, N->child(0)).first->second, N->child(0)))
      Unstable.insert(N->Var);
  });
  for (const VariableRef &Var : Unstable)
    Found.erase(Var);
  return Found;
}

NodeRef expanded(const NodeRef &Code, const Definitions &Locals) {
  NodeRef Result = Code;
  for (bool Changed = true; std::exchange(Changed, false);)
    for (const VariableRef &Var : footprintOf(Result).Read) {
      const auto Local = Locals.find(Var);
      if (Local == Locals.end())
        continue;
      checkReplaceable(Result, Var);
      if (Var->Reference)
        Result = replace(Result, [&](const NodeRef &N) {
          return N->is(Kind::Name) && N->Var == Var ? Local->second : nullptr;
        });
      else
        Result = substitute(Result, {.Values = {{Var, Local->second}}});
      Changed = true;
    }
  return Result;
}

NodeRef storedIn(const NodeRef &Code, const VariableRef &Var, const NodeRef &Lvalue) {
  checkReplaceable(Code, Var);
  return rewriteUp(Code, [&](const NodeRef &N) {
    if (N->is(Kind::Declare) && N->Var == Var)
      return N->child(0) ? evaluate(assign(Lvalue, N->child(0))) : sequence({});
    return N->is(Kind::Name) && N->Var == Var ? Lvalue : N;
  });
}

NodeRef withInvariantsInLocals(const NodeRef &Code, Premises &Guarded) {
  const Site Entry{&Guarded};
  std::map<NodeRef, VariableRef, ByMeaning> Kept;
  Nodes Statements;
  const auto Local = [&](const NodeRef &Value) -> NodeRef {
    const auto Needed = Guarded.conditionsToEvaluate(Value);
    if (!Needed || Value->Ty->Prefix.empty() ||
        !llvm::all_of(*Needed, [&](const Poly &P) { return Entry.implies(P); }))
      return nullptr;
    VariableRef &Var = Kept[Value];
    if (!Var) {
      Var = newVariable(wishFor(Value), withConst(Value->Ty, true));
      Statements.push_back(declare(Var, Value));
    }
    return read(Var);
  };
  const auto Rewrite = [&](const auto &Self, const NodeRef &Part) -> NodeRef {
    return replace(Part, [&](const NodeRef &N) -> NodeRef {
      if (N->is(Kind::Macro) || N->is(Kind::Lambda) || (N->is(Kind::Opaque) && !N->Synthetic))
        return N;
      const NodeRef Object = objectReadBy(N);
      if (Object && N->is(Kind::Subscript) && !N->Checked) {
        const NodeRef Data =
            Local(make({.Is = Kind::Data, .Ty = pointerTo(N->Ty), .Children = {Object}}));
        return Data ? subscript(Data, Self(Self, N->child(1))) : nullptr;
      }
      const bool Getter =
          N->is(Kind::Call) && N->Callee->Summary && bareValue(N->Callee->Summary)->is(Kind::Load);
      const bool Loads = Object && isInMemory(Object) && !Object->Ty->Const;
      const bool Asks = N->is(Kind::Size) || (Object && !N->is(Kind::Subscript) &&
                                              !namedVariable(Object) && isInMemory(Object));
      return (Getter || Loads || Asks) && !N->is(Kind::Subscript) && N->Ty->isScalar() ? Local(N)
                                                                                       : nullptr;
    });
  };
  const NodeRef Body = Rewrite(Rewrite, Code);
  llvm::append_range(Statements, Body->Children);
  return block(std::move(Statements));
}

} // namespace loopwright::transform
