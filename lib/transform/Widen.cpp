// Each statement runs for all lanes before the next. A test that differs between lanes becomes a
// mask; a statement that has no vector form, or must not run in masked lanes, runs lane by lane.
#include "transform/Widen.h"

#include "ir/Build.h"
#include "ir/Substitute.h"
#include "ir/Walk.h"
#include "transform/LaneValues.h"
#include "transform/Nest.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace loopwright::transform {

using namespace ir;
using namespace analysis;

namespace {

class Widener {
public:
  Widener(const WidenRequest &Request, unsigned VectorCount, unsigned LaneCount)
      : Request(Request), Plan(Request.Loop), LaneCount(LaneCount), Masks(VectorCount) {
    for (const Partial &Each : Request.Partials)
      Plan.spreadFrom(Each.Part);
    for (unsigned Index = 0; Index < VectorCount; ++Index) {
      Parts.emplace_back(Plan, Request.Loop.Values, Request.Types, LaneCount, Index * LaneCount);
      Parts.back().IsReadable = [this](const NodeRef &Access) { return isReadable(Access); };
    }
  }

  Widened run() {
    const NodeRef Body =
        Walker(Request.Loop.Before,
               [&](const NodeRef &N, Walker &Walk) {
                 return Walk.Position.size() == 1 && Walk.Position[0] != 3 ? N : visit(N, Walk);
               })
            .visit(Request.Loop.Loop)
            ->body();
    return {Body, Starts, Ends, Parts.front().Widest,
            DeepestVector >= DeepestScalar && Parts.front().Widest ? nullptr
            : Scalar                                               ? Scalar
                                                                   : Body};
  }

private:
  /// Whether each lane reads the element at some time anyway, or lanes that do cannot be missing.
  bool isReadable(const NodeRef &Access) const {
    const auto &All = Request.Order.references();
    const auto Own = llvm::find_if(All, [&](const Reference &Each) {
      return Each.Lvalue == Access &&
             std::ranges::equal(Position,
                                llvm::ArrayRef(Each.Position).take_front(Position.size()));
    });
    if (Own == All.end())
      return false;
    for (const Reference &Other : All)
      if (sameMeaning(Other.Lvalue, Access) && isCertain(Other) &&
          Own->At.Nest->isSteady(Access, Own->At.counters()))
        return true;
    if (!Own->At.Exact || !Own->At.Nest->isSteady(Access, Own->At.counters()))
      return false;
    // The tests hold for one of two neighbouring values of a counter that the element ignores.
    for (std::size_t Level = 0; Level < Own->Loops.size(); ++Level) {
      const Range &Loop = Request.Order.loop(*Own, Level);
      const bool IsLanes = Level == 0;
      if ((IsLanes ? Plan.varies(Access)
                   : Level + 1 != Own->Loops.size() || dependsOn(*Own, Loop.Counter)))
        continue;
      const Poly One = IsLanes ? Loop.counter() : Loop.First;
      const auto TestsAt = [&](const Poly &Value) {
        return Own->At.Tests.map([&](const Poly &P) { return P.with(Loop.Counter, Value); });
      };
      Site Around = Own->At;
      Around.Tests = Request.Loop.Before.Tests;
      if (isSatisfiable(Around.known() && !TestsAt(One) && !TestsAt(One + Loop.Step)) ||
          (IsLanes && isSatisfiable(Around.known() && !TestsAt(One) && !TestsAt(One - Loop.Step))))
        continue;
      if (IsLanes || Request.Loop.Before.require(Loop.runs() - Loop.stride()))
        return true;
    }
    return false;
  }

  static bool dependsOn(const Reference &Element, const VariableRef &Counter) {
    return llvm::any_of(Element.Subscripts, [&](const std::optional<Poly> &Subscript) {
      return !Subscript || Subscript->anyLeaf([&](const NodeRef &Leaf) {
        return mentions(Leaf, Counter) || (!Element.At.counters().contains(loadedVariable(Leaf)) &&
                                           !Element.At.Nest->isInvariant(Leaf));
      });
    });
  }

  /// It is under no test that the statement at hand is not under too, or that varies.
  bool isCertain(const Reference &Other) const {
    NodeRef N = Request.Loop.Loop;
    bool Together = true;
    for (const auto &[Depth, Index] : llvm::enumerate(Other.Position)) {
      Together &= Depth < Position.size() && Position[Depth] == Index;
      const bool Chooses = N->is(Kind::If) || N->is(Kind::Conditional) || N->Operator == Op::And ||
                           N->Operator == Op::Or;
      if ((Chooses && Index > 0 && (!Together || Plan.varies(N->child(0)))) ||
          N->is(Kind::Switch) || N->is(Kind::Opaque) ||
          (N->is(Kind::Loop) && Depth > 0 && (!Together || !Plan.canShare(N))))
        return false;
      N = N->child(Index);
    }
    return true;
  }

  NodeRef visit(const NodeRef &N, Walker &Walk) {
    if (!N->isStatement() || N->is(Kind::Trivia) || InHeader.contains(N))
      return N;
    const bool InOrder = Request.Sequential.contains(Walk.Position);
    const bool Masked = Masks.front() != nullptr;
    if (Walk.Position.empty() || (Plan.canShare(N) && !InOrder && !(Masked && N->is(Kind::Loop)))) {
      if (N->is(Kind::Loop))
        InHeader.insert(N->init());
      if (!N->is(Kind::If) || !(Masked || Plan.varies(N->condition()))) {
        const NodeRef Result = Walk.descend(N);
        return N->is(Kind::Block) ? block(Result->Children) : Result;
      }
      if (NodeRef Result = masked(N, Walk))
        return Result;
    }
    const Site Before = Walk.Here;
    NodeRef Result = statement(N, Before, Walk.Position, InOrder);
    if (!Result)
      refuse(Reason::Shape, N, "this statement has no form for lanes");
    if (N->is(Kind::Declare) || N->is(Kind::Evaluate)) {
      Walk.descend(N);
    } else {
      Walk.skip(N);
    }
    return Result;
  }

  /// Runs Compute for each vector. Null if one of them cannot be computed for all its lanes.
  NodeRef forEachVector(const Site &At, const Path &Where,
                        llvm::function_ref<NodeRef(LaneValues &, std::size_t)> Compute) {
    Position = Where;
    Nodes Statements;
    for (auto [Index, Part] : llvm::enumerate(Parts)) {
      Part.At = &At;
      Part.Speculates = Masks.front() != nullptr;
      Part.Pending.clear();
      try {
        const NodeRef Own = Compute(Part, Index);
        llvm::append_range(Statements, Part.Pending);
        Statements.push_back(Own);
      } catch (const NotForAllLanes &) {
        return nullptr;
      }
    }
    return sequence(std::move(Statements));
  }

  NodeRef masked(const NodeRef &If, Walker &Walk) {
    Nodes Tests(Parts.size());
    const Site Before = Walk.Here;
    Nodes Statements = {
        forEachVector(Before, Walk.Position, [&](LaneValues &Part, std::size_t Index) {
          Tests[Index] = Part.named(Part.mask(If->condition()), "mask");
          return nullptr;
        })};
    if (!Statements.front())
      return nullptr;
    const Nodes Outer = Masks;
    const Variables OuterLocals = std::exchange(UnderMask, {});
    for (unsigned Arm = 1; Arm < If->Children.size() && If->child(Arm); ++Arm) {
      Statements.push_back(
          forEachVector(Before, Walk.Position, [&](LaneValues &Part, std::size_t Index) {
            NodeRef Own = Arm == 1 ? Tests[Index] : unary(Op::Complement, Tests[Index]);
            if (Outer[Index])
              Own = binary(Op::BitAnd, Own, Request.Types.converted(Own->Ty, Outer[Index]));
            Masks[Index] = Part.named(Own, "mask");
            return nullptr;
          }));
      Walk.Position.push_back(Arm);
      Statements.push_back(Walk.visit(If->child(Arm)));
      Walk.Position.pop_back();
      Walk.Here = Before;
    }
    Masks = Outer;
    UnderMask = OuterLocals;
    Walk.skip(If);
    return block(std::move(Statements));
  }

  NodeRef declaration(const NodeRef &N, LaneValues &Part, std::size_t Index) {
    const VariableRef &Var = N->Var;
    const bool IsArray = Var->Ty->is(TypeKind::Array) && Var->Ty->Count;
    const TypeRef &Lane = IsArray ? Var->Ty->Element : Var->Ty;
    if (Var->Reference || Var->Escapes || !Vectors::isLane(*Lane))
      refuse(Reason::Shape, N, "the local '" + Var->Name + "' is of a kind that cannot have lanes");
    const TypeRef Vector = Part.typeOf(Lane);
    const std::string Number = (llvm::isDigit(Var->Name.back()) ? "_" : "") + std::to_string(Index);
    const VariableRef Own = newVariable(Var->Name + (Parts.size() > 1 ? Number : ""),
                                        IsArray ? arrayOf(Vector, *Var->Ty->Count) : Vector);
    Part.Locals[Var] = Own;
    const NodeRef Zero = Request.Types.build(Vector, {literal(0)});
    if (!IsArray)
      return declare(Own, N->child(0) ? Part.vector(N->child(0)) : Zero);
    Nodes Values;
    for (const NodeRef &Value : N->child(0) ? bare(N->child(0))->Children : Nodes())
      Values.push_back(Value ? Part.vector(Value) : Zero);
    if (N->child(0) && !bare(N->child(0))->is(Kind::InitList))
      refuse(Reason::Shape, N, "the local '" + Var->Name + "' is of a kind that cannot have lanes");
    return declare(Own, make({.Is = Kind::InitList,
                              .Ty = Own->Ty,
                              .Children = Values.empty() ? Nodes{Zero} : Values}));
  }

  NodeRef perLane(std::size_t Index, llvm::function_ref<NodeRef(unsigned)> Statement) const {
    Nodes Statements;
    for (unsigned Lane = 0; Lane < LaneCount; ++Lane) {
      const NodeRef Own = Statement(Lane);
      Statements.push_back(
          Masks[Index] ? ifThen(load(subscript(Masks[Index]->child(0), literal(Lane))), Own) : Own);
    }
    constexpr unsigned WordBytes = 8;
    if (!Masks[Index] || Masks[Index]->Ty->Size <= WordBytes)
      return sequence(std::move(Statements));
    // Where no lane is active, which is the usual case for an update, one test skips them all.
    const unsigned Words = Masks[Index]->Ty->Size / WordBytes;
    const VariableRef Bits =
        newVariable("active", withConst(Request.Types.of(integerType(64, true), Words), true));
    NodeRef Any;
    for (unsigned Word = 0; Word < Words; ++Word) {
      const NodeRef Own = load(subscript(name(Bits), literal(Word)));
      Any = Any ? binary(Op::BitOr, Any, Own) : Own;
    }
    return sequence({declare(Bits, Request.Types.bitsAs(Bits->Ty, Masks[Index])),
                     ifThen(Any, block(std::move(Statements)))});
  }

  NodeRef update(const NodeRef &Top, LaneValues &Part, std::size_t Index, bool InOrder) {
    const NodeRef &Lvalue = Top->child(0);
    const bool IsLocal = Part.Locals.contains(wholeVariable(Lvalue));
    if (!isPure(Lvalue) || !Vectors::isLane(*Top->Ty) ||
        (Top->is(Kind::Assign) && !isPureButForErrno(Top->child(1))))
      throw NotForAllLanes();
    // A sum that keeps its order still gets its terms as a vector.
    if (const auto Sum = InOrder ? reductionOf(evaluate(Top)) : std::nullopt) {
      if (!Plan.varies(Sum->Operand) ||
          find(Sum->Operand,
               [&](const NodeRef &N) {
                 return (N->is(Kind::Access) && N->Accessed->Written && !localOf(N)) ||
                        (N->Var && N->Var == wholeVariable(Lvalue));
               }) ||
          loadedVariable(Sum->Operand))
        throw NotForAllLanes();
      const NodeRef Terms = Part.named(Part.vector(Sum->Operand), "terms");
      return perLane(Index, [&](unsigned Lane) {
        return evaluate(assign(Part.inLane(Lvalue, Lane),
                               load(subscript(Terms->child(0), literal(Lane))), Sum->Operator));
      });
    }
    if (InOrder)
      throw NotForAllLanes();
    NodeRef Value = Part.vector(storedValue(Top));
    const NodeRef Place = Masks[Index] && !IsLocal ? nullptr : Part.place(Lvalue, true);
    if (!Place) {
      Value = Part.named(Value, "values");
      return perLane(Index, [&](unsigned Lane) {
        return evaluate(
            assign(Part.inLane(Lvalue, Lane), load(subscript(Value->child(0), literal(Lane)))));
      });
    }
    if (Masks[Index] && !UnderMask.contains(wholeVariable(Lvalue)))
      Value = Request.Types.select(Masks[Index], Value, load(Place));
    const bool Compound = Value->is(Kind::Binary) && Value->child(0)->is(Kind::Load) &&
                          Top->Operator == Value->Operator &&
                          (IsLocal ? sameMeaning(Value->child(0)->child(0), Place)
                                   : Value->child(0)->child(0)->is(Kind::Opaque));
    return evaluate(make({.Is = Kind::Assign,
                          .Operator = Compound ? Value->Operator : Op::None,
                          .Ty = Place->Ty,
                          .Children = {Place, Compound ? Value->child(1) : Value},
                          .ComputeTy = Place->Ty}));
  }

  static bool isPureButForErrno(const NodeRef &Value) {
    return !find(Value, [](const NodeRef &N) {
      return N->is(Kind::Assign) || N->is(Kind::Step) || N->isStatement();
    });
  }

  void addUp(const Partial &Sum) {
    NodeRef All;
    for (const LaneValues &Part : Parts) {
      const NodeRef Own = read(Part.Locals.at(Sum.Part));
      All = All ? binary(Sum.Operator, All, Own) : Own;
    }
    const VariableRef Vector = newVariable(Sum.Part->Name + "s", withConst(All->Ty, true));
    NodeRef Total = cast(Sum.Part->Ty, read(Sum.Total));
    for (unsigned Lane = 0; Lane < LaneCount; ++Lane)
      Total = binary(Sum.Operator, Total, load(subscript(name(Vector), literal(Lane))));
    Ends.push_back(declare(Vector, All));
    Ends.push_back(evaluate(assign(name(Sum.Total), cast(withConst(Sum.Total->Ty, false), Total))));
  }

  NodeRef statement(const NodeRef &N, const Site &At, const Path &Where, bool InOrder) {
    const bool Masked = Masks.front() != nullptr;
    const bool Declares = N->is(Kind::Declare);
    if (Declares && Masked) {
      UnderMask.insert(N->Var);
      // A value that all lanes share stays a scalar, if computing it is harmless.
      if (!Plan.Varying.contains(N->Var) && N->child(0) &&
          !forEachVector(At, Where, [&](LaneValues &Part, std::size_t) {
            Part.checkHarmless(N->child(0));
            return nullptr;
          }))
        Plan.spreadFrom(N->Var);
    }
    const Footprint Own = footprintOf(N);
    const bool OnlyLocals =
        Own.Stores.empty() &&
        llvm::all_of(Own.Written, [&](const VariableRef &Var) { return Plan.isLocal(Var); });
    if (!Plan.varies(N) && OnlyLocals && !(Masked && !Declares))
      return N;

    const NodeRef Top = N->is(Kind::Evaluate) ? bare(N->child(0)) : nullptr;
    NodeRef Result;
    if (Declares && (!N->child(0) || isPureButForErrno(N->child(0))))
      Result = forEachVector(At, Where, [&](LaneValues &Part, std::size_t Index) {
        return declaration(N, Part, Index);
      });
    else if (Top && (Top->is(Kind::Assign) || Top->is(Kind::Step)))
      Result = forEachVector(At, Where, [&](LaneValues &Part, std::size_t Index) {
        return update(Top, Part, Index, InOrder);
      });
    for (const Partial &Each : Request.Partials)
      if (Declares && N->Var == Each.Part) {
        Starts.push_back(Result);
        addUp(Each);
        return sequence({});
      }
    if (Result) {
      DeepestVector = std::max(DeepestVector, At.Loops.size());
      return Result;
    }
    if (const std::size_t Depth =
            At.Loops.size() +
            (find(N, [](const NodeRef &Part) { return Part->is(Kind::Loop); }) ? 1 : 0);
        Depth > DeepestScalar) {
      DeepestScalar = Depth;
      Scalar = N;
    }
    if (Declares && !Vectors::isLane(*N->Var->Ty))
      refuse(Reason::Shape, N,
             "the local '" + N->Var->Name + "' is of a kind that cannot have lanes");
    return forEachVector(At, Where, [&](LaneValues &Part, std::size_t Index) {
      const NodeRef Empty = Declares ? declaration(declare(N->Var), Part, Index) : nullptr;
      const NodeRef Work = Declares ? evaluate(assign(name(N->Var), N->child(0))) : N;
      return sequence(
          {Empty, perLane(Index, [&](unsigned Lane) { return Part.inLane(Work, Lane); })});
    });
  }

  const WidenRequest &Request;
  Lanes Plan;
  unsigned LaneCount;
  std::vector<LaneValues> Parts;
  /// For each vector, the lanes that run the statement at hand; null for all.
  Nodes Masks;
  /// Locals that are declared under the innermost mask, and so need none.
  Variables UnderMask;
  std::set<NodeRef> InHeader;
  Path Position;
  std::size_t DeepestVector = 0;
  std::size_t DeepestScalar = 0;
  NodeRef Scalar;
  Nodes Starts;
  Nodes Ends;
};

} // namespace

Widened widen(const WidenRequest &Request, unsigned VectorCount, unsigned LaneCount) {
  return Widener(Request, VectorCount, LaneCount).run();
}

} // namespace loopwright::transform
