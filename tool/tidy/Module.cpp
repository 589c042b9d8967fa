// The clang-tidy checks. Each shows one side of what the pipeline plans for a translation unit.
#include "driver/Compatibility.h"
#include "driver/Merge.h"
#include "driver/Planner.h"

#include LOOPWRIGHT_TIDY_REGISTRY
#include <clang-tidy/ClangTidyCheck.h>
#include <clang-tidy/ClangTidyModule.h>
#include <llvm/ADT/StringExtras.h>

namespace loopwright::tool {
namespace {

using clang::tidy::ClangTidyContext;
using driver::Change;
using driver::Entry;

clang::SourceLocation locationOf(const driver::Position &Where) {
  return clang::SourceLocation::getFromRawEncoding(Where.Encoded);
}

class PlanCheck : public clang::tidy::ClangTidyCheck {
public:
  PlanCheck(llvm::StringRef Name, ClangTidyContext *Context)
      : ClangTidyCheck(Name, Context),
        Family("loopwright", Context->getOptions().CheckOptions, Context) {
    const std::string Pragmas(Family.get("Pragmas", "all"));
    if (Pragmas != "all" && Pragmas != "own")
      configurationDiag("the option 'loopwright.Pragmas' is 'own' or 'all', not '%0'") << Pragmas;
    Asked.Find.ForeignPragmas = Pragmas != "own";
    Asked.Limits.AllowGuards = Family.get("Guards", Asked.Limits.AllowGuards);
    Asked.Limits.MaxFactor = Family.get("MaxFactor", Asked.Limits.MaxFactor);
    Asked.Limits.MaxNodes = Family.get("MaxGrowth", Asked.Limits.MaxNodes);
  }

  void storeOptions(clang::tidy::ClangTidyOptions::OptionMap &Stored) override {
    Family.store(Stored, "Pragmas", llvm::StringRef(Asked.Find.ForeignPragmas ? "all" : "own"));
    Family.store(Stored, "Guards", Asked.Limits.AllowGuards);
    Family.store(Stored, "MaxFactor", Asked.Limits.MaxFactor);
    Family.store(Stored, "MaxGrowth", Asked.Limits.MaxNodes);
  }

  void registerPPCallbacks(const clang::SourceManager &, clang::Preprocessor *PP,
                           clang::Preprocessor *) override {
    Finder.emplace(*PP, Asked.Find);
  }

  void registerMatchers(clang::ast_matchers::MatchFinder *Matcher) override {
    Matcher->addMatcher(clang::ast_matchers::translationUnitDecl(), this);
  }

  void check(const clang::ast_matchers::MatchFinder::MatchResult &Match) override {
    if (Match.Context->getDiagnostics().hasUncompilableErrorOccurred())
      return;
    Sources = Match.SourceManager;
    driver::Plan Planned = driver::plan(Finder->find(*Match.Context), *Sources, Asked);
    Planned.Changes = driver::reconcile(std::move(Planned.Changes));
    show(Planned);
  }

protected:
  driver::Settings Asked;
  const clang::SourceManager *Sources = nullptr;

  virtual void show(const driver::Plan &Planned) = 0;

private:
  /// The checks share their options, so that they agree on what is refused.
  OptionsView Family;
  std::optional<frontend::Frontend> Finder;
};

class RewriteCheck : public PlanCheck {
public:
  using PlanCheck::PlanCheck;

private:
  void show(const driver::Plan &Planned) override {
    if (!Planned.Errors.empty())
      return;
    // The directive before a function belongs to all of its loops, and can go only once.
    std::map<driver::FileKey, driver::Edits> Offered;
    for (const Change &Each : Planned.Changes) {
      const auto First = std::ranges::find_if(Each.Entries, &Entry::isRewritten);
      if (First == Each.Entries.end())
        continue;
      const clang::FileID File = Sources->getFileID(locationOf(First->Loop));
      auto Warning = diag(locationOf(First->Loop), "this loop can be rewritten with '%0'");
      Warning << First->Clauses;
      for (const driver::Edit &Fix : Each.Wanted)
        if (Offered[Each.File].insert(Fix).second)
          Warning << clang::FixItHint::CreateReplacement(
              clang::CharSourceRange::getCharRange(Sources->getComposedLoc(File, Fix.Begin),
                                                   Sources->getComposedLoc(File, Fix.End)),
              Fix.Text);
    }
  }
};

class RefusedCheck : public PlanCheck {
public:
  using PlanCheck::PlanCheck;

private:
  void show(const driver::Plan &Planned) override {
    for (const driver::Note &Error : Planned.Errors)
      diag(locationOf(Error.Where), "%0", clang::DiagnosticIDs::Error) << Error.Message;
    for (const Change &Each : Planned.Changes)
      for (const Entry &Told : Each.Entries)
        if (Told.deservesWarning() && !Told.isMalformed())
          explain(Told);
  }

  /// The warning is at the loop, where a NOLINT can stand, and the cause is a note.
  void explain(const Entry &Told) {
    diag(locationOf(Told.Loop), "%0") << Told.refusalText();
    if (Told.Reason.Where.Encoded != Told.Directive.Encoded)
      diag(locationOf(Told.Reason.Where), "the cause is here", clang::DiagnosticIDs::Note);
    for (const driver::Note &Detail : Told.Notes)
      diag(locationOf(Detail.Where), "%0", clang::DiagnosticIDs::Note) << Detail.Message;
  }
};

class SuggestCheck : public PlanCheck {
public:
  SuggestCheck(llvm::StringRef Name, ClangTidyContext *Context) : PlanCheck(Name, Context) {
    Asked.Find.All = {{directive::ClauseKind::Auto}};
  }

private:
  void show(const driver::Plan &Planned) override {
    for (const Change &Each : Planned.Changes)
      for (const Entry &Told : Each.Entries)
        if (Told.What.From == directive::Origin::Sweep && Told.isRewritten())
          propose(Told);
  }

  /// The fix is a note's, so that `--fix` applies only directives that the user wrote.
  void propose(const Entry &Told) {
    const clang::SourceLocation Loop = locationOf(Told.Loop);
    // A choice that is made for inner loops is no list of clauses for this one.
    const bool IsForThisLoop =
        !std::holds_alternative<directive::SyntaxError>(directive::parseClauses(Told.Clauses));
    const std::string Directive = "#pragma loopwright " + (IsForThisLoop ? Told.Clauses : "auto");
    diag(Loop, "'%0' is expected to make this loop faster%1")
        << Directive << (Told.Remarks.empty() ? "" : ": " + llvm::join(Told.Remarks, "; "));
    const llvm::StringRef Text = Sources->getBufferData(Sources->getFileID(Loop));
    const llvm::StringRef Before = Text.take_front(Told.Loop.Offset).rtrim(" \t");
    if (!Before.ends_with("\n"))
      return;
    const auto Indent = static_cast<int>(Told.Loop.Offset - Before.size());
    diag(Loop, "add the directive", clang::DiagnosticIDs::Note)
        << clang::FixItHint::CreateInsertion(Loop.getLocWithOffset(-Indent),
                                             Directive + Text.detectEOL().str());
  }
};

class Module : public clang::tidy::ClangTidyModule {
public:
  void addCheckFactories(clang::tidy::ClangTidyCheckFactories &Factories) override {
    Factories.registerCheck<RewriteCheck>("loopwright-rewrite");
    Factories.registerCheck<RefusedCheck>("loopwright-refused");
    Factories.registerCheck<SuggestCheck>("loopwright-suggest");
  }
};

const clang::tidy::ClangTidyModuleRegistry::Add<Module> Registration("loopwright",
                                                                     "Rewrites loops.");

} // namespace
} // namespace loopwright::tool
