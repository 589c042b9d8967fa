// for (int j = max(i - r, 0); j < min(i + r, n); j++)     const int j_begin = i > r ? i - r : 0;
//                                                    =>   const int j_end = ...;
//                                                         for (int j = j_begin; j < j_end; j++)
#include "transform/Arithmetic.h"

#include "analysis/Header.h"
#include "analysis/Walker.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;
using namespace analysis;

namespace {

bool isExact(const NodeRef &N) { return N && N->Ty && N->Ty->is(TypeKind::Exact); }

bool startsExact(const NodeRef &N) { return !N->Children.empty() && isExact(N->child(0)); }

bool isPlain(const Poly::Terms::value_type &Term) {
  return llvm::all_of(Term.first, [](const AtomRef &Factor) { return Factor->Leaf != nullptr; });
}

class Lowering {
public:
  explicit Lowering(Conditions &Guard) : Guard(Guard) {}

  NodeRef visit(const NodeRef &N, Walker &Walk) {
    if (InHeader.contains(N))
      return N;
    if (N->Ty && startsExact(N))
      return Arithmetic(Walk.Here, Guard, Locals).lowered(N);
    if (N->is(Kind::Loop) && N->condition() && startsExact(N->condition()))
      return lowerLoop(N, Walk);
    if (!N->isStatement())
      return Walk.descend(N);
    if (N->is(Kind::Declare) && N->child(0) && startsExact(N->child(0))) {
      // What is known of the variable is clearer in its exact form than in C.
      const Value Exact = residueOf(N->child(0), Walk.Here);
      NodeRef Result = Walk.descend(N);
      if (Walk.Here.Integers.erase(N->Var) == 0 || Exact.Is.anyLeaf(isUnknown))
        return Result;
      // A long value is not written out again where the variable is used.
      if (Guard.Known.Reassigned.contains(N->Var) || llvm::all_of(Exact.Is.terms(), isPlain))
        Walk.Here.Integers[N->Var] = Exact;
      else
        Walk.Here.Tests = Walk.Here.Tests && isZero(Poly::of(N->Var) - Exact.Is);
      return Result;
    }
    const std::size_t InScope = Locals.InScope.size();
    // A later `case` label must not jump over a temporary.
    const bool Shares = N->is(Kind::Block) && llvm::none_of(N->Children, [](const NodeRef &Child) {
                          return Child->is(Kind::Opaque) && !Child->Synthetic;
                        });
    SharesScope.push_back(Shares && !Walk.Here.Nest->HasLabels);
    const Formula Outside = Walk.Here.Tests;
    NodeRef Result = Walk.descend(N);
    // What is known of a local ends with its block, which may be one of several copies.
    if (N->is(Kind::Block))
      Walk.Here.Tests = Outside;
    SharesScope.pop_back();
    Locals.InScope.resize(InScope);
    return N->is(Kind::Block) && Result != N && !N->Flat ? block(Result->Children) : Result;
  }

private:
  NodeRef lowerLoop(const NodeRef &Loop, Walker &Walk) {
    const Header Form = *headerOf(Loop);
    const VariableRef &Counter = Form.Counter;
    const std::size_t InScope = Locals.InScope.size();
    Arithmetic Begin(Walk.Here, Guard, Locals, Counter->Name + "_begin");
    Arithmetic End(Walk.Here, Guard, Locals, Counter->Name + "_end");
    const NodeRef Start = find(Form.Start, isExact);
    // Compilers warn of a test that is always false.
    if (Start && Form.DeclaresCounter && Form.OtherIncrements.empty() &&
        Walk.Here.implies((Begin.read(Start) - End.read(Form.Bound)) *
                          (Form.Comparison == Op::Less ? 1 : -1)))
      return sequence({});
    if (Start)
      Begin.remember(Walk.Here.simplified(Begin.read(Start)), withConst(Counter->Ty, false));
    const NodeRef Init = Begin.lowered(Loop->init());
    Poly Limit = Walk.Here.simplified(End.read(Form.Bound));
    Op Comparison = Form.Comparison;
    if (!Counter->Ty->Signed && Comparison == Op::Less)
      Limit = Walk.Here.simplified(maxOf(Limit, 0));
    // `i <= n` and `i >= 0` read better than `i < n + 1` and `i > -1`, and cannot overflow.
    const Wide Forward = Comparison == Op::Less ? 1 : -1;
    if (Limit.constantTerm() == Forward &&
        (Limit - Forward == 0 ? Forward < 0 : !Limit.constant()) &&
        !Limit.anyLeaf([](const NodeRef &Leaf) { return !Leaf->Ty->Signed; }) &&
        Counter->Ty->Signed && (Limit - Forward == 0 || (Limit - Forward).atom())) {
      Limit += -Forward;
      Comparison = Forward > 0 ? Op::LessEqual : Op::GreaterEqual;
    }
    End.remember(Limit);
    const bool Positive = Start && Forward > 0 && Walk.Here.implies(Begin.read(Start));
    const NodeRef Condition =
        Arithmetic(Walk.Here.assuming(Positive ? atLeastZero(Poly::of(Counter)) : always()), Guard,
                   Locals)
            .compare(Comparison, Poly::of(Counter), Limit);
    Nodes Statements = std::exchange(Locals.Declarations, {});

    InHeader.insert({Loop->init(), Loop->condition()});
    SharesScope.push_back(false);
    const NodeRef Body = Walk.descend(Loop)->body();
    SharesScope.pop_back();
    Statements.push_back(withChildren(Loop, {Init, Condition, Loop->increment(), Body}));
    if (Statements.size() == 1)
      return Statements.front();
    if (SharesScope.back())
      return sequence(std::move(Statements));
    Locals.InScope.resize(InScope);
    return block(std::move(Statements));
  }

  Conditions &Guard;
  Temporaries Locals;
  std::set<NodeRef> InHeader;
  /// For each enclosing statement: whether it is a block that can take declarations.
  std::vector<bool> SharesScope = {false};
};

} // namespace

NodeRef lowerExact(const NodeRef &Tree, Conditions &Guard) {
  Lowering Pass(Guard);
  const NodeRef Lowered = Walker(Site{&Guard.Known}, [&](const NodeRef &N, Walker &Walk) {
                            return Pass.visit(N, Walk);
                          }).visit(Tree);
  // What the walk left is in arms that cannot run.
  Temporaries None;
  return Arithmetic(Site{&Guard.Known}, Guard, None).lowered(Lowered);
}

} // namespace loopwright::transform
