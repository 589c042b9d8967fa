#include "transform/IteratorLoop.h"

#include "ir/Build.h"
#include "ir/Walk.h"
#include "transform/Statements.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;
using analysis::footprintOf;

namespace {

bool isRandomAccess(const TypeRef &Ty) {
  llvm::StringRef Name = Ty->Canonical;
  Name.consume_front("std::reverse_iterator<");
  return llvm::is_contained<std::initializer_list<llvm::StringRef>>(
      {"__gnu_cxx::__normal_iterator", "std::__wrap_iter", "std::_Deque_iterator",
       "std::__deque_iterator"},
      Name.split('<').first);
}

/// The operands of a call of one of these functions; empty for any other node.
Nodes operandsOfCall(const NodeRef &N, std::initializer_list<llvm::StringRef> Names) {
  Nodes Operands;
  if (N->is(Kind::Call) && llvm::is_contained(Names, N->Callee->Name))
    llvm::copy_if(N->Children, std::back_inserter(Operands),
                  [](const NodeRef &Child) { return Child != nullptr; });
  return Operands;
}

/// The body without the names of iterators that it only looks through. For analysis only.
NodeRef withoutLooks(const NodeRef &Body) {
  return rewriteUp(Body, [](const NodeRef &N) {
    if (operandsOfCall(N, {"operator*", "operator->", "operator[]", "operator+", "operator-",
                           "operator==", "operator!=", "operator<"})
            .empty() ||
        N->Callee->Does.WritesMemory)
      return N;
    return mapChildren(N, [](const NodeRef &Operand) {
      const bool Looks = namedVariable(Operand) && isRandomAccess(Operand->Ty);
      return Looks ? name(newVariable("iterator", Operand->Ty)) : Operand;
    });
  });
}

class Stability {
public:
  Stability(const PlainLoop &Loop, const Dialect &Language)
      : Body(footprintOf(withoutLooks(Loop.Body))), Own(footprintOf(Loop.Init).Declared),
        Language(Language) {}

  /// Of an iterator variable, or of a container's `end()`.
  bool holds(const NodeRef &Operand) const {
    NodeRef N = bareValue(Operand);
    // A temporary has a node of its own.
    if (N->is(Kind::Opaque) && N->Children.size() == 1 && !N->Does.any())
      N = bareValue(N->child(0));
    if (const VariableRef Var = N->is(Kind::Load) ? namedVariable(N->child(0)) : namedVariable(N))
      return !Body.Written.contains(Var) &&
             (((Own.contains(Var) && !Var->Reference) || !Var->Escapes) || sparesLibraryObjects(N));
    const Nodes Object = operandsOfCall(N, {"end", "cend", "rend", "crend"});
    const auto Varies = [&](const NodeRef &Part) {
      return (Part->is(Kind::Name) && Body.Written.contains(Part->Var)) ||
             (Part != N &&
              (Part->is(Kind::Load) || Part->is(Kind::Call) || Part->is(Kind::Opaque)) &&
              !analysis::isInvariant(Part, Body, Language));
    };
    return Object.size() == 1 && !find(N, Varies) && sparesLibraryObjects(N);
  }

private:
  /// What cannot change the size of an unknown container cannot change its ends or an iterator.
  bool sparesLibraryObjects(const NodeRef &Like) const {
    const NodeRef Anywhere = unary(Op::Dereference, read(newVariable("any", pointerTo(Like->Ty))));
    return analysis::isInvariant(make({.Is = Kind::Size, .Ty = intType(), .Children = {Anywhere}}),
                                 Body, Language);
  }

  analysis::Footprint Body;
  analysis::Variables Own;
  const Dialect &Language;
};

} // namespace

NodeRef iteratorWillPass(const PlainLoop &Loop, unsigned Passes, const Dialect &Language) {
  if (!Loop.TestsFirst || !Loop.Condition || !Loop.Increment || Loop.Trip.Does.HiddenText ||
      asWritten(Loop.Condition)->is(Kind::Macro) || !analysis::isPure(Loop.Condition))
    return nullptr;
  const Nodes Sides = operandsOfCall(bareValue(Loop.Condition), {"operator!=", "operator<"});
  const Nodes Stepped = operandsOfCall(bareValue(Loop.Increment), {"operator++"});
  if (Sides.size() != 2 || Stepped.empty() || !namedVariable(Stepped[0]) ||
      namedVariable(Stepped[0]) != namedVariable(Sides[0]) ||
      mentions(Sides[1], namedVariable(Sides[0])))
    return nullptr;
  const Stability Stable(Loop, Language);
  if (!llvm::all_of(Sides,
                    [&](const NodeRef &N) { return isRandomAccess(N->Ty) && Stable.holds(N); }))
    return nullptr;
  Node Test = *pattern(boolType(), "$1 - $0 >= " + toString(Passes), Sides, {.ReadsMemory = true});
  Test.Primary = false;
  return make(std::move(Test));
}

} // namespace loopwright::transform
