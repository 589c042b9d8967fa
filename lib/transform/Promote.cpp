// for (k = 0; k < n; k++) {               float c0 = c[0], c1 = c[1];
//   c[0] += a[k] * b[k][0];         =>    for (k = 0; k < n; k++) {
//   c[1] += a[k] * b[k][1];                 const float a_k = a[k];
// }                                         c0 += a_k * b[k][0]; c1 += a_k * b[k][1];
//                                         }
//                                         c[0] = c0; c[1] = c1;
//
// An element is kept in a local across a loop, or across the statements of one innermost body, if
// nothing else there can touch it. It is loaded, and stored, only if the original does so.
#include "transform/Reorder.h"

#include "ir/Build.h"
#include "ir/Walk.h"
#include "transform/Locals.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;
using namespace analysis;

namespace {

using Group = std::vector<const Reference *>;

struct Kept {
  Group Uses;
  VariableRef Local;
  /// Set where the element is written, if that may not happen at all.
  VariableRef Changed;
  NodeRef Load;
  NodeRef Store;
};

bool hasMacroAround(const NodeRef &Code, const NodeRef &Element) {
  return find(Code, [&](const NodeRef &N) {
           return N->is(Kind::Macro) && !N->Expansion->Expandable && accessIn(N) != Element &&
                  find(N, [&](const NodeRef &Part) { return Part == Element; });
         }) != nullptr;
}

/// Finds what can be kept in locals across one loop or block.
class Candidates {
public:
  Candidates(Nest &Whole, const NodeRef &Code, Site Before)
      : Whole(Whole), Code(Code), Inner(footprintOf(Code).Declared), Outside(Before),
        Order(Code, certain(std::move(Before)), false) {}

  std::vector<Kept> find() {
    std::vector<Group> Groups;
    for (const Reference &Each : Order.references()) {
      if (!staysInPlace(Each))
        continue;
      const auto Same = llvm::find_if(Groups, [&](const Group &Known) {
        return Known[0]->Object == Each.Object && Known[0]->Subscripts == Each.Subscripts;
      });
      (Same == Groups.end() ? Groups.emplace_back() : *Same).push_back(&Each);
    }
    std::vector<Kept> Found;
    for (const Group &Uses : Groups)
      if (auto Own = Code->is(Kind::Loop) || Uses.size() > 1 ? keep(Uses) : std::nullopt)
        Found.push_back(std::move(*Own));
    return Found;
  }

private:
  static Site certain(Site At) {
    At.Certain = At.Exact = true;
    return At;
  }

  bool staysInPlace(const Reference &Each) const {
    const auto Moves = [&](const NodeRef &Leaf) {
      return isUnknown(Leaf) || llvm::any_of(footprintOf(Leaf).Read, [&](const VariableRef &Var) {
               return Inner.contains(Var);
             });
    };
    return Each.Lvalue->is(Kind::Access) && Each.Lvalue->Accessed->Tangled.empty() &&
           Each.Lvalue->Ty->isArithmetic() && !Each.Lvalue->Ty->Prefix.empty() &&
           (!Code->is(Kind::Loop) || Each.Position[0] == 3) &&
           llvm::all_of(Each.Subscripts, [&](const std::optional<Poly> &Subscript) {
             return Subscript && !Subscript->anyLeaf(Moves);
           });
  }

  bool reads(const Reference &Each) const {
    return !nodeAt(Code, Each.Position)->is(Kind::Assign, Op::None);
  }

  bool surelyRuns(const Reference &Each) const {
    if (!Each.At.isUnconditional())
      return false;
    Site At = Outside;
    for (std::size_t Level = 0; Level < Each.Loops.size(); ++Level) {
      const Range &Loop = Order.loop(Each, Level);
      if (!(Level == 0 && Code->is(Kind::Loop)) && !Whole.prefer(Loop.runs(), At))
        return false;
      At.Loops.push_back(Loop);
    }
    return true;
  }

  /// Whether the element's old value is surely read: before any statement that only writes it.
  bool isLoaded(const Group &Uses) const {
    for (const Reference *Each : Uses) {
      const bool ReadsItself = !reads(*Each) && llvm::any_of(Uses, [&](const Reference *Other) {
        return Other != Each &&
               std::ranges::equal(
                   Each->Position,
                   llvm::ArrayRef(Other->Position).take_front(Each->Position.size()));
      });
      if (!reads(*Each) && !ReadsItself)
        return false;
      if (reads(*Each) && surelyRuns(*Each))
        return true;
    }
    return false;
  }

  bool isStoredAnyway(const Group &Uses) const {
    return Uses.front()->Lvalue->Accessed->StoredAnyway ||
           llvm::any_of(Uses,
                        [&](const Reference *Each) { return Each->Writes && surelyRuns(*Each); });
  }

  std::optional<Kept> keep(const Group &Uses) {
    const auto Writer = llvm::find_if(Uses, [](const Reference *Each) { return Each->Writes; });
    const bool Writes = Writer != Uses.end();
    const Reference &Lead = Writes ? **Writer : *Uses.front();
    if ((Writes && Code->Loop && Code->Loop->Lanes) || !isLoaded(Uses) ||
        llvm::any_of(Uses,
                     [&](const Reference *Each) { return hasMacroAround(Code, Each->Lvalue); }))
      return std::nullopt;
    Reference Anywhere = Lead;
    Anywhere.At = Outside;
    Anywhere.Loops.clear();
    if (llvm::any_of(Order.references(), [&](const Reference &Other) {
          return !llvm::is_contained(Uses, &Other) && Order.conflict(Anywhere, Other, always());
        }))
      return std::nullopt;
    NodeRef Element = Lead.Lvalue;
    try {
      if (!Stable)
        Stable = stableLocals(Code, Whole.tree(), Whole.Facts);
      Element = expanded(Element, *Stable);
    } catch (const Refusal &) {
      return std::nullopt;
    }
    if (llvm::any_of(footprintOf(Element).Read,
                     [&](const VariableRef &Var) { return Inner.contains(Var); }) ||
        !Whole.Facts.isSteady(Element, Outside.counters()))
      return std::nullopt;

    Kept Own{Uses, newVariable(wishFor(Lead), withConst(Element->Ty, !Writes)), nullptr, nullptr,
             nullptr};
    Own.Load = declare(Own.Local, load(Element));
    if (!Writes)
      return Own;
    Own.Store = evaluate(assign(Element, read(Own.Local)));
    if (isStoredAnyway(Uses))
      return Own;
    if (!Code->is(Kind::Loop))
      return std::nullopt;
    Own.Changed = newVariable(Own.Local->Name + "_changed", intType());
    Own.Load = sequence({Own.Load, declare(Own.Changed, literal(0))});
    Own.Store = ifThen(read(Own.Changed), block({Own.Store}));
    return Own;
  }

  /// `x_j` for `x[j]`, `z1` for `f.z1`.
  static std::string wishFor(const Reference &Each) {
    const NodeRef Text = bare(Each.Lvalue);
    if (Text->is(Kind::Member))
      return Text->Text;
    std::string Wish = llvm::StringRef(Each.Lvalue->Accessed->Name).trim('_').str() + "_";
    for (const Range &Loop : Each.At.Loops)
      if (mentions(Each.Lvalue, Loop.Counter) && !Loop.Counter->Generated)
        Wish += Loop.Counter->Name;
    return Wish.back() == '_' ? Wish + "value" : Wish;
  }

  Nest &Whole;
  const NodeRef &Code;
  Variables Inner;
  Site Outside;
  Dependences Order;
  std::optional<Definitions> Stable;
};

/// The code with locals in the place of their elements.
NodeRef withLocals(const NodeRef &Code, const std::vector<Kept> &All) {
  std::map<NodeRef, const Kept *> ByElement;
  for (const Kept &Own : All)
    for (const Reference *Each : Own.Uses)
      ByElement[Each->Lvalue] = &Own;
  return rewriteUp(replace(Code,
                           [&](const NodeRef &N) {
                             return ByElement.contains(N) ? name(ByElement.at(N)->Local) : nullptr;
                           }),
                   [&](const NodeRef &N) {
                     const bool Stores = N->is(Kind::Assign) || N->is(Kind::Step);
                     for (const Kept &Own : All)
                       if (Stores && Own.Changed && namedVariable(N->child(0)) == Own.Local)
                         return binary(Op::Comma, assign(name(Own.Changed), literal(1)), N);
                     const NodeRef Top = N->is(Kind::Evaluate) ? bare(N->child(0)) : nullptr;
                     // Clang warns of `x = x`.
                     if (Top && Top->is(Kind::Assign, Op::None) && namedVariable(Top->child(0)) &&
                         bare(Top->child(1))->is(Kind::Load) &&
                         namedVariable(Top->child(0)) == loadedVariable(Top->child(1)))
                       return sequence({});
                     // The flag of a store that is a statement becomes one too.
                     if (N->is(Kind::Evaluate) && N->child(0) &&
                         N->child(0)->is(Kind::Binary, Op::Comma) && !N->child(0)->Spelled)
                       return sequence(
                           {evaluate(N->child(0)->child(1)), evaluate(N->child(0)->child(0))});
                     return N->is(Kind::Block) && !N->Flat && !N->Spelled ? block(N->Children) : N;
                   });
}

class Promoter {
public:
  explicit Promoter(Nest &Whole) : Whole(Whole) {}

  NodeRef visit(const NodeRef &N, Walker &Walk) {
    if (N->is(Kind::Evaluate) || N->is(Kind::Declare) || N->is(Kind::If))
      return Walk.descend(N);
    if (N->is(Kind::Loop))
      return acrossLoop(N, Walk);
    if (!N->is(Kind::Block) || N->Flat) {
      if (N->isStatement())
        Walk.skip(N);
      return N;
    }
    const bool Innermost = !Walk.Here.Loops.empty() &&
                           !find(N, [](const NodeRef &Part) { return Part->is(Kind::Loop); });
    const NodeRef Own = Innermost ? acrossBlock(N, Walk.Here) : N;
    return block(Walk.descend(Own)->Children);
  }

private:
  void announce(const std::vector<Kept> &All) {
    for (const Kept &Own : All)
      for (const VariableRef &Var : {Own.Local, Own.Changed})
        if (Var) {
          Whole.Facts.Declared.insert(Var);
          Whole.Facts.Varying.insert(Var);
          if (Own.Store)
            Whole.Facts.Reassigned.insert(Var);
        }
  }

  NodeRef acrossLoop(const NodeRef &Loop, Walker &Walk) {
    const Site Before = Walk.Here;
    const auto Values = rangeOf(Loop, Before);
    if (!Values || footprintOf(Loop->body()).Break || !Loop->init() ||
        !Loop->init()->is(Kind::Declare))
      return Walk.descend(Loop);
    Candidates Search(Whole, Loop, Before);
    const std::vector<Kept> All = Search.find();
    if (All.empty())
      return Walk.descend(Loop);
    announce(All);
    Nodes Statements;
    for (const Kept &Own : All)
      Statements.push_back(Own.Load);
    Statements.push_back(Walk.descend(withLocals(Loop, All)));
    for (const Kept &Own : All)
      Statements.push_back(Own.Store);
    Whole.prefer(Values->runs(), Before);
    return Whole.ifRuns(*Values, Before, sequence(std::move(Statements)));
  }

  NodeRef acrossBlock(const NodeRef &Block, const Site &Before) {
    Candidates Search(Whole, Block, Before);
    const std::vector<Kept> All = Search.find();
    announce(All);
    Nodes Statements;
    for (unsigned Index = 0; Index < Block->Children.size(); ++Index) {
      for (const Kept &Own : All)
        if (Own.Uses.front()->Position[0] == Index)
          Statements.push_back(Own.Load);
      Statements.push_back(All.empty() ? Block->child(Index)
                                       : withLocals(Block->child(Index), All));
      for (const Kept &Own : All)
        if (Own.Uses.back()->Position[0] == Index)
          Statements.push_back(Own.Store);
    }
    return block(std::move(Statements));
  }

  Nest &Whole;
};

} // namespace

void promote(Nest &Whole) {
  Promoter Pass(Whole);
  Whole.replace({}, Walker(Whole.entry(), [&](const NodeRef &N, Walker &Walk) {
                      return Pass.visit(N, Walk);
                    }).visit(Whole.tree()));
}

} // namespace loopwright::transform
