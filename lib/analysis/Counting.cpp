// Shows that a loop's header means a range of mathematical integers.
#include "analysis/Evaluate.h"

#include "analysis/Header.h"
#include "emit/Print.h"
#include "ir/Refusal.h"
#include "ir/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::analysis {

using namespace ir;

namespace {

[[noreturn]] void notCounted(const NodeRef &At, const std::string &Why) {
  refuse(Reason::NotCounted, At, Why);
}

Header checkedHeader(const NodeRef &Loop, const Premises &Nest) {
  const auto Found = headerOf(Loop);
  if (!Found)
    notCounted(Loop, "this is not a 'for' loop that steps a counter towards a bound");
  const std::string Name = "'" + Found->Counter->Name + "'";
  if (!Found->Counter->Ty->is(TypeKind::Integer) || Found->Counter->Ty->Volatile)
    notCounted(Loop, "the counter " + Name + " is not a plain integer");
  if (!Found->Step || *Found->Step == 0)
    notCounted(Loop->increment(), "the step of " + Name + " is not a constant");
  const Footprint Body = footprintOf(Loop->body());
  bool Changes = Body.Written.contains(Found->Counter);
  for (const NodeRef &Other : Found->OtherIncrements)
    Changes |= footprintOf(Other).Written.contains(Found->Counter);
  if (Changes)
    notCounted(Loop, "the body may change the counter " + Name);
  if (Found->Counter->Escapes)
    notCounted(Loop, "the counter " + Name + " can be reached through a pointer or reference");
  if (Nest.HasLabels && find(Loop, [](const NodeRef &N) { return !N->Unique.empty(); }))
    notCounted(Loop, "a jump may enter the loop");
  return *Found;
}

/// The first value at which one of the loop's tests fails.
Poly limitOf(const Comparison &Test, Range Values, const Site &Inside, std::vector<Poly> &Needs) {
  const Value Left = valueOf(Test.Left, Inside, Names::Keep);
  const Value Right = valueOf(Test.Right, Inside, Names::Keep);
  const Poly Difference = Right.Is - Left.Is;
  const auto Slope = Difference.coefficientOf(Values.Counter);
  if (Difference.anyLeaf(isUnknown))
    notCounted(Test.Right, "the loop may change its bound '" + emit::describe(Test.Right) + "'");
  if (Slope != Poly(1) && Slope != Poly(-1))
    notCounted(Test.Left, "the loop's test does not compare its counter with a bound");
  Values.Limit = Values.counter() - Difference * *Slope;
  if (Test.Operator == Op::NotEqual) {
    const Poly Distance = Values.distance(Values.First, Values.Limit);
    Needs.push_back(Distance);
    Needs.push_back(floorDiv(Distance, Values.stride()) * Values.stride() - Distance);
  } else {
    const bool Below = Test.Operator == Op::Less || Test.Operator == Op::LessEqual;
    if ((Below == (*Slope == Poly(-1))) != (Values.Step > 0))
      notCounted(Test.Left, "the counter moves away from its bound");
    if (Test.Operator == Op::LessEqual || Test.Operator == Op::GreaterEqual)
      Values.Limit += Values.direction();
  }
  for (const Poly &Need : llvm::concat<const Poly>(Left.Needs, Right.Needs))
    for (const Poly &End : {Values.First, Values.exit()})
      Needs.push_back(Need.with(Values.Counter, End));
  return Values.Limit;
}

} // namespace

Counting countingOf(const NodeRef &Loop, const Site &Before) {
  const Header Form = checkedHeader(Loop, *Before.Nest);
  const Type &Ty = *Form.Counter->Ty;
  Site Inside = Before;
  const auto Known = Before.Integers.find(Form.Counter);
  const bool Continues = !Loop->init() && Known != Before.Integers.end() && !Known->second.Modular;
  for (const NodeRef &Other : Form.OtherInits)
    for (const VariableRef &Var : footprintOf(Other).Written)
      Inside.Integers.erase(Var);
  if (!Form.Start && !Continues)
    notCounted(Loop, "the header does not give the counter its first value");
  const Value Start = Form.Start ? valueOf(Form.Start, Inside, Names::Keep) : Known->second;
  if (Start.Is.anyLeaf(isUnknown))
    notCounted(Form.Start, "the loop's start is not a value that stays the same");

  for (const VariableRef &Var : reassignedIn(Loop))
    Inside.Integers.erase(Var);
  Inside.Integers[Form.Counter] = {Poly::of(Form.Counter)};
  Range Values{Form.Counter, Start.Is, 0, *Form.Step, Loop->Loop->Independent};
  std::vector<Poly> Needs = Start.Needs;
  Values.Limit = limitOf({Form.Tested, Form.Comparison, Form.Bound}, Values, Inside, Needs);
  for (const NodeRef &Other : Form.OtherConditions) {
    const auto Test = comparisonOf(Other);
    if (!Test || !Test->Left->Ty->isIntegral())
      notCounted(Other, "the loop's test has a part that does not bound the counter");
    Values.Limit = Values.earlier(Values.Limit, limitOf(*Test, Values, Inside, Needs));
  }

  const Poly ExitFits =
      Values.distance(Values.exit(), Values.Step > 0 ? maximumOf(Ty) : minimumOf(Ty));
  const bool Generated = Form.Bound->Ty->is(TypeKind::Exact);
  if (!Generated && (Ty.Wraps || Ty.bits() < 32))
    Needs.push_back(ExitFits);
  if (!Generated && !Before.requireAll(Needs))
    notCounted(Loop, "the counter '" + Form.Counter->Name + "' or its bound may wrap around");
  return {Values, Form.DeclaresCounter, ExitFits};
}

std::optional<Range> rangeOf(const NodeRef &Loop, const Site &Before) {
  try {
    return countingOf(Loop, Before).Values;
  } catch (const Refusal &) {
    return std::nullopt;
  }
}

} // namespace loopwright::analysis
