// Values and conditions.
#include "fuzz/Generator.h"

namespace loopwright::fuzz {
namespace {

constexpr unsigned SafeBits = 30;

Value wrapping(const Value &Of) {
  return Of.Bits >= Wrapping ? Of : Value{"(unsigned)" + Of.operand(), Wrapping};
}

} // namespace

Value Generator::constant(Choices From) const {
  if (!isReal())
    return {From.word({"1", "0", "2", "3", "7", "100"}), 7};
  const std::string Digits = From.word({"0.5", "0.0", "1.0", "0.3", "1.7"});
  return {Main.Name == "T" ? "T(" + Digits + ")" : Digits + (Main.Name == "float" ? "f" : "")};
}

Value Generator::load(Choices From) {
  const Value Loaded = access(From.part(), false);
  return isReal() && Loaded.Bits != 0 ? Value{text("({0}){1}", Main.Name, Loaded.Text)} : Loaded;
}

Value Generator::leaf(Choices From) {
  std::vector<Local *> Readable;
  for (Local &Candidate : Locals)
    if (Wild || !Candidate.Accumulates || Candidate.Depth == Loops.size())
      Readable.push_back(&Candidate);
  switch (From.weighted({2, 20, Readable.empty() ? 0U : 6, 2, 2, wants("split") ? 8U : 1})) {
  case 1:
    return load(From.part());
  case 2: {
    Local &Chosen = *From.pick(Readable);
    Chosen.Read = true;
    return {Chosen.Name, Chosen.Type.Bits};
  }
  case 3:
    return {"alpha", Main.Bits == Wrapping || isReal() ? Main.Bits : 4};
  case 4: {
    const std::string Index = From.pick(Loops).Index;
    return {text("({0}){1}", isReal() ? Main.Name : "int", Index), isReal() ? 0U : 7};
  }
  case 5: {
    Positions.push_back(position(From.part()));
    const std::string Test = inside(From.part(), Positions.back());
    const Value Loaded = load(From.part());
    Positions.pop_back();
    return {text("{0} ? {1} : {2}", Test, Loaded.Text, constant(From.part()).Text),
            isReal() ? 0 : std::max(Loaded.Bits, 7U), false};
  }
  default:
    return constant(From.part());
  }
}

Value Generator::realOperation(Choices From, const Value &A, const Value &B) {
  const std::string Space = isCxx() ? "std::" : "";
  const std::string Suffix = Given.Written == Language::C11 && Main.Name == "float" ? "f" : "";
  switch (From.weighted({20, 3, 1, 1, 1, 1})) {
  case 1: {
    const std::string Name =
        From.word({"MIN", "MAX", isCxx() ? "std::min" : "MIN", isCxx() ? "std::max" : "MAX"});
    return {text("{0}({1}, {2})", Name, A.Text, B.Text)};
  }
  case 2:
    return {text("{0}fabs{1}({2} - {3})", Space, Suffix, A.operand(), B.operand())};
  case 3:
    return {text("{0}sqrt{1}({0}fabs{1}({2})) * {3}", Space, Suffix, A.Text, B.operand()), 0,
            false};
  case 4:
    return {text("{0} / ({1} * {1} + 1)", A.operand(), B.operand()), 0, false};
  case 5:
    return {text("{0} ? {1} : -({2})", condition(From.part()), A.operand(), B.Text), 0, false};
  default:
    return {text("{0} {1} {2}", A.operand(), From.word({"+", "*", "*", "-"}), B.operand()), 0,
            false};
  }
}

Value Generator::integerOperation(Choices From, Value A, Value B) {
  const unsigned Form = From.weighted({8, 8, 3, 3, 2, 2, 1, 1});
  unsigned Bits = Form == 1 ? A.Bits + B.Bits : std::max(A.Bits, B.Bits) + 1;
  if (Bits > SafeBits) {
    A = wrapping(A);
    B = wrapping(B);
    Bits = Wrapping;
  }
  const auto Infix = [&](const std::string &Left, const std::string &Operator) {
    return Value{text("{0} {1} {2}", Left, Operator, B.operand()), Bits, false};
  };
  switch (Form) {
  case 1:
    return Infix(A.operand(), "*");
  case 2:
    return Infix(A.operand(), From.word({"^", "&", "|"}));
  case 3:
    return {text("{0}({1}, {2})", From.word({"MIN", "MAX"}), A.Text, B.Text), Bits};
  case 4:
    return Infix(text("({0} {1})", A.operand(), From.word({">> 1", ">> 5", "/ 3", "% 7"})), "+");
  case 5:
    if (Bits == Wrapping)
      return Infix(text("({0} << 3)", A.operand()), "-");
    return {text("abs({0})", Infix(A.operand(), "-").Text), Bits};
  case 6:
    return {text("({0})({1})", From.word({"uint8_t", "int8_t", "int16_t"}),
                 Infix(A.operand(), "+").Text),
            16};
  case 7:
    return Infix(condition(From.part()) + " ? " + A.operand(), ":");
  default:
    return Infix(A.operand(), From.word({"+", "-"}));
  }
}

Value Generator::value(Choices From, unsigned Levels) {
  const bool Combines = From.percent(Levels > 1 ? 85 : 35) && Levels > 0;
  const Value A = Combines ? value(From.part(), Levels - 1) : leaf(From.part());
  if (!Combines)
    return A;
  const Value B = value(From.part(), Levels - 1);
  return isReal() ? realOperation(From.part(), A, B) : integerOperation(From.part(), A, B);
}

/// Small enough that every statement of the loops from Since inward can add it without overflow.
Value Generator::term(const Value &Added, const Scalar &Into, std::size_t Since) const {
  if (Into.Bits == 0 || Into.Bits >= Wrapping)
    return Added;
  unsigned Room = 25;
  for (std::size_t Level = Since; Into.Bits > SafeBits && Level < Loops.size(); ++Level)
    Room -= Loops[Level].Over.Bits;
  if (Added.Bits <= Room)
    return Added;
  return {text("(int)({0} & {1})", Added.operand(), (1U << std::min(Room, 12U)) - 1), Room};
}

Position Generator::position(Choices From) {
  const unsigned Level = From.weighted({3, Loops.size() > 1 ? 2U : 0, Loops.size() > 2 ? 1U : 0});
  const Loop &Along = Loops[Level];
  std::string Sum = (From.percent(10) ? "2 * " : "") + Along.SignedIndex;
  if (Level + 1 < Loops.size() && From.percent(65))
    Sum += From.word({" + ", " + ", " - "}) + Loops.back().SignedIndex;
  return {Sum + From.word({" - 1", " + 1", " - 2", " + 3", "", " - radius"}), Along.Over};
}

std::string Generator::inside(Choices From, const Position &Tested) const {
  return text(From.pick<const char *>({"{0} >= 0 && {0} < {1}", "(unsigned)({0}) < (unsigned){1}",
                                       "!({0} < 0 || {0} >= {1})", "{1} - 1 >= {0} && {0} > -1",
                                       "INSIDE({0}, {1})"}),
              Tested.Text, signedSize(Tested.Within));
}

std::string Generator::condition(Choices From) {
  const Loop Along = From.pick(Loops);
  const std::string Comparison = From.word({"<", ">", "==", "<=", ">=", "!="});
  switch (From.weighted({4, 4, Loops.size() > 1 ? 2U : 0, 1, wants("unswitch") ? 30U : 2,
                         wants("split") ? 1U : 4, 2})) {
  case 1:
    return text("{0} {1} {2} - {3}", Along.SignedIndex, Comparison, signedSize(Along.Over),
                1 + From.below(3));
  case 2:
    return text("{0} {1} {2} + 1", Loops.back().SignedIndex, Comparison,
                Loops[From.below(Loops.size() - 1)].SignedIndex);
  case 3:
    return Along.Index + " % 2 == 0";
  case 4:
    return text("radius {0} 1", Comparison);
  case 5:
    return text("{0} > {1}", load(From.part()).Text, isReal() ? "0" : "20");
  case 6: {
    const std::string First = condition(From.part());
    const std::string Second = condition(From.part());
    return text("({0} {1} {2})", First, From.word({"&&", "||"}), Second);
  }
  default:
    return text("{0} {1} {2}", Along.SignedIndex, Comparison, 1 + From.below(4));
  }
}

} // namespace loopwright::fuzz
