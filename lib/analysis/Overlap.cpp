// Decides whether two arrays can overlap, and what the guard must compare if they can.
#include "analysis/Use.h"

#include "ir/Build.h"
#include "ir/Substitute.h"
#include "ir/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::analysis {

using namespace ir;

namespace {

bool ownsElements(const Array &Memory) {
  return Memory.container() && Memory.container()->Ty->Storage == Elements::Owned;
}

VariableRef pointerOf(const Array &Memory) {
  return Memory.isRows() || Memory.isObject() ? nullptr : loadedVariable(Memory.Base);
}

bool isOwnObject(const Array &Memory) { return Memory.isObject() && !Memory.Base->Var->Reference; }

/// Whether nothing but its own name leads to it.
bool isSealed(const Array &Memory, const Premises &Nest) {
  if (!isOwnObject(Memory))
    return false;
  const VariableRef &Var = Memory.Base->Var;
  const Type *Element = Var->Ty.get();
  while (Element->is(TypeKind::Array) && !Element->Const)
    Element = Element->Element.get();
  const bool Constant = Element->Const && !Element->is(TypeKind::Record) && !Memory.Written;
  return !Var->Escapes || Constant || Nest.Declared.contains(Var);
}

/// `restrict` speaks of all pointers but those that were made from the restricted one.
bool isRestrictedFrom(const Array &A, const Array &B) {
  const VariableRef Restricted = pointerOf(A);
  if (!Restricted || !Restricted->Restrict)
    return false;
  const VariableRef Other = pointerOf(B);
  if (Other)
    return Other->Restrict || (Other->Argument && Restricted->Argument);
  return isOwnObject(B);
}

/// The elements of a std::vector are not the bytes of some class with invariants.
bool cannotHost(const Array &Storage, const Array &Other) {
  if (!ownsElements(Storage) || !Storage.container()->Ty->Element->isScalar() || Other.isRows())
    return false;
  const Type &Object = Other.isObject() ? *Other.Base->Ty : *Other.Base->Ty->Element;
  return isOwnObject(Other) || (!Object.Trivial && !Object.is(TypeKind::Array));
}

bool areDistinct(const Array &A, const Array &B, const Distinctions &Given, const Premises &Nest) {
  const bool Assumed =
      Given.All || llvm::any_of(Given.Named, [&](const auto &Names) {
        const bool First = llvm::is_contained(Names, A.Name);
        const bool Second = llvm::is_contained(Names, B.Name);
        return Names.size() == 1 ? First != Second : First && Second && A.Name != B.Name;
      });
  return Assumed || isSealed(A, Nest) || isSealed(B, Nest) || (isOwnObject(A) && isOwnObject(B)) ||
         isRestrictedFrom(A, B) || isRestrictedFrom(B, A) || cannotHost(A, B) || cannotHost(B, A);
}

bool typesMeet(const UsedArray &A, const UsedArray &B, const Dialect &Language) {
  for (const Use *First : A.Uses)
    for (const Use *Second : B.Uses)
      if ((First->Stores || Second->Stores) && typesMayAlias(First->Typed, Second->Typed, Language))
        return true;
  return false;
}

/// The values of the index at this step, over the uses that Counts picks.
std::optional<Span> spanOf(const UsedArray &Used, std::size_t Step,
                           llvm::function_ref<bool(const Use &)> Counts) {
  std::optional<Span> Whole;
  for (const Use *Each : Used.Uses) {
    if (!Counts(*Each))
      continue;
    const Poly &Index = Each->Where->Steps[Step].Index;
    const bool Faithful = llvm::all_of(Each->Where->Needs, [&](const Poly &Need) {
      return Need.constantTerm() > (static_cast<Wide>(1) << 62) || Each->At.require(Need);
    });
    const auto Low = Each->At.hull(Index, Side::Lower);
    const auto High = Each->At.hull(Index, Side::Upper);
    if (!Faithful || !Low || !High)
      return std::nullopt;
    const Site Entry{Each->At.Nest};
    Whole = Whole ? Span{Entry.simplified(minOf(Whole->Low, *Low)),
                         Entry.simplified(maxOf(Whole->High, *High))}
                  : Span{*Low, *High};
  }
  return Whole;
}

/// Finds the rows that the guard may read, which are those that the original reads.
bool findRows(const UsedArray &Used, const Premises &Nest) {
  Array &Memory = *Used.Memory;
  std::set<std::size_t> Varying;
  for (const auto &[Index, Next] : llvm::enumerate(llvm::drop_end(Memory.ToRow))) {
    if (Next.Is == Step::Form::Row || (Next.Written && Next.Written->Inaccessible))
      return false;
    for (const Use *Each : Used.Uses)
      if (Each->Where->Steps[Index].Index != Next.Index || !Nest.canEvaluate(Next.Index))
        Varying.insert(Index);
  }
  if (Varying.size() != 1)
    return false;
  Memory.RowStep = *Varying.begin();
  if (Memory.RowStep == 0 && Memory.Base->is(Kind::Data)) {
    const NodeRef Count =
        make({.Is = Kind::Size, .Ty = integerType(64, false), .Children = {Memory.Base->child(0)}});
    Memory.Rows = Span{0, Poly::leaf(Count) - 1};
    return true;
  }
  const auto Surely = spanOf(Used, Memory.RowStep, [&](const Use &Each) {
    const Poly &Index = Each.Where->Steps[Memory.RowStep].Index;
    const Variables Counters = Each.At.counters();
    const auto IsData = [&](const NodeRef &Leaf) {
      return !Counters.contains(loadedVariable(Leaf)) && !Nest.isInvariant(Leaf);
    };
    // A triangular loop is empty at most at one end, where its hull reaches no further.
    return Each.At.isUnconditional() && !Index.anyLeaf(IsData) &&
           llvm::all_of(Each.At.Loops, [&](const Range &Loop) {
             const auto Most = Each.At.hull(Loop.runs(), Side::Upper);
             return Most && Site{Each.At.Nest}.require(*Most);
           });
  });
  Memory.Rows = spanOf(Used, Memory.RowStep, [](const Use &) { return true; });
  const Site Entry{Used.Uses.front()->At.Nest};
  return Surely && Memory.Rows && Entry.implies(Memory.Rows->Low - Surely->Low) &&
         Entry.implies(Surely->High - Memory.Rows->High);
}

/// A private pointer cannot be named, but the first element that an accessor returns can stand in.
bool measureFromAccessor(const UsedArray &Used, Premises &Nest) {
  Array &Memory = *Used.Memory;
  const auto Whole = spanOf(Used, 0, [](const Use &) { return true; });
  for (const Use *Each : Used.Uses) {
    if (!Whole || !Each->At.isUnconditional() || Each->Where->Steps.size() != 1)
      continue;
    NodeRef First = Each->Lvalue;
    Poly Index = Each->Where->Steps[0].Index;
    std::vector<Poly> Runs;
    for (const Range &Loop : llvm::reverse(Each->At.Loops)) {
      if (obstacleToValue(First, Loop.Counter))
        return false;
      First = substitute(First, {.Values = {{Loop.Counter, Loop.First.as(Loop.Counter->Ty)}}});
      Index = Index.with(Loop.Counter, withValues(Loop.First));
      for (Poly &Inner : Runs)
        Inner = Inner.with(Loop.Counter, Loop.First);
      Runs.insert(Runs.begin(), Loop.runs());
    }
    const NodeRef Address = unary(Op::AddressOf, First);
    if (!Nest.isInvariant(Address) ||
        find(Address, [](const NodeRef &N) { return N->Inaccessible; }) ||
        !Nest.canEvaluate(Index) || !Site{&Nest}.requireAll(Runs))
      continue;
    Nest.Reached[Address] = Runs;
    Memory.Base = Address;
    Memory.Elements = Span{Whole->Low - Index, Whole->High - Index};
    return true;
  }
  return false;
}

/// Whether the guard can compute the addresses that the array covers.
bool measure(const UsedArray &Used, Premises &Nest) {
  Array &Memory = *Used.Memory;
  const bool BehindPointer = !Memory.isObject() && !Memory.isRows() && !Memory.container();
  if (BehindPointer && !Used.Uses.empty() &&
      !Nest.conditionsToEvaluate(Used.Uses.front()->Where->Base))
    return measureFromAccessor(Used, Nest);
  if (!Nest.conditionsToEvaluate(Memory.Base) || (Memory.isRows() && !findRows(Used, Nest)))
    return false;
  if (Memory.isObject() || Memory.container())
    return true;
  Memory.Elements = spanOf(Used, Memory.ToRow.size(), [](const Use &) { return true; });
  return Memory.Elements.has_value();
}

bool guard(const UsedArray &A, const UsedArray &B, Premises &Nest) {
  const auto Same = [&](const Apart &Pair) {
    return std::minmax(Pair.First, Pair.Second) == std::minmax<ArrayRef>(A.Memory, B.Memory);
  };
  if (llvm::any_of(Nest.Separate, Same))
    return true;
  const std::size_t ChecksBefore = Nest.Checks.size();
  if (measure(A, Nest) && measure(B, Nest)) {
    Nest.Separate.push_back({A.Memory, B.Memory});
    return true;
  }
  Nest.Checks.resize(ChecksBefore);
  return false;
}

/// Two containers share elements only if they are one object.
bool ownersDiffer(const UsedArray &A, const UsedArray &B, const std::vector<UsedArray> &All,
                  const Distinctions &Given, Premises &Nest) {
  if (!ownsElements(*A.Memory) || !ownsElements(*B.Memory) || !A.Memory->Owner || !B.Memory->Owner)
    return false;
  const NodeRef First = bare(A.Memory->container());
  const NodeRef Second = bare(B.Memory->container());
  if (!sameType(First->Ty, Second->Ty) ||
      (First->is(Kind::Member) && Second->is(Kind::Member) && First->Text != Second->Text))
    return true;
  const auto OwnerOf = [&](const UsedArray &Used) -> const UsedArray & {
    return *llvm::find_if(All, [&](const UsedArray &X) { return X.Memory == Used.Memory->Owner; });
  };
  if (A.Memory->Owner == B.Memory->Owner)
    return false;
  return areDistinct(*A.Memory->Owner, *B.Memory->Owner, {}, Nest) ||
         ownersDiffer(OwnerOf(A), OwnerOf(B), All, Given, Nest) ||
         (Given.MayGuard && guard(OwnerOf(A), OwnerOf(B), Nest));
}

} // namespace

std::string separate(const UsedArray &A, const UsedArray &B, const std::vector<UsedArray> &All,
                     const Distinctions &Given, Premises &Nest) {
  const bool Itself = A.Memory == B.Memory;
  if (Itself ? !A.Memory->isRows() || ownsElements(*A.Memory) || Given.All
             : areDistinct(*A.Memory, *B.Memory, Given, Nest))
    return "";
  if (!typesMeet(A, B, *Nest.Language) || (!Itself && ownersDiffer(A, B, All, Given, Nest)))
    return "";
  if (Given.MayGuard && guard(A, B, Nest))
    return "";
  const std::string What = Itself ? "the rows of '" + A.Memory->Name + "' may overlap"
                                  : "'" + A.Memory->Name + "' may overlap '" + B.Memory->Name + "'";
  return What + (Given.MayGuard ? ", and the range that is touched is not known before the loop"
                                : ", and --no-guards forbids a run-time check");
}

} // namespace loopwright::analysis
