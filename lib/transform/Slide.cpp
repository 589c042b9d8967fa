// for (j = 1; j < n; j++)              double a_last = a[0];
//   a[j] = a[j - 1] * c + b[j];   =>   for (j = 1; j < n; j++) {
//                                        double a_j = a_last * c + b[j]; a[j] = a_j; a_last = a_j;
//                                      }
//
// An element that the last trip loaded or stored stays in a local. This is done only in a loop with
// such a recurrence: without one, compilers vectorise the window's loads, which gains more.
#include "transform/Reorder.h"

#include "ir/Build.h"
#include "ir/Substitute.h"
#include "ir/Walk.h"
#include "transform/Locals.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;
using namespace analysis;

namespace {

/// The accesses of one trip to one element, in their order.
struct Element {
  std::vector<const Reference *> Uses;
  /// The element of the last trip that is this one.
  const Element *Before = nullptr;
  VariableRef Local = {};

  const Reference &first() const { return *Uses.front(); }
};

class Window {
public:
  Window(Nest &Whole, const NodeRef &Loop, const Range &Values, Site Before)
      : Whole(Whole), Loop(Loop), Values(Values), Order(Loop, certain(std::move(Before)), false) {
    for (const Reference &Each : Order.references()) {
      if (!isPlain(Each))
        continue;
      const auto Same = llvm::find_if(Elements, [&](const Element &Known) {
        return Known.first().Object == Each.Object && Known.first().Subscripts == Each.Subscripts;
      });
      (Same == Elements.end() ? Elements.emplace_back() : *Same).Uses.push_back(&Each);
    }
    llvm::erase_if(Elements, [&](const Element &Own) { return !isAlone(Own); });
    for (Element &Own : Elements)
      for (const Element &Other : Elements)
        if (&Own != &Other && isReadFirst(Own) && follows(Own.first(), Other.first()))
          Own.Before = &Other;
  }

  bool hasRecurrence() const {
    return llvm::any_of(Elements,
                        [](const Element &Own) { return Own.Before && isWritten(*Own.Before); });
  }

  NodeRef rewritten() {
    const Definitions Stable = stableLocals(Loop->body(), Whole.tree(), Whole.Facts);
    Nodes Statements;
    std::vector<Nodes> Body;
    for (const NodeRef &N : Loop->body()->Children)
      Body.push_back({N});
    for (Element &Own : Elements) {
      if (!Own.Before &&
          llvm::none_of(Elements, [&](const Element &Next) { return Next.Before == &Own; }))
        continue;
      const NodeRef &Text = Own.first().Lvalue;
      Own.Local = newVariable(llvm::StringRef(Text->Accessed->Name).trim('_').str() +
                                  (Own.Before ? "_last" : "_next"),
                              withConst(Text->Ty, false));
      if (Own.Before)
        Statements.push_back(declare(
            Own.Local,
            load(substitute(expanded(Text, Stable),
                            {.Values = {{Values.Counter, Values.First.as(Values.Counter->Ty)}}}))));
      keepInLocal(Own, Body);
    }
    Nodes Trip;
    for (const Nodes &Part : Body)
      llvm::append_range(Trip, Part);
    std::set<const Element *> Moved;
    for (const Element &Own : Elements)
      move(Own, Moved, Trip);
    Statements.push_back(withBody(Loop, block(std::move(Trip))));
    return sequence(std::move(Statements));
  }

private:
  static Site certain(Site At) {
    At.Certain = At.Exact = true;
    return At;
  }

  static bool isWritten(const Element &Own) {
    return llvm::any_of(Own.Uses, [](const Reference *Each) { return Each->Writes; });
  }

  bool isPlain(const Reference &Each) const {
    if (Each.Position[0] != 3 || !Each.Lvalue->is(Kind::Access))
      return false;
    const NodeRef Statement = Loop->body()->child(Each.Position[1]);
    const auto IsOther = [&](const NodeRef &Leaf) {
      return !Each.At.counters().contains(loadedVariable(Leaf)) && !Whole.Facts.isInvariant(Leaf);
    };
    return Each.At.isUnconditional() && Each.Lvalue->Accessed->Tangled.empty() &&
           Each.Lvalue->Ty->isArithmetic() &&
           (Statement->is(Kind::Evaluate) || Statement->is(Kind::Declare)) &&
           (!Each.Writes || Each.Position.size() == 3) &&
           !find(
               Statement,
               [](const NodeRef &N) { return N->is(Kind::Macro) && !N->Expansion->Expandable; }) &&
           llvm::all_of(Each.Subscripts, [&](const std::optional<Poly> &Subscript) {
             return Subscript && !Subscript->anyLeaf(IsOther);
           });
  }

  /// No other store of the same trip can hit it.
  bool isAlone(const Element &Own) const {
    return llvm::none_of(Order.references(), [&](const Reference &Other) {
      return !llvm::is_contained(Own.Uses, &Other) && !Other.Loops.empty() &&
             llvm::any_of(Own.Uses, [&](const Reference *Each) {
               return Order.conflict(*Each, Other, isZero(Order.ahead(Other, 0)));
             });
    });
  }

  bool isReadFirst(const Element &Own) const {
    return llvm::any_of(Own.Uses, [&](const Reference *Each) {
      return Each->Position[1] == Own.first().Position[1] &&
             !nodeAt(Loop, Each->Position)->is(Kind::Assign, Op::None);
    });
  }

  bool follows(const Reference &Now, const Reference &Earlier) const {
    return Now.Object == Earlier.Object &&
           std::ranges::equal(
               Now.Subscripts, Earlier.Subscripts, [&](const auto &A, const auto &B) {
                 return *A == B->with(Values.Counter, Values.counter() - Values.Step);
               });
  }

  /// Each statement of Body has what goes before and after it around it.
  void keepInLocal(const Element &Own, std::vector<Nodes> &Body) const {
    for (const Reference *Each : Own.Uses) {
      Nodes &Part = Body[Each->Position[1]];
      const auto Statement =
          llvm::find_if(Part, [&](const NodeRef &N) { return !Added.contains(N); });
      *Statement = replace(*Statement, [&](const NodeRef &N) {
        return N == Each->Lvalue ? name(Own.Local) : nullptr;
      });
      if (Each->Writes)
        Part.push_back(*Added.insert(evaluate(assign(Each->Lvalue, read(Own.Local)))).first);
    }
    if (Nodes &Part = Body[Own.first().Position[1]]; !Own.Before)
      Part.insert(
          Part.begin(),
          *Added
               .insert(declare(Own.Local, isReadFirst(Own) ? load(Own.first().Lvalue) : literal(0)))
               .first);
  }

  /// A local takes its next value only after those that need its present one.
  void move(const Element &Own, std::set<const Element *> &Moved, Nodes &Trip) const {
    if (!Own.Before || !Moved.insert(&Own).second)
      return;
    for (const Element &Next : Elements)
      if (Next.Before == &Own)
        move(Next, Moved, Trip);
    Trip.push_back(evaluate(assign(name(Own.Local), read(Own.Before->Local))));
  }

  Nest &Whole;
  const NodeRef &Loop;
  const Range &Values;
  Dependences Order;
  std::vector<Element> Elements;
  mutable std::set<NodeRef> Added;
};

} // namespace

void slideWindows(Nest &Whole) {
  const auto Visit = [&](const NodeRef &N, Walker &Walk) -> NodeRef {
    if (N->is(Kind::Block) && !N->Flat)
      return block(Walk.descend(N)->Children);
    if (!N->isStatement() || (!N->is(Kind::Loop) && !N->is(Kind::If) && !N->is(Kind::Declare) &&
                              !N->is(Kind::Evaluate))) {
      if (N->isStatement())
        Walk.skip(N);
      return N;
    }
    const bool Candidate = N->is(Kind::Loop) && N->Loop->Role == Piece::Main && !N->Loop->Lanes &&
                           loopDepth(N) == 1 && N->init() && N->init()->is(Kind::Declare) &&
                           !footprintOf(N->body()).Break;
    const Site Before = Walk.Here;
    const auto Values = Candidate ? rangeOf(N, Before) : std::nullopt;
    if (!Values)
      return Walk.descend(N);
    Walk.skip(N);
    try {
      Window Own(Whole, N, *Values, Before);
      return Own.hasRecurrence() ? Whole.ifRuns(*Values, Before, Own.rewritten()) : N;
    } catch (const Refusal &) {
      return N;
    }
  };
  Whole.replace({}, Walker(Whole.entry(), Visit).visit(Whole.tree()));
}

} // namespace loopwright::transform
