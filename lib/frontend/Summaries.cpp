// Folds the body of a function that only computes its result into one expression.
//
//   int clip(int v, int n) { if (v < 0) v = 0; const int last = n - 1; return v > last ? last : v;
//   } (v < 0 ? 0 : v) > n - 1 ? n - 1 : (v < 0 ? 0 : v)
#include "frontend/Lifter.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/Builtins.h>
#include <llvm/Support/SaveAndRestore.h>

namespace loopwright::frontend {

using namespace clang;
using ir::Kind;
using ir::NodeRef;
using ir::Op;

namespace {

constexpr unsigned MaxCallDepth = 12;
constexpr int MaxSummaryNodes = 400;
constexpr int MaxFoldedStatements = 64;

bool fitsIn(const NodeRef &N, int &Budget) {
  if (!N)
    return true;
  --Budget;
  return Budget >= 0 &&
         llvm::all_of(N->Children, [&](const NodeRef &Child) { return fitsIn(Child, Budget); });
}

class Folder {
public:
  Folder(llvm::function_ref<bool(const ir::VariableRef &)> IsLocal, bool GivesLvalue)
      : IsLocal(IsLocal), GivesLvalue(GivesLvalue) {}

  /// What each changed or declared local holds; for a reference, what it refers to.
  using State = std::map<ir::VariableRef, NodeRef>;

  /// Waiting holds the statements that are still to run, the next one last. Null on failure.
  NodeRef result(ir::Nodes Waiting, State Now) {
    while (!Waiting.empty() && --Statements >= 0) {
      const NodeRef Next = Waiting.back();
      Waiting.pop_back();
      if (!Next || !returns(Next)) {
        if (!run(Next, Now))
          return nullptr;
      } else if (Next->is(Kind::Return)) {
        return evaluate(Next->child(0), Now);
      } else if (Next->is(Kind::Block)) {
        Waiting.insert(Waiting.end(), Next->Children.rbegin(), Next->Children.rend());
      } else {
        return Next->is(Kind::If) && !GivesLvalue ? either(Next, Waiting, Now) : nullptr;
      }
    }
    return nullptr;
  }

private:
  static bool returns(const NodeRef &Statement) {
    return ir::find(Statement, [](const NodeRef &N) { return N->is(Kind::Return); }) != nullptr;
  }

  static NodeRef choose(const NodeRef &Condition, const NodeRef &Then, const NodeRef &Else) {
    if (!Condition || !Then || !Else)
      return nullptr;
    NodeRef Chosen =
        ir::make({.Is = Kind::Conditional, .Ty = Then->Ty, .Children = {Condition, Then, Else}});
    int Budget = MaxSummaryNodes;
    return fitsIn(Chosen, Budget) ? Chosen : nullptr;
  }

  NodeRef either(const NodeRef &If, const ir::Nodes &Waiting, const State &Now) {
    const auto Through = [&](const NodeRef &Arm) {
      ir::Nodes Path = Waiting;
      Path.push_back(Arm);
      return result(std::move(Path), Now);
    };
    return choose(evaluate(If->condition(), Now), Through(If->child(1)), Through(If->child(2)));
  }

  /// Null unless the expression only computes.
  static NodeRef evaluate(const NodeRef &Expression, const State &Now) {
    int Budget = MaxSummaryNodes;
    if (!Expression || !fitsIn(Expression, Budget))
      return nullptr;
    bool Computes = true;
    const NodeRef Result = ir::rewriteUp(Expression, [&](const NodeRef &N) -> NodeRef {
      const ir::VariableRef Var = N->is(Kind::Load) ? ir::namedVariable(N->child(0)) : N->Var;
      if (const auto Held = Now.find(Var);
          Held != Now.end() && Var->Reference == N->is(Kind::Name) && Held->second)
        return Held->second;
      Budget = MaxSummaryNodes;
      Computes &= fitsIn(N, Budget) && !N->is(Kind::Assign) && !N->is(Kind::Step) &&
                  !N->is(Kind::Opaque) && !N->is(Kind::Lambda) && !N->is(Kind::InitList);
      if (!Computes || !N->is(Kind::Call))
        return N;
      if (NodeRef Meaning = ir::inlined(N))
        return Meaning;
      const ir::Effects &Does = N->Callee->Does;
      Computes &= !Does.WritesMemory && !Does.Observable && !Does.MayLeave;
      return N;
    });
    Budget = MaxSummaryNodes;
    return Computes && fitsIn(Result, Budget) ? Result : nullptr;
  }

  /// A value may be dropped or repeated where it is put in the place of its variable.
  static NodeRef held(const NodeRef &Expression, const State &Now) {
    const NodeRef Value = evaluate(Expression, Now);
    const auto Acts = [](const NodeRef &N) {
      return N->Checked || N->Ty->Volatile || (N->Callee && N->Callee->Does.SetsErrno);
    };
    return Value && !ir::find(Value, Acts) ? Value : nullptr;
  }

  bool run(const NodeRef &Statement, State &Now) {
    if (!Statement)
      return true;
    if (--Statements < 0 || Statement->Does.any())
      return false;
    if (Statement->is(Kind::Block))
      return llvm::all_of(Statement->Children, [&](const NodeRef &One) { return run(One, Now); });
    if (Statement->is(Kind::If))
      return runBranch(Statement, Now);
    if (!Statement->is(Kind::Declare) && !Statement->is(Kind::Evaluate))
      return false;
    if (!Statement->child(0))
      return true;
    if (Statement->is(Kind::Declare))
      return set(Statement->Var, Statement->child(0), Now);
    const NodeRef Change = ir::bare(Statement->child(0));
    if (!Change->is(Kind::Assign) && !Change->is(Kind::Step))
      return held(Change, Now) != nullptr;
    const ir::VariableRef Var = ir::namedVariable(Change->child(0));
    if (!Var || Var->Reference || !IsLocal(Var) || !Var->Ty->isScalar())
      return false;
    const NodeRef Operand = Change->is(Kind::Step) ? ir::literal(1) : Change->child(1);
    if (Change->Operator == Op::None)
      return set(Var, Operand, Now);
    return Operand->Ty->isScalar() &&
           set(Var, ir::convert(Change->Ty, ir::binary(Change->Operator, ir::read(Var), Operand)),
               Now);
  }

  static bool set(const ir::VariableRef &Var, const NodeRef &Expression, State &Now) {
    const NodeRef Value = held(Expression, Now);
    Now[Var] = Value;
    return Value && (Var->Reference || (Var->Ty->isScalar() && !Var->Ty->Volatile));
  }

  bool runBranch(const NodeRef &If, State &Now) {
    const NodeRef Condition = held(If->condition(), Now);
    State Then = Now;
    State Else = Now;
    if (!Condition || !run(If->child(1), Then) || !run(If->child(2), Else))
      return false;
    for (const auto &[Var, Value] : Else)
      Then.try_emplace(Var, Var->Reference ? nullptr : ir::read(Var));
    for (const auto &[Var, Value] : Then) {
      if (Var->Reference)
        continue;
      const NodeRef Otherwise = Else.contains(Var) ? Else[Var] : ir::read(Var);
      Now[Var] = Value == Otherwise ? Value : choose(Condition, Value, Otherwise);
      if (!Now[Var])
        return false;
    }
    return true;
  }

  llvm::function_ref<bool(const ir::VariableRef &)> IsLocal;
  bool GivesLvalue;
  int Statements = MaxFoldedStatements;
};

/// Whether the callee's own variables are only parameters, and those passed by value only read.
bool standsAlone(const NodeRef &N, bool Loaded, const ir::Function &Callee,
                 llvm::function_ref<bool(const ir::VariableRef &)> IsLocal) {
  if (N->is(Kind::Name) && IsLocal(N->Var))
    return llvm::is_contained(Callee.Parameters, N->Var) &&
           (N->Var->Reference || (Loaded && N->Ty->Trivial));
  const bool Part = N->is(Kind::Paren) || (N->is(Kind::Member) && !N->Arrow) ||
                    (N->is(Kind::Subscript) && N->child(0)->Ty->is(ir::TypeKind::Array));
  const bool Views = !N->Children.empty() && N->child(0) &&
                     N->child(0)->Ty->is(ir::TypeKind::Container) &&
                     N->child(0)->Ty->Storage == ir::Elements::Viewed && !N->is(Kind::Unary);
  return llvm::all_of(N->Children, [&](const NodeRef &Child) {
    return !Child ||
           standsAlone(Child, N->is(Kind::Load) || Views || (Part && Loaded), Callee, IsLocal);
  });
}

ir::VariableRef parameter(std::string Name, ir::TypeRef Ty) {
  return std::make_shared<const ir::Variable>(
      ir::Variable{.Name = std::move(Name), .Ty = std::move(Ty)});
}

} // namespace

const FunctionDecl *Lifter::visibleDefinition(const FunctionDecl &Callee) const {
  const FunctionDecl *Definition = Callee.getDefinition();
  const auto *Method = dyn_cast<CXXMethodDecl>(&Callee);
  // The library's other bodies may have been skipped, and the result must not depend on that.
  if (!Definition || !isa_and_nonnull<CompoundStmt>(Definition->getBody()) ||
      Definition->isWeak() || Definition->isDependentContext() || Definition->isVariadic() ||
      Definition->isMultiVersion() ||
      (!Definition->hasWrittenPrototype() && Definition->getNumParams() > 0) ||
      (isInLibrary(Definition) && !Definition->isConstexpr()) ||
      (Method && Method->isVirtual() && !Method->hasAttr<FinalAttr>()) || CallDepth >= MaxCallDepth)
    return nullptr;
  return Definition;
}

NodeRef Lifter::liftBody(Frame &Callee) {
  const llvm::SaveAndRestore Entered(InCallee, &Callee);
  const llvm::SaveAndRestore Elsewhere(Written, false);
  const llvm::SaveAndRestore Deeper(CallDepth, CallDepth + 1);
  const llvm::SaveAndRestore Declared(Inside, decltype(Inside)());
  try {
    for (const ParmVarDecl *Parameter : Callee.Function->parameters())
      variable(*Parameter);
    ir::Nodes Statements;
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Callee.Function))
      for (const CXXCtorInitializer *Initializer : Constructor->inits())
        Statements.push_back(ir::evaluate(expression(Initializer->getInit())));
    Statements.push_back(statement(Callee.Function->getBody()));
    return ir::make({.Is = Kind::Block, .Children = std::move(Statements)});
  } catch (const ir::Refusal &) {
    return nullptr;
  }
}

bool Lifter::summarizeByName(const FunctionDecl &Callee, bool ResultIsLoaded, ir::Function &Into) {
  const QualType Result = Callee.getReturnType().getNonReferenceType();
  const bool Expects = Callee.getBuiltinID() == Builtin::BI__builtin_expect;
  const auto *Method = dyn_cast<CXXMethodDecl>(&Callee);
  const bool Owner = Method && isLibraryName(Method->getParent(), {"unique_ptr"}) &&
                     Method->getOverloadedOperator() == OO_Subscript;
  const bool Container = containerOperation(&Callee) != ContainerOperation::None;
  if (!Expects && !Owner && !Container && !(isMinMaxOrClamp(Callee) && ResultIsLoaded))
    return false;
  ir::Nodes Values;
  for (const ParmVarDecl *One : Callee.parameters()) {
    Into.Parameters.push_back(
        parameter("x" + std::to_string(Values.size()), type(One->getType().getNonReferenceType())));
    Values.push_back(ir::read(Into.Parameters.back()));
  }
  if (Method) {
    Into.This = parameter("this", type(Method->getThisType().withConst()));
    const NodeRef Self = ir::read(Into.This);
    Values.insert(Values.begin(),
                  Container ? ir::unary(Op::Dereference, Self)
                            : ir::load(ir::make({.Is = Kind::Member,
                                                 .Ty = type(Context.getPointerType(Result)),
                                                 .Children = {Self},
                                                 .Text = "pointer",
                                                 .Arrow = true,
                                                 .Inaccessible = true,
                                                 .Getter = "get"})));
    Into.Summary = Container ? ir::make(call(Callee, "", Values, false, false, false))
                             : ir::subscript(Values[0], Values[1]);
    return true;
  }
  const auto IfLess = [&](std::size_t Left, std::size_t Right, std::size_t Then, NodeRef Else) {
    return ir::make(
        {.Is = Kind::Conditional,
         .Ty = Else->Ty,
         .Children = {ir::binary(Op::Less, Values[Left], Values[Right]), Values[Then], Else}});
  };
  if (Expects)
    Into.Summary = Values[0];
  else if (Callee.getName() == "min")
    Into.Summary = IfLess(1, 0, 1, Values[0]);
  else if (Callee.getName() == "max")
    Into.Summary = IfLess(0, 1, 1, Values[0]);
  else
    Into.Summary = IfLess(0, 1, 1, IfLess(2, 0, 2, Values[0]));
  return true;
}

void Lifter::summarize(const FunctionDecl &Callee, bool ResultIsLoaded, ir::Function &Into) {
  const auto [Known, IsNew] = Summaries.try_emplace({&Callee, ResultIsLoaded});
  ir::Function &Made = Known->second;
  const FunctionDecl *Definition = visibleDefinition(Callee);
  if (IsNew && !summarizeByName(Callee, ResultIsLoaded, Made) && Definition &&
      !isInLibrary(Definition) && !Callee.getReturnType()->isVoidType() &&
      !effectsOf(Callee).WritesMemory && !effectsOf(Callee).Observable) {
    Frame Inner{Definition, takesValues(Callee, ResultIsLoaded, Shared),
                givesValue(Callee, ResultIsLoaded, Shared)};
    const NodeRef Body = liftBody(Inner);
    const auto IsLocal = [&](const ir::VariableRef &Var) { return Inner.owns(Var); };
    const bool GivesLvalue = Callee.getReturnType()->isReferenceType() && !Inner.GivesValue;
    for (const ParmVarDecl *Parameter : Definition->parameters())
      Made.Parameters.push_back(Inner.Variables[Parameter]);
    const NodeRef Result = Body ? Folder(IsLocal, GivesLvalue).result({Body}, {}) : nullptr;
    if (Result && standsAlone(Result, false, Made, IsLocal)) {
      Made.Summary = Result;
      Made.This = Inner.This;
    }
  }
  if (Made.Summary)
    Into = Made;
}

} // namespace loopwright::frontend
