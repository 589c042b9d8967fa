// Statements and declarations.
#include "frontend/Lifter.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/Regex.h>

namespace loopwright::frontend {

using namespace clang;
using ir::Kind;
using ir::NodeRef;

namespace {

/// Whether a `break` or `continue` in the body is the loop's own.
bool hasOwnJump(const Stmt *Body) {
  bool Found = false;
  walk(Body, [&](const Stmt *S, const Stmt *) {
    Found |= isa<BreakStmt, ContinueStmt>(S);
    return !isLoop(S);
  });
  return Found;
}

/// The constructor's arguments, if the declarator lists them or there are none.
const CXXConstructExpr *directConstruction(const VarDecl &Var) {
  const auto *Construct =
      Var.hasInit() ? dyn_cast<CXXConstructExpr>(plain(Var.getInit())) : nullptr;
  if (!Construct || isa<CXXTemporaryObjectExpr>(Construct) || isTrivialCopy(*Construct))
    return nullptr;
  return Var.getInitStyle() != VarDecl::CInit || Construct->getNumArgs() == 0 ? Construct : nullptr;
}

/// Whether `T x = initialiser;` would mean the same.
bool isPlainLocal(const Decl *D, bool Initialized) {
  const auto *Var = dyn_cast<VarDecl>(D);
  if (!Var || !Var->hasLocalStorage() || isa<DecompositionDecl>(Var) || !Var->getIdentifier())
    return false;
  if (Var->getType()->isVariablyModifiedType()) {
    for (const ArrayType *Array = Var->getType()->getAsArrayTypeUnsafe(); Array;
         Array = Array->getElementType()->getAsArrayTypeUnsafe())
      if (const auto *Variable = dyn_cast<VariableArrayType>(Array);
          Variable && Variable->getSizeExpr()->HasSideEffects(Var->getASTContext()))
        return false;
  }
  const CXXConstructExpr *Construct = Initialized ? directConstruction(*Var) : nullptr;
  if (Construct)
    return Construct->getParenOrBraceRange().isInvalid();
  return !Initialized || !isa_and_nonnull<ParenListExpr, CXXParenListInitExpr>(Var->getInit());
}

bool holdsStatic(const DeclContext &Holder) {
  return llvm::any_of(Holder.decls(), [](const Decl *D) {
    const auto *Var = dyn_cast<VarDecl>(D);
    const auto *Inner = dyn_cast<DeclContext>(D);
    return (Var && Var->isStaticLocal()) || (Inner && holdsStatic(*Inner));
  });
}

/// Numbered labels and those with `%=` may be repeated.
bool definesLabel(const AsmStmt &S, const ASTContext &Context) {
  return llvm::Regex("(^|[;\n])[ \t]*[A-Za-z_.][A-Za-z0-9_.]*[ \t]*:")
      .match(S.generateAsmString(Context));
}

std::string accessOfRange(const CXXForRangeStmt &S) {
  const DeclStmt *Begin = S.getBeginStmt();
  const Expr *First = Begin ? cast<VarDecl>(Begin->getSingleDecl())->getInit() : nullptr;
  if (!First)
    return "";
  First = First->IgnoreImplicit();
  if (const auto *Copy = dyn_cast<CXXConstructExpr>(First); Copy && Copy->getNumArgs() > 0)
    First = Copy->getArg(0)->IgnoreImplicit();
  const auto *Call = dyn_cast<CallExpr>(First);
  return Call && isa<MemberExpr>(Call->getCallee()->IgnoreImplicit()) ? "member" : "free";
}

} // namespace

SourceRange Lifter::tokensOf(const Stmt *S) const {
  const Stmt *Last = S;
  while (isa<IfStmt, ForStmt, WhileStmt, CXXForRangeStmt, SwitchStmt, SwitchCase, LabelStmt,
             AttributedStmt>(Last))
    Last = partsOf(Last).back();
  SourceLocation End = Last->getEndLoc();
  if (End.isInvalid())
    return {};
  // The arm that an instantiation discards is an empty block that ends where the arm did.
  const char Ending = *Context.getSourceManager().getCharacterData(End);
  const bool Complete = isa<CompoundStmt, NullStmt, DeclStmt, CXXTryStmt, CXXCatchStmt>(Last) &&
                        (Ending == '}' || Ending == ';' || Ending == '%');
  if (!Complete)
    End = Shared.Text.seen().SemicolonAfter.lookup(End);
  return {S->getBeginLoc(), End};
}

NodeRef Lifter::at(ir::Node Made, const Stmt *S, SourceLocation Name) {
  return at(std::move(Made), Written ? tokensOf(S) : SourceRange(), Name);
}

NodeRef Lifter::rearranged(ir::Node Made, const Stmt *S) {
  NodeRef N = at(std::move(Made), S);
  if (Written)
    From[N.get()].Rearranged = true;
  return N;
}

NodeRef Lifter::statement(const Stmt *S) {
  S = unwrapped(S);
  if (!S)
    return nullptr;
  const Nesting Level(*this);
  if (const auto *E = dyn_cast<Expr>(S))
    return at({.Is = Kind::Evaluate, .Children = {expression(E)}}, S);
  if (isa<NullStmt>(S))
    return at({.Is = Kind::Evaluate, .Children = {nullptr}}, S);
  if (isa<CompoundStmt>(S))
    return block(S, S);
  if (const auto *Declaration = dyn_cast<DeclStmt>(S))
    return declaration(*Declaration, tokensOf(S), true);
  if (const auto *If = dyn_cast<IfStmt>(S))
    return branch(*If);
  if (isLoop(S))
    return loop(*S);
  if (isa<BreakStmt, ContinueStmt>(S))
    return at({.Is = isa<BreakStmt>(S) ? Kind::Break : Kind::Continue}, S);
  if (const auto *Return = dyn_cast<ReturnStmt>(S)) {
    const Expr *Result = Return->getRetValue();
    const bool AsValue = Result && InCallee && InCallee->GivesValue;
    return at({.Is = Kind::Return, .Children = {AsValue ? value(Result) : expression(Result)}}, S);
  }
  if (const auto *Goto = dyn_cast<GotoStmt>(S))
    return at({.Is = Kind::Goto, .Var = label(Goto->getLabel())}, S, Goto->getLabelLoc());
  if (const auto *Label = dyn_cast<LabelStmt>(S)) {
    const bool Entered = Written && Around.isEnteredFromOutside(*Label);
    return at({.Is = Kind::Label,
               .Children = {statement(Label->getSubStmt())},
               .Var = label(Label->getDecl()),
               .Unique = Entered ? "a label that is reached from outside the loop" : ""},
              S, Label->getIdentLoc());
  }
  if (const auto *Switch = dyn_cast<SwitchStmt>(S)) {
    ir::Nodes Children;
    if (Switch->getInit())
      Children.push_back(statement(Switch->getInit()));
    Children.push_back(condition(Switch->getConditionVariableDeclStmt(), Switch->getCond()));
    Children.push_back(statement(Switch->getBody()));
    const bool HasInit = Switch->getInit() != nullptr;
    return at({.Is = Kind::Switch, .Children = std::move(Children), .Inaccessible = HasInit}, S);
  }
  return otherStatement(*S);
}

NodeRef Lifter::block(const Stmt *Body, const Stmt *Whole) {
  ir::Node Made{.Is = Kind::Block};
  if (isa<CompoundStmt>(Body))
    for (const Stmt *Part : partsOf(Body))
      Made.Children.push_back(statement(Part));
  else
    Made.Children = {statement(Body)};
  return at(std::move(Made), Whole);
}

NodeRef Lifter::condition(const DeclStmt *Declared, const Expr *Tested) {
  if (!Declared)
    return expression(Tested);
  ir::Node Made = otherDeclaration(*Declared, true);
  Made.Ty = type(Tested->getType());
  Made.Text = "condition";
  if (!clang::cast<VarDecl>(Declared->getSingleDecl())->getType()->isScalarType())
    Made.Does = anything();
  return at(std::move(Made), Declared->getSingleDecl()->getSourceRange());
}

NodeRef Lifter::branch(const IfStmt &S) {
  const bool Instantiated = S.isConstexpr() && !S.getCond()->isValueDependent() && Written &&
                            Around.functionAt(&S)->isTemplateInstantiation();
  const bool Declares = S.getInit() || S.getConditionVariable() || S.isConsteval();
  if (Instantiated && !Declares) {
    const Stmt *Taken = S.getNondiscardedCase(Context).value_or(nullptr);
    return rearranged({.Is = Kind::Block, .Children = {statement(Taken)}}, &S);
  }
  if (Instantiated)
    throw ir::Refusal{ir::Reason::Template, "an 'if constexpr' declares a variable",
                      Shared.Text.place(S.getBeginLoc())};
  ir::Node Made{.Is = Declares ? Kind::Opaque : Kind::If, .Constant = S.isConstexpr()};
  if (S.getInit())
    Made.Children.push_back(statement(S.getInit()));
  if (!S.isConsteval())
    Made.Children.push_back(condition(S.getConditionVariableDeclStmt(), S.getCond()));
  Made.Children.push_back(statement(S.getThen()));
  Made.Children.push_back(statement(S.getElse()));
  return at(std::move(Made), &S);
}

NodeRef Lifter::loop(const Stmt &S) {
  const Stmt *Body = unwrapped(loopBody(&S));
  const LoopFacts Facts = Written ? Shared.Loops.lookup(S.getBeginLoc()) : LoopFacts();
  if (runsOnce(&S) && (!Written || S.getBeginLoc().isMacroID()) && !hasOwnJump(Body))
    return block(Body, &S);

  ir::LoopInfo Info{.Id = Facts.Id, .OwnedByPragma = Facts.OwnedByPragma};
  ir::Node Made{.Is = Kind::Loop};
  const auto *While = dyn_cast<WhileStmt>(&S);
  const DeclStmt *Declared = While ? While->getConditionVariableDeclStmt() : nullptr;
  if (const auto *For = dyn_cast<ForStmt>(&S)) {
    Made.Children = {statement(For->getInit()),
                     condition(For->getConditionVariableDeclStmt(), For->getCond()),
                     expression(For->getInc())};
  } else if (const auto *Do = dyn_cast<DoStmt>(&S)) {
    Info.Form = ir::LoopForm::Do;
    Made.Children = {nullptr, expression(Do->getCond()), nullptr};
  } else if (const auto *Range = dyn_cast<CXXForRangeStmt>(&S)) {
    Info.Form = ir::LoopForm::Range;
    Made.Text = accessOfRange(*Range);
    const SourceRange Element(Range->getLoopVariable()->getBeginLoc(),
                              Shared.Text.seen().BeforeColon.lookup(Range->getColonLoc()));
    Made.Children = {statement(Range->getInit()), expression(Range->getRangeInit()),
                     declaration(*Range->getLoopVarStmt(), Element, false)};
  } else {
    Info.Form = ir::LoopForm::While;
    Made.Children = {nullptr, condition(Declared, While->getCond()), nullptr};
  }
  Made.Children.push_back(statement(Body));
  Made.Loop = std::make_shared<const ir::LoopInfo>(std::move(Info));
  NodeRef N = at(std::move(Made), &S);
  if (Facts.Marked)
    From[N.get()].Marked = true;
  return N;
}

ir::VariableRef Lifter::label(const LabelDecl *Label) {
  ir::VariableRef &Known = Variables[Label];
  if (!Known)
    Known = std::make_shared<const ir::Variable>(
        ir::Variable{.Name = Label ? Label->getName().str() : "", .Ty = ir::voidType()});
  return Known;
}

NodeRef Lifter::otherStatement(const Stmt &S) {
  ir::Node Made{.Is = Kind::Opaque};
  if (const auto *Case = dyn_cast<SwitchCase>(&S)) {
    const Stmt *Owner = &S;
    while (Owner && !isa<SwitchStmt>(Owner) && (!isLoop(Owner) || runsOnce(Owner)))
      Owner = Around.parentOf(Owner);
    Made.Text = "case";
    Made.Unique = isLoop(Owner) ? "a case label of an enclosing switch" : "";
    Made.Children = {statement(Case->getSubStmt())};
    return at(std::move(Made), &S);
  }
  if (const auto *Return = dyn_cast<CoreturnStmt>(&S))
    return at({.Is = Kind::Return,
               .Children = {expression(Return->getOperand())},
               .Does = anything(),
               .Inaccessible = true},
              &S);
  if (const auto *Attributed = dyn_cast<AttributedStmt>(&S))
    return at({.Is = Kind::Opaque, .Children = {statement(Attributed->getSubStmt())}}, &S);
  if (const auto *Catch = dyn_cast<CXXCatchStmt>(&S);
      Catch && Catch->getExceptionDecl() && Catch->getExceptionDecl()->getIdentifier())
    Made.Children = {nameOf(*Catch->getExceptionDecl())};
  llvm::append_range(Made.Children, liftParts(&S));
  Made.Does = anything();
  if (const auto *Asm = dyn_cast<AsmStmt>(&S); Asm && definesLabel(*Asm, Context))
    Made.Unique = "an asm statement with a label";
  // A jump to somewhere that the tree does not show.
  if (const auto *Asm = dyn_cast<GCCAsmStmt>(&S);
      isa<IndirectGotoStmt>(S) || (Asm && Asm->isAsmGoto()))
    Made.Children.push_back(ir::make({.Is = Kind::Goto, .Var = label(nullptr)}));
  return at(std::move(Made), &S);
}

ir::Effects Lifter::lifetimeEffects(const VarDecl &Var, bool Initialized) {
  const QualType Ty = Var.getType();
  if (Var.hasAttr<CleanupAttr>() || (Ty->isDependentType() && !Ty->isPointerType()) ||
      (!Initialized && !Ty->isReferenceType() && !type(Ty)->Trivial))
    return anything();
  ir::Effects Does{.ReadsMemory = Ty->isVariablyModifiedType()};
  if (const CXXConstructExpr *Construct = Initialized ? directConstruction(Var) : nullptr)
    Does |= effectsOf(*Construct->getConstructor());
  if (Ty.isDestructedType())
    Does |= anything();
  return Does;
}

ir::Node Lifter::declare(const VarDecl &Var, bool Initialized) {
  Inside.insert(&Var);
  ir::Node Made{.Is = Kind::Declare,
                .Children = {nullptr},
                .Var = variable(Var),
                .Does = lifetimeEffects(Var, Initialized)};
  const QualType Ty = Var.getType();
  Made.Inaccessible = Var.hasAttrs() || Made.Does.any() || Ty->isRValueReferenceType() ||
                      (Var.isConstexpr() && !Ty->isIntegerType());
  if (!Initialized || !Var.hasInit() || directConstruction(Var))
    return Made;
  const Expr *Initializer = Var.getInit();
  if (const auto *List = dyn_cast<InitListExpr>(plain(Initializer));
      List && List->getNumInits() == 1 && !List->isTypeDependent() &&
      (Ty->isScalarType() || List->isGLValue()))
    Initializer = List->getInit(0);
  Made.Children = {expression(Initializer)};
  return Made;
}

ir::Node Lifter::otherDeclaration(const DeclStmt &S, bool Initialized) {
  ir::Node Made{.Is = Kind::Opaque, .Text = "declaration"};
  for (const Decl *D : S.decls()) {
    if (const auto *Class = dyn_cast<CXXRecordDecl>(D);
        Class && Written && (holdsStatic(*Class) || Shared.keysAStatic(*Class)))
      Made.Unique = "a local class that has a static of its own";
    const auto *Var = dyn_cast<VarDecl>(D);
    if (!Var)
      continue;
    Made.Does |= lifetimeEffects(*Var, Initialized);
    if (Var->isStaticLocal()) {
      Made.Unique = "a static local";
      if (Context.getLangOpts().CPlusPlus && Var->hasInit() && !Var->hasConstantInitialization())
        Made.Does = anything();
    }
    if (const auto *Bindings = dyn_cast<DecompositionDecl>(Var)) {
      for (const BindingDecl *Binding : Bindings->bindings()) {
        Made.Children.push_back(nameOf(*Binding));
        if (const VarDecl *Holder = Binding->getHoldingVar(); Holder && Holder->hasInit())
          Made.Does = anything();
      }
    } else if (Var->getIdentifier()) {
      Made.Children.push_back(nameOf(*Var));
    }
  }
  if (!Initialized)
    return Made;
  for (const Stmt *Part : partsOf(&S)) {
    // Such a node starts at the variable's name, or stands for a loop over an array's elements.
    const Expr *E = plain(clang::cast<Expr>(Part));
    const auto *Construct = dyn_cast<CXXConstructExpr>(E);
    const bool Direct = llvm::any_of(S.decls(), [&](const Decl *D) {
      return Construct && isa<VarDecl>(D) &&
             directConstruction(*clang::cast<VarDecl>(D)) == Construct;
    });
    if (const auto *Copy = dyn_cast<ArrayInitLoopExpr>(E)) {
      Made.Does = anything();
      Made.Children.push_back(expression(Copy->getCommonExpr()->getSourceExpr()));
    } else if (Direct) {
      llvm::append_range(Made.Children, liftParts(E));
    } else {
      Made.Children.push_back(expression(E));
    }
  }
  return Made;
}

NodeRef Lifter::declaration(const DeclStmt &S, SourceRange Tokens, bool Initialized) {
  if (!llvm::all_of(S.decls(), [&](const Decl *D) { return isPlainLocal(D, Initialized); }))
    return at(otherDeclaration(S, Initialized), Tokens);
  if (S.isSingleDecl())
    return at(declare(*clang::cast<VarDecl>(S.getSingleDecl()), Initialized), Tokens,
              S.getSingleDecl()->getLocation());
  ir::Node Several{.Is = Kind::Block, .Flat = true};
  for (const Decl *D : S.decls())
    Several.Children.push_back(
        at(declare(*clang::cast<VarDecl>(D), Initialized), SourceRange(), D->getLocation()));
  return at(std::move(Several), Tokens);
}

} // namespace loopwright::frontend
