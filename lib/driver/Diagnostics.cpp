#include "driver/Diagnostics.h"

#include "driver/Compatibility.h"
#include "driver/Installation.h"
#include "driver/Report.h"

#include <clang/Basic/FileManager.h>
#include <clang/Basic/LangOptions.h>
#include <clang/Basic/Sarif.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/TextDiagnostic.h>
#include <llvm/Support/FormatVariadic.h>

namespace loopwright::driver {
namespace {

struct Message {
  bool IsError;
  std::string Code;
  Note Main;
  std::vector<Note> Notes = {};
};

std::vector<Message> messagesOf(const Result &Got, bool Strict) {
  const std::string Malformed = ir::codeOf(ir::Reason::Malformed).str();
  std::vector<Message> All;
  for (const Note &Error : Got.Errors)
    All.push_back({true, Malformed, Error});
  for (const Entry &Told : Got.Entries) {
    // A fault of ours is worth a warning whoever asked.
    const bool IsFault = Told.Code == ir::codeOf(ir::Reason::Internal);
    if ((!Told.deservesWarning() && !IsFault) || Told.isMalformed())
      continue;
    All.push_back({Strict && Told.deservesWarning(),
                   Told.Code,
                   {Told.Reason.Where, Told.refusalText()},
                   Told.Notes});
    if (Told.Reason.Where.Line != Told.Directive.Line ||
        Told.Reason.Where.File != Told.Directive.File)
      All.back().Notes.push_back({Told.Directive, "the rewrite is requested here"});
  }
  return All;
}

/// Gives positions Clang's locations again, after the parses have ended.
class SourceView {
public:
  SourceView(const Result &Got, std::string File::*Name) : Got(Got), Name(Name) {}

  clang::SourceManager &sources() { return Owner.get(); }

  clang::FullSourceLoc locate(const Position &Where) {
    const File *In = Got.fileAt(Where);
    if (!In)
      return {};
    const auto [Slot, IsNew] = Loaded.try_emplace(In);
    if (IsNew) {
      const clang::FileEntryRef Ref = sources().getFileManager().getVirtualFileRef(
          In->*Name, static_cast<off_t>(In->Original.size()), 0);
      sources().overrideFileContents(Ref,
                                     llvm::MemoryBuffer::getMemBuffer(In->Original, In->*Name));
      Slot->second = sources().createFileID(Ref, {}, clang::SrcMgr::C_User);
    }
    return clang::FullSourceLoc(sources().getComposedLoc(Slot->second, Where.Offset), sources());
  }

private:
  const Result &Got;
  std::string File::*Name;
  clang::SourceManagerForFile Owner{"<no file>", ""};
  std::map<const File *, clang::FileID> Loaded;
};

} // namespace

void printDiagnostics(const Result &Got, bool Strict, llvm::raw_ostream &Stream) {
  using Engine = clang::DiagnosticsEngine;
  SourceView View(Got, &File::Shown);
  const clang::LangOptions Language;
  const DiagnosticStyle Style(Stream.has_colors());
  clang::TextDiagnostic Printer(Stream, Language, Style.get());
  const auto Print = [&](Engine::Level Level, const Position &Where, const std::string &Text) {
    if (Where.Line == 0)
      Stream << "loopwright: ";
    Printer.emitDiagnostic(View.locate(Where), Level, Text, {}, {});
  };
  for (const Message &Each : messagesOf(Got, Strict)) {
    Print(Each.IsError ? Engine::Error : Engine::Warning, Each.Main.Where,
          Each.Main.Message + " [loopwright-" + Each.Code + "]");
    for (const Note &Detail : Each.Notes)
      Print(Engine::Note, Detail.Where, Detail.Message);
  }
}

std::string sarifReport(const Result &Got, bool Strict) {
  SourceView View(Got, &File::Path);
  clang::SarifDocumentWriter Writer(View.sources());
  Writer.createRun("loopwright", "Loopwright", version());
  std::map<std::string, std::size_t> Rules;
  for (const Message &Each : messagesOf(Got, Strict)) {
    if (!Rules.contains(Each.Code))
      Rules[Each.Code] = Writer.createRule(
          clang::SarifRule::create().setRuleId(Each.Code).setName(Each.Code).setDescription(
              "A directive is not applied: " + Each.Code));
    std::string Text = Each.Main.Message;
    for (const Note &Detail : Each.Notes)
      Text += "\nnote: " + Detail.Message;
    clang::SarifResult Found =
        clang::SarifResult::create(Rules[Each.Code])
            .setDiagnosticMessage(validUtf8(Text))
            .setDiagnosticLevel(Each.IsError ? clang::SarifResultLevel::Error
                                             : clang::SarifResultLevel::Warning);
    if (const clang::SourceLocation At = View.locate(Each.Main.Where); At.isValid())
      locate(Found, clang::CharSourceRange::getCharRange(At, At));
    Writer.appendResult(Found);
  }
  return llvm::formatv("{0:2}\n", llvm::json::Value(Writer.createDocument()));
}

} // namespace loopwright::driver
