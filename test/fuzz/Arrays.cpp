// Accesses, and the arrays that are made to fit them.
#include "fuzz/Generator.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace loopwright::fuzz {
namespace {

/// At least the longest dimension.
constexpr unsigned FixedRow = 144;

std::string enclosed(const std::string &Text) {
  return llvm::StringRef(Text).contains(' ') ? "(" + Text + ")" : Text;
}

std::string offset(const std::string &Index, int By) {
  return By == 0 ? Index : text("{0} {1} {2}", Index, By < 0 ? "-" : "+", std::abs(By));
}

} // namespace

std::string Generator::size(const Extent &Of) const {
  if (Of.Constant || SizeStyle == Sizes::Parameters)
    return Of.Name;
  return SizeStyle == Sizes::Fields ? "shape->" + Of.Name : "SIZE(" + Of.Name + ")";
}

std::string Generator::sizeAs(const Extent &Of, const std::string &Type) const {
  return Of.Constant || Type == SizeType.Name ? size(Of) : text("({0}){1}", Type, size(Of));
}

std::string Generator::signedSize(const Extent &Of) const {
  return SizeType.Promotes ? size(Of) : sizeAs(Of, "int");
}

std::string Generator::length(const Dimension &Of, bool InCaller) const {
  std::vector<std::string> Terms;
  for (const Extent &Term : Of.Length)
    Terms.push_back(InCaller ? Term.Name : size(Term));
  return enclosed(offset(llvm::join(Terms, " + "), static_cast<int>(Padding)));
}

Dimension Generator::dimension(Choices From, const Loop &Along, bool Write) {
  const unsigned Varied = !Write || Wild ? 1 : 0;
  const unsigned Borders = Varied * (wants("split") ? 5 : 1);
  const Extent &Over = Along.Over;
  std::vector<Loop> Others = Loops;
  llvm::erase_if(Others, [&](const Loop &Other) { return Other.Counter == Along.Counter; });
  switch (From.weighted({24, Others.empty() ? 0 : 6 * Varied, Varied, Varied, Borders, Borders / 2,
                         Positions.empty() ? 0 : 30 * Varied})) {
  case 1: {
    const Loop Window = From.pick(Others);
    return {Along.Index + " + " + Window.Index, {Over, Window.Over}};
  }
  case 2:
    return {text("{0} - 1 - {1}", size(Over), Along.Index), {Over}};
  case 3:
    return {"2 * " + Along.Index, {Over, Over}};
  case 4: {
    // Inside a loop its extent is at least 1.
    const Position At = position(From.part());
    const char *Form =
        From.pick<const char *>({"clamp({0}, 0, {1} - 1)", "MIN(MAX({0}, 0), {1} - 1)",
                                 isCxx() ? "std::clamp<long>({0}, 0, {1} - 1)"
                                         : "({0} < 0 ? 0 : {0} >= {1} ? {1} - 1 : {0})"});
    return {text(Form, At.Text, signedSize(At.Within)), {At.Within}};
  }
  case 5:
    return {text("({0} + 1) % {1}", Along.Index, size(Over)), {Over}};
  case 6: {
    const Position At = From.pick(Positions);
    return {At.Text, {At.Within}};
  }
  default: {
    const unsigned Room = Padding + (2 * Along.Margin) + 1;
    const auto By =
        static_cast<int>(From.percent(Write ? 20 : 50) ? From.below(Room) : Along.Margin);
    return {offset(Along.Index, By - static_cast<int>(Along.Margin)), {Over}};
  }
  }
}

Value Generator::access(Choices From, bool Write) {
  std::vector<Loop> Along(Loops.begin(), Loops.begin() + std::min(Parallel, Loops.size()));
  const bool LikeOutput = Write ? !(Wild && From.percent(40)) : From.percent(20);
  if (!LikeOutput) {
    std::vector<Loop> Left = Loops;
    Along.clear();
    for (unsigned Rank = 1 + From.weighted({4, 6, 1}); Rank > 0 && !Left.empty(); --Rank) {
      const unsigned FromInside = From.below(Left.size());
      Along.insert(Along.begin(), Left[Left.size() - 1 - FromInside]);
      Left.erase(Left.end() - 1 - FromInside);
    }
  }
  std::vector<Dimension> At;
  unsigned Bits = 0;
  for (const Loop &Next : Along) {
    Bits += Next.Over.Bits;
    if (Bits <= 17)
      At.push_back(dimension(From.part(), Next, Write));
  }

  const bool Depends = From.percent(Wild ? 60 : 15);
  const auto Fits = [&](const Array &Old) {
    return (Depends ? Old.Written != Write : Old.Written == Write) &&
           std::ranges::equal(Old.Dimensions, At, [&](const Dimension &A, const Dimension &B) {
             return length(A, true) == length(B, true);
           });
  };
  auto Found = From.percent(60) || Depends ? llvm::find_if(Arrays, Fits) : Arrays.end();
  if (Found == Arrays.end()) {
    Array Made{text("a{0}", Arrays.size()), Main, At};
    if (From.percent(isReal() ? (Write ? 0 : 10) : 70))
      Made.Element = From.pick<Scalar>(
          {{"uint8_t", 8}, {"int8_t", 8}, {"int16_t", 16}, {"uint16_t", 16}, {"uint8_t", 8}});
    const unsigned Rows = At.size() == 2 ? 1 : 0;
    const unsigned Cxx = isCxx() ? 1 : 0;
    const bool HasVariable =
        Given.Written == Language::C11 && Padding > 0 && SizeStyle != Sizes::Fields;
    Made.Form = static_cast<Storage>(
        From.weighted({10, 2 * Rows, HasVariable ? 8U : 0, Rows, Rows, 3 * Cxx, 3 * Rows * Cxx}));
    Found = Arrays.insert(Arrays.end(), Made);
  }
  Found->Written |= Write;
  return {element(*Found, At), Found->Element.Bits};
}

std::string Generator::element(const Array &Of, const std::vector<Dimension> &At) const {
  if (Of.Form == Storage::Macro)
    return text("AT({0}, {1}, {2}, {3})", Of.Name, At[0].Subscript, At[1].Subscript,
                length(At[1], false));
  if (Of.Form == Storage::Grid)
    return text("{0}({1}, {2})", Of.Name, At[0].Subscript, At[1].Subscript);
  const bool Flat = Of.Form == Storage::Flat || Of.Form == Storage::Vector;
  std::string Subscripts = At[0].Subscript;
  for (const Dimension &Next : llvm::drop_begin(At))
    Subscripts = Flat ? text("{0} * {1} + {2}", enclosed(Subscripts), length(Next, false),
                             enclosed(Next.Subscript))
                      : Subscripts + "][" + Next.Subscript;
  return text("{0}[{1}]", Of.Name, Subscripts);
}

std::string Generator::parameter(const Array &Of) const {
  const std::string &Element = Of.Element.Name;
  const std::string Const = Of.Written ? "" : "const ";
  switch (Of.Form) {
  case Storage::Variable: {
    std::string Declaration = Element + " " + Of.Name;
    for (const Dimension &Next : Of.Dimensions)
      Declaration += "[" + length(Next, true) + "]";
    return Declaration;
  }
  case Storage::FixedRows:
    return text("{0} (*{1})[{2}]", Element, Of.Name, FixedRow);
  case Storage::RowPointers:
    return text("{0} **{1}", Element, Of.Name);
  case Storage::Vector:
    return text("{0}std::vector<{1}> &{2}", Const, Element, Of.Name);
  case Storage::Grid:
    return text("{0}Grid<{1}> &{2}", Const, Element, Of.Name);
  default:
    return text("{0}{1} *{2}{3}", Const, Element, Restrict ? "__restrict " : "", Of.Name);
  }
}

std::string Generator::count(const Array &Of) const {
  if (Of.Form == Storage::FixedRows)
    return text("{0} * {1}", length(Of.Dimensions[0], true), FixedRow);
  std::vector<std::string> Factors;
  for (const Dimension &Next : Of.Dimensions)
    Factors.push_back(length(Next, true));
  return llvm::join(Factors, " * ");
}

/// The caller's declarations for the array.
std::string Generator::allocation(const Array &Of, std::string &Argument,
                                  std::string &After) const {
  const std::string &Element = Of.Element.Name;
  std::string Lines = text("  {0} *{1} = ARRAY({0}, {2});\n", Element, Of.Name, count(Of));
  const std::string Row = length(Of.Dimensions.back(), true);
  Argument = Of.Name + "_view";
  switch (Of.Form) {
  case Storage::Variable:
    Argument = "(void *)" + Of.Name;
    break;
  case Storage::FixedRows:
    Argument = text("({0} (*)[{1}]){2}", Element, FixedRow, Of.Name);
    break;
  case Storage::RowPointers:
    Lines += text("  {0} **{1} = ({0} **)rows({2}, {3}, {4} * sizeof({0}));\n", Element, Argument,
                  Of.Name, length(Of.Dimensions[0], true), Row);
    break;
  case Storage::Vector:
    Lines +=
        text("  std::vector<{0}> {1}({2}, {2} + {3});\n", Element, Argument, Of.Name, count(Of));
    After += text("  std::copy({0}.begin(), {0}.end(), {1});\n", Argument, Of.Name);
    break;
  case Storage::Grid:
    Lines += text("  Grid<{0}> {1}({2}, {3});\n", Element, Argument, Of.Name, Row);
    break;
  default:
    Argument = Of.Name;
  }
  return Lines;
}

} // namespace loopwright::fuzz
