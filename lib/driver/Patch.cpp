#include "driver/Patch.h"

#include "driver/Failure.h"
#include "driver/Files.h"

#include <clang/Tooling/DiagnosticsYaml.h>
#include <llvm/Support/JSON.h>

namespace loopwright::driver {
namespace {

constexpr std::size_t ContextLines = 3;

/// With their line ends.
using Lines = std::vector<llvm::StringRef>;

Lines linesOf(llvm::StringRef Text) {
  Lines All;
  for (; !Text.empty(); Text = Text.drop_front(All.back().size()))
    All.push_back(Text.take_front(Text.take_until([](char C) { return C == '\n'; }).size() + 1));
  return All;
}

/// The lines [Begin, End) of the original become Text.
struct LineEdit {
  std::size_t Begin;
  std::size_t End;
  std::string Text = {};
};

/// Widens edits to whole lines, and joins those that then share one.
std::vector<LineEdit> byLines(const File &Source, const Lines &Old) {
  const auto LineAt = [&](unsigned Offset) -> std::size_t {
    const char *At = Source.Original.data() + Offset;
    return std::ranges::upper_bound(Old, At, {}, &llvm::StringRef::begin) - Old.begin() - 1;
  };
  std::vector<LineEdit> Widened;
  const char *Copied = nullptr;
  const auto Finish = [&] {
    if (!Widened.empty())
      Widened.back().Text.append(Copied, Old[Widened.back().End - 1].end());
  };
  for (const Edit &Each : Source.Changes) {
    const std::size_t First = LineAt(Each.Begin);
    if (Widened.empty() || First >= Widened.back().End) {
      Finish();
      Widened.push_back({First, First});
      Copied = Old[First].begin();
    }
    Widened.back().Text.append(Copied, Source.Original.data() + Each.Begin).append(Each.Text);
    Widened.back().End = LineAt(Each.End) + 1;
    Copied = Source.Original.data() + Each.End;
  }
  Finish();
  return Widened;
}

class Hunk {
public:
  void add(char Sign, llvm::ArrayRef<llvm::StringRef> Added) {
    OldCount += Sign == '+' ? 0 : Added.size();
    NewCount += Sign == '-' ? 0 : Added.size();
    for (const llvm::StringRef Line : Added)
      Body += Sign + Line.str() + (Line.ends_with("\n") ? "" : "\n\\ No newline at end of file\n");
  }

  /// Growth is that of the file so far.
  void write(std::size_t First, std::ptrdiff_t &Growth, llvm::raw_ostream &Stream) const {
    Stream << "@@ -" << First + 1 << ',' << OldCount << " +" << First + 1 + Growth << ','
           << NewCount << " @@\n"
           << Body;
    Growth += NewCount - OldCount;
  }

private:
  std::size_t OldCount = 0;
  std::size_t NewCount = 0;
  std::string Body;
};

void writeHunks(const File &Source, llvm::raw_ostream &Stream) {
  const Lines Old = linesOf(Source.Original);
  const auto OldLines = [&](std::size_t Begin, std::size_t End) {
    return llvm::ArrayRef(Old).take_front(End).drop_front(Begin);
  };
  const std::vector<LineEdit> All = byLines(Source, Old);
  std::ptrdiff_t Growth = 0;
  for (auto Next = All.begin(); Next != All.end();) {
    const std::size_t First = Next->Begin - std::min(Next->Begin, ContextLines);
    std::size_t Shown = First;
    Hunk Current;
    for (; Next != All.end() && Next->Begin <= Shown + (2 * ContextLines); ++Next) {
      Current.add(' ', OldLines(Shown, Next->Begin));
      Current.add('-', OldLines(Next->Begin, Next->End));
      Current.add('+', linesOf(Next->Text));
      Shown = Next->End;
    }
    Current.add(' ', OldLines(Shown, Shown + ContextLines));
    Current.write(First, Growth, Stream);
  }
}

/// Quoted as Git does it, where the name would otherwise be misread.
std::string headerName(const std::string &Name) {
  std::string Escaped;
  llvm::raw_string_ostream(Escaped).write_escaped(Name);
  if (Escaped != Name)
    return '"' + Escaped + '"';
  return Name.find(' ') == std::string::npos ? Name : Name + '\t';
}

} // namespace

std::string unifiedDiff(const Result &Got) {
  std::string Text;
  llvm::raw_string_ostream Stream(Text);
  for (const File *Source : Got.outputs()) {
    if (Source->Changes.empty())
      continue;
    const std::string Relative = relativePath(Source->Path, realPath("."));
    const bool Outside = Relative.starts_with("../");
    Stream << "--- " << headerName(Outside ? Source->Path : "a/" + Relative) << "\n+++ "
           << headerName(Outside ? Source->Path : "b/" + Relative) << '\n';
    writeHunks(*Source, Stream);
  }
  return Text;
}

std::string exportedFixes(const Result &Got) {
  namespace tooling = clang::tooling;
  tooling::TranslationUnitDiagnostics Document;
  for (const File *Source : Got.outputs()) {
    if (Source->IsInput && Document.MainSourceFile.empty())
      Document.MainSourceFile = Source->Path;
    for (const Edit &Each : Source->Changes) {
      if (!llvm::json::isUTF8(Each.Text))
        throw Failure{"a loop in '" + Source->Shown +
                      "' is not UTF-8, which --export-fixes needs; use -i or --diff"};
      tooling::DiagnosticMessage Message("the loop is rewritten as its directive asks");
      Message.FilePath = Source->Path;
      Message.FileOffset = Each.Begin;
      Message.Fix[Source->Path] =
          tooling::Replacements({Source->Path, Each.Begin, Each.End - Each.Begin, Each.Text});
      Document.Diagnostics.push_back(
          {"loopwright-rewrite", Message, {}, tooling::Diagnostic::Warning, ""});
    }
  }
  std::string Text;
  llvm::raw_string_ostream Stream(Text);
  llvm::yaml::Output Yaml(Stream);
  Yaml << Document;
  return Text;
}

} // namespace loopwright::driver
