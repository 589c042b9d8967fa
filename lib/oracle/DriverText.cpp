// For `float sum(const float *a, int n)`, in short:
//
//   static void lw_walk_0(void) {           runs before the call to make, and after it to observe
//     if (lw_making) lw_store(lw_held1, lw_block(2, sizeof(float), LW_LEARNT));
//     for (each element of the block) lw_scalar(3, "a[]", ...);
//     lw_scalar(5, "n", ...);
//   }
//
// The text is compiled under the user's flags, so it keeps to what GCC and Clang accept in every
// standard, and all its names start with lw_.
#include "oracle/DriverText.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace loopwright::oracle {
namespace {
using Kind = Shape::Kind;
using Role = Site::Role;
using llvm::formatv;

constexpr std::int64_t MaxSize = 1 << 26;
/// Arrays are often declared far larger than any input uses. From these lengths on, they are
/// filled in bulk.
constexpr std::uint64_t LongRow = 64;
constexpr std::uint64_t LongArray = 2048;

bool isNumber(const Shape &Type) { return Type.Bits != 0; }
std::string typeOf(const Shape &Type) { return "__typeof__(" + Type.Type + ")"; }

char letterOf(const Shape &Number) {
  if (Number.Is == Kind::Floating)
    return 'f';
  return Number.Is == Kind::Signed ? 's' : 'u';
}

const Shape &innermost(const Shape &Type) {
  const auto *Inner = &Type;
  while (Inner->Is == Kind::Array)
    Inner = Inner->Parts.data();
  return *Inner;
}

struct Place {
  std::string Value;
  std::string Name;
  std::string Root = {};
  unsigned Depth = 0;
  /// Its integers are sizes and the like, for the input to give.
  bool Knobs = true;
  /// A constructor has given it its sizes and its memory.
  bool Built = false;
  /// It is never made.
  bool Observed = false;
  /// A pointer could point to it.
  bool Visible = false;
  bool Repeated = false;
  /// "->" after a pointer that is shown without a subscript.
  std::string Dot = ".";
};

class Writer {
public:
  Writer(std::size_t Number, const HarnessOptions &Options, std::set<std::string> &Defined)
      : Number(Number), Options(Options), Defined(Defined) {}

  std::string driver(Target &Subject) {
    const Callable &Call = Subject.Call;
    std::string Walk;
    for (const Shape &Global : Call.Globals)
      Walk += global(Global);
    for (const Import &Each : Call.Imports)
      if (Options.DefineImports && Each.Signature.Is == Kind::Callback &&
          Defined.insert(Each.Signature.Name + Each.Signature.Type).second)
        standIn(Each.Signature, "", Each.Signature.Name, Each.NoThrow ? " throw()" : "",
                Each.Pure || Options.PureFunctions.contains(Each.Signature.Name));
    std::vector<std::string> Arguments;
    for (const Shape &Parameter : Call.Parameters) {
      const std::string Holder = fresh("held");
      Declarations += "static " + typeOf(Parameter) + " *" + Holder + ";\n";
      Walk += single(Parameter, {Holder, Parameter.Name, Parameter.Name});
      if (!Parameter.Reference)
        Arguments.push_back("LW_MOVE(*" + Holder + ")");
      else
        Arguments.push_back(formatv("(*({0}{1} *){2})", Parameter.Constant ? "const " : "",
                                    typeOf(Parameter), Holder));
    }
    std::string Expression = Call.HasObject ? Arguments[0] + "." + Call.Name : Call.Name;
    Expression += "(" + llvm::join(llvm::drop_begin(Arguments, Call.HasObject ? 1 : 0), ", ") + ")";
    const std::string Result =
        walk(Call.Result, {.Value = "lw_result", .Name = "result", .Observed = true});
    if (Call.Result.Is != Kind::Nothing)
      Expression = (Options.IsCxx ? typeOf(Call.Result) + " const &" : "__auto_type ") +
                   "lw_result = " + Expression;
    Subject.Sites = Sites;
    const std::string Id = std::to_string(Number);
    return "#line 1 \"" + driverName(Number) + "\"\n" + Declarations +
           "__attribute__((no_sanitize_address)) static void lw_walk_" + Id + "(void) {\n" + Walk +
           "}\nstatic void lw_call_" + Id + "(void) {\nlw_begin();\n{\n" + Expression +
           ";\nlw_end();\n" + Result + "}\n}\nstatic void lw_drive_" + Id + "(void) { lw_walk_" +
           Id + "(); lw_run(lw_call_" + Id + "); lw_walk_" + Id + "(); }\n";
  }

private:
  std::string fresh(const char *Stem) { return formatv("lw_{0}{1}_{2}", Stem, Number, Names++); }

  std::size_t addSite(Site New, const Place &At) {
    if (At.Observed)
      return 0;
    New.Name = New.Name.empty() ? At.Name : New.Name;
    New.Root = At.Root;
    New.Repeated = At.Repeated;
    Sites.push_back(New);
    return Sites.size() - 1;
  }

  std::string global(const Shape &Global) {
    const Place At{Global.Access, Global.Name, Global.Name};
    if (Global.External && Options.DefineImports && Defined.insert(Global.Name).second)
      Declarations += "__typeof__(" + At.Value + ") " + At.Value + ";\n";
    const std::size_t Id = addSite({.Is = Role::Object, .Holds = innermost(Global).Type}, At);
    return formatv("lw_global({0}, (void *)&{1}, sizeof {1});\n", Id, At.Value).str() +
           walk(Global, At);
  }

  void standIn(const Shape &Function, const std::string &Prefix, const std::string &Name,
               const std::string &Suffix, bool Pure) {
    std::vector<std::string> Parameters;
    std::string Body = formatv("lw_enter(\"{0}\", {1});\n", Function.Name, Pure ? 1 : 0);
    for (const Shape &Parameter : llvm::drop_begin(Function.Parts)) {
      const Place At{.Value = fresh("given"),
                     .Name = formatv("argument {0} of {1}", Parameters.size() + 1, Function.Name),
                     .Observed = true};
      Parameters.push_back(
          (Options.IsCxx ? "lw_same<" + Parameter.Type + " >::lw_type" : typeOf(Parameter)) + " " +
          At.Value);
      Body += Parameter.Is == Kind::Pointer ? location(At, At.Value) : walk(Parameter, At);
    }
    const Shape &Result = Function.Parts[0];
    if (isNumber(Result))
      Body += formatv("{0} lw_r; lw_leave(&lw_r, sizeof lw_r, '{1}', {2}); return lw_r;\n",
                      typeOf(Result), letterOf(Result), Result.Limit);
    else
      Body += "lw_leave(0, 0, 0, 0);\n";
    Declarations += Prefix + typeOf(Result) + " " + Name + "(" +
                    (Parameters.empty() ? "void" : llvm::join(Parameters, ", ")) + ")" + Suffix +
                    " {\n" + Body + "}\n";
  }

  static std::string location(const Place &At, const std::string &Pointer) {
    return formatv("lw_location(\"{0}\", (const void *){1});\n", At.Name, Pointer);
  }

  static std::string making(const Place &At, const std::string &Code) {
    return At.Observed || At.Built ? "" : "if (lw_making) { " + Code + " }\n";
  }

  static std::string store(const Place &At, const std::string &Pointer) {
    return making(At, "lw_store((void *)&" + At.Value + ", " + Pointer + ");");
  }

  static std::string construct(const Shape &Type, const Place &At, const std::string &Arguments) {
    return formatv("typedef {0} lw_made; ::new (lw_place(&{1})) lw_made({2});", typeOf(Type),
                   At.Value, Arguments);
  }

  /// The object without any `const`.
  static std::string opened(const Shape &Type, const Place &At) {
    return "(*(" + typeOf(Type) + " *)&" + At.Value + ")";
  }

  static std::string block(std::size_t Id, const Shape &Element, const char *Sizing) {
    return formatv("({0} *)lw_block({1}, sizeof({0}), {2})", typeOf(Element), Id, Sizing);
  }

  std::string number(const Shape &Type, const Place &At) {
    const bool Integer = Type.Is != Kind::Floating;
    const bool Knob = Integer && At.Knobs && Type.Used && !At.Observed;
    Site New{.Is = Knob ? Role::Number : Role::Data};
    const unsigned Bits = std::min(Type.Bits, 64U);
    New.Min = Type.Is == Kind::Signed && Type.Limit == 0 ? llvm::minIntN(Bits) : 0;
    New.Max = Type.Is == Kind::Signed || Bits == 64 ? llvm::maxIntN(Bits) : llvm::maxUIntN(Bits);
    New.Max = Type.Limit != 0 ? static_cast<std::int64_t>(Type.Limit) - 1 : New.Max;
    New.Holds = Knob && At.Visible && !Type.BitField ? Type.Type : "";
    const bool Kept = At.Observed || (Knob && At.Built);
    const std::string Id = Kept ? "-1" : std::to_string(addSite(New, At));
    const std::string Value = Type.BitField ? "lw_bits" : At.Value;
    const std::string Call = formatv(
        "lw_scalar({0}, \"{1}\", {2}, (void *)&{3}, sizeof {3}, '{4}', {5});\n", Id, At.Name,
        At.Depth, Value, Knob ? llvm::toUpper(letterOf(Type)) : letterOf(Type), Type.Limit);
    if (!Type.BitField)
      return Call;
    return "{ " + typeOf(Type) + " lw_bits = " + At.Value + "; " + Call +
           (Kept ? "" : "if (lw_making) " + At.Value + " = lw_bits;") + " }\n";
  }

  static Place elementOf(const Shape &Element, Place At, const std::string &Value) {
    At.Value = Value;
    At.Name += "[]";
    At.Depth += 1;
    At.Knobs = !At.Built && At.Knobs && !isNumber(Element);
    At.Repeated |= Element.Is != Kind::Record;
    At.Visible = true;
    At.Dot = ".";
    return At;
  }

  static std::string indexOf(const Place &At) { return formatv("lw_index[{0}]", At.Depth); }

  static std::string loop(const Place &At, const std::string &First, const std::string &End,
                          const std::string &Body) {
    return formatv("{{ const long lw_end{0} = {3}; for ({1} = {2}; {1} < lw_end{0}; ++{1}) {{\n",
                   At.Depth, indexOf(At), First, End)
               .str() +
           Body + "} }\n";
  }

  /// Walks the elements from Data on: Count of them, or else all that are in bounds.
  std::string elements(const Shape &Element, const Place &At, std::size_t Id,
                       const std::string &Data, const std::string &Count) {
    if (Element.Is == Kind::Unknown)
      return "";
    const std::string Base = fresh("at");
    const std::string Bounds = formatv("({0}, {1}, sizeof *{1})", Id, Base);
    return formatv("{{ {0} *{1} = ({0} *){2};\n", typeOf(Element), Base, Data).str() +
           loop(At, Count.empty() ? "lw_first" + Bounds : "0",
                Count.empty() ? "lw_last" + Bounds : Count,
                walk(Element, elementOf(Element, At, Base + "[" + indexOf(At) + "]"))) +
           "}\n";
  }

  /// At holds a pointer to one object.
  std::string single(Shape Type, const Place &At) {
    const bool Shared = std::exchange(Type.Reference, false);
    const std::size_t Id = addSite({.Is = Role::Object,
                                    .Holds = Shared ? Type.Type : "",
                                    .CanMove = Shared && !Type.Restrict && !At.Built,
                                    .Constant = Type.Constant},
                                   At);
    Place Object = At;
    Object.Value = "(*(" + typeOf(Type) + " *)" + At.Value + ")";
    Object.Visible = Shared;
    Object.Dot = At.Name == "this" ? "->" : ".";
    return store(At, block(Id, Type, "LW_SINGLE")) +
           formatv("if (lw_last({0}, {1}, 1) > 0) {{\n", Id, At.Value).str() + walk(Type, Object) +
           "}\n";
  }

  std::size_t addBuffer(const Shape &Type, const Place &At, Role Is, bool CanMove) {
    const auto Least = static_cast<std::int64_t>(Type.Count);
    return addSite({.Is = At.Built ? Role::Data : Is,
                    .Min = Least,
                    .Max = Is == Role::Size && Least != 0 ? Least : MaxSize,
                    .Holds = Type.Restrict || At.Built ? "" : innermost(Type.Parts[0]).Type,
                    .CanMove = CanMove && !Type.Restrict && !At.Built,
                    .Constant = Type.Parts[0].Constant},
                   At);
  }

  std::string pointer(const Shape &Type, const Place &At) {
    const bool Owns = Type.Is == Kind::Owner;
    const std::size_t Id = addBuffer(Type, At, Role::Extent, !Owns);
    const std::string Block = block(Id, Type.Parts[0], "LW_LEARNT");
    const std::string Data = Owns ? At.Value + ".get()" : At.Value;
    return (Owns ? making(At, construct(Type, At, Block)) : store(At, Block)) + location(At, Data) +
           elements(Type.Parts[0], At, Id, Data, "");
  }

  std::string array(const Shape &Type, const Place &At) {
    const Shape &Element = Type.Parts[0];
    const Place Each = elementOf(Element, At, At.Value + "[" + indexOf(At) + "]");
    if (!isNumber(Element) || At.Observed || Type.Count < (At.Depth > 0 ? LongRow : LongArray))
      return loop(At, "0", std::to_string(Type.Count), walk(Element, Each));
    return formatv("lw_row({0}, \"{1}\", {2}, (void *)&{3}[0], sizeof {3}[0], '{4}', {5}, {6});\n",
                   addSite({}, Each), Each.Name, At.Depth, At.Value, letterOf(Element),
                   Element.Limit, Type.Count);
  }

  std::string list(const Shape &Type, const Place &At) {
    const std::size_t Id = addBuffer(Type, At, Role::Size, false);
    const std::string Length = formatv("lw_number({0}, \"\")", Id);
    const std::string Node = "((" + typeOf(Type.Parts[0]) + " *)" + At.Value + ")";
    Next = formatv("{0} + 1 < {1} ? {2} + {0} + 1 : 0", indexOf(At), Length, Node);
    return store(At, Length + " ? " + block(Id, Type.Parts[0], "LW_FIXED") + " : 0") +
           location(At, At.Value) + elements(Type.Parts[0], At, Id, At.Value, "");
  }

  std::string contiguous(const Shape &Type, const Place &At) {
    const Shape &Element = Type.Parts[0];
    const std::size_t Id = addBuffer(Type, At, Role::Size, Type.Is == Kind::View);
    const std::string Object = opened(Type, At);
    const std::string Length = formatv("lw_number({0}, \"\")", Id);
    std::string Make;
    if (Type.Is == Kind::View) {
      Make = construct(Type, At,
                       block(Id, Element, Type.Count == 0 ? "LW_GIVEN" : "LW_FIXED") +
                           ", (__SIZE_TYPE__)" + Length);
    } else {
      // An empty vector has a block too, so that an access to it is traced to it.
      const bool NeedsSizes = Element.Is == Kind::Record && Element.Count != 0;
      const std::vector<std::string> Ones(NeedsSizes ? Element.Count : 0, "1");
      Make =
          construct(Type, At, "") +
          formatv(" lw_claim({0}, sizeof({1}), LW_GIVEN); {2}.reserve({3} + !{3}); lw_unclaim(); "
                  "{2}.resize({3}{4});",
                  Id, typeOf(Element), Object, Length,
                  NeedsSizes ? ", lw_made::value_type(" + llvm::join(Ones, ", ") + ")" : "")
              .str();
    }
    const std::string Size = Object + ".size()";
    return making(At, Make) + formatv("lw_size(\"{0}.size()\", {1});\n", At.Name, Size).str() +
           elements(Element, At, Id, Object + ".data()", Size);
  }

  std::string collection(const Shape &Type, Place At) {
    At.Observed |= At.Built;
    const std::size_t Id = addSite({.Is = Role::Size, .Max = MaxSize}, At);
    const std::string Object = opened(Type, At);
    const std::string Alias = fresh("kind");
    const std::string Item = fresh("item");
    Place Element = elementOf(Type.Parts[0], At, Item);
    Element.Knobs = false;
    const std::string Body =
        formatv(
            "{0}::value_type {1} = lw_making ? {0}::value_type() : {0}::value_type(*{1}_at++);\n",
            Alias, Item)
            .str() +
        walk(Type.Parts[0], Element) +
        making(At, formatv("{0}.insert({0}.end(), {1});", Object, Item));
    const std::string Count = formatv("lw_making ? lw_number({0}, \"\") : {1}.size()", Id, Object);
    return making(At, construct(Type, At, "")) +
           formatv("{{ typedef {0} {1}; {1}::iterator {2}_at = {3}.begin();\n", typeOf(Type), Alias,
                   Item, Object)
               .str() +
           loop(At, "0", Count, Body) +
           formatv("lw_size(\"{0}.size()\", {1}.size()); }\n", At.Name, Object).str();
  }

  std::string record(const Shape &Type, Place At) {
    std::string Code;
    if (Type.Constructed && !At.Built && !At.Observed) {
      std::vector<std::string> Sizes;
      llvm::StringRef Rest = Type.Value;
      for (std::uint64_t Index = 0; Index < Type.Count; ++Index) {
        const std::string Name = At.Name + "(" + Rest.split(' ').first.str() + ")";
        Rest = Rest.split(' ').second;
        Sizes.push_back(formatv("lw_number({0}, \"\")",
                                addSite({.Is = Role::Number, .Name = Name, .Max = MaxSize}, At)));
      }
      Code = construct(Type, At, llvm::join(Sizes, ", "));
      if (!Sizes.empty())
        Code = formatv("lw_claim({0}, 0, LW_FIXED); {1} lw_unclaim();", addSite({}, At), Code);
      Code = making(At, Code);
      At.Built = !Sizes.empty();
    }
    for (const Shape &Member : Type.Parts) {
      Place Inner = At;
      const auto [Before, After] = llvm::StringRef(Member.Access).split('@');
      Inner.Value = Before.str() + At.Value + After.str();
      if (!Member.Name.empty()) {
        Inner.Name += At.Dot + Member.Name;
        Inner.Dot = ".";
      }
      Inner.Knobs &= Member.Used || At.Built;
      if (Member.Reference)
        Code += single(Member, Inner);
      else if (At.Built && At.Knobs && isNumber(Member) && Member.Is != Kind::Floating)
        Code += number(Member, {.Value = Inner.Value, .Name = Inner.Name, .Observed = true});
      else
        Code += walk(Member, Inner);
    }
    return Code;
  }

  std::string callback(Shape Type, const Place &At) {
    if (At.Observed)
      return "";
    const std::string Name = fresh("callback");
    Type.Name = At.Root;
    standIn(Type, "static ", Name, "", Options.PureFunctions.contains(At.Root));
    return Type.Constructed ? making(At, construct(Type, At, Name)) : store(At, "(void *)" + Name);
  }

  std::string walk(const Shape &Type, const Place &At) {
    switch (Type.Is) {
    case Kind::Signed:
    case Kind::Unsigned:
    case Kind::Floating:
      return number(Type, At);
    case Kind::Pointer:
    case Kind::Owner:
      return pointer(Type, At);
    case Kind::List:
      return list(Type, At);
    case Kind::Link:
      return store(At, Next) + location(At, At.Value);
    case Kind::Array:
      return array(Type, At);
    case Kind::Record:
      return record(Type, At);
    case Kind::Vector:
    case Kind::View:
      return contiguous(Type, At);
    case Kind::Collection:
      return collection(Type, At);
    case Kind::Callback:
      return callback(Type, At);
    case Kind::Stream:
      if (Type.Value == "stdout")
        return store(At, Type.Value);
      Declarations += "#include <iostream>\n";
      return making(At, construct(Type, At, "std::cout.rdbuf()"));
    case Kind::Nothing:
    case Kind::Unknown:
      break;
    }
    return "";
  }

  std::size_t Number;
  const HarnessOptions &Options;
  /// Site 0 stands for all that is only observed.
  std::vector<Site> Sites = {Site{}};
  std::string Declarations;
  std::set<std::string> &Defined;
  /// The node after the one being made.
  std::string Next;
  unsigned Names = 0;
};

} // namespace

std::string writeDriver(Target &Subject, std::size_t Number, const HarnessOptions &Options,
                        std::set<std::string> &Defined) {
  return Writer(Number, Options, Defined).driver(Subject);
}

} // namespace loopwright::oracle
