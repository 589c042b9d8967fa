// Writes out the iterators of a range-for, with no header.
//
//   for (auto &x : make())   =>   auto &&range = make();
//     use(x);                     auto *it = range.data();
//                                 auto *it_end = it + range.size();
//                                 for (; it < it_end; ++it) { auto &x = *it; use(x); }
//
// A range of constant size gets an index, and one that is not contiguous its own iterators.
#include "ir/Build.h"
#include "ir/Walk.h"
#include "transform/PlainLoop.h"
#include "transform/Statements.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::transform {

using namespace ir;

namespace {

constexpr Effects Anything = {
    .ReadsMemory = true, .WritesMemory = true, .MayLeave = true, .Observable = true};

NodeRef declareDeduced(const char *Declarator, const VariableRef &Var, NodeRef Value) {
  Node Declaration = *declare(Var, std::move(Value));
  Declaration.Spelled = std::make_shared<const Spelling>(
      Spelling{.Text = {Declarator, " = ", ";"}, .Slots = {Spelling::OwnName, 0}});
  Declaration.Regrouped = true;
  return make(std::move(Declaration));
}

/// An operation on iterators, which may run any code.
NodeRef operation(TypeRef Ty, llvm::StringRef Text, Nodes Operands) {
  Node Call = *pattern(std::move(Ty), Text, std::move(Operands), Anything);
  Call.Primary = false;
  return make(std::move(Call));
}

/// The element's declaration as the user wrote it, with this lvalue as its initialiser.
NodeRef declareElement(const NodeRef &Declaration, const NodeRef &Element) {
  if (!Declaration->Spelled || Declaration->is(Kind::Macro))
    refuse(Reason::InMacro, Declaration, "a macro declares the element of the range");
  Node Full = *Declaration;
  const bool Copies = Full.is(Kind::Declare) && !Full.Var->Reference && Element->Ty->isScalar();
  if (Full.is(Kind::Declare))
    Full.Children.clear();
  Spelling Text = *Full.Spelled;
  Text.Text.back() += " = ";
  Text.Text.emplace_back(";");
  Text.Slots.push_back(static_cast<int>(Full.Children.size()));
  Full.Spelled = std::make_shared<const Spelling>(std::move(Text));
  NodeRef Value = Copies ? load(Element) : Element;
  if (Copies && Full.Var->Ty->isArithmetic() && Value->Ty->isArithmetic())
    Value = convert(Full.Var->Ty, Value);
  Full.Children.push_back(std::move(Value));
  return make(std::move(Full));
}

/// From C++23 on, a range-for keeps every temporary of its range alive, and a reference does not.
void checkTemporaries(const NodeRef &Range) {
  const NodeRef Whole = bare(Range);
  const NodeRef Temporary = find(Whole, [&](const NodeRef &N) {
    return N != Whole && (N->is(Kind::Call) || N->is(Kind::Opaque)) && N->Ty && !N->Ty->isScalar();
  });
  if (Temporary)
    refuse(Reason::Shape, Temporary, "only a range-for keeps this part of its range alive");
}

/// An lvalue that names the range for as long as the loop runs.
NodeRef holdRange(const NodeRef &Range, PlainLoop &Into, const Context &Ctx) {
  // Its name could be hidden where an element is declared, as in `for (auto v : v)`.
  const VariableRef Named = namedVariable(Range);
  const NodeRef &Element = Into.Source->child(2);
  if (Named &&
      !find(Element, [&](const NodeRef &N) { return N->Var && N->Var->Name == Named->Name; }))
    return Range;
  if (Ctx.dialect().Year >= 2023)
    checkTemporaries(Range);
  const auto Held = std::make_shared<const Variable>(Variable{
      .Name = "range", .Ty = Range->Ty, .Generated = true, .Reference = true, .Escapes = true});
  Into.Before.push_back(declareDeduced("auto &&", Held, Range));
  return name(Held);
}

/// The type of the array behind a range `{a, b}`, or null.
TypeRef bracedElements(const NodeRef &Range) {
  const bool Lists = Range->is(Kind::Opaque) &&
                     llvm::StringRef(Range->Ty->Canonical).starts_with("std::initializer_list<");
  const NodeRef Array = find(Lists ? Range : nullptr, [](const NodeRef &N) {
    return !N->is(Kind::Opaque) || N->Children.size() != 1;
  });
  return Array && Array->is(Kind::InitList) && Array->Ty->Count ? Array->Ty : nullptr;
}

NodeRef byIndex(const NodeRef &Range, Wide Count, PlainLoop &Into, const Dialect &Language) {
  const TypeRef Ty = Count <= maximumOf(*intType()) ? intType() : Language.widestType(true);
  const VariableRef Index = newVariable("at", Ty);
  Into.Init = declare(Index, literal(0));
  Into.Condition = binary(Op::Less, read(Index), literal(Count, Ty));
  Into.Increment = advance(name(Index), 1);
  return subscript(Range, read(Index));
}

NodeRef byPointer(const NodeRef &Range, PlainLoop &Into, const Dialect &Language) {
  Type Deduced = *pointerTo(Range->Ty->Element);
  Deduced.Prefix.clear();
  const TypeRef Pointer = std::make_shared<const Type>(std::move(Deduced));
  const VariableRef It = newVariable("it", Pointer);
  const VariableRef End = newVariable("it_end", Pointer);
  const NodeRef Data = make({.Is = Kind::Data, .Ty = Pointer, .Children = {Range}});
  const NodeRef Size =
      make({.Is = Kind::Size, .Ty = Language.widestType(false), .Children = {Range}});
  Into.Before.push_back(declareDeduced("auto *", It, Data));
  Into.Before.push_back(declareDeduced("auto *", End, binary(Op::Add, read(It), Size)));
  Into.Condition = binary(Op::Less, read(It), read(End));
  Into.Increment = advance(name(It), 1);
  return unary(Op::Dereference, read(It));
}

NodeRef byIterator(const NodeRef &Range, PlainLoop &Into) {
  const std::string &Lookup = Into.Source->Text;
  if (Lookup.empty())
    refuse(Reason::Template, Into.Source->child(1),
           "how the range is walked depends on a template parameter");
  const auto Unknown = std::make_shared<const Type>(Type{.Canonical = "auto", .Trivial = false});
  const VariableRef It = newVariable("it", Unknown);
  const VariableRef End = newVariable("it_end", Unknown);
  const bool Member = Lookup == "member";
  Into.Before.push_back(declareDeduced(
      "auto ", It, operation(Unknown, Member ? "$0.begin()" : "begin($0)", {Range})));
  Into.Before.push_back(
      declareDeduced("auto ", End, operation(Unknown, Member ? "$0.end()" : "end($0)", {Range})));
  Into.Condition = operation(boolType(), "$0 != $1", {name(It), name(End)});
  Into.Increment = operation(voidType(), "++$0", {name(It)});
  return operation(Unknown, "*$0", {name(It)});
}

} // namespace

PlainLoop lowerRangeFor(const NodeRef &Loop, const Context &Ctx) {
  PlainLoop Plain = {Loop};
  if (!isEmpty(Loop->init()))
    Plain.Before.push_back(Loop->init());
  const NodeRef Range = holdRange(Loop->child(1), Plain, Ctx);
  const Type &Ty = *Range->Ty;
  const bool Contiguous = Ty.is(TypeKind::Array) || Ty.is(TypeKind::Container);
  NodeRef Element;
  // A span can be pointed elsewhere while the loop goes on with its old elements.
  if (Contiguous && Ty.Count && (Ty.is(TypeKind::Array) || Ty.Storage == Elements::Inline))
    Element = byIndex(Range, *Ty.Count, Plain, Ctx.dialect());
  else if (const TypeRef Braced = bracedElements(Loop->child(1)))
    Element = byIndex(pattern(pointerTo(Braced->Element), "$0.begin()", {Range}), *Braced->Count,
                      Plain, Ctx.dialect());
  else if (Ty.is(TypeKind::Container))
    Element = byPointer(Range, Plain, Ctx.dialect());
  else if (Ty.is(TypeKind::Array) && !find(Loop->child(1), isDependent))
    refuse(Reason::Shape, Loop->child(1), "the range is an array of variable length");
  else
    Element = byIterator(Range, Plain);
  Nodes Statements = contentsOf(Loop->body());
  const NodeRef Declaration = declareElement(Loop->child(2), Element);
  Statements.insert(!Statements.empty() && Statements.front()->Trailing ? Statements.begin() + 1
                                                                        : Statements.begin(),
                    Declaration);
  // A `[[maybe_unused]]` is not part of the declaration's text.
  if (Declaration->is(Kind::Declare) && !mentions(Loop->body(), Declaration->Var))
    Statements.insert(llvm::find(Statements, Declaration) + 1, markUsed(Declaration->Var));
  Plain.Body = block(std::move(Statements));
  return Plain;
}

} // namespace loopwright::transform
