// Turns `continue` into structure.
//
//   if (skip) continue;    =>   if (!skip) {
//   use(i);                       use(i);
//                               }
//
// It gives up on a `continue` in a macro or a `switch`, and where two paths that share the
// statements after an `if` would both need them.
#include "analysis/Footprint.h"
#include "ir/Build.h"
#include "ir/Walk.h"
#include "transform/Statements.h"
#include "transform/Tidy.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;

namespace {

/// Each `continue` adds a level, and compilers limit how deep blocks may nest.
constexpr unsigned MaxDepth = 16;

bool continues(const NodeRef &N) { return analysis::footprintOf(N).Continue != nullptr; }

NodeRef lower(const Nodes &Statements, unsigned Depth);

/// An arm of an `if`, followed by Rest and then by the end of the iteration.
NodeRef lowerArm(const NodeRef &Arm, const Nodes &Rest, unsigned Depth) {
  if (Rest.empty() && !continues(Arm))
    return Arm ? Arm : block({});
  Nodes Statements = contentsOf(Rest.empty() ? Arm : sequence({unbraced(Arm)}));
  llvm::append_range(Statements, Rest);
  return lower(Statements, Depth + 1);
}

NodeRef lowerIf(const NodeRef &If, const Nodes &Rest, unsigned Depth) {
  const NodeRef &OldThen = If->child(1);
  const NodeRef OldElse = If->Children.size() > 2 ? If->child(2) : nullptr;
  const bool ThenJumps = alwaysJumps(OldThen);
  // A discarded arm of `if constexpr` is not instantiated, as Rest was.
  if (!If->Text.empty() ||
      (!Rest.empty() && (If->Constant || !(ThenJumps || alwaysJumps(OldElse)))))
    return nullptr;
  const NodeRef Then = lowerArm(OldThen, ThenJumps ? Nodes{} : Rest, Depth);
  const NodeRef Else = lowerArm(OldElse, ThenJumps ? Rest : Nodes{}, Depth);
  if (!Then || !Else)
    return nullptr;
  if (isEmpty(Else))
    return withChildren(If, {If->condition(), Then, nullptr});
  if (!isEmpty(Then))
    return withChildren(If, {If->condition(), Then, Else});
  Nodes Merged = contentsOf(Then);
  llvm::append_range(Merged, contentsOf(Else));
  return withChildren(If, {negated(If->condition()), block(std::move(Merged)), nullptr});
}

/// A block that does what these last statements of an iteration do, or null.
NodeRef lower(const Nodes &Statements, unsigned Depth) {
  const auto First = llvm::find_if(Statements, continues);
  if (First == Statements.end())
    return block(Statements);
  if (Depth > MaxDepth)
    return nullptr;
  Nodes Result(Statements.begin(), First);
  Nodes Rest(First + 1, Statements.end());
  Nodes Comments;
  if (llvm::all_of(Rest, isEmpty))
    std::swap(Rest, Comments);

  NodeRef Lowered;
  if ((*First)->is(Kind::If))
    Lowered = lowerIf(*First, Rest, Depth);
  else if (Rest.empty() && (*First)->is(Kind::Continue))
    Lowered = sequence({});
  else if (Rest.empty() && (*First)->is(Kind::Block))
    Lowered = lower(contentsOf(*First), Depth + 1);
  if (!Lowered)
    return nullptr;
  Result.push_back(Lowered);
  llvm::append_range(Result, Comments);
  return block(std::move(Result));
}

} // namespace

NodeRef withoutContinue(const NodeRef &Body) {
  if (!continues(Body))
    return Body;
  if (holdsPreprocessorLine(Body))
    return nullptr;
  return lower(contentsOf(Body), 0);
}

} // namespace loopwright::transform
