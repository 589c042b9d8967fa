#include "driver/TuneText.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace loopwright::driver {
namespace {

schedule::Clauses appliedBy(const Entry &Told) {
  schedule::Clauses Result;
  auto Parsed = directive::parseClauses(Told.Clauses);
  if (auto *Clauses = std::get_if<schedule::Clauses>(&Parsed); Clauses && Told.isRewritten())
    Result = std::move(*Clauses);
  if (llvm::none_of(Result, schedule::isPromise))
    llvm::copy_if(Told.What.Clauses, std::back_inserter(Result), schedule::isPromise);
  return Result;
}

/// No function's body opens between a directive and its loop.
bool isAdjacent(llvm::StringRef Between) {
  return llvm::all_of(llvm::split(Between, '\n'), [](llvm::StringRef Line) {
    return Line.ltrim().starts_with("#") || !Line.split("//").first.contains('{');
  });
}

} // namespace

TunableText::TunableText(const Result &Got)
    : Source(
          llvm::find_if(Got.Files, [](const auto &Each) { return Each.second.IsInput; })->second),
      Directives(directive::scan(Source.Original)) {
  for (const Entry &Told : Got.Entries) {
    const File *Holder = Got.fileAt(Told.Loop);
    const bool IsOwn = Told.What.From == directive::Origin::Own;
    const auto Text = llvm::find_if(Directives, [&](const directive::Written &Each) {
      return Each.FirstLine <= Told.Directive.Line && Told.Directive.Line <= Each.LastLine;
    });
    if (Holder == nullptr || !Holder->IsInput || Told.What.From == directive::Origin::Foreign ||
        (IsOwn && (Told.Loop.Offset == Told.Directive.Offset || Text == Directives.end())) ||
        (Told.Is == transform::Status::Refused && !Told.deservesWarning()))
      continue;
    Slot Found{Told.Loop, IsOwn ? &*Text : nullptr};
    Found.Distant = IsOwn && !isAdjacent(llvm::StringRef(Source.Original)
                                             .slice(Text->Whole.end() - Source.Original.data(),
                                                    Told.Loop.Offset));
    Slots.push_back(Found);
    Applied.push_back(appliedBy(Told));
  }
}

std::vector<unsigned> TunableText::loopLines() const {
  std::vector<unsigned> Lines;
  for (const Slot &Each : Slots)
    Lines.push_back(Each.Loop.Line);
  return Lines;
}

Edit TunableText::removal(const directive::Written &Text) const {
  const llvm::StringRef All = Source.Original;
  const llvm::StringRef Before = All.take_front(Text.Whole.begin() - All.begin());
  llvm::StringRef After = All.substr(Text.Whole.end() - All.begin()).ltrim(" \t\r");
  const llvm::StringRef Unindented = Before.rtrim(" \t");
  const bool OwnsLine =
      (Unindented.empty() || Unindented.ends_with("\n")) && After.consume_front("\n");
  return {static_cast<unsigned>(OwnsLine ? Unindented.size() : Before.size()),
          static_cast<unsigned>((OwnsLine ? After.begin() : Text.Whole.end()) - All.begin())};
}

Edit TunableText::insertion(const Slot &Where, const std::string &Clauses) const {
  const llvm::StringRef Before = llvm::StringRef(Source.Original).take_front(Where.Loop.Offset);
  const llvm::StringRef Unindented = Before.rtrim(" \t");
  const auto LineStart = static_cast<unsigned>(Unindented.size());
  if (!Unindented.ends_with("\n"))
    return {Where.Loop.Offset, Where.Loop.Offset, "/* loopwright: " + Clauses + " */ "};
  std::string Line = "#pragma loopwright " + Clauses;
  if (const directive::Written *Old = Where.Text; Old != nullptr && !Old->Whole.starts_with("#"))
    Line = Before.substr(LineStart).str() +
           std::string(Old->Whole.begin(), Old->ClauseText.begin()) + Clauses +
           std::string(Old->ClauseText.end(), Old->Whole.end());
  return {LineStart, LineStart, Line + (Unindented.ends_with("\r\n") ? "\r\n" : "\n")};
}

std::string TunableText::with(const Choice &Chosen) const {
  Edits All;
  for (const auto &[Where, Clauses] : llvm::zip_equal(Slots, Chosen)) {
    const std::string Text = directive::toString(Clauses);
    if (Where.Text != nullptr && !Where.Distant && !Clauses.empty()) {
      const auto Begin =
          static_cast<unsigned>(Where.Text->ClauseText.begin() - Source.Original.data());
      All.insert({Begin, Begin + static_cast<unsigned>(Where.Text->ClauseText.size()), Text});
      continue;
    }
    if (Where.Text != nullptr)
      All.insert(removal(*Where.Text));
    if (!Clauses.empty())
      All.insert(insertion(Where, Text));
  }
  return applyEdits(Source.Original, All);
}

std::string TunableText::describe(const Choice &Chosen) const {
  std::vector<std::string> Parts;
  for (const auto &[Where, Clauses] : llvm::zip_equal(Slots, Chosen))
    if (!llvm::all_of(Clauses, schedule::isPromise))
      Parts.push_back((Slots.size() > 1 ? "line " + std::to_string(Where.Loop.Line) + ": " : "") +
                      directive::toString(Clauses));
  return Parts.empty() ? "the original" : llvm::join(Parts, "; ");
}

Choice withoutRewrites(Choice Chosen) {
  for (schedule::Clauses &Each : Chosen)
    llvm::erase_if(Each, std::not_fn(schedule::isPromise));
  return Chosen;
}

} // namespace loopwright::driver
