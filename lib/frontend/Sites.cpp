#include "frontend/Sites.h"

#include <clang/AST/ASTLambda.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

namespace loopwright::frontend {

using namespace clang;
using directive::Binding;
using directive::ClauseKind;
using directive::Directive;

namespace {

/// The variable that a `for` loop steps, or empty.
std::string counterOf(const Stmt *Loop) {
  const auto *For = dyn_cast<ForStmt>(Loop);
  std::string Name;
  walk(For ? For->getInc() : nullptr, [&](const Stmt *S, const Stmt *) {
    if (const auto *Var = dyn_cast<DeclRefExpr>(S);
        Var && isa<VarDecl>(Var->getDecl()) && Name.empty())
      Name = Var->getDecl()->getNameAsString();
    return true;
  });
  return Name;
}

bool isNamed(const FunctionDecl &Function, StringRef Name) {
  PrintingPolicy Policy(Function.getASTContext().getLangOpts());
  Policy.SuppressUnwrittenScope = true;
  std::string Whole = "::";
  llvm::raw_string_ostream Stream(Whole);
  Function.printQualifiedName(Stream, Policy);
  // A template's parameters need not be given.
  std::string Bare;
  int Open = 0;
  for (const char C : StringRef(Whole).rsplit("::").first) {
    Open += static_cast<int>(C == '<');
    Bare += Open == 0 ? std::string(1, C) : "";
    Open -= static_cast<int>(C == '>');
  }
  Bare += "::" + Function.getNameAsString();
  return llvm::any_of(std::array{StringRef(Whole), StringRef(Bare)}, [&](StringRef Candidate) {
    return Candidate == Name || Candidate.ends_with(("::" + Name).str());
  });
}

class Finder {
public:
  Finder(Unit &Shared, const Options &Given, Findings &Into)
      : Shared(Shared), Text(Shared.Text), SM(Text.manager()), Given(Given), Into(Into) {}

  Sites find() {
    listLoops();
    // Backwards, so that each loop gets its directives from the nearest outward.
    for (const SeenPragma &Pragma : llvm::reverse(Text.seen().Pragmas))
      if (counts(Pragma.Where))
        addPragma(Pragma);
    std::reverse(Into.Errors.begin(), Into.Errors.end());
    std::reverse(Into.Others.begin(), Into.Others.end());
    for (const Placement &At : Given.At)
      addPlacement(At);
    if (!Given.All.empty())
      sweep();
    llvm::DenseSet<FileID> MarkedFiles;
    for (Site &One : Found.All) {
      settle(One);
      if (!One.Wishes.empty())
        MarkedFiles.insert(SM.getFileID(One.Begin));
    }
    for (const Site &One : Found.All)
      if (MarkedFiles.contains(SM.getFileID(One.Begin)))
        markOwned(One);
    listInactive();
    return std::move(Found);
  }

private:
  bool inMainFile(SourceLocation Where) const { return SM.getFileID(Where) == SM.getMainFileID(); }
  bool counts(SourceLocation Where) const { return !Given.MainFileOnly || inMainFile(Where); }
  Site *siteAt(SourceLocation Keyword) {
    const unsigned Id = Shared.Loops.lookup(Keyword).Id;
    return Id == 0 ? nullptr : &Found.All[Id - 1];
  }
  Site *siteOf(const Stmt *Loop) { return Loop ? siteAt(Loop->getBeginLoc()) : nullptr; }

  void listLoops() {
    for (const FunctionDecl *Function : Shared.functions()) {
      listLoops(*Function);
      Bodies.emplace(SM.getExpansionLoc(Function->getBody()->getBeginLoc()), Function);
    }
    llvm::sort(Found.All, [](const Site &A, const Site &B) {
      return std::pair(A.Begin, A.Loop->getBeginLoc()) < std::pair(B.Begin, B.Loop->getBeginLoc());
    });
    for (const auto &[Index, One] : llvm::enumerate(Found.All))
      Shared.Loops[One.Loop->getBeginLoc()].Id = Index + 1;
    for (const Site &One : Found.All)
      if (One.Loop->getBeginLoc().isFileID() && !runsOnce(One.Loop))
        for (Site *Outer = siteOf(One.Outer); Outer && !Outer->Inner; Outer = siteOf(Outer->Outer))
          Outer->Inner = One.Loop;
  }

  void listLoops(const FunctionDecl &Function) {
    // The path from the body to the statement at hand, each with the nearest loop.
    std::vector<std::pair<const Stmt *, const Stmt *>> Path;
    walk(Function.getBody(), [&](const Stmt *S, const Stmt *Parent) {
      if (const auto *Lambda = dyn_cast_or_null<LambdaExpr>(Parent);
          Lambda && Lambda->getBody() == S)
        return false;
      while (!Path.empty() && Path.back().first != Parent)
        Path.pop_back();
      const Stmt *Outer = Path.empty() ? nullptr : Path.back().second;
      Path.emplace_back(S, isLoop(S) ? S : Outer);
      if (isLoop(S))
        Found.All.push_back({S, &Function, SM.getExpansionLoc(S->getBeginLoc()),
                             SM.getExpansionRange(S->getEndLoc()).getEnd(), Outer});
      if (const auto *Block = dyn_cast<CompoundStmt>(S); Block && Block->size() > 1)
        Blocks[S->getBeginLoc()] = Block;
      return true;
    });
  }

  /// The loops that begin within the range.
  MutableArrayRef<Site> sitesIn(SourceLocation Begin, SourceLocation End) {
    const auto From = [&](SourceLocation Where) {
      return llvm::partition_point(Found.All, [&](const Site &One) { return One.Begin < Where; }) -
             Found.All.begin();
    };
    return MutableArrayRef(Found.All).take_front(From(End)).drop_front(From(std::min(Begin, End)));
  }

  std::vector<Site *> outermost(MutableArrayRef<Site> Candidates) {
    std::vector<Site *> Outer;
    for (Site &One : Candidates)
      if (!runsOnce(One.Loop) && (Outer.empty() || Outer.back()->Loop->getBeginLoc().isMacroID() ||
                                  Outer.back()->End < One.Begin))
        Outer.push_back(&One);
    return Outer;
  }

  std::vector<Site *> outermostIn(const FunctionDecl &Function) {
    const CharSourceRange Body = SM.getExpansionRange(Function.getBody()->getSourceRange());
    return outermost(sitesIn(Body.getBegin(), Body.getEnd()));
  }

  Preamble preambleAt(SourceLocation Token, bool IsLoop) {
    const auto [File, Offset] = SM.getDecomposedExpansionLoc(Token);
    return Text.preamble(Text.file(File), Offset, IsLoop);
  }

  bool isLeftAlone(const Site &One) {
    return !One.Wishes.empty() || Left.contains(One.Loop) || preambleAt(One.Begin, true).LeavesLoop;
  }

  void fail(SourceLocation Where, std::string Message) {
    Into.Errors.push_back({Text.place(Where), std::move(Message)});
  }

  SourceLocation locationIn(const SeenPragma &Pragma, std::size_t ClauseOffset) const {
    if (!Pragma.Meaning.Own || Pragma.TextStart.isInvalid())
      return Pragma.Where;
    const std::size_t Offset =
        Pragma.Line.Text.size() - Pragma.Meaning.Clauses.size() + ClauseOffset;
    SourceLocation Where = Pragma.Where;
    for (const auto &[InText, InSource] : Pragma.Line.Starts)
      if (InText <= Offset)
        Where = Pragma.TextStart.getLocWithOffset(InSource + (Offset - InText));
    return Where;
  }

  std::optional<Directive> parse(const SeenPragma &Pragma) {
    auto Parsed = directive::parseClauses(Pragma.Meaning.Clauses);
    if (const auto *Error = std::get_if<directive::SyntaxError>(&Parsed)) {
      fail(locationIn(Pragma, Error->Offset), Error->Message);
      return std::nullopt;
    }
    return Directive{std::get<std::vector<directive::Clause>>(std::move(Parsed)),
                     Pragma.Meaning.Own ? directive::Origin::Own : directive::Origin::Foreign,
                     Pragma.Meaning.Optional, Text.place(Pragma.Where)};
  }

  Site *enclosingLoop(SourceLocation Where) {
    MutableArrayRef<Site> Before = sitesIn(SourceLocation(), Where);
    Site *One = Before.empty() ? nullptr : &Before.back();
    while (One && One->End < Where)
      One = siteOf(One->Outer);
    return One;
  }

  const FunctionDecl *functionAfter(SourceLocation Token) {
    const SourceLocation From = SM.getExpansionLoc(Token);
    const auto Next = Bodies.upper_bound(From);
    if (Next == Bodies.end() || SM.getFileID(Next->first) != SM.getFileID(From))
      return nullptr;
    const SourceText &File = Text.file(SM.getFileID(From));
    const SourceLocation Name = SM.getExpansionLoc(Next->second->getLocation());
    const bool Apart =
        Name < From || llvm::any_of(
                           File.tokens({SM.getFileOffset(From), SM.getFileOffset(Name)}),
                           [&](const RawToken &One) {
                             return One.isCode() && StringRef(";{}").contains(File.text(One));
                           });
    return Apart ? nullptr : Next->second;
  }

  void addPragma(const SeenPragma &Pragma) {
    const directive::Pragma &Meaning = Pragma.Meaning;
    Site *Enclosing =
        Meaning.Binds == Binding::EnclosingLoop ? enclosingLoop(Pragma.Where) : nullptr;
    Site *Target = Enclosing ? Enclosing : siteAt(Pragma.Next);
    if (Meaning.LeavesLoop && Target) {
      Left.insert(Target->Loop);
      if (Given.ForeignPragmas)
        Into.Others.push_back({{{{ClauseKind::Unroll, {{"", "1"}}}},
                                directive::Origin::Foreign,
                                false,
                                Text.place(Pragma.Where)},
                               std::nullopt,
                               Text.place(Target->Begin)});
    }
    std::optional<Directive> What = Text.takes(Meaning) ? parse(Pragma) : std::nullopt;
    if (!What)
      return;
    Wish Asked{std::move(*What), Text.removalOf(Pragma)};
    const FunctionDecl *Function = Target || !Meaning.Own ? nullptr : functionAfter(Pragma.Next);
    if (Meaning.Binds == Binding::LoopSequence && !Target)
      Target = startOfSequence(Pragma.Next, Asked.What);
    if (Target && Meaning.Binds == Binding::EnclosingLoop) {
      const auto [File, Offset] = SM.getDecomposedLoc(Pragma.Where);
      Found.Dropped[File].insert(Offset);
      Target->Wishes.push_back(std::move(Asked));
    } else if (Target) {
      addBefore(*Target, Pragma, std::move(Asked));
    } else if (Function && hasClause(Asked.What.Clauses, ClauseKind::Auto)) {
      addToFunction(*Function, Asked);
    } else if (Meaning.Binds != Binding::EnclosingLoop) {
      fail(Pragma.Where, Function ? "only 'auto' can stand before a function; put this directive "
                                    "before a loop"
                                  : "the directive is not followed by a loop");
    }
  }

  /// The first loop of a block of loops. The directive gets a `fuse` for each further one.
  Site *startOfSequence(SourceLocation Brace, Directive &What) {
    const CompoundStmt *Block = Blocks.lookup(Brace);
    if (!Block || !llvm::all_of(partsOf(Block), isLoop) || partsOf(Block).empty())
      return nullptr;
    What.Clauses.resize(partsOf(Block).size() - 1, What.Clauses.front());
    Site *First = siteOf(partsOf(Block).front());
    First->Sequence = Block;
    return First;
  }

  void addBefore(Site &Target, const SeenPragma &Pragma, Wish Asked) {
    for (const unsigned Depth : Pragma.Meaning.Permutation) {
      const Site *Level = &Target;
      for (unsigned Down = 1; Level && Down < Depth; ++Down)
        Level = siteOf(Level->Inner);
      if (!Level || Depth == 0)
        return fail(Pragma.Where, "the nest has no loop at depth " + std::to_string(Depth));
      Asked.What.Clauses.front().Arguments.push_back({"", counterOf(Level->Loop)});
    }
    const bool BeforeLoop = Pragma.Next == Target.Loop->getBeginLoc();
    const Preamble Before = preambleAt(Pragma.Next, BeforeLoop);
    const auto Own = llvm::find_if(
        Before.Directives, [&](const WrittenDirective &One) { return One.Seen == &Pragma; });
    if (Own == Before.Directives.end() && Pragma.Next.isFileID())
      return refuse(Target, std::move(Asked),
                    {ir::Reason::Shape, "other lines stand between the directive and its loop; "
                                        "move it directly before the loop"});
    if (Own != Before.Directives.end() && BeforeLoop)
      Asked.What.Source = Own->Source;
    Target.Wishes.push_back(std::move(Asked));
  }

  void addToFunction(const FunctionDecl &Function, const Wish &Asked) {
    std::vector<Site *> Loops = outermostIn(Function);
    llvm::erase_if(Loops, [&](const Site *One) {
      return One->Loop->getBeginLoc().isMacroID() || isLeftAlone(*One);
    });
    for (Site *One : Loops)
      One->Wishes.push_back(Asked);
    if (Loops.empty())
      Into.Others.push_back(
          {Asked.What, std::nullopt, Text.place(Function.getLocation()), Asked.Text});
  }

  void addPlacement(const Placement &At) {
    Wish Asked{{At.Clauses, directive::Origin::Placed}};
    if (At.Function.empty()) {
      const auto One = llvm::find_if(Found.All, [&](const Site &Candidate) {
        return inMainFile(Candidate.Begin) && SM.getSpellingLineNumber(Candidate.Begin) == At.Line;
      });
      if (One == Found.All.end())
        return fail({}, "no loop starts on line " + std::to_string(At.Line));
      return One->Wishes.push_back(Asked);
    }
    bool Exists = false;
    bool HasLoop = false;
    for (const auto &[Body, Function] : Bodies) {
      if (!counts(Body) || isLambdaCallOperator(Function) || !isNamed(*Function, At.Function))
        continue;
      Exists = true;
      const std::vector<Site *> Loops = outermostIn(*Function);
      HasLoop |= !Loops.empty();
      if (!Loops.empty() && hasClause(At.Clauses, ClauseKind::Auto))
        addToFunction(*Function, Asked);
      else if (!Loops.empty())
        Loops.front()->Wishes.push_back(Asked);
    }
    if (!HasLoop)
      fail({}, Exists ? "function '" + At.Function + "' has no loop"
                      : "no function '" + At.Function + "' is defined");
  }

  void sweep() {
    const MutableArrayRef<Site> InFile = sitesIn(SM.getLocForStartOfFile(SM.getMainFileID()),
                                                 SM.getLocForEndOfFile(SM.getMainFileID()));
    std::vector<Site *> Loops = outermost(InFile);
    if (!hasClause(Given.All, ClauseKind::Auto)) {
      Loops.clear();
      llvm::append_range(Loops, llvm::make_pointer_range(InFile));
    }
    const bool Innermost = llvm::all_of(Given.All, [](const directive::Clause &One) {
      return llvm::is_contained(
          {ClauseKind::Unroll, ClauseKind::Remainder, ClauseKind::Assume, ClauseKind::Reassociate},
          One.Kind);
    });
    // A loop in a macro's definition is one loop of the file, however often the macro is used.
    llvm::DenseSet<SourceLocation> Written;
    for (Site *One : Loops) {
      const SourceLocation Keyword = SM.getSpellingLoc(One->Loop->getBeginLoc());
      if (!runsOnce(One->Loop) && !(Innermost && One->Inner) && inMainFile(Keyword) &&
          !isLeftAlone(*One) && Written.insert(Keyword).second)
        One->Wishes.push_back({{Given.All, directive::Origin::Sweep}});
    }
  }

  void refuse(const Site &One, Wish Asked, ir::Refusal Why) {
    std::optional<ir::Refusal> Told = std::move(Why);
    if (Asked.What.Optional)
      Told.reset();
    Into.Others.push_back(
        {std::move(Asked.What), std::move(Told), Text.place(One.Begin), std::move(Asked.Text)});
  }

  std::optional<ir::Refusal> obstacleOf(const Site &One) const {
    const SourceLocation Keyword = One.Loop->getBeginLoc();
    if (const auto *For = dyn_cast<ForStmt>(One.Loop); For && For->getConditionVariable())
      return ir::Refusal{ir::Reason::Shape, "the loop's condition declares a variable",
                         Text.place(For->getConditionVariable()->getLocation())};
    if (Keyword.isFileID())
      return std::nullopt;
    const SourceLocation Written = SM.getSpellingLoc(Keyword);
    const bool InArgument = SM.getFileLoc(Keyword) == Written;
    return ir::Refusal{
        ir::Reason::InMacro,
        InArgument ? "the loop is in a macro's argument" : "the loop is in a macro's definition",
        Text.place(One.Begin),
        {{Text.place(Written), InArgument ? "the loop is here" : "the macro has the loop here"}}};
  }

  void settle(Site &One) {
    if (const std::optional<ir::Refusal> Why = One.Wishes.empty() ? std::nullopt : obstacleOf(One))
      for (Wish &Asked : std::exchange(One.Wishes, {}))
        refuse(One, std::move(Asked), *Why);
    Shared.Loops[One.Loop->getBeginLoc()].Marked = !One.Wishes.empty();
  }

  void markOwned(const Site &From) {
    unsigned Levels = preambleAt(From.Begin, true).OwnedLoops;
    for (const Site *One = &From; One && Levels > 0; One = siteOf(One->Inner), --Levels)
      Shared.Loops[One->Loop->getBeginLoc()].OwnedByPragma = true;
  }

  void listInactive() {
    // A header that is read twice skips what it gave the first time.
    std::set<const char *> Listed;
    for (const SeenPragma &Pragma : Text.seen().Pragmas)
      Listed.insert(SM.getCharacterData(Pragma.Where));
    for (const auto &[File, Ranges] : Text.seen().Skipped) {
      const StringRef Whole = SM.getBufferData(File);
      if (!counts(SM.getLocForStartOfFile(File)) ||
          (!Whole.contains("pragma") && !Whole.contains("loopwright")))
        continue;
      const SourceText &Source = Text.file(File);
      for (const RawToken &Token : Source.from(0))
        if (Token.Hidden && Listed.insert(Source.text(Token).data()).second)
          addInactive(Source, Token);
    }
  }

  void addInactive(const SourceText &Source, const RawToken &Token) {
    const ArrayRef<RawToken> After = Source.from(Token.End);
    const bool Operator = Source.text(Token) == "_Pragma" && After.size() > 1;
    const directive::Pragma Meaning = directive::readPragma(
        Operator ? Source.text(After[1]).trim('"').str() : Source.pragmaOf(Token).Text);
    if (!Text.takes(Meaning))
      return;
    Directive What{{},
                   Meaning.Own ? directive::Origin::Own : directive::Origin::Foreign,
                   Meaning.Optional,
                   Text.place(Source.location(Token.Begin))};
    auto Parsed = directive::parseClauses(Meaning.Clauses);
    if (auto *Clauses = std::get_if<std::vector<directive::Clause>>(&Parsed))
      What.Clauses = std::move(*Clauses);
    Into.Inactive.push_back(std::move(What));
  }

  Unit &Shared;
  Sources &Text;
  const SourceManager &SM;
  const Options &Given;
  Findings &Into;
  Sites Found;
  /// By the body's opening brace.
  std::multimap<SourceLocation, const FunctionDecl *> Bodies;
  llvm::DenseMap<SourceLocation, const CompoundStmt *> Blocks;
  llvm::DenseSet<const Stmt *> Left;
};

} // namespace

bool hasClause(const std::vector<directive::Clause> &Clauses, ClauseKind Kind) {
  return llvm::any_of(Clauses, [&](const directive::Clause &One) { return One.Kind == Kind; });
}

Sites findSites(Unit &Shared, const Options &Given, Findings &Into) {
  return Finder(Shared, Given, Into).find();
}

} // namespace loopwright::frontend
