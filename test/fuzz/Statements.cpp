// Loops and their bodies.
#include "fuzz/Generator.h"

namespace loopwright::fuzz {
namespace {

/// A nest runs at most 2 to this power trips.
constexpr unsigned MostTripBits = 21;

} // namespace

void Generator::line(const std::string &Line, bool Declares) {
  if (Declares && Blocks.back().HasStatement && Given.Written == Language::C89) {
    line("{");
    ++Blocks.back().ExtraBraces;
  }
  Blocks.back().HasStatement = !Declares;
  Text += std::string(2 * Blocks.size(), ' ') + Line + "\n";
}

void Generator::openBlock(const std::string &Head) {
  line(Head + " {");
  Blocks.push_back({Locals.size(), Positions.size()});
}

void Generator::closeBlock(Choices From, const std::string &Tail) {
  for (; Locals.size() > Blocks.back().Locals; Locals.pop_back())
    if (!Locals.back().Read)
      store(From.part(), {Locals.back().Name, Locals.back().Type.Bits});
  Positions.resize(Blocks.back().Positions);
  for (; Blocks.back().ExtraBraces > 0; --Blocks.back().ExtraBraces)
    line("}");
  Blocks.pop_back();
  line(Tail);
}

/// This and `ordinary` return what stands between a `for` loop's parentheses, without the counter's
/// type.
std::string Generator::nearLimit(Choices From, Loop &Made, const CounterType &Type) const {
  std::string Control;
  const std::string &I = Made.Counter;
  const std::string Size = signedSize(Made.Over);
  if (From.percent(40)) {
    Control = text("{0} = ({1})({2} + {3}); {0} > {2}; {0}--", I, Type.Name, Type.Least, Size);
    Made.Index = text("(int)({0} - {1} - 1)", I, Type.Least);
  } else {
    const std::string Start = text("({0})({1} - {2})", Type.Name, Type.Most, Size);
    const std::string Test =
        From.word({"< " + Type.Most, "<= " + Type.Most + " - 1", "!= " + Type.Most});
    Control = text("{0} = {1}; {0} {2}; {0}++", I, Start, Test);
    Made.Index = text("(int)({0} - {1})", I, Start);
  }
  Made.SignedIndex = Made.Index;
  return Control;
}

std::string Generator::ordinary(Choices From, Loop &Made, const CounterType &Type) {
  const std::string &I = Made.Counter;
  std::string Low = "0";
  std::string High = Type.Promotes ? signedSize(Made.Over) : sizeAs(Made.Over, Type.Name);
  const bool CanBeTriangular = !Loops.empty() && Loops.back().Over.Name == Made.Over.Name;
  const unsigned Range = From.weighted({12, Type.Signed ? 4U : 0, CanBeTriangular ? 6U : 0});
  if (Range == 1) {
    Made.Margin = 1;
    Low = "1";
    High += " - 1";
  } else if (Range == 2) {
    const std::string Edge = (Type.Promotes ? Loops.back().SignedIndex
                                            : text("({0}){1}", Type.Name, Loops.back().Index)) +
                             From.word({"", " + 1"});
    (From.percent(50) ? Low : High) = Edge;
  }
  const std::string Stride = From.percent(Wild ? 30 : 8) ? From.word({"2", "3", "5"}) : "";
  const std::string Up = Stride.empty()
                             ? From.word({I + "++", "++" + I, I + " += 1", I + " = " + I + " + 1"})
                             : I + " += " + Stride;
  const unsigned Signed = Type.Signed ? 1 : 0;
  const unsigned Down = Wild ? 4 : 1;
  switch (From.weighted(
      {30, 3 * Signed, 2, Range == 0 && Stride.empty() ? 2U : 0, 2 * Down * Signed, Down, Down})) {
  case 1:
    return text("{0} = {1}; {0} <= {2} - 1; {3}", I, Low, High, Up);
  case 2:
    return text("{0} = {1}; {2} > {0}; {3}", I, Low, High, Up);
  case 3:
    return text("{0} = {1}; {0} != {2}; {3}", I, Low, High, Up);
  case 4:
    return text("{0} = {2} - 1; {0} >= {1}; {0}{3}", I, Low, High,
                Stride.empty() ? "--" : " -= " + Stride);
  case 5:
    return text("{0} = {2}; {0}-- > {1};", I, Low, High);
  case 6:
    Made.Index = "(" + I + " - 1)";
    return text("{0} = {2}; {0} > {1}; --{0}", I, Low, High);
  default:
    return text("{0} = {1}; {0} < {2}; {3}", I, Low, High, Up);
  }
}

Loop Generator::header(Choices From) {
  const std::size_t Level = Loops.size();
  const CounterType &Type = CounterTypes[Level];
  // Each loop further in needs room for the least extent.
  unsigned Room = MostTripBits - static_cast<unsigned>(2 * (CounterTypes.size() - 1 - Level));
  for (const Loop &Outer : Loops)
    Room -= Outer.Over.Bits;
  const std::vector<Extent> Extents = {{"3", 2, true},    {"n", 7},       {"m", 7},       {"p", 3},
                                       {"TAPS", 3, true}, {"4", 2, true}, {"24", 5, true}};
  std::vector<unsigned> Weights = {
      1, Level == 0 ? 20U : 5, Level == 1 ? 12U : 3, Level > 1 ? 10U : 2, 1, 1, 1};
  for (std::size_t Index = 0; Index < Extents.size(); ++Index)
    Weights[Index] *= Extents[Index].Bits <= Room ? 1 : 0;

  Loop Made{.Counter = std::string(1, "ijkl"[Level]),
            .Index = {},
            .SignedIndex = {},
            .Over = Extents[From.weighted(Weights)]};
  Made.Index = Made.Counter;
  std::string Control;
  if (From.percent(Wild ? 20 : 4)) {
    Control = nearLimit(From.part(), Made, Type);
  } else {
    Control = ordinary(From.part(), Made, Type);
    Made.SignedIndex = (Type.Promotes ? "" : "(int)") + Made.Index;
  }
  Made.Head = text("for ({0}{1})", CountersOutside ? "" : Type.Name + " ", Control);
  if (CountersOutside && Wild && From.percent(25)) {
    const auto [Init, Rest] = llvm::StringRef(Control).split("; ");
    const auto [Test, Step] = Rest.split(';');
    Made.Head = text("{0};\nwhile ({1})", Init, Test);
    Made.Tail = Step.empty() ? "" : Step.trim().str() + ";";
  }
  return Made;
}

void Generator::loop(Choices From, const Loop &Header, bool OnSpine) {
  const auto [Init, While] = llvm::StringRef(Header.Head).split('\n');
  if (!While.empty())
    line(Init.str());
  if (OnSpine) {
    // The directive is drawn last, when it can name the loops and the arrays.
    Text += text("${0}", Spine.size());
    Spine.push_back(Header);
  }
  openBlock(While.empty() ? Header.Head : While.str());
  Loops.push_back(Header);
  if (!Header.Tail.empty())
    openBlock("");
  body(From.part(), OnSpine);
  if (!Header.Tail.empty()) {
    closeBlock(From.part());
    line(Header.Tail);
  }
  closeBlock(From.part());
  Loops.pop_back();
}

void Generator::body(Choices From, bool OnSpine) {
  const auto Statements = [&](Choices Each, unsigned Least, unsigned Chance) {
    for (unsigned Count = 0; Count < 3 && (Count < Least || Each.percent(Chance)); ++Count)
      statement(Each.part(), 0);
  };
  if (Loops.size() >= Depth || !OnSpine) {
    Statements(From.part(), wants("distribute") ? 2 : 1, 30);
    return;
  }
  Choices Before = From.part();
  if (!Perfect && Loops.size() >= Parallel && Before.percent(75))
    declare(Before.part(), true);
  Statements(Before.part(), 0, Perfect ? 0 : 20);
  const Loop Inner = header(From.part());
  loop(From.part(), Inner, true);
  Choices After = From.part();
  if (!Perfect && After.percent(15)) {
    const Loop Other = After.percent(50) ? header(After.part()) : Inner;
    loop(After.part(), Other, false);
  }
  Statements(From.part(), 0, Perfect ? 0 : 20);
}

void Generator::store(Choices From, const Value &Stored) {
  const Value Target = access(From.part(), true);
  const bool Reduces = Loops.size() > Parallel;
  const std::string Operator =
      From.percent(Reduces ? 85 : 25) ? From.word({"+=", "+=", "-="}) : "=";
  const Scalar Into{"", Target.Bits};
  // A real may not fit an integer, so only its sign is stored.
  Value Fitted = isReal() && Target.Bits != 0 ? Value{Stored.operand() + " > 0", 1, false} : Stored;
  // An `int` element must leave room for what other statements add to it.
  if (Operator != "=" || Target.Bits == Wrapping - 1)
    Fitted = term(Fitted, Into, Operator == "=" ? Loops.size() : 0);
  switch (From.weighted({20, 1, 1, Operator == "+=" ? 3U : 0})) {
  case 1:
    return line(text("UPDATE({0}, {1}, {2});", Target.Text, Operator, Fitted.Text));
  case 2:
    return line(text("{0} {1} {2}; {3}", Target.Text, Operator, Fitted.Text,
                     Given.Written == Language::C89 ? "/* a remark */" : "// a remark"));
  case 3:
    return line(text("{0} = {0} + {1};", Target.Text, Fitted.operand()));
  default:
    return line(text("{0} {1} {2};", Target.Text, Operator, Fitted.Text));
  }
}

void Generator::declare(Choices From, bool Accumulates) {
  Local Made{text("{0}{1}", Accumulates ? "sum" : "t", Names++), Main, Accumulates, Loops.size()};
  Value Initial = Accumulates && !From.percent(25) ? constant(From.part()) : value(From.part(), 1);
  if (Accumulates)
    Initial = term(Initial, Main, Loops.size());
  else if (Main.Bits != Wrapping && Initial.Bits < Wrapping)
    Made.Type.Bits = Initial.Bits;
  // Old code declares its temporaries at the top.
  const std::string Outer = text("outer{0}", Locals.size());
  if (From.percent(CountersOutside ? 60 : 10) && Locals.size() < 5) {
    Made.Name = Outer;
    line(text("{0} = {1};", Made.Name, Initial.Text));
  } else {
    line(text("{0}{1} {2} = {3};", !Accumulates && From.percent(40) ? "const " : "", Main.Name,
              Made.Name, Initial.Text),
         true);
  }
  Locals.push_back(Made);
}

void Generator::accumulate(Choices From, const Local &Into) {
  const Value Added = term(value(From.part(), 2), Main, Into.Depth);
  if (From.percent(15))
    line(text("{0} = {1}({0}, {2});", Into.Name, From.word({"MAX", "MIN"}),
              Main.Bits == Wrapping ? "(unsigned)" + Added.operand() : Added.Text));
  else
    line(text("{0} {1} {2};", Into.Name, From.word({"+=", "+=", "+=", "-="}), Added.Text));
}

void Generator::guarded(Choices From, unsigned Nesting) {
  if (From.percent(wants("unswitch") ? 85 : 35)) {
    openBlock("if (" + condition(From.part()) + ")");
  } else {
    Position Tested = position(From.part());
    if (From.percent(30)) {
      const std::string Name = text("x{0}", Names++);
      line(text("const long {0} = {1};", Name, Tested.Text), true);
      Tested.Text = Name;
    }
    const std::string Test = inside(From.part(), Tested);
    if (Loops.back().Tail.empty() && From.percent(25)) {
      line("if (!(" + Test + ")) continue;");
      Positions.push_back(Tested);
      return statement(From.part(), Nesting + 1);
    }
    openBlock("if (" + Test + ")");
    Positions.push_back(Tested);
  }
  statement(From.part(), Nesting + 1);
  closeBlock(From.part());
  if (From.percent(25)) {
    openBlock("else");
    statement(From.part(), Nesting + 1);
    closeBlock(From.part());
  }
}

void Generator::leave(Choices From) {
  const std::string Test = condition(From.part());
  line(text("if ({0}) {1};", Test,
            From.word({"break", Loops.back().Tail.empty() ? "continue" : "break", "return 1",
                       "goto done", "trace(" + Loops.back().SignedIndex + ")"})));
}

void Generator::statement(Choices From, unsigned Nesting) {
  std::vector<Local> Open;
  for (const Local &Candidate : Locals)
    if (Candidate.Accumulates && (Candidate.Depth > 0 || From.percent(Wild ? 40 : 4)))
      Open.push_back(Candidate);
  const unsigned Tests = wants("split") || wants("unswitch") ? 25 : 3;
  const bool Reduces = !Open.empty() && Loops.size() > Open.back().Depth;
  switch (From.weighted({Reduces && !Wild ? 1U : 10, Reduces ? 12U : 0, 2,
                         Nesting < 2 ? Tests / (1 + (4 * Nesting)) : 0,
                         Wild && Nesting < 3 ? 4U : 0})) {
  case 1: {
    const Local &Into = From.percent(20) ? Open.front() : Open.back();
    return accumulate(From.part(), Into);
  }
  case 2:
    declare(From.part(), false);
    return statement(From.part(), Nesting + 1);
  case 3:
    return guarded(From.part(), Nesting);
  case 4:
    if (From.percent(50)) {
      leave(From.part());
      return statement(From.part(), Nesting + 1);
    }
    statement(From.part(), Nesting + 1);
    return leave(From.part());
  default: {
    const Value Stored = value(From.part(), 2);
    return store(From.part(), Stored);
  }
  }
}

} // namespace loopwright::fuzz
