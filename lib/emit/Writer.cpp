#include "emit/Writer.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace loopwright::emit {
namespace {

using llvm::StringRef;

constexpr std::size_t ColumnLimit = 100;
/// Deeply indented lines keep this much room.
constexpr std::size_t LeastRoom = 40;

StringRef indentOf(StringRef Line) { return Line.take_front(Line.find_first_not_of(" \t")); }

std::size_t widthOf(StringRef Indent) { return Indent.size() + (3 * Indent.count('\t')); }

bool wouldJoin(char Last, char Next) {
  const auto InWord = [](char C) { return llvm::isAlnum(C) || C == '_'; };
  return (InWord(Last) && InWord(Next)) || (Last == Next && StringRef("+-&").contains(Last)) ||
         (Last == '/' && Next == '*');
}

/// After these the count depends on which `#line` the flags have hidden.
bool disturbsCount(StringRef Line) {
  if (!isDirective(Line))
    return false;
  const StringRef Name = Line.ltrim().drop_front().ltrim();
  return Name.starts_with("el") || Name.starts_with("endif") || Name.starts_with("line") ||
         (!Name.empty() && llvm::isDigit(Name.front()));
}

} // namespace

std::string lineMarker(unsigned Line, StringRef File) {
  std::string Text = "#line " + std::to_string(Line) + " \"";
  llvm::raw_string_ostream Out(Text);
  for (const char Next : File) {
    // Other bytes stay as they are, so that a name in UTF-8 is still readable.
    if (static_cast<unsigned char>(Next) >= 0x80)
      Out << Next;
    else if (Next == '?')
      Out << "\\?";
    else
      Out.write_escaped(StringRef(&Next, 1));
  }
  return Text + '"';
}

bool isDirective(StringRef Line) { return Line.ltrim().starts_with("#"); }

std::string Shift::applied(StringRef Indent) const {
  if (Indent.starts_with(From))
    return To + Indent.substr(From.size()).str();
  if (!StringRef(From).starts_with(Indent) || Indent.empty())
    return Indent.str();
  return To.substr(0, To.size() - std::min(To.size(), From.size() - Indent.size()));
}

Writer::Writer(Layout Given)
    : Style(std::move(Given)), Line(Style.Indent), Number(Style.FirstLine) {}

std::string Writer::indent() const { return indentOf(Line).str(); }

bool Writer::isBlank() const { return indentOf(Line).size() == Line.size(); }

void Writer::write(StringRef Text) {
  if (Text.empty())
    return;
  if (Closed && !Text.trim().empty())
    newline(indent());
  if (Separate && !Line.empty() && wouldJoin(Line.back(), Text.front()))
    Line += ' ';
  Separate = false;
  Line += Text;
}

void Writer::writeLines(StringRef Text, const Shift *Move, bool Generated) {
  std::size_t End = Text.find('\n');
  write(Text.take_front(End));
  while (End != StringRef::npos) {
    const bool Spliced = StringRef(Line).rtrim().ends_with("\\");
    endLine(Generated && !StringRef(Line).ends_with("\r") ? Style.Newline : "\n");
    Text = Text.drop_front(End + 1);
    End = Text.find('\n');
    const StringRef Next = Text.take_front(End);
    const bool Empty = End != StringRef::npos && Next.trim().empty();
    if (!Move || Spliced || Empty || isDirective(Next))
      Line = Next.str();
    else
      Line = Move->applied(indentOf(Next)) + Next.ltrim(" \t").str();
  }
}

void Writer::space(unsigned Depth) {
  if (!Closed && !isDirective(Line))
    Breaks.push_back({Line.size(), Depth});
  write(" ");
}

void Writer::flushWrapped() {
  const std::string Base = indent();
  const std::string Hanging = Base + Style.Unit + Style.Unit;
  const auto RoomAfter = [](StringRef Indent) {
    return ColumnLimit - std::min(widthOf(Indent), ColumnLimit - LeastRoom);
  };
  std::size_t Start = First ? Style.Indent.size() : 0;
  std::size_t Limit = Base.size() + RoomAfter(Base);
  for (std::size_t Next = 0; Next < Breaks.size() && Line.size() > Limit;) {
    std::size_t Best = Next;
    for (; Next < Breaks.size() && Breaks[Next].Offset <= Limit; ++Next)
      if (Breaks[Next].Depth <= Breaks[Best].Depth)
        Best = Next;
    Done += Line.substr(Start, Breaks[Best].Offset - Start) + Style.Newline + Hanging;
    if (Number)
      ++*Number;
    Start = Breaks[Best].Offset + 1;
    Limit = Start + RoomAfter(Hanging);
    Next = Best + 1;
  }
  Done += StringRef(Line).substr(Start);
  Breaks.clear();
}

void Writer::endLine(StringRef Ending) {
  flushWrapped();
  Done += Ending;
  if (disturbsCount(Line))
    Number.reset();
  else if (Number)
    ++*Number;
  Line.clear();
  First = Closed = false;
}

void Writer::newline(StringRef Indent) {
  if (isBlank() && !First)
    Line.clear();
  endLine(Style.Newline);
  Line = Indent.str();
}

void Writer::freshLine(StringRef Indent) {
  if (!isBlank())
    newline(Indent);
  else if (!First)
    Line = Indent.str();
}

void Writer::startDirective() {
  if (First || !isBlank())
    endLine(Style.Newline);
  Line.clear();
}

void Writer::directive(StringRef Text) {
  startDirective();
  writeLines(Text, nullptr, true);
  closeLine();
}

void Writer::mark(unsigned SourceLine) {
  if (!Style.LineMarkers || SourceLine == 0 || (Number == SourceLine && Breaks.empty() && !Closed))
    return;
  const std::string Indent = indent();
  if (!isBlank())
    Line.resize(StringRef(Line).rtrim(" \t").size());
  directive(lineMarker(SourceLine, Style.File));
  newline(Indent);
  Number = SourceLine;
}

std::string Writer::finish() {
  if (Closed)
    newline("");
  if (Style.LineMarkers && Style.NextLine != 0 && (Number != Style.NextLine || !Breaks.empty())) {
    freshLine("");
    mark(Style.NextLine);
  }
  flushWrapped();
  return std::move(Done);
}

} // namespace loopwright::emit
