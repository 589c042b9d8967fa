// Parses a file, and lists its tokens, functions, statements and locals.
#include "frontend/SignatureParts.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Lexer.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace loopwright::frontend::signature {
namespace {
using namespace clang;

class Reader {
public:
  Reader(ASTContext &Context, Unit &Result)
      : Context(Context), Sources(Context.getSourceManager()),
        Text(Sources.getBufferData(Sources.getMainFileID())), Result(Result) {}

  void read() {
    Result.IsCxx = Context.getLangOpts().CPlusPlus;
    readTokens();
    for (const Decl *Each : Context.getTranslationUnitDecl()->decls())
      collect(*Each);
    std::map<std::string, unsigned> Seen;
    for (const auto &[Pattern, Instances] : Definitions) {
      Function Found = functionOf(*Pattern);
      Found.Key += "#" + std::to_string(Seen[Found.Key]++);
      for (const FunctionDecl *Instance : Instances)
        Found.Callables.push_back(callableOf(*Instance));
      Result.Functions.push_back(std::move(Found));
    }
  }

private:
  void readTokens() {
    const llvm::Regex Ignored(
        R"(^(#[ \t]*(line|[0-9]|pragma[ \t]+loopwright)|_Pragma *\( *"loopwright))");
    const llvm::Regex OfLoop("^(#[[:blank:]]*pragma[[:blank:]]+|_Pragma *\\( *\")"
                             "(omp|HLS|(no)?unroll|clang +loop|GCC +(unroll|ivdep|novector))");
    Lexer Raw(Sources.getLocForStartOfFile(Sources.getMainFileID()), Context.getLangOpts(),
              Text.begin(), Text.begin(), Text.end());
    Token Next;
    Raw.LexFromRawLexer(Next);
    while (Next.isNot(tok::eof)) {
      const unsigned Begin = offsetOf(Next.getLocation());
      const bool IsDirective = Next.is(tok::hash) && Next.isAtStartOfLine();
      const bool IsOperator = Text.substr(Begin, Next.getLength()) == "_Pragma";
      std::vector<Span> Group;
      do {
        Group.push_back({offsetOf(Next.getLocation()), offsetOf(Next.getEndLoc())});
        Raw.LexFromRawLexer(Next);
      } while (Next.isNot(tok::eof) &&
               (IsDirective ? !Next.isAtStartOfLine() : IsOperator && Group.size() < 4));
      const llvm::StringRef Whole = Text.slice(Begin, Group.back().End);
      if (Group.size() > 1 && OfLoop.match(Whole))
        Result.LoopPragmas.push_back({Begin, Group.back().End});
      else if (Group.size() == 1 || !Ignored.match(Whole))
        llvm::append_range(Result.Tokens, Group);
    }
  }

  unsigned offsetOf(SourceLocation Place) const {
    return Sources.getFileOffset(Sources.getExpansionLoc(Place));
  }

  bool isInFile(SourceLocation Place) const {
    return Place.isValid() && Sources.isWrittenInMainFile(Sources.getExpansionLoc(Place));
  }

  Span spanOf(SourceRange Range, bool WithSemicolon = false) const {
    if (!isInFile(Range.getBegin()) || !isInFile(Range.getEnd()))
      return {};
    const unsigned Last = offsetOf(Sources.getExpansionRange(Range.getEnd()).getEnd());
    auto Token = llvm::partition_point(Result.Tokens, [&](Span Each) { return Each.End <= Last; });
    if (Token == Result.Tokens.end())
      return {};
    if (WithSemicolon && Text[Token->Begin] != ';' && Token + 1 != Result.Tokens.end() &&
        Text[Token[1].Begin] == ';')
      ++Token;
    return {offsetOf(Range.getBegin()), Token->End};
  }

  void collect(const Decl &Declaration) {
    if (const auto *Variable = dyn_cast<VarDecl>(&Declaration))
      Result.Globals.insert(Variable->getQualifiedNameAsString());
    if (Sources.isInSystemHeader(Declaration.getLocation()))
      return;
    if (const auto *Definition = dyn_cast<FunctionDecl>(&Declaration)) {
      add(*Definition);
    } else if (const auto *Template = dyn_cast<FunctionTemplateDecl>(&Declaration)) {
      add(*Template->getTemplatedDecl());
      for (const FunctionDecl *Instance : Template->specializations())
        add(*Instance);
    } else if (const auto *Class = dyn_cast<ClassTemplateDecl>(&Declaration)) {
      collect(*Class->getTemplatedDecl());
      for (const Decl *Instance : Class->specializations())
        collect(*Instance);
    } else if (const auto *Friend = dyn_cast<FriendDecl>(&Declaration)) {
      if (Friend->getFriendDecl() != nullptr && !isa<ClassTemplateDecl>(Friend->getFriendDecl()))
        collect(*Friend->getFriendDecl());
    } else if (const auto *Scope = dyn_cast<DeclContext>(&Declaration)) {
      for (const Decl *Inner : Scope->decls())
        collect(*Inner);
    }
  }

  void add(const FunctionDecl &Declared) {
    const FunctionDecl *Definition = nullptr;
    if (!Declared.hasBody(Definition) || Definition->isDefaulted() || Definition->isImplicit() ||
        Definition->getBody() == nullptr)
      return;
    const FunctionDecl *Pattern = Definition->getTemplateInstantiationPattern();
    if (Pattern == nullptr)
      Pattern = Definition;
    if (Pattern->getBody() == nullptr || !isInFile(Pattern->getBody()->getBeginLoc()))
      return;
    std::vector<const FunctionDecl *> &Instances = Definitions[Pattern];
    if (!Definition->isDependentContext() && !llvm::is_contained(Instances, Definition))
      Instances.push_back(Definition);
  }

  Function functionOf(const FunctionDecl &Pattern) {
    const auto *Method = dyn_cast<CXXMethodDecl>(&Pattern);
    Function Found;
    Found.Name = Pattern.getQualifiedNameAsString();
    if (Method != nullptr && Method->getParent()->isLambda())
      Found.Key = "lambda";
    else
      Found.Key = Found.Name + (Result.IsCxx ? spell(Pattern.getType(), Context) : "");
    Found.Text = spanOf(Pattern.getSourceRange());
    Found.Body = statementOf(*Pattern.getBody(), Found.Text.Begin);
    Found.Meaning = meaningOf(Pattern);
    Found.Exported = Pattern.isExternallyVisible() && !Pattern.isInlined();
    Found.InlineOnly = !Result.IsCxx && Pattern.isInlined() && !Pattern.isStatic();
    Found.CanHaveSibling = !Pattern.isDependentContext() && !Pattern.isOutOfLine() &&
                           Found.Key != "lambda" && Pattern.getEndLoc().isFileID();
    Found.ResultType = spell(Pattern.getReturnType(), Context);
    if (Found.CanHaveSibling)
      Found.Locals = localsOf(Pattern);
    return Found;
  }

  Local localOf(const VarDecl &Variable) const {
    QualType Type = Variable.getType().getNonReferenceType();
    if (Type->isVariableArrayType())
      Type = Context.getArrayDecayedType(Type);
    Local Found{.Name = Variable.getNameAsString(),
                .Type = spell(Type, Context),
                .DeclaredAt = offsetOf(Variable.getLocation())};
    const Expr *Value = isa<ParmVarDecl>(Variable) ? nullptr : Variable.getInit();
    const std::string Declarator = "__typeof__(" + Found.Type + ") ";
    Found.Declaration = Declarator + Found.Name;
    if (Value != nullptr && Type.isConstant(Context) && !Type->isRecordType() &&
        (Value->isEvaluatable(Context) || Variable.isStaticLocal())) {
      Found.Is = Local::Kind::Constant;
      llvm::raw_string_ostream Stream(Found.Declaration);
      Value->printPretty(Stream << " = ", nullptr, Context.getPrintingPolicy());
    } else if (!Type->isScalarType() || Variable.getType()->isReferenceType()) {
      Found.Is = Local::Kind::Aggregate;
      Found.Declaration = Declarator + (Result.IsCxx ? "&" : "*") + Found.Name;
    }
    return Found;
  }

  std::vector<Local> localsOf(const FunctionDecl &Definition) const {
    llvm::MapVector<const VarDecl *, Local> Found;
    const auto Entry = [&](const VarDecl *Variable) -> Local & {
      if (!Found.contains(Variable))
        Found[Variable] = localOf(*Variable);
      return Found[Variable];
    };
    llvm::for_each(Definition.parameters(), Entry);
    forEachNode(Definition.getBody(), [&](const Stmt &Node) {
      const auto *Name = dyn_cast<DeclRefExpr>(&Node);
      const auto *Variable = Name != nullptr ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
      if (Variable != nullptr && Variable->isLocalVarDeclOrParm() && !Variable->isImplicit())
        Entry(Variable).UsedAt.push_back(offsetOf(Name->getLocation()));
    });
    std::vector<Local> Locals(llvm::make_second_range(Found).begin(),
                              llvm::make_second_range(Found).end());
    llvm::sort(Locals, [](auto &A, auto &B) { return A.DeclaredAt < B.DeclaredAt; });
    return Locals;
  }

  std::uint64_t strideOf(const Expr *Step) const {
    std::uint64_t Stride = 1;
    forEachNode(Step, [&](const Stmt &Node) {
      const auto *Update = dyn_cast<CompoundAssignOperator>(&Node);
      Expr::EvalResult Known;
      if (Update != nullptr && !Update->getRHS()->isValueDependent() &&
          Update->getRHS()->EvaluateAsInt(Known, Context))
        Stride = std::max(Stride, Known.Val.getInt().abs().getLimitedValue());
    });
    return Stride;
  }

  /// The statements that stand right inside Node, through any expressions.
  static std::vector<const Stmt *> nestedIn(const Stmt &Node) {
    std::vector<const Stmt *> Nested;
    std::vector<const Stmt *> Waiting(Node.child_begin(), Node.child_end());
    while (!Waiting.empty()) {
      const Stmt *Each = Waiting.back();
      Waiting.pop_back();
      if (isa_and_nonnull<Expr>(Each))
        Waiting.insert(Waiting.end(), Each->child_begin(), Each->child_end());
      else if (Each != nullptr)
        Nested.insert(Nested.begin(), Each);
    }
    return Nested;
  }

  /// Taken is where the statement before or around it begins.
  Statement statementOf(const Stmt &Node, unsigned Taken) const {
    if (const auto *Attributed = dyn_cast<AttributedStmt>(&Node))
      return statementOf(*Attributed->getSubStmt(), Taken);
    if (const auto *Coroutine = dyn_cast<CoroutineBodyStmt>(&Node))
      return statementOf(*Coroutine->getBody(), Taken);
    using Kind = Statement::Kind;
    const SourceLocation Begin = Node.getBeginLoc();
    Statement Found{.Text = spanOf(Node.getSourceRange(), !isa<CompoundStmt>(Node))};
    Found.Placed = Found.Text.Begin > Taken &&
                   (Begin.isFileID() ||
                    Lexer::isAtStartOfMacroExpansion(Begin, Sources, Context.getLangOpts()));
    std::vector<const Stmt *> Inner;
    const auto Control = [&](Kind Is, const Expr *Condition, const Expr *Step, const Stmt *Body) {
      Found.Is = Is;
      Found.Condition = Condition != nullptr ? spanOf(Condition->getSourceRange()) : Span{};
      Found.Step = Step != nullptr ? spanOf(Step->getSourceRange()) : Span{};
      Found.Stride = strideOf(Step);
      Inner = {Body};
    };
    if (const auto *For = dyn_cast<ForStmt>(&Node)) {
      Control(Kind::Loop, For->getCond(), For->getInc(), For->getBody());
    } else if (const auto *While = dyn_cast<WhileStmt>(&Node)) {
      Control(Kind::Loop, While->getCond(), nullptr, While->getBody());
    } else if (const auto *Do = dyn_cast<DoStmt>(&Node)) {
      Control(Kind::Loop, Do->getCond(), nullptr, Do->getBody());
    } else if (const auto *Range = dyn_cast<CXXForRangeStmt>(&Node)) {
      Control(Kind::Loop, nullptr, nullptr, Range->getBody());
    } else if (const auto *If = dyn_cast<IfStmt>(&Node)) {
      Control(Kind::Branch, If->getCond(), nullptr, If->getThen());
      if (If->getElse() != nullptr)
        Inner.push_back(If->getElse());
    } else if (const auto *Block = dyn_cast<CompoundStmt>(&Node)) {
      Found.Is = Begin.isFileID() ? Kind::Block : Kind::Other;
      Inner.assign(Block->body_begin(), Block->body_end());
    } else {
      // A label takes nothing before it, any more than a declaration does.
      Found.Is = isa<DeclStmt, SwitchCase, LabelStmt>(Node) ? Kind::Declaration : Kind::Other;
      Inner = nestedIn(Node);
    }
    Taken = std::max(Taken, Found.Text.Begin);
    for (const Stmt *Each : Inner) {
      Found.Children.push_back(statementOf(*Each, Taken));
      Taken = std::max(Taken, Found.Children.back().Text.Begin);
    }
    return Found;
  }

  ASTContext &Context;
  const SourceManager &Sources;
  llvm::StringRef Text;
  Unit &Result;
  llvm::MapVector<const FunctionDecl *, std::vector<const FunctionDecl *>> Definitions;
};

class Consumer : public ASTConsumer {
public:
  explicit Consumer(Unit &Result) : Result(Result) {}

  bool shouldSkipFunctionBody(Decl *Function) override {
    // A library template may call the user's, which is then instantiated only through it.
    return !Function->isTemplated() &&
           Function->getASTContext().getSourceManager().isInSystemHeader(Function->getLocation());
  }

  void HandleTranslationUnit(ASTContext &Context) override {
    if (!Context.getDiagnostics().hasErrorOccurred())
      Reader(Context, Result).read();
  }

private:
  Unit &Result;
};

class Action : public ASTFrontendAction {
public:
  explicit Action(Unit &Result) : Result(Result) {}

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 llvm::StringRef /*File*/) override {
    Compiler.getFrontendOpts().SkipFunctionBodies = true;
    return std::make_unique<Consumer>(Result);
  }

private:
  Unit &Result;
};

class FirstError : public DiagnosticConsumer {
public:
  void HandleDiagnostic(DiagnosticsEngine::Level Level, const Diagnostic &Info) override {
    if (Level < DiagnosticsEngine::Error || Located)
      return;
    // Flags that only the user's compiler knows give errors without a place, and do no harm.
    Located = Info.getLocation().isValid();
    llvm::SmallString<128> Sentence;
    Info.FormatDiagnostic(Sentence);
    Message = Sentence.str();
    if (Located)
      Message = "line " +
                std::to_string(Info.getSourceManager().getExpansionLineNumber(Info.getLocation())) +
                ": " + Message;
  }

  std::string Message;
  bool Located = false;
};

} // namespace

Unit read(const std::string &Text, const std::string &Path, const std::vector<std::string> &Flags,
          const std::string &Directory) {
  const auto Files = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(
      llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>(llvm::vfs::createPhysicalFileSystem()));
  const auto Memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  Files->pushOverlay(Memory);
  if (const std::error_code Error = Files->setCurrentWorkingDirectory(Directory))
    return {.Error = Error.message()};
  Memory->addFile(Path, 0, llvm::MemoryBuffer::getMemBuffer(Text));
  const auto Manager = llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions(), Files);

  std::vector<std::string> Command = {"clang", "-fsyntax-only", "-w", "-fno-caret-diagnostics",
                                      std::string("-resource-dir=") + LOOPWRIGHT_RESOURCE_DIR};
  llvm::append_range(Command, Flags);
  Command.push_back(Path);
  Unit Result;
  FirstError Errors;
  tooling::ToolInvocation Invocation(Command, std::make_unique<Action>(Result), Manager.get());
  Invocation.setDiagnosticConsumer(&Errors);
  Invocation.run();
  if (Errors.Located || (Result.Tokens.empty() && !Errors.Message.empty()))
    Result.Error = Errors.Message;
  return Result;
}

} // namespace loopwright::frontend::signature
