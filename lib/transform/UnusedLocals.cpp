// Keeps a rewrite from causing "unused variable" and "set but not used" warnings.
//
//   { int edge = next(); y[i] = x[i]; }   =>   { (void)next(); y[i] = x[i]; }
//
// A local that cannot be taken out, as one declared by a macro, is marked with `(void)x;`.
#include "analysis/Footprint.h"
#include "analysis/Header.h"
#include "ir/Build.h"
#include "ir/Walk.h"
#include "transform/Statements.h"
#include "transform/Tidy.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;
using analysis::Variables;

namespace {

/// An assignment to a variable or a part of it, and the other operands that it evaluates.
struct Store {
  VariableRef Target;
  Nodes Operands;
};

std::optional<Store> storeOf(const NodeRef &Expression) {
  const NodeRef N = bare(Expression);
  if (!N->is(Kind::Assign) && !N->is(Kind::Step))
    return std::nullopt;
  Nodes Operands(N->Children.begin() + 1, N->Children.end());
  NodeRef Part = bare(N->child(0));
  while ((Part->is(Kind::Member) && !Part->Arrow && !Part->Irregular) ||
         (Part->is(Kind::Subscript) && Part->child(0)->Ty->is(TypeKind::Array))) {
    if (Part->is(Kind::Subscript))
      Operands.push_back(Part->child(1));
    Part = bare(Part->child(0));
  }
  if (!Part->is(Kind::Name) || Part->Var->Reference)
    return std::nullopt;
  return Store{Part->Var, std::move(Operands)};
}

/// The variables that a compiler counts as used.
void collectUses(const NodeRef &N, Variables &Used) {
  if (!N)
    return;
  if (N->is(Kind::Name))
    Used.insert(N->Var);
  for (std::size_t Index = 0; Index < N->Children.size(); ++Index) {
    const bool Discarded = N->is(Kind::Evaluate) ||
                           (N->is(Kind::Loop) && N->Loop->Form == LoopForm::For && Index == 2);
    if (!Discarded) {
      collectUses(N->child(Index), Used);
      continue;
    }
    for (const NodeRef &Part : analysis::operandsOf(N->child(Index), Op::Comma)) {
      const std::optional<Store> Stored = storeOf(Part);
      for (const NodeRef &Operand : Stored ? Stored->Operands : Nodes{Part})
        collectUses(Operand, Used);
    }
  }
}

Variables usesOf(const NodeRef &Root) {
  Variables Used;
  collectUses(Root, Used);
  return Used;
}

bool isRemovable(const NodeRef &Declaration) {
  const Variable &Var = *Declaration->Var;
  return !Declaration->Does.any() && !Var.Borrowed && !Var.Ty->Volatile &&
         (Var.Ty->Trivial || Var.Reference);
}

/// The code without the statements that only declare or set Var, but with their side effects.
NodeRef withoutVariable(const NodeRef &N, const VariableRef &Var) {
  if (!N || !N->isStatement() || N->is(Kind::Macro))
    return N;
  if (N->is(Kind::Declare) && N->Var == Var) {
    const NodeRef Value = N->Children.empty() ? nullptr : N->child(0);
    const bool Braced = Value && Value->is(Kind::InitList);
    return Braced && !analysis::isPure(Value) ? N : discard(Value);
  }
  if (N->is(Kind::Evaluate) && !N->Children.empty() && N->child(0)) {
    const std::optional<Store> Stored = storeOf(N->child(0));
    if (!Stored || Stored->Target != Var)
      return N;
    Nodes Effects;
    for (const NodeRef &Operand : Stored->Operands)
      Effects.push_back(discard(Operand));
    return sequence(std::move(Effects));
  }
  Nodes Children;
  for (const NodeRef &Child : N->Children) {
    const bool IsInit = N->is(Kind::Loop) && Child != N->body();
    const NodeRef Rest = IsInit ? Child : withoutVariable(Child, Var);
    Children.push_back(Rest == Child || N->is(Kind::Block) ? Rest : single(Rest));
  }
  if (!N->is(Kind::Block))
    return withChildren(N, std::move(Children));
  // Taking a declaration of several apart needs the names of their types.
  const bool Inseparable = N->Flat && N->Spelled && llvm::any_of(N->Children, [](const NodeRef &D) {
                             return D->is(Kind::Declare) && D->Var->Ty->Prefix.empty();
                           });
  return Inseparable ? N : withStatements(N, std::move(Children));
}

bool declares(const NodeRef &Root, const VariableRef &Var) {
  return find(Root, [&](const NodeRef &N) { return N->is(Kind::Declare) && N->Var == Var; }) !=
         nullptr;
}

NodeRef withUseMarked(const NodeRef &Block, const VariableRef &Var) {
  Nodes Statements = Block->Children;
  auto Place = llvm::find_if(Statements, [&](const NodeRef &N) { return declares(N, Var); });
  Place = std::find_if(Place + 1, Statements.end(),
                       [](const NodeRef &N) { return !N->Trailing && !N->is(Kind::Declare); });
  Statements.insert(Place, markUsed(Var));
  return withStatements(Block, std::move(Statements));
}

void collectDeclarations(const NodeRef &Block, Nodes &Found) {
  for (const NodeRef &N : Block->Children) {
    if (N && N->is(Kind::Declare))
      Found.push_back(N);
    else if (N && (N->is(Kind::Macro) || (N->is(Kind::Block) && N->Flat)))
      collectDeclarations(N, Found);
  }
}

/// Copies of a body share their variables, so each scope is judged by itself.
NodeRef dropFromScope(NodeRef Block, llvm::function_ref<bool(const VariableRef &)> WasNeeded) {
  Nodes Declarations;
  collectDeclarations(Block, Declarations);
  if (Declarations.empty())
    return Block;
  Variables Used = usesOf(Block);
  for (const NodeRef &Declaration : llvm::reverse(Declarations)) {
    const VariableRef &Var = Declaration->Var;
    if (Used.contains(Var) || !WasNeeded(Var) || !isRemovable(Declaration) || !declares(Block, Var))
      continue;
    const NodeRef Rest = withoutVariable(Block, Var);
    Block = mentions(Rest, Var) || declares(Rest, Var) ? withUseMarked(Block, Var) : Rest;
    Used = usesOf(Block);
  }
  return Block;
}

} // namespace

NodeRef dropUnusedLocals(const NodeRef &Root, const NodeRef &Original) {
  const Variables UsedBefore = usesOf(Original);
  const auto WasNeeded = [&](const VariableRef &Var) {
    return Var->Generated || UsedBefore.contains(Var);
  };
  NodeRef Result = Root;
  // Dropping a store may leave the variables of its value unused in turn.
  for (NodeRef Before; Before != Result;) {
    Before = Result;
    Result = rewriteUp(Result, [&](const NodeRef &N) {
      return N->is(Kind::Block) && !N->Flat ? dropFromScope(N, WasNeeded) : N;
    });
    if (Result->is(Kind::Block) && Result->Flat)
      Result = dropFromScope(Result, WasNeeded);
  }
  return Result;
}

NodeRef keepOuterLocalsUsed(const NodeRef &Root, const NodeRef &Original, const Scope *Around) {
  const NodeRef Loop = find(Original, [](const NodeRef &N) { return N->is(Kind::Loop); });
  const auto IsResult = [&](const VariableRef &Var) {
    return Around && Loop && mentions(Root, Var) && Around->isReadAfter(Var, Loop->Loop->Id);
  };
  const Variables Used = usesOf(Root);
  const Variables Inner = analysis::footprintOf(Original).Declared;
  Nodes Statements = {Root};
  for (const VariableRef &Var : usesOf(Original)) {
    const bool Borrowed = llvm::any_of(Used, [&](const VariableRef &Other) {
      return Other->Borrowed && Other->Name == Var->Name;
    });
    if (!Used.contains(Var) && !Inner.contains(Var) && !Borrowed && !Var->Ty->Volatile &&
        Var->Name != "this" && !IsResult(Var))
      Statements.push_back(markUsed(Var));
  }
  return Statements.size() == 1 ? Root : sequence(std::move(Statements));
}

} // namespace loopwright::transform
