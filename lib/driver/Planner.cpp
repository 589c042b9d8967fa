#include "driver/Planner.h"

#include "driver/GeneratedText.h"
#include "driver/Instantiations.h"

#include <clang/Basic/FileManager.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/CrashRecoveryContext.h>

namespace loopwright::driver {
namespace {

using transform::Status;

constexpr std::array InstallFolders = {"/usr/include/", "/usr/lib/", "/usr/local/include/",
                                       "/usr/local/lib/", "/usr/local/cuda"};

struct Attempt {
  std::vector<transform::Outcome> Outcomes;
  /// Unset if the loop stays.
  std::optional<std::string> Text = {};
  std::optional<std::set<std::string>> Instantiations = {};

  /// Takes back all that was applied.
  void refuse(const ir::Refusal &Why) {
    Text.reset();
    for (transform::Outcome &Each : Outcomes)
      if (Each.Is != Status::Refused)
        Each = {Status::Refused, Why};
  }
};

class Planner {
public:
  Planner(const clang::SourceManager &Sources, const Settings &Asked)
      : Sources(Sources), Asked(Asked) {}

  Plan run(const frontend::Findings &Found) {
    if (File *Main = fileOf(Sources.getMainFileID()))
      Main->IsInput = true;
    for (const frontend::Error &Each : Found.Errors)
      if (!isInstalled(Each.Where))
        Made.Errors.push_back({position(Each.Where), Each.Message});
    for (const frontend::Region &Each : Found.Regions)
      if (!isInstalled(Each.Marks.front().Loop))
        add(Each);
    for (const frontend::Unlifted &Each : Found.Others)
      if (!isInstalled(Each.What.Where))
        add(Each);
    for (const directive::Directive &Each : Found.Inactive) {
      if (isInstalled(Each.Where))
        continue;
      Made.Inactive.push_back(entry(Each, Each.Where, {}));
      Made.Inactive.back().Code = "inactive";
      Made.Inactive.back().Reason.Message = "the directive is in an inactive #if arm";
    }
    return std::move(Made);
  }

private:
  const clang::SourceManager &Sources;
  const Settings &Asked;
  Plan Made;
  std::map<const clang::Decl *, std::set<std::string>> LabelsByFunction;

  FileKey keyOf(clang::FileID Id) const { return Sources.getFileEntryRefForID(Id)->getUniqueID(); }

  /// Null for a buffer that is no file, such as the macros of the command line.
  File *fileOf(clang::FileID Id) {
    const clang::OptionalFileEntryRef Ref = Sources.getFileEntryRefForID(Id);
    if (!Ref)
      return nullptr;
    const auto [Slot, IsNew] = Made.Files.try_emplace(Ref->getUniqueID());
    if (IsNew) {
      const std::string Name = Ref->getName().str();
      Slot->second = {Sources.getFileManager().getCanonicalName(*Ref).str(), Name, Name,
                      Sources.getBufferData(Id).str()};
    }
    return &Slot->second;
  }

  /// Installed libraries are not the user's to change, even where pkg-config names them with `-I`.
  bool isInstalled(const ir::Place &Where) {
    const Position At = position(Where);
    if (At.Line == 0 || Made.Files.at(At.File).IsInput)
      return false;
    const std::string &Path = Made.Files.at(At.File).Path;
    return llvm::any_of(InstallFolders,
                        [&](const char *Folder) { return Path.starts_with(Folder); });
  }

  Position position(const ir::Place &Where, const Position &Otherwise = {}) {
    const auto Location = clang::SourceLocation::getFromRawEncoding(Where.Encoded);
    if (Location.isInvalid())
      return Otherwise;
    const auto [Id, Offset] = Sources.getDecomposedExpansionLoc(Location);
    if (!fileOf(Id))
      return Otherwise;
    return {keyOf(Id), Offset, Sources.getLineNumber(Id, Offset), Where.Encoded};
  }

  Entry entry(const directive::Directive &What, const ir::Place &Loop,
              const transform::Outcome &Got) {
    Entry Told = {.What = What,
                  .Is = Got.Is,
                  .Clauses = Got.Clauses,
                  .Guard = Got.Guard,
                  .Remarks = Got.Remarks};
    Told.Loop = position(Loop, position(What.Where));
    Told.Directive = position(What.Where, Told.Loop);
    if (Told.Directive.Line != 0 && What.From == directive::Origin::Own)
      Made.Files.at(Told.Directive.File).HasDirective = true;
    if (!Got.Refused)
      return Told;
    Told.Code = ir::codeOf(Got.Refused->Why);
    Told.Reason = {position(Got.Refused->Where, Told.Directive), Got.Refused->Message};
    for (const ir::Note &Each : Got.Refused->Notes)
      Told.Notes.push_back({position(Each.Where, Told.Directive), Each.Message});
    if (Told.isMalformed() && Told.deservesWarning())
      Made.Errors.push_back(Told.Reason);
    return Told;
  }

  /// Takes one of our directives out of the text, unless the result is for people and it was not
  /// acted on. A generated file keeps its line numbers.
  void remove(const directive::Directive &What, const frontend::Removal &Text, bool WasApplied,
              const FileKey &From, Edits &Into) const {
    const frontend::TextRange &Range = Text.Range;
    if (What.From != directive::Origin::Own || Range.empty() || keyOf(Range.File) != From ||
        !(WasApplied || Asked.Generated))
      return;
    const llvm::StringRef Removed = Sources.getBufferData(Range.File).slice(Range.Begin, Range.End);
    const bool KeepLines = Asked.Generated || Asked.LineMarkers;
    Into.insert({Range.Begin, Range.End, KeepLines ? lineEndsOf(Removed) : ""});
  }

  Attempt rewrite(const frontend::Region &Loop) {
    transform::Options Limits = Asked.Limits;
    Limits.KeepRefused = !Asked.Generated;
    const frontend::Lifted &Code = Loop.Code;
    transform::Rewritten Got = transform::apply(Code.Tree, Code.Requests, *Code.Around, Limits);
    auto Instantiations = rewriteInstantiations(Loop, Limits, Got);
    Attempt Tried = {std::move(Got.Outcomes), std::nullopt, std::move(Instantiations)};
    if (!Got.Tree)
      return Tried;

    emit::Layout Style = Loop.Style;
    Style.LineMarkers = Asked.LineMarkers;
    // The printer counts lines from where its text starts, which is at the directive.
    Style.FirstLine = Sources.getPresumedLineNumber(
        Sources.getComposedLoc(Loop.Replaces.File, Loop.Replaces.Begin));
    auto Printed = emit::print(Got.Tree, Style, *Code.Around, LabelsByFunction[Loop.Function]);
    if (const auto *Refused = std::get_if<ir::Refusal>(&Printed))
      Tried.refuse(*Refused);
    else
      Tried.Text = std::get<std::string>(std::move(Printed));
    return Tried;
  }

  /// A fault of ours costs one loop its rewrite, and not the user the build.
  Attempt rewriteSafely(const frontend::Region &Loop) {
    Attempt Tried = {std::vector<transform::Outcome>(Loop.Marks.size())};
    if (!llvm::CrashRecoveryContext().RunSafely([&] { Tried = rewrite(Loop); }))
      Tried.refuse({ir::Reason::Internal, "an internal error occurred; the loop is left as it is",
                    Loop.Marks.front().Loop});
    return Tried;
  }

  /// The region may start at a pragma that is indented otherwise than its loop.
  Edit replacement(const frontend::Region &Loop, llvm::StringRef Text) const {
    const auto [Id, Begin, End] = Loop.Replaces;
    const llvm::StringRef Before = Sources.getBufferData(Id).take_front(Begin).rtrim(" \t");
    if (!Before.ends_with("\n"))
      return {Begin, End, Text.str()};
    const auto LineStart = static_cast<unsigned>(Before.size());
    if (Text.consume_front(Loop.Style.Newline) || Text.starts_with("#"))
      return {LineStart, End, Text.str()};
    return {LineStart, End, Loop.Style.Indent + Text.str()};
  }

  void add(const frontend::Region &Loop) {
    if (!fileOf(Loop.Replaces.File))
      return;
    Attempt Tried = rewriteSafely(Loop);
    Change Planned = {keyOf(Loop.Replaces.File), Loop.Replaces.Begin, Loop.Replaces.End};
    Planned.Instantiations = std::move(Tried.Instantiations);
    for (const auto &[Request, Mark, Got] :
         llvm::zip_equal(Loop.Code.Requests, Loop.Marks, Tried.Outcomes)) {
      Planned.Entries.push_back(entry(Request.What, Mark.Loop, Got));
      remove(Request.What, Mark.Text, false, Planned.File, Planned.Fallback);
      if (Mark.Text.Range.End <= Planned.Begin)
        remove(Request.What, Mark.Text, true, Planned.File, Planned.Wanted);
    }
    if (Tried.Text)
      Planned.Wanted.insert(replacement(Loop, *Tried.Text));
    else
      Planned.Wanted = Planned.Fallback;
    Made.Changes.push_back(std::move(Planned));
  }

  void add(const frontend::Unlifted &Other) {
    const Status Is = Other.Refused ? Status::Refused : Status::Unchanged;
    const Entry Told = entry(Other.What, Other.Loop, {Is, Other.Refused});
    Change Planned = {Told.Directive.File, Told.Directive.Offset, Told.Directive.Offset, {Told}};
    remove(Other.What, Other.Text, false, Planned.File, Planned.Fallback);
    Planned.Wanted = Planned.Fallback;
    Made.Changes.push_back(std::move(Planned));
  }
};

} // namespace

Plan plan(const frontend::Findings &Found, const clang::SourceManager &Sources,
          const Settings &Asked) {
  return Planner(Sources, Asked).run(Found);
}

} // namespace loopwright::driver
