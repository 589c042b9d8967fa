// Two ranges are apart if each starts at least its length before the other, counted modulo the
// size of an address, which is right even where a range that is never touched wraps around:
//
//   const unsigned long c_at = (unsigned long)c, c_count = (m - 1) * ldc + n;
//   fast = (a_at - c_at) / sizeof *c >= c_count && (c_at - a_at) / sizeof *a >= a_count;
//
// The rows of two tables are compared in one pass, which needs both in rising order of address.
#include "transform/Guard.h"

#include "ir/Build.h"
#include "ir/Walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace loopwright::transform {

using namespace ir;
using namespace analysis;

namespace {

struct Extent {
  NodeRef Start;
  /// Of elements of this size. A null Count is one.
  NodeRef Count;
  NodeRef ElementSize;
};

class Tester {
public:
  Tester(const VariableRef &Flag, Conditions &Guard)
      : Flag(Flag), Guard(Guard), Language(*Guard.Known.Language),
        Address(Language.LongBits >= Language.PointerBits && Language.LongBits == 64
                    ? Dialect{.Year = 1989}.widestType(false)
                : Language.PointerBits == 64 ? integerType(64, false)
                                             : integerType(32, false)) {}

  Nodes test(const std::vector<Apart> &Pairs, bool AffordsAllPairs) {
    Nodes InOrder;
    Nodes Pairwise = {set(literal(1, Flag->Ty))};
    Nodes Plain;
    Nodes Scans;
    std::set<ArrayRef> Sorted;
    for (const auto &[A, B] : Pairs) {
      if (!A->isRows() && !B->isRows()) {
        Plain.push_back(apart(extentOf(A), extentOf(B)));
      } else if (A->isRows() != B->isRows()) {
        Scans.push_back(A->isRows() ? eachRowApart(A, B) : eachRowApart(B, A));
      } else {
        for (const ArrayRef &Table : {A, B})
          if (Sorted.insert(Table).second)
            InOrder.push_back(rowsRise(Table));
        if (A != B)
          InOrder.push_back(rowsInterleave(A, B));
        Pairwise.push_back(eachPairApart(A, B));
      }
    }
    if (!Plain.empty())
      Declarations.push_back(set(allOf(Plain)));
    const bool Tested = !Plain.empty() || !Scans.empty();
    llvm::append_range(Declarations, Scans);
    if (!InOrder.empty() && AffordsAllPairs)
      InOrder.push_back(ifThen(negated(read(Flag)), block(Pairwise)));
    if (!InOrder.empty())
      Declarations.push_back(Tested ? ifThen(read(Flag), block(InOrder)) : sequence(InOrder));
    return Declarations;
  }

private:
  Arithmetic arithmetic() { return {Site{&Guard.Known}, Guard, None}; }

  NodeRef set(const NodeRef &Value) const { return evaluate(assign(name(Flag), Value)); }

  NodeRef constant(const std::string &Wish, const NodeRef &Value) {
    const VariableRef Var = newVariable(Wish, withConst(Value->Ty, true));
    Declarations.push_back(declare(Var, Value));
    return read(Var);
  }

  /// The extent of an array, or of the row that Holder holds.
  Extent measure(const Array &Memory, const NodeRef &Holder) {
    const NodeRef Container = Memory.container() && Holder ? Holder : Memory.container();
    NodeRef Pointer = Holder && !Container ? load(Holder) : arithmetic().lowered(Memory.Base);
    if (Container)
      Pointer = make(
          {.Is = Kind::Data, .Ty = pointerTo(Container->Ty->Element), .Children = {Container}});
    if (Memory.isObject())
      // A class may have its own operator&.
      Pointer = Language.Cxx && Memory.Base->Ty->is(TypeKind::Record)
                    ? pattern(pointerTo(voidType()), "&reinterpret_cast<const volatile char &>($0)",
                              {Memory.Base})
                    : unary(Op::AddressOf, Memory.Base);
    const NodeRef Element = Memory.isObject() ? Memory.Base : unary(Op::Dereference, Pointer);
    Extent Result{cast(Address, Pointer), nullptr, pattern(Address, "sizeof($0)", {Element})};
    if (Container) {
      Result.Count = make({.Is = Kind::Size, .Ty = Address, .Children = {Container}});
    } else if (!Memory.isObject()) {
      const auto &[Low, High] = *Memory.Elements;
      if (Low != 0)
        Result.Start =
            binary(Op::Add, Result.Start,
                   binary(Op::Mul, arithmetic().residue(Low, Address), Result.ElementSize));
      const Poly Count = High - Low + 1;
      const NodeRef Written = Count == 1 ? nullptr : arithmetic().value(Count);
      // A negative count, of a range that is never touched, only fails the test.
      Result.Count =
          Written && Written->Ty->Signed
              ? cast(Address->bits() == 64 ? Address : Language.widestType(false), Written)
              : Written;
    }
    return Result;
  }

  const Extent &extentOf(const ArrayRef &Memory) {
    auto [Entry, Added] = Extents.try_emplace(Memory);
    if (Added) {
      Guard.secure(Memory->Base);
      Entry->second = measure(*Memory, nullptr);
      const std::string Name = llvm::StringRef(Memory->Name).rtrim('_').str();
      Entry->second.Start = constant(Name + "_at", Entry->second.Start);
      if (Entry->second.Count)
        Entry->second.Count = constant(Name + "_count", Entry->second.Count);
    }
    return Entry->second;
  }

  static NodeRef clears(const Extent &A, const NodeRef &Next) {
    const NodeRef Distance = binary(Op::Sub, Next, A.Start);
    if (!A.Count)
      return binary(Op::GreaterEqual, Distance, A.ElementSize);
    return binary(Op::GreaterEqual, binary(Op::Div, Distance, A.ElementSize), A.Count);
  }

  static NodeRef apart(const Extent &A, const Extent &B) {
    return allOf({clears(A, B.Start), clears(B, A.Start)});
  }

  static NodeRef endsBefore(const Extent &A, const Extent &B) {
    return allOf({binary(Op::Less, A.Start, B.Start), apart(A, B)});
  }

  struct Cursor {
    VariableRef Row;
    NodeRef Declaration;
    NodeRef InRange;
  };

  Cursor cursorOver(const Array &Table, Wide Skipped) {
    Guard.secure(Table.Base);
    const TypeRef Ty = Language.widestType(true);
    const VariableRef Row = newVariable(Table.Name + "_row", Ty);
    const auto Bound = [&](const Poly &P) { return convert(Ty, arithmetic().value(P, Ty)); };
    return {Row, declare(Row, Bound(Table.Rows->Low + Skipped)),
            binary(Op::Less, read(Row), Bound(Table.Rows->High + 1))};
  }

  Extent rowAt(const Array &Table, const VariableRef &Row, Wide Offset = 0) {
    const Poly Index = Poly::of(Row) + Offset;
    // The index is known to be in the table, which the arithmetic cannot see.
    const NodeRef Holder = replace(Table.rowHolder(Index), [&](const NodeRef &N) -> NodeRef {
      if (!N->is(Kind::Cast) || !N->child(0)->Ty->is(TypeKind::Exact) || !mentions(N, Row))
        return nullptr;
      const NodeRef Own = Offset ? binary(Op::Sub, read(Row), literal(-Offset)) : read(Row);
      return N->Ty->Signed ? Own : cast(Address, Own);
    });
    return measure(Table, arithmetic().lowered(Holder));
  }

  NodeRef scan(const Cursor &Over, const NodeRef &Holds) const {
    return loop(Over.Declaration, allOf({read(Flag), Over.InRange}), advance(name(Over.Row), 1),
                set(Holds), {.Role = Piece::Helper});
  }

  NodeRef eachRowApart(const ArrayRef &Table, const ArrayRef &Other) {
    const Cursor Over = cursorOver(*Table, 0);
    return scan(Over, apart(rowAt(*Table, Over.Row), extentOf(Other)));
  }

  NodeRef eachPairApart(const ArrayRef &A, const ArrayRef &B) {
    const Cursor Outer = cursorOver(*A, 0);
    Cursor Inner = cursorOver(*B, 0);
    if (A == B)
      Inner.InRange = binary(Op::Less, read(Inner.Row), read(Outer.Row));
    const NodeRef Others = scan(Inner, apart(rowAt(*A, Outer.Row), rowAt(*B, Inner.Row)));
    return withBody(scan(Outer, read(Flag)), block({Others}));
  }

  NodeRef rowsRise(const ArrayRef &Table) {
    const Cursor Over = cursorOver(*Table, 1);
    return scan(Over, endsBefore(rowAt(*Table, Over.Row, -1), rowAt(*Table, Over.Row)));
  }

  NodeRef rowsInterleave(const ArrayRef &A, const ArrayRef &B) {
    const Cursor First = cursorOver(*A, 0);
    const Cursor Second = cursorOver(*B, 0);
    const Extent OfFirst = rowAt(*A, First.Row);
    const Extent OfSecond = rowAt(*B, Second.Row);
    const NodeRef Step =
        ifThen(endsBefore(OfFirst, OfSecond), evaluate(advance(name(First.Row), 1)),
               ifThen(endsBefore(OfSecond, OfFirst), evaluate(advance(name(Second.Row), 1)),
                      set(literal(0, Flag->Ty))));
    return block({First.Declaration, Second.Declaration,
                  loop(nullptr, allOf({read(Flag), First.InRange, Second.InRange}), nullptr,
                       block({Step}), {.Form = LoopForm::While, .Role = Piece::Helper})});
  }

  VariableRef Flag;
  Conditions &Guard;
  const Dialect &Language;
  TypeRef Address;
  Temporaries None;
  Nodes Declarations;
  std::map<ArrayRef, Extent> Extents;
};

} // namespace

Nodes testApart(const std::vector<Apart> &Pairs, const VariableRef &Flag, Conditions &Guard,
                bool AffordsAllPairs) {
  return Tester(Flag, Guard).test(Pairs, AffordsAllPairs);
}

std::string describeApart(const std::vector<Apart> &Pairs) {
  std::vector<std::string> Parts;
  Parts.reserve(Pairs.size());
  for (const auto &[A, B] : Pairs)
    Parts.push_back(A == B ? "rows_apart(" + A->Name + ")"
                           : "apart(" + A->Name + ", " + B->Name + ")");
  return llvm::join(Parts, " && ");
}

} // namespace loopwright::transform
