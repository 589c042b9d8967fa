#include "analysis/Survey.h"

#include "emit/Print.h"
#include "ir/Build.h"
#include "ir/Refusal.h"
#include "ir/Walk.h"

#include <llvm/ADT/STLExtras.h>

#include <deque>

namespace loopwright::analysis {

using namespace ir;

namespace {

constexpr std::size_t MaxUses = 2000;

using Reads = std::map<NodeRef, NodeRef, ByMeaning>;

/// Each object in memory that the code reads, and the node that the type rules apply to.
void collectReads(const NodeRef &Code, Reads &Found) {
  forEach(Code, [&](const NodeRef &N) {
    if (N->is(Kind::Call) && N->Callee->Summary)
      collectReads(inlined(N), Found);
    const NodeRef Object = objectReadBy(N);
    if (Object && isInMemory(Object))
      Found.try_emplace(
          Object,
          N->is(Kind::Load)
              ? Object
              : make({.Is = Kind::Size, .Ty = integerType(64, false), .Children = {Object}}));
  });
}

/// The steps up to and including the last Row.
llvm::ArrayRef<Step> stepsToRow(const Location &Where) {
  llvm::ArrayRef<Step> Steps = Where.Steps;
  while (!Steps.empty() && Steps.back().Is != Step::Form::Row)
    Steps = Steps.drop_back();
  return Steps;
}

bool sameMember(const Step &A, const Step &B) {
  return A.Is == B.Is && (A.Is != Step::Form::Member || A.Written->Text == B.Written->Text);
}

bool membersDiffer(const Location &A, const Location &B) {
  for (const auto &[First, Second] : llvm::zip(A.Steps, B.Steps))
    if (!sameMember(First, Second))
      return First.Is == Second.Is;
  return false;
}

std::string nameOf(const NodeRef &Base) {
  const NodeRef Named = find(Base, [](const NodeRef &N) {
    return N->is(Kind::Name) || (N->is(Kind::Member) && !N->Inaccessible);
  });
  return !Named ? emit::describe(Base) : Named->is(Kind::Name) ? Named->Var->Name : Named->Text;
}

bool isStoredAnyway(const UsedArray &Used) {
  const auto Covers = [](const Use *Sure, const Use *Store) {
    const auto Same = [](const Range &A, const Range &B) { return A.Counter == B.Counter; };
    const auto IsAffine = [&](const std::optional<Poly> &Subscript) {
      return Subscript && !Subscript->anyLeaf([&](const NodeRef &Leaf) {
        return !Sure->At.counters().contains(loadedVariable(Leaf)) &&
               !Sure->At.Nest->isInvariant(Leaf);
      });
    };
    return Sure->Stores && Sure->At.isUnconditional() && Sure->Subscripts == Store->Subscripts &&
           llvm::all_of(Sure->Subscripts, IsAffine) &&
           std::ranges::equal(Sure->At.Loops,
                              llvm::ArrayRef(Store->At.Loops).take_front(Sure->At.Loops.size()),
                              Same);
  };
  return llvm::all_of(Used.Uses, [&](const Use *Store) {
    return !Store->Stores ||
           llvm::any_of(Used.Uses, [&](const Use *Sure) { return Covers(Sure, Store); });
  });
}

class Survey {
public:
  Survey(const NodeRef &Tree, Depth How, const Distinctions &Given, Premises &Nest)
      : How(How), Given(Given), Nest(Nest) {
    Walker(Site{&Nest}, [&](const NodeRef &N, Walker &Walk) {
      visit(N, Walk.Here, &Walk.Position);
      return Walk.descend(N);
    }).visit(Tree);
    if (Uses.size() > MaxUses)
      refuse(Reason::Limit, Tree,
             "the nest has more than " + std::to_string(MaxUses) + " accesses");
    group();
  }

  /// Whether a load that was taken as stable is not. Then all must be done again without it.
  bool revisesStable() {
    const std::size_t Before = Nest.Stable.size();
    for (const UsedArray &Used : Arrays)
      for (const Use *Store : Used.Uses)
        for (const Use *Load : Used.Uses)
          if (Store->Stores && !Load->Stores && !membersDiffer(*Store->Where, *Load->Where))
            Nest.Stable.erase(Load->Lvalue);
    if (Nest.Stable.size() != Before)
      return true;
    if (How == Depth::Full)
      for (const UsedArray &Used : Arrays) {
        recoverShape(Used);
        Used.Memory->StoredAnyway = isStoredAnyway(Used);
      }
    separateAll();
    for (const Use &Load : Uses)
      if (!Load.Stores && !ArrayOf.at(&Load)->Tangled.empty())
        Nest.Stable.erase(Load.Lvalue);
    return Nest.Stable.size() != Before;
  }

  NodeRef annotated(const NodeRef &Tree) const {
    for (const NodeRef &Holder : Holders)
      if (!Nest.Stable.contains(Holder))
        refuse(Reason::UnknownAccess, Holder,
               "the loop may change '" + emit::describe(Holder) + "', which it reads through");
    std::map<Path, const Use *> Marks;
    for (const Use &Each : Uses)
      if (!Each.Position.empty() && (Each.Stores || !Nest.isInvariant(load(Each.Lvalue))))
        Marks.emplace(Each.Position, &Each);
    Path Position;
    return mark(Tree, Marks, Position);
  }

private:
  /// Position is null within a summary, which has no text.
  void visit(const NodeRef &N, const Site &At, const Path *Position) {
    const bool Stores = N->is(Kind::Assign) || N->is(Kind::Step);
    if (const NodeRef Object = Stores ? N->child(0) : objectReadBy(N))
      record(Object, Stores, At, Position);
    if (!N->is(Kind::Call) || !N->Callee->Summary)
      return;
    // The loads of an accessor that returns an element's value are those of one lvalue.
    const NodeRef Meaning = bare(inlined(N));
    const bool Element = Position && Meaning->is(Kind::Load) && !namedVariable(Meaning->child(0));
    if (Element) {
      record(Meaning->child(0), false, At, nullptr);
      Uses.back().Position = *Position;
    }
    std::set<NodeRef> Arguments;
    for (const NodeRef &Argument : N->Children)
      forEach(Argument, [&](const NodeRef &Part) { Arguments.insert(Part); });
    replace(Element ? Meaning->child(0) : Meaning, [&](const NodeRef &Part) -> NodeRef {
      if (Arguments.contains(Part))
        return Part;
      visit(Part, At, nullptr);
      return nullptr;
    });
  }

  void record(const NodeRef &Object, bool Stores, const Site &At, const Path *Position) {
    const VariableRef Var = namedVariable(Object);
    const bool PlainVariable =
        Var && !Var->Escapes && (Var->Ty->isScalar() || Var->Ty->is(TypeKind::Container));
    if (PlainVariable && !Var->Ty->is(TypeKind::Container))
      return;
    const NodeRef Typed =
        Object->Ty->is(TypeKind::Container) && !Stores && Object->Ty->Storage != Elements::Inline
            ? make({.Is = Kind::Size, .Ty = integerType(64, false), .Children = {Object}})
            : Object;
    Use &Added = Uses.emplace_back(Use{Object, Typed, Stores, At, {}, locate(Object, At)});
    if (Position) {
      Added.Position = *Position;
      Added.Position.push_back(0);
    }
    if (How == Depth::Full && Added.Where)
      for (const Step &Next : Added.Where->Steps)
        if (Next.Is == Step::Form::Row && isInMemory(Next.Written))
          Holders.push_back(Next.Written);
  }

  std::shared_ptr<Array> arrayAt(const Location &Where) const {
    const auto Same = llvm::find_if(Arrays, [&](const UsedArray &Used) {
      return sameMeaning(Used.Memory->Base, Where.Base) &&
             std::ranges::equal(Used.Memory->ToRow, stepsToRow(Where), sameMember);
    });
    return Same == Arrays.end() ? nullptr : Same->Memory;
  }

  /// A table of which the nest uses only fixed rows is just a source of pointers.
  void rebaseFixedRows() {
    const auto PointerOf = [](const Location &Where) {
      const NodeRef &Holder = stepsToRow(Where).back().Written;
      return Holder->Ty->is(TypeKind::Pointer) ? load(Holder)
                                               : make({.Is = Kind::Data,
                                                       .Ty = pointerTo(Holder->Ty->Element),
                                                       .Children = {Holder}});
    };
    const auto InRows = [](const Use &Each) {
      return Each.Where && !stepsToRow(*Each.Where).empty();
    };
    std::set<NodeRef, ByMeaning> Moving;
    for (const Use &Each : Uses)
      if (InRows(Each) && !Nest.isInvariant(PointerOf(*Each.Where)))
        Moving.insert(Each.Where->Base);
    for (Use &Each : Uses)
      if (InRows(Each) && !Moving.contains(Each.Where->Base)) {
        Location &Where = *Each.Where;
        Where.Base = PointerOf(Where);
        Where.Steps = llvm::ArrayRef(Where.Steps).drop_front(stepsToRow(Where).size()).vec();
      }
  }

  void group() {
    rebaseFixedRows();
    for (Use &Each : Uses) {
      std::shared_ptr<Array> Memory = Each.Where ? arrayAt(*Each.Where) : nullptr;
      if (!Each.Where) {
        Memory = std::make_shared<Array>(Array{Each.Lvalue, nameOf(Each.Lvalue)});
        Memory->Tangled = "it is not known where '" + emit::describe(Each.Lvalue) + "' is";
        Each.Subscripts = {std::nullopt};
      } else if (!Memory) {
        Memory = std::make_shared<Array>(Array{Each.Where->Base, nameOf(Each.Where->Base)});
        Memory->ToRow = stepsToRow(*Each.Where).vec();
        Arrays.push_back({Memory, {}});
      }
      Memory->Written |= Each.Stores;
      ArrayOf[&Each] = Memory;
      for (UsedArray &Used : Arrays)
        if (Used.Memory == Memory && matters(Each))
          Used.Uses.push_back(&Each);
    }
    for (const UsedArray &Used : Arrays)
      if (const NodeRef Container = Used.Memory->container())
        for (const Use &Each : Uses)
          if (Each.Where && sameMeaning(Each.Lvalue, Container))
            Used.Memory->Owner = ArrayOf.at(&Each);
  }

  bool matters(const Use &Each) const {
    return How == Depth::Full || Each.Stores || Nest.Stable.contains(Each.Lvalue) ||
           !isInMemory(Each.Lvalue);
  }

  void separateAll() {
    const auto Tangle = [](Array &Memory, const std::string &Why) {
      if (Memory.Tangled.empty())
        Memory.Tangled = Why;
    };
    for (auto A = Arrays.begin(); A != Arrays.end(); ++A)
      for (auto B = A; B != Arrays.end(); ++B) {
        const bool Relevant = How == Depth::Full || (A != B && (hasLoad(*A) || hasLoad(*B)));
        if (!Relevant || A->Uses.empty() || B->Uses.empty())
          continue;
        if (const std::string Why = separate(*A, *B, Arrays, Given, Nest); !Why.empty()) {
          Tangle(*A->Memory, Why);
          Tangle(*B->Memory, Why);
        }
      }
    for (const Use &Lost : Uses)
      for (const Use &Other : Uses)
        if (!Lost.Where && (Lost.Stores || Other.Stores) && isInMemory(Other.Lvalue) &&
            typesMayAlias(Lost.Typed, Other.Typed, *Nest.Language))
          Tangle(*ArrayOf.at(&Other), ArrayOf.at(&Lost)->Tangled);
    for (const auto &[Each, Memory] : ArrayOf)
      Memory->Written |= !Memory->Tangled.empty();
  }

  static bool hasLoad(const UsedArray &Used) {
    return llvm::any_of(Used.Uses, [](const Use *Each) { return !Each->Stores; });
  }

  NodeRef mark(const NodeRef &N, const std::map<Path, const Use *> &Marks, Path &Position) const {
    Nodes Children;
    for (const NodeRef &Child : N->Children) {
      Position.push_back(Children.size());
      Children.push_back(Child ? mark(Child, Marks, Position) : nullptr);
      Position.pop_back();
    }
    NodeRef Result = withChildren(N, std::move(Children));
    const auto Entry = Marks.find(Position);
    if (Entry == Marks.end())
      return Result;
    const Use &Own = *Entry->second;
    const ArrayRef Memory = ArrayOf.at(&Own);
    Nodes Subscripts;
    for (const std::optional<Poly> &Subscript : Own.Subscripts)
      Subscripts.push_back(Subscript ? Subscript->toNode() : nullptr);
    const bool Local = Own.Where && Memory->isObject() && Nest.Declared.contains(Memory->Base->Var);
    Node Marked = *access(Result, Memory, Subscripts, Local ? Memory->Base->Var : nullptr);
    // It is a call that returns a value, so there is no address to take.
    Marked.Constant = Own.Lvalue != N;
    return Marked.Constant ? load(make(std::move(Marked))) : make(std::move(Marked));
  }

  Depth How;
  const Distinctions &Given;
  Premises &Nest;
  std::deque<Use> Uses;
  std::vector<UsedArray> Arrays;
  std::map<const Use *, std::shared_ptr<Array>> ArrayOf;
  Nodes Holders;
};

void keepOnlyInvariant(Premises &Nest) {
  const auto Moves = [&](const NodeRef &Object) {
    return !Nest.isInvariant(Object) || Object->Ty->is(TypeKind::Floating);
  };
  while (std::erase_if(Nest.Stable, Moves) != 0) {
  }
}

} // namespace

void assumeStable(const NodeRef &Tree, Premises &Nest) {
  Nest.observe(Tree);
  Reads All;
  collectReads(Tree, All);
  const Footprint Code = footprintOf(Tree);
  Nest.Stable.clear();
  if (!Code.Does.WritesMemory && !Code.Does.Observable)
    for (const auto &[Object, Typed] : All)
      Nest.Stable.insert(Object);
  forEach(Tree, [&](const NodeRef &N) {
    if (N->is(Kind::Assign) || N->is(Kind::Step))
      Nest.Stable.erase(N->child(0));
  });
  noteReached(Tree, Nest);
}

NodeRef survey(const NodeRef &Tree, Depth How, const Distinctions &Given, Premises &Nest) {
  const std::vector<Formula> Checks = Nest.Checks;
  if (How == Depth::Proved) {
    Nest.observe(Tree);
    Reads All;
    collectReads(Tree, All);
    const Footprint Code = footprintOf(Tree);
    for (const auto &[Object, Typed] : All)
      if (isInvariant(Typed == Object ? load(Object) : Typed, Code, *Nest.Language))
        Nest.Stable.insert(Object);
    noteReached(Tree, Nest);
    return Tree;
  }
  assumeStable(Tree, Nest);
  while (true) {
    if (How == Depth::Guarded)
      keepOnlyInvariant(Nest);
    Nest.Checks = Checks;
    Nest.Separate.clear();
    noteReached(Tree, Nest);
    Survey Found(Tree, How, Given, Nest);
    if (!Found.revisesStable())
      return How == Depth::Full ? Found.annotated(Tree) : Tree;
  }
}

} // namespace loopwright::analysis
