// for (j = 0; j < n; j++) {            for (j = 0; j < n; j++) c[j] = 0;
//   float sum = 0;                     for (j = 0; j < n; j++)
//   for (k = 0; k < m; k++)      =>      for (k = 0; k < m; k++)
//     sum += a[k][j];                      c[j] += a[k][j];
//   c[j] = sum;
// }
//
// A local that two loops share is computed again, lives in the element that finally receives it,
// or gets a buffer, for which a long loop is cut into strips.
#include "transform/Reorder.h"

#include "ir/Build.h"
#include "ir/Substitute.h"
#include "ir/Walk.h"
#include "transform/Buffer.h"
#include "transform/Locals.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace loopwright::transform {

using namespace ir;
using namespace analysis;

namespace {

constexpr unsigned StripLength = 256;
/// For comments, which go with the statement beside them, and for locals that are computed again.
constexpr int Shared = -1;

/// For each statement of the body, the number of the loop that it goes to.
using Groups = std::vector<int>;

class Distribution {
public:
  Distribution(Nest &Whole, const Target &Loop)
      : Whole(Whole), Loop(Loop), Body(Loop.Loop->body()->Children),
        Stable(stableLocals(Loop.Loop->body(), Whole.tree(), Whole.Facts)) {
    // A local that is computed from an accumulator is not computed again.
    for (const NodeRef &N : Body)
      if (N->is(Kind::Declare) &&
          llvm::any_of(footprintOf(N->child(0)).Read, [&](const VariableRef &Var) {
            return !Stable.contains(Var) && declaration(Var).has_value();
          }))
        Stable.erase(N->Var);
  }

  Groups around(unsigned Statement) const {
    Groups Result;
    for (std::size_t Index = 0; Index < Body.size(); ++Index)
      Result.push_back(isShared(Index)      ? Shared
                       : Index < Statement  ? 0
                       : Index == Statement ? 1
                                            : 2);
    return Result;
  }

  /// As many groups as the dependences allow, in an order that they allow.
  Groups finest(bool KeepsLocalsTogether) const {
    const std::size_t Count = Body.size();
    std::vector<std::vector<bool>> Precedes(Count, std::vector<bool>(Count));
    const Dependences Order = Whole.dependences(Loop);
    for (const Reference &A : Order.references())
      for (const Reference &B : Order.references())
        if (!A.Loops.empty() && !B.Loops.empty() && A.Position[1] != B.Position[1] &&
            !Precedes[A.Position[1]][B.Position[1]])
          Precedes[A.Position[1]][B.Position[1]] = Order.conflict(
              A, B, atLeastZero(Order.ahead(A, 0) - (A.Position[1] < B.Position[1] ? 0 : 1)));
    for (std::size_t Own = 0; Own < Count; ++Own) {
      if (!Body[Own]->is(Kind::Declare) || isShared(Own))
        continue;
      for (std::size_t Last = Own, Next = Own + 1; Next < Count; ++Next)
        if (mentions(Body[Next], Body[Own]->Var)) {
          Precedes[Last][Next] = true;
          Precedes[Next][Last] = Precedes[Next][Last] || KeepsLocalsTogether;
          Last = Next;
        }
    }
    for (std::size_t Via = 0; Via < Count; ++Via)
      for (std::size_t From = 0; From < Count; ++From)
        for (std::size_t To = 0; To < Count; ++To)
          Precedes[From][To] = Precedes[From][To] || (Precedes[From][Via] && Precedes[Via][To]);

    Groups Result(Count, Shared);
    const auto Waits = [&](std::size_t Index) {
      return !isShared(Index) && Result[Index] == Shared;
    };
    const auto All = llvm::seq<std::size_t>(0, Count);
    for (int Group = 0;; ++Group) {
      const auto Next = llvm::find_if(All, [&](std::size_t Own) {
        return Waits(Own) && llvm::none_of(All, [&](std::size_t Other) {
                 return Waits(Other) && Precedes[Other][Own] && !Precedes[Own][Other];
               });
      });
      if (Next == All.end())
        return Result;
      for (const std::size_t First = *Next; const std::size_t Own : All)
        if (Own == First || (Waits(Own) && Precedes[First][Own] && Precedes[Own][First]))
          Result[Own] = Group;
    }
  }

  void apply(const Groups &Parts) {
    Nodes Buffers;
    for (std::size_t Index = 0; Index < Body.size(); ++Index) {
      const VariableRef Var =
          Body[Index]->is(Kind::Declare) && !isShared(Index) ? Body[Index]->Var : nullptr;
      const bool Crosses =
          Var && llvm::any_of(llvm::seq(Index, Body.size()), [&](std::size_t Other) {
            return Parts[Other] != Parts[Index] && mentions(Body[Other], Var);
          });
      if (!Crosses || keepInDestination(Var))
        continue;
      if (!Loop.Values.maxTrips() || *Loop.Values.maxTrips() > 4 * StripLength)
        return applyInStrips(Parts);
      Buffers.push_back(keepInBuffer(Index));
    }
    check(Parts);
    for (int Group = 0; Group <= std::ranges::max(Parts); ++Group)
      if (const NodeRef Own = bodyOf(Parts, Group))
        Buffers.push_back(withBody(Loop.Loop, Own));
    Whole.replace(Loop.Position, sequence(std::move(Buffers)));
  }

  void check(const Groups &Parts) const {
    const Dependences Order = Whole.dependences(Loop);
    Order.preserve(
        [&](const Reference &A, const Reference &B) {
          const bool InBody = !A.Loops.empty() && !B.Loops.empty();
          return InBody && Parts[A.Position[1]] > Parts[B.Position[1]] &&
                         Parts[B.Position[1]] != Shared
                     ? atLeastZero(Order.ahead(A, 0) - 1)
                     : never();
        },
        "distributing " + Loop.quotedName());
  }

private:
  bool isShared(std::size_t Index) const {
    return Body[Index]->is(Kind::Trivia) ||
           (Body[Index]->is(Kind::Declare) && Stable.contains(Body[Index]->Var));
  }

  std::optional<std::size_t> declaration(const VariableRef &Var) const {
    const auto Found = llvm::find_if(
        Body, [&](const NodeRef &N) { return N->is(Kind::Declare) && N->Var == Var; });
    return Found == Body.end() ? std::nullopt : std::optional(Found - Body.begin());
  }

  void applyInStrips(const Groups &Parts) const {
    stripMine(Whole, Loop, StripLength, Loop.Values.First);
    Path Inner = Loop.Position;
    Inner.insert(Inner.end(), {3, 0});
    Distribution(Whole, Whole.target(Inner)).apply(Parts);
  }

  /// Uses `c[j]` for the local in `...; c[j] = sum;`, if nothing else in the loop touches it.
  bool keepInDestination(const VariableRef &Var) {
    const auto Last =
        llvm::find_if(llvm::reverse(Body), [&](const NodeRef &N) { return mentions(N, Var); });
    const NodeRef Copy = (*Last)->is(Kind::Evaluate) ? bare((*Last)->child(0)) : nullptr;
    const NodeRef Element =
        Copy && Copy->is(Kind::Assign, Op::None) ? accessIn(Copy->child(0)) : nullptr;
    if (!Element || Var->Escapes || loadedVariable(Copy->child(1)) != Var ||
        !sameType(Var->Ty, Element->Ty) || !Var->Ty->isScalar())
      return false;
    const Dependences Order = Whole.dependences(Loop);
    const auto Store = llvm::find_if(Order.references(),
                                     [&](const Reference &Each) { return Each.Lvalue == Element; });
    if (Store == Order.references().end() ||
        llvm::any_of(Order.references(), [&](const Reference &Other) {
          return Order.conflict(
              *Store, Other, &Other == &*Store ? atLeastZero(Order.ahead(Other, 0) - 1) : always());
        }))
      return false;
    const NodeRef Place = expanded(Element, Stable);
    if (!Whole.Facts.isSteady(Place, Loop.inside().counters()) ||
        llvm::any_of(footprintOf(Place).Read,
                     [&](const VariableRef &Used) { return declaration(Used).has_value(); }))
      return false;
    *Last = sequence({});
    for (NodeRef &N : Body)
      N = storedIn(N, Var, Place);
    return true;
  }

  NodeRef keepInBuffer(std::size_t Index) {
    const NodeRef Declaration = Body[Index];
    const VariableRef Var = Declaration->Var;
    const bool IsBuffer = Declaration->Text == "buffer";
    if (!IsBuffer &&
        (!Var->Ty->isScalar() || Var->Reference || Var->Escapes || Var->Ty->Prefix.empty()))
      refuse(Reason::Shape, Declaration,
             "'" + Var->Name + "' would have to outlive its iteration, and is not a plain scalar");
    const Buffer Values(IsBuffer ? Var->Name : Var->Name + "_tile", Var->Ty,
                        {*Loop.Values.maxTrips()});
    const Poly Iteration = Loop.Values.iteration();
    if (IsBuffer)
      Body[Index] = sequence({});
    for (NodeRef &N : Body)
      N = !IsBuffer ? storedIn(N, Var, Values.element({Iteration}))
                    : replace(N, [&](const NodeRef &Part) -> NodeRef {
                        if (!Part->is(Kind::Access) || localOf(Part) != Var)
                          return nullptr;
                        Nodes Subscripts = subscriptsOf(Part);
                        Subscripts.insert(Subscripts.begin(), Iteration.toNode());
                        return Values.marked(storedIn(Part->child(0), Var, Values.row({Iteration})),
                                             Subscripts);
                      });
    return Values.declaration();
  }

  NodeRef bodyOf(const Groups &Parts, int Group) const {
    Nodes Statements;
    int Beside = Shared;
    for (std::size_t Index = Body.size(); Index-- > 0;) {
      const NodeRef &N = Body[Index];
      Beside = Parts[Index] == Shared ? Beside : Parts[Index];
      const bool Needed = N->is(Kind::Trivia)
                              ? (N->Trailing && Index > 0 ? Parts[Index - 1] : Beside) == Group
                          : Parts[Index] == Shared ? mentions(block(Statements), N->Var)
                                                   : Parts[Index] == Group;
      if (Needed)
        Statements.insert(Statements.begin(), N);
    }
    const NodeRef Own = block(Statements);
    return llvm::all_of(Own->Children, [](const NodeRef &N) { return N->is(Kind::Trivia); })
               ? nullptr
               : Own;
  }

  Nest &Whole;
  const Target &Loop;
  Nodes Body;
  Definitions Stable;
};

} // namespace

void distribute(Nest &Whole, const Target &Loop) {
  Distribution Parts(Whole, Loop);
  const Nodes &Body = Loop.Loop->body()->Children;
  const bool Imperfect = llvm::any_of(Body, [](const NodeRef &N) { return N->is(Kind::Loop); });
  for (const bool KeepsLocalsTogether : {!Imperfect, false})
    if (const Groups Found = Parts.finest(KeepsLocalsTogether);
        !Found.empty() && std::ranges::max(Found) > 0)
      return Parts.apply(Found);
  // There is a cycle, or one statement. A guard may rule the cycle out; else this names it.
  Groups Each = Parts.around(0);
  int Count = 0;
  for (int &Group : Each)
    Group = Group == Shared ? Shared : Count++;
  if (Count < 2)
    refuse(Reason::Shape, Loop.Loop,
           "the body of " + Loop.quotedName() + " has only one statement");
  Parts.apply(Each);
}

void isolate(Nest &Whole, const Target &Loop, unsigned Statement) {
  Distribution Parts(Whole, Loop);
  Parts.apply(Parts.around(Statement));
}

} // namespace loopwright::transform
