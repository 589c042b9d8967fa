#include "frontend/Regions.h"

#include "frontend/Lifter.h"
#include "ir/Walk.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>

namespace loopwright::frontend {

using namespace clang;

namespace {

class RegionScope : public ir::Scope {
public:
  RegionScope(std::shared_ptr<Unit> Owner, const Surroundings &Around, const Stmt &Root)
      : Shared(std::move(Owner)), Around(Around), Root(Root), Lift(*Shared, Around, Root) {}

  Lifter &lifter() const { return Lift; }

  const ir::Dialect &dialect() const override { return Shared->Language; }

  ir::NodeRef resolve(StringRef Expression, unsigned LoopId) const override {
    const Stmt *Loop = Around.loop(LoopId);
    return frontend::resolve(Expression, Loop ? *Loop : Root, Lift);
  }

  bool isReadAfter(const ir::VariableRef &Var, unsigned LoopId) const override {
    const auto *Declared = dyn_cast_or_null<VarDecl>(Lift.declarationOf(Var));
    const Stmt *Loop = Around.loop(LoopId);
    return !Declared || !Loop || frontend::isReadAfter(*Declared, *Loop, Around);
  }

  std::optional<ir::Wide> valueBefore(const ir::VariableRef &Var, unsigned LoopId) const override {
    const auto *Declared = dyn_cast_or_null<VarDecl>(Lift.declarationOf(Var));
    const Stmt *Loop = Around.loop(LoopId);
    if (!Declared || !Loop || !Var->Ty->is(ir::TypeKind::Integer))
      return std::nullopt;
    return frontend::valueBefore(*Declared, *Loop, Around);
  }

  bool isNameTaken(StringRef Name) const override { return Around.isNameTaken(Name); }

  bool mayRunAtCompileTime() const override {
    const FunctionDecl &Function = *Around.functionAt(&Root);
    const FunctionDecl *Pattern = Function.getTemplateInstantiationPattern();
    return (Pattern ? Pattern : &Function)->isConstexpr() ||
           (isLambdaCallOperator(&Function) && Function.isDependentContext() &&
            dialect().Year >= 2017);
  }

private:
  std::shared_ptr<Unit> Shared;
  const Surroundings &Around;
  const Stmt &Root;
  /// Resolving a name lifts its variable.
  mutable Lifter Lift;
};

/// What is lifted, in terms that a template and its instantiations share.
struct Plan {
  /// The loops that stand in a row.
  std::vector<unsigned> Roots;
  /// The block around the roots takes their place.
  bool WithBlock = false;
  FileID File = {};
  llvm::DenseSet<unsigned> Dropped = {};
};

struct LiftedText {
  Lifted Code;
  Span Written;
};

/// Throws a Refusal.
LiftedText lift(const std::shared_ptr<Unit> &Shared, const Surroundings &Around, const Plan &What) {
  std::vector<const Stmt *> Statements;
  for (const unsigned Id : What.Roots)
    Statements.push_back(Around.loop(Id));
  if (llvm::is_contained(Statements, nullptr))
    throw ir::Refusal{ir::Reason::Shape, "the loop is in code that is not evaluated"};
  if (What.WithBlock)
    Statements = {Around.parentOf(Statements.front())};
  const auto Scope = std::make_shared<RegionScope>(Shared, Around, *Statements.front());
  ir::Nodes Meanings;
  for (const Stmt *S : Statements)
    Meanings.push_back(Scope->lifter().statement(S));
  const Spelt Done = spell(Meanings, Scope->lifter().takeOrigins(), Shared->Text,
                           Shared->Text.file(What.File), What.Dropped);
  return {{Done.Tree, {}, Scope}, Done.Written};
}

llvm::DenseSet<unsigned> loopsOf(const ir::NodeRef &Tree) {
  llvm::DenseSet<unsigned> Ids;
  ir::forEach(Tree, [&](const ir::NodeRef &N) {
    if (N->Loop)
      Ids.insert(N->Loop->Id);
  });
  return Ids;
}

/// The test that the parameter has this argument; empty if that cannot be written.
std::string testOf(const TemplateBinding &Binding, const Types &Names) {
  const std::string Name = Binding.Parameter->getName().str();
  const TemplateArgument &Argument = Binding.Argument;
  if (Argument.getKind() == TemplateArgument::Type) {
    const std::string Type = Names.nameOf(Argument.getAsType());
    return Type.empty() ? "" : "__is_same(" + Name + ", " + Type + ")";
  }
  if (Argument.getKind() != TemplateArgument::Integral ||
      Argument.getAsIntegral().getSignificantBits() > 63)
    return "";
  const QualType Ty = Argument.getIntegralType();
  const std::string Type = Names.nameOf(Ty);
  if (Type.empty())
    return "";
  std::string Value = ir::toString(toWide(Argument.getAsIntegral()));
  const bool Deduced =
      cast<NonTypeTemplateParmDecl>(Binding.Parameter)->getType()->isDependentType();
  if (Ty->isBooleanType() && !Deduced)
    return Value == "0" ? "!" + Name : Name;
  if (Ty->isEnumeralType() && Deduced)
    return "";
  if (Ty->isEnumeralType())
    Value = "static_cast<" + Type + ">(" + Value + ")";
  // Another instantiation may give the parameter a type that cannot be compared with a number.
  return (Deduced ? "__is_same(decltype(" + Name + "), " + Type + ") && " : "") + Name +
         " == " + Value;
}

std::string conditionOf(const FunctionDecl &Instance, const Types &Names) {
  std::string Condition;
  for (const TemplateBinding &Binding : templateBindings(Instance)) {
    const bool OfFunction = !isa<CXXRecordDecl>(Binding.Parameter->getDeclContext());
    // The body cannot depend on a parameter that only selects the overload.
    if (!Binding.Parameter->getIdentifier() && OfFunction)
      continue;
    const bool Named = Binding.Parameter->getIdentifier() && !Binding.Parameter->isImplicit();
    const std::string Test = Named ? testOf(Binding, Names) : "";
    if (Test.empty())
      return "";
    Condition += (Condition.empty() ? "" : " && ") + Test;
  }
  return Condition;
}

std::vector<Instantiation> instantiate(const std::shared_ptr<Unit> &Shared,
                                       const FunctionDecl &Pattern, const Plan &What,
                                       const std::vector<transform::Request> &Requests) {
  std::map<std::string, Lifted> ByCondition;
  for (const FunctionDecl *Instance : Shared->instantiationsOf(&Pattern)) {
    const Surroundings &Around = Shared->surroundings(Instance);
    const Stmt *Root = Around.loop(What.Roots.front());
    if (!Root || Around.functionAt(Root)->isDependentContext())
      continue;
    const std::string Condition = conditionOf(*Instance, Types(*Shared, Around, *Root));
    if (Condition.empty())
      continue;
    try {
      Lifted Code = lift(Shared, Around, What).Code;
      const llvm::DenseSet<unsigned> Ids = loopsOf(Code.Tree);
      Code.Requests = Requests;
      if (llvm::all_of(Requests, [&](const auto &One) { return Ids.contains(One.LoopId); }))
        ByCondition.emplace(Condition, std::move(Code));
    } catch (const ir::Refusal &) {
      // The original loop serves this instantiation.
      continue;
    }
  }
  std::vector<Instantiation> All;
  for (auto &[Condition, Code] : ByCondition)
    All.push_back({Condition, std::move(Code)});
  return All;
}

/// How much deeper the body is indented than the loop, or else the loop than what precedes it.
std::string indentUnit(const SourceText &Text, unsigned Loop, unsigned Body, unsigned End) {
  const StringRef Indent = Text.indentAt(Loop);
  constexpr std::size_t Looked = 200;
  for (const RawToken &Token : Text.tokens({Body, End}).take_front(Looked))
    if (StringRef Deeper = Text.indentAt(Token.Begin);
        Token.isCode() && Deeper.consume_front(Indent) && !Deeper.empty() && Deeper.size() <= 8)
      return Deeper.str();
  for (const RawToken &Token : llvm::reverse(Text.before(Loop).take_back(Looked)))
    if (StringRef Deeper = Indent;
        Token.isCode() && Deeper.consume_front(Text.indentAt(Token.Begin)) && !Deeper.empty())
      return Deeper.contains('\t') ? "\t" : Deeper.str();
  return Indent.contains('\t') ? "\t" : "  ";
}

emit::Layout layoutOf(const Site &Root, Span Written, Sources &All) {
  const SourceManager &SM = All.manager();
  const SourceText &Text = All.file(SM.getFileID(Root.Begin));
  const SourceLocation First = Root.Sequence ? Root.Sequence->getBeginLoc() : Root.Begin;
  const unsigned Begin = SM.getDecomposedExpansionLoc(First).second;
  const unsigned Body = SM.getDecomposedExpansionLoc(loopBody(Root.Loop)->getBeginLoc()).second;
  std::size_t LineEnd = Text.text().find('\n', Written.Begin);
  if (LineEnd == StringRef::npos)
    LineEnd = Text.text().find('\n');
  return {.Indent = Text.indentAt(Begin).str(),
          .Unit = indentUnit(Text, SM.getFileOffset(Root.Begin), Body, Written.End),
          .Newline = Text.text().take_front(LineEnd).ends_with("\r") ? "\r\n" : "\n",
          .File = SM.getPresumedLoc(Root.Begin).getFilename(),
          .FirstLine = All.place(First).Line,
          .NextLine = All.place(Text.location(Written.End)).Line};
}

class Grouper {
public:
  Grouper(const std::shared_ptr<Unit> &Shared, const Sites &Loops, Findings &Into)
      : Shared(Shared), Loops(Loops), Into(Into) {}

  void run() {
    for (std::size_t Index = 0; Index < Loops.All.size();) {
      const Site &Root = Loops.All[Index];
      try {
        Index = Root.Wishes.empty() ? Index + 1 : addRegion(Index);
      } catch (const ir::Refusal &Why) {
        refuse(Root, Why);
        ++Index;
      }
    }
  }

private:
  void refuse(const Site &One, const ir::Refusal &Why) {
    for (const Wish &Asked : One.Wishes)
      Into.Others.push_back({Asked.What, Asked.What.Optional ? std::nullopt : std::optional(Why),
                             Shared->Text.place(One.Begin), Asked.Text});
  }

  /// The root, and the loops after it that a `fuse` asks for.
  std::vector<unsigned> rowOf(std::size_t Index, const Surroundings &Around) const {
    std::vector<unsigned> Row{static_cast<unsigned>(Index + 1)};
    std::size_t Wanted = 1;
    while (true) {
      const Site &Last = Loops.All[Row.back() - 1];
      for (const Wish &Asked : Last.Wishes)
        for (const directive::Clause &One : Asked.What.Clauses)
          Wanted += static_cast<std::size_t>(One.Kind == directive::ClauseKind::Fuse);
      const Stmt *Next = Around.nextOf(Last.Loop);
      if (Row.size() >= Wanted || !isLoop(Next) || Next->getBeginLoc().isMacroID())
        return Row;
      // A construct such as `omp single` would come to cover the next loop too.
      const auto [File, Offset] = Shared->Text.manager().getDecomposedLoc(Last.Begin);
      const Preamble Before = Shared->Text.preamble(Shared->Text.file(File), Offset, true);
      if (Before.ConstructBegin != Before.Begin)
        return Row;
      Row.push_back(Shared->Loops.lookup(Next->getBeginLoc()).Id);
    }
  }

  /// Returns the index of the first loop after the region.
  std::size_t addRegion(std::size_t Index) {
    const Site &Root = Loops.All[Index];
    const FunctionDecl *Function = outsideLambdas(Root.Function);
    const Surroundings &Around = Shared->surroundings(Function);
    Plan What{rowOf(Index, Around), Root.Sequence != nullptr,
              Shared->Text.manager().getFileID(Root.Begin)};
    const SourceText &Text = Shared->Text.file(What.File);
    if (const auto Dropped = Loops.Dropped.find(What.File); Dropped != Loops.Dropped.end())
      for (const RawToken &Token : Text.tokens(
               {Shared->Text.manager().getFileOffset(Root.Begin),
                Shared->Text.manager().getFileOffset(Loops.All[What.Roots.back() - 1].End)}))
        if (Dropped->second.contains(Token.Begin))
          What.Dropped.insert(Token.Begin);
    const auto [Code, Written] = lift(Shared, Around, What);

    Region Made{Code,
                {},
                layoutOf(Root, Written, Shared->Text),
                {What.File, Written.Begin, Written.End},
                Function,
                Function->getQualifiedNameAsString()};
    const llvm::DenseSet<unsigned> Ids = loopsOf(Code.Tree);
    for (; Index < Loops.All.size() && Loops.All[Index].Begin < Text.location(Written.End);
         ++Index) {
      const Site &One = Loops.All[Index];
      if (!Ids.contains(Index + 1)) {
        refuse(One, {ir::Reason::Shape, "the loop is in a local class within another marked loop"});
        continue;
      }
      for (const Wish &Asked : One.Wishes) {
        Made.Code.Requests.push_back({static_cast<unsigned>(Index + 1), Asked.What});
        Made.Marks.push_back({Shared->Text.place(One.Begin), Asked.Text});
      }
    }
    if (Root.Function->isDependentContext())
      Made.Instantiations = [Owner = Shared, Function, What, Requests = Made.Code.Requests] {
        return instantiate(Owner, *Function, What, Requests);
      };
    Into.Regions.push_back(std::move(Made));
    return Index;
  }

  const std::shared_ptr<Unit> &Shared;
  const Sites &Loops;
  Findings &Into;
};

} // namespace

void addRegions(const std::shared_ptr<Unit> &Shared, const Sites &Loops, Findings &Into) {
  Grouper(Shared, Loops, Into).run();
  // Text within a region is the region's to replace.
  for (Unlifted &Other : Into.Others) {
    const TextRange &Text = Other.Text.Range;
    const auto Next = llvm::partition_point(Into.Regions, [&](const Region &One) {
      return std::pair(One.Replaces.File, One.Replaces.End) <= std::pair(Text.File, Text.Begin);
    });
    if (Next != Into.Regions.end() && Next->Replaces.File == Text.File &&
        Next->Replaces.Begin < Text.End)
      Other.Text = {};
  }
}

} // namespace loopwright::frontend
