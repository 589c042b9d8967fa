// A counter whose address is taken may change in any call. Two common ways to take it are
// harmless, and a variable of the loop's own header has no others outside the loop:
// `list.push_back(i)` only reads it, and a lambda's body shows what it does with a capture.
#include "ir/Build.h"
#include "ir/Substitute.h"
#include "ir/Walk.h"
#include "transform/PlainLoop.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;

namespace {

bool onlyCopiesArguments(const NodeRef &N) {
  const std::initializer_list<llvm::StringRef> Names = {
      "push_back", "push_front", "push", "insert", "count", "contains", "find", "at", "operator[]"};
  return N->is(Kind::Call) && N->child(0) && llvm::is_contained(Names, N->Callee->Name) &&
         !N->Callee->Summary && llvm::StringRef(N->child(0)->Ty->Canonical).starts_with("std::");
}

NodeRef withArgumentsLoaded(const NodeRef &Code, const VariableRef &Var) {
  return rewriteUp(Code, [&](const NodeRef &N) {
    if (!onlyCopiesArguments(N))
      return N;
    return mapChildren(N, [&](const NodeRef &Argument) {
      return Argument->is(Kind::Name) && Argument->Var == Var ? load(Argument) : Argument;
    });
  });
}

bool isLent(const NodeRef &Code, const VariableRef &Var) {
  return find(Code, [&](const NodeRef &N) {
           // In C++ an assignment gives the variable again.
           const auto IsObject = [&](const NodeRef &Child) {
             const NodeRef Part = bare(Child);
             const bool Stores =
                 Part && (Part->is(Kind::Assign) || Part->is(Kind::Step)) && !Part->Postfix;
             return namedVariable(Stores ? Part->child(0) : Part) == Var;
           };
           const bool Keeps = analysis::showsUseOfCaptures(N) ||
                              llvm::is_contained({Kind::Load, Kind::Assign, Kind::Step, Kind::Paren,
                                                  Kind::Macro, Kind::Evaluate},
                                                 N->Is);
           return N->Does.HiddenText || (!Keeps && llvm::any_of(N->Children, IsObject));
         }) != nullptr;
}

} // namespace

void privatizeCounters(PlainLoop &Loop) {
  for (const VariableRef &Var : analysis::footprintOf(Loop.Init).Declared) {
    if (!Var->Escapes || Var->Reference || Var->Generated || !Var->Ty->isScalar())
      continue;
    PlainLoop Candidate = Loop;
    Candidate.Body = withArgumentsLoaded(Loop.Body, Var);
    if (isLent(sequence({Loop.Init, Candidate.trip()}), Var))
      continue;
    Variable Private = *Var;
    Private.Escapes = false;
    const Substitution With = {.Renames = {{Var, std::make_shared<const Variable>(Private)}}};
    for (NodeRef *Part :
         {&Candidate.Init, &Candidate.Condition, &Candidate.Increment, &Candidate.Body})
      *Part = substitute(*Part, With);
    Loop = std::move(Candidate);
  }
}

} // namespace loopwright::transform
