// float sum;                       for (...) {
// for (...) {                 =>     float sum = 0;
//   sum = 0; ...                     ...
// }                                }
//
// A temporary that is declared outside a nest would tie all iterations together.
#include "transform/Canonical.h"

#include "ir/Build.h"
#include "ir/Substitute.h"
#include "ir/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;
using namespace analysis;

namespace {

/// The `x = e`, `x += e` or `x++` that the statement is, or null.
NodeRef updateOf(const NodeRef &Statement, const VariableRef &Var) {
  const NodeRef Top = Statement->is(Kind::Evaluate) ? bare(Statement->child(0)) : nullptr;
  return Top && (Top->is(Kind::Assign) || Top->is(Kind::Step)) &&
                 namedVariable(Top->child(0)) == Var
             ? Top
             : nullptr;
}

/// The value that the statement gives the variable regardless of its old one, or null.
NodeRef freshValue(const NodeRef &Statement, const VariableRef &Var) {
  const NodeRef Update = updateOf(Statement, Var);
  return Update && Update->is(Kind::Assign, Op::None) && !mentions(Update->child(1), Var)
             ? Update->child(1)
             : nullptr;
}

enum class FirstUse : std::uint8_t { None, Assigns, Reads };

FirstUse firstUse(const NodeRef &Code, const VariableRef &Var) {
  if (!Code || !mentions(Code, Var))
    return FirstUse::None;
  if (freshValue(Code, Var))
    return FirstUse::Assigns;
  const auto Of = [&](std::size_t Index) {
    return Index < Code->Children.size() ? firstUse(Code->child(Index), Var) : FirstUse::None;
  };
  if (Code->is(Kind::Block) || Code->is(Kind::Macro)) {
    bool MayJump = false;
    for (const NodeRef &Statement : Code->Children) {
      if (const FirstUse Use = firstUse(Statement, Var); Use != FirstUse::None)
        return Use == FirstUse::Assigns && MayJump ? FirstUse::None : Use;
      const Footprint Own = footprintOf(Statement);
      MayJump |= Own.Break || Own.Continue;
    }
    return FirstUse::None;
  }
  if (Code->is(Kind::If) && Of(0) == FirstUse::None)
    return Of(1) == Of(2)                              ? Of(1)
           : std::max(Of(1), Of(2)) == FirstUse::Reads ? FirstUse::Reads
                                                       : FirstUse::None;
  if (!Code->is(Kind::Loop))
    return FirstUse::Reads;
  if (Of(0) != FirstUse::None)
    return Of(0);
  return Of(1) != FirstUse::None || Of(2) != FirstUse::None || Of(3) == FirstUse::Reads
             ? FirstUse::Reads
             : FirstUse::None;
}

/// The statements of one life of the variable, with a local for it.
Nodes withStandIn(Nodes Life, const VariableRef &Var) {
  Variable Own = *cloneVariable(*Var, Var->Name);
  Own.MayBeUninitialized = false;
  const auto StandIn = std::make_shared<const Variable>(std::move(Own));
  const NodeRef First = freshValue(Life.front(), Var);
  if (First)
    Life.erase(Life.begin());
  for (NodeRef &Statement : Life)
    Statement = substitute(Statement, {.Renames = {{Var, StandIn}}});
  Life.insert(Life.begin(),
              declare(StandIn, First || !Var->Ty->isArithmetic() ? First : literal(0)));
  return Life;
}

/// Drops the stores to a local after which its block never reads it.
void dropLastStores(Nodes &Statements, std::size_t Declaration) {
  const VariableRef Var = Statements[Declaration]->Var;
  if (Var->Escapes || !Var->Ty->isScalar() || Var->Ty->Volatile)
    return;
  for (std::size_t Index = Statements.size(); Index-- > Declaration;) {
    if (Index != Declaration && !mentions(Statements[Index], Var))
      continue;
    const NodeRef Update =
        Index == Declaration ? Statements[Index] : updateOf(Statements[Index], Var);
    if (!Update || (Index == Declaration && !Var->Generated && Update->child(0)) ||
        (!Update->is(Kind::Step) && Update->Children.back() && !isPure(Update->Children.back())))
      return;
    Statements[Index] = sequence({});
  }
}

} // namespace

bool readsFirst(const NodeRef &Code, const VariableRef &Var) {
  return firstUse(Code, Var) == FirstUse::Reads;
}

NodeRef privatized(const NodeRef &Code, const VariableRef &Var) {
  if (!Code || !mentions(Code, Var))
    return Code;
  if (!Code->is(Kind::Block)) {
    const std::size_t Header = Code->is(Kind::Loop) ? 3 : 1;
    const bool InBodiesOnly =
        (Code->is(Kind::Loop) || Code->is(Kind::If)) &&
        llvm::none_of(llvm::ArrayRef(Code->Children).take_front(Header),
                      [&](const NodeRef &Part) { return mentions(Part, Var); });
    if (!InBodiesOnly)
      return sequence(withStandIn({Code}, Var));
    return mapChildren(Code, [&](const NodeRef &Part) { return privatized(Part, Var); });
  }
  Nodes Statements = Code->Children;
  std::size_t End = Statements.size();
  for (std::size_t Index = End; Index-- > 0;) {
    const Nodes Life(Statements.begin() + static_cast<std::ptrdiff_t>(Index),
                     Statements.begin() + static_cast<std::ptrdiff_t>(End));
    if (!mentions(Life.front(), Var) || readsFirst(block(Life), Var))
      continue;
    const bool Alone =
        llvm::none_of(llvm::drop_begin(Life), [&](const NodeRef &N) { return mentions(N, Var); });
    std::fill_n(Statements.begin() + static_cast<std::ptrdiff_t>(Index), Alone ? 1 : Life.size(),
                nullptr);
    Statements[Index] = Alone ? privatized(Life.front(), Var) : sequence(withStandIn(Life, Var));
    End = Index;
  }
  return block(std::move(Statements));
}

NodeRef withNarrowLocals(const NodeRef &Tree) {
  const auto ForBlocks = [](const NodeRef &Code, const auto &Change) {
    const auto Walk = [&](const auto &Self, const NodeRef &N) -> NodeRef {
      if (!N->is(Kind::Block) && !N->is(Kind::If) && !N->is(Kind::Loop))
        return N;
      const NodeRef Own = N->is(Kind::Block) && !N->Flat ? block(Change(N->Children)) : N;
      return mapChildren(Own, [&](const NodeRef &Part) { return Self(Self, Part); });
    };
    return Walk(Walk, Code);
  };
  const NodeRef Narrowed = ForBlocks(Tree, [](Nodes Statements) {
    for (std::size_t Index = Statements.size(); Index-- > 0;) {
      const NodeRef Own = Statements[Index];
      if (!Own->is(Kind::Declare) || Own->child(0) || Own->Var->Generated || Own->Var->Escapes ||
          !Own->Var->Ty->isScalar())
        continue;
      const NodeRef Rest = block(llvm::ArrayRef(Statements).drop_front(Index + 1).vec());
      if (readsFirst(Rest, Own->Var) || obstacleToRename(Rest, Own->Var))
        continue;
      Statements.resize(Index);
      llvm::append_range(Statements, privatized(Rest, Own->Var)->Children);
    }
    return Statements;
  });
  return ForBlocks(Narrowed, [](Nodes Statements) {
    for (std::size_t Index = Statements.size(); Index-- > 0;)
      if (Statements[Index]->is(Kind::Declare))
        dropLastStores(Statements, Index);
    return Statements;
  });
}

} // namespace loopwright::transform
