#include "ir/Substitute.h"

#include "ir/Build.h"
#include "ir/Fold.h"
#include "ir/Refusal.h"
#include "ir/Walk.h"
#include "ir/Written.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::ir {
namespace {

bool refersOutside(const NodeRef &N, const VariableRef &Var, const NodeSet &Arguments) {
  if (!N || Arguments.contains(N.get()))
    return false;
  return N->Var == Var || llvm::any_of(N->Children, [&](const NodeRef &Child) {
           return refersOutside(Child, Var, Arguments);
         });
}

/// Whether the node's own text refers to the variable in a way that cannot be changed.
bool holdsFast(const NodeRef &N, const VariableRef &Var) {
  if (!Var->Generated || Var->Borrowed) {
    if (N->Does.HiddenText || (N->Spelled && llvm::is_contained(N->Spelled->Mentions, Var->Name)))
      return true;
  }
  if (N->is(Kind::Macro))
    return !N->Expansion->Expandable && refersOutside(N->child(0), Var, argumentsOf(*N));
  if (!N->is(Kind::Opaque) || !N->Spelled)
    return false;
  for (std::size_t I = 0; I < N->Children.size(); ++I)
    if (!hasSlot(*N, static_cast<int>(I)) && refersOutside(N->child(I), Var, {}))
      return true;
  return false;
}

NodeRef findValueObstacle(const NodeRef &N, const VariableRef &Var, bool Loaded) {
  if (!N)
    return nullptr;
  if (holdsFast(N, Var) || (N->is(Kind::Name) && N->Var == Var && !Loaded) ||
      (N->is(Kind::Lambda) && mentions(N, Var)))
    return N;
  const bool Wraps = N->is(Kind::Paren) || N->is(Kind::Macro) || N->is(Kind::Access);
  for (const NodeRef &Child : N->Children)
    if (NodeRef Found = findValueObstacle(Child, Var, N->is(Kind::Load) || (Wraps && Loaded)))
      return Found;
  return nullptr;
}

/// The value in a form that has its type wherever it stands.
NodeRef selfContained(const NodeRef &Value) {
  if (!Value->is(Kind::Cast) || !Value->Implicit || !Value->Ty->isArithmetic())
    return Value;
  if (const auto Constant = constantValue(Value); Constant && isGeneratedLiteral(*written(Value)))
    return literal(*Constant, Value->Ty);
  return cast(Value->Ty, Value->child(0));
}

/// Overloads and references tell `i` from `i + 0`.
bool seesValueCategory(const Node &Parent) {
  return Parent.is(Kind::Opaque) || (Parent.is(Kind::Declare) && Parent.Var->Reference) ||
         (Parent.is(Kind::Call) && !Parent.Callee->Summary && Parent.Callee->Math.empty());
}

class Substituter {
public:
  explicit Substituter(const Substitution &With) : With(With) {}

  /// Arguments is set within a macro's own text, which must keep its shape.
  NodeRef visit(const NodeRef &N, const NodeSet *Arguments, bool MustStayValue) {
    if (!N)
      return nullptr;
    if (Arguments && Arguments->contains(N.get()))
      Arguments = nullptr;
    if (N->is(Kind::Load))
      if (const auto Value = With.Values.find(namedVariable(N->child(0)));
          Value != With.Values.end())
        return inPlaceOf(N->child(0), selfContained(Value->second), Arguments != nullptr);

    const NodeRef Result = renamed(visitChildren(N, Arguments, MustStayValue));
    if (Result == N || Arguments || With.Values.empty())
      return Result;
    const NodeRef Folded = foldOffsets(Result);
    const bool Converted = Folded->is(Kind::Cast) && Folded->Implicit;
    return Converted || (MustStayValue && bare(Folded)->is(Kind::Load)) ? Result : Folded;
  }

private:
  NodeRef visitChildren(const NodeRef &N, const NodeSet *Arguments, bool MustStayValue) {
    const NodeSet Own = N->is(Kind::Macro) ? argumentsOf(*N) : NodeSet();
    if (N->is(Kind::Macro) && !Arguments)
      Arguments = &Own;
    const bool Wraps = N->is(Kind::Paren) || N->is(Kind::Macro);
    Nodes Children;
    for (const NodeRef &Child : N->Children) {
      const bool Subscripts = N->is(Kind::Access) && !Children.empty();
      Children.push_back(visit(Child, Subscripts ? nullptr : Arguments,
                               Wraps ? MustStayValue : seesValueCategory(*N)));
    }
    return withChildrenInPlace(N, std::move(Children));
  }

  /// Keeps the macros around a name, and the parentheses that are part of one.
  static NodeRef inPlaceOf(const NodeRef &Lvalue, const NodeRef &Value, bool InMacro) {
    if (Lvalue->is(Kind::Name))
      return Value;
    const NodeRef Inner = inPlaceOf(Lvalue->child(0), Value, InMacro || Lvalue->is(Kind::Macro));
    const bool Stays = Lvalue->is(Kind::Macro) || (Lvalue->is(Kind::Paren) && InMacro);
    return Stays ? withChild(Lvalue, 0, Inner) : Inner;
  }

  NodeRef renamed(const NodeRef &N) const {
    const auto Rename = N->Var ? With.Renames.find(N->Var) : With.Renames.end();
    if (Rename == With.Renames.end())
      return N;
    Node Copy = *N;
    Copy.Var = Rename->second;
    if (N->is(Kind::Name))
      Copy.Ty = Copy.Var->Ty;
    const TypeRef &Was = N->Var->Ty;
    const bool Retyped =
        N->is(Kind::Declare) && (!sameType(Was, Copy.Var->Ty) || Was->Const != Copy.Var->Ty->Const);
    if (Retyped || !hasSlot(*N, Spelling::OwnName))
      Copy.Spelled = nullptr;
    return make(std::move(Copy));
  }

  const Substitution &With;
};

[[noreturn]] void refuseAt(const NodeRef &Obstacle, const Variable &Var) {
  const std::string Name = "'" + Var.Name + "'";
  if (Obstacle->is(Kind::Macro))
    refuse(Reason::InMacro, Obstacle, "a macro uses " + Name + " in a way that cannot be changed");
  if (Obstacle->Does.HiddenText)
    refuse(Reason::HiddenText, Obstacle, "text that the flags hide may use " + Name);
  if (Obstacle->is(Kind::Lambda))
    refuse(Reason::Shape, Obstacle, "a lambda captures " + Name);
  if (Obstacle->is(Kind::Name))
    refuse(Reason::Shape, Obstacle, Name + " is changed or needed as an object");
  refuse(Reason::Shape, Obstacle, Name + " is named in text that cannot be changed");
}

} // namespace

NodeRef obstacleToValue(const NodeRef &Root, const VariableRef &Var) {
  return findValueObstacle(Root, Var, false);
}

NodeRef obstacleToRename(const NodeRef &Root, const VariableRef &Var) {
  return find(Root, [&](const NodeRef &N) { return holdsFast(N, Var); });
}

NodeRef substitute(const NodeRef &Root, const Substitution &With) {
  // The maps are in the order of addresses; the refusal must not depend on it.
  NodeRef Obstacle;
  VariableRef Hindered;
  const auto Consider = [&](const NodeRef &Found, const VariableRef &Var) {
    if (Found && (!Hindered || Var->Name < Hindered->Name)) {
      Obstacle = Found;
      Hindered = Var;
    }
  };
  for (const auto &[Var, Value] : With.Values)
    Consider(obstacleToValue(Root, Var), Var);
  for (const auto &[Var, Other] : With.Renames) {
    const bool KeepsName = Other->Name == Var->Name && (Other->Borrowed || !Other->Generated);
    if (!KeepsName)
      Consider(obstacleToRename(Root, Var), Var);
  }
  if (Obstacle)
    refuseAt(Obstacle, *Hindered);
  return Substituter(With).visit(Root, nullptr, false);
}

} // namespace loopwright::ir
