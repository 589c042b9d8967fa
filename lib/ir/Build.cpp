#include "ir/Build.h"

#include "ir/Operator.h"
#include "ir/Refusal.h"
#include "ir/Scope.h"
#include "ir/Walk.h"
#include "ir/Written.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace loopwright::ir {
namespace {

bool isNumber(const TypeRef &Ty) { return Ty->isArithmetic() || Ty->is(TypeKind::Exact); }

TypeRef valueType(const TypeRef &Ty) {
  if (!Ty->Const && !Ty->Volatile)
    return Ty;
  Type Copy = *Ty;
  Copy.Const = Copy.Volatile = false;
  return std::make_shared<const Type>(std::move(Copy));
}

TypeRef elementOf(const NodeRef &Base) {
  const TypeRef &Ty = Base->Ty;
  if (!Ty->Element)
    refuse(Reason::Internal, Base, "a value of type '" + Ty->Canonical + "' has no elements");
  const bool HoldsElements = !Ty->is(TypeKind::Pointer) && Ty->Storage != Elements::Viewed;
  return HoldsElements && Ty->Const ? withConst(Ty->Element, true) : Ty->Element;
}

NodeRef decayed(NodeRef Operand) {
  if (!Operand->Ty->is(TypeKind::Array))
    return Operand;
  const TypeRef Pointer = pointerTo(elementOf(Operand));
  return convert(Pointer, std::move(Operand));
}

NodeRef promote(NodeRef Operand) {
  const TypeRef Ty = promoted(Operand->Ty);
  return convert(Ty, std::move(Operand));
}

/// Brings two numbers to their common type, and returns the type of an operation on them.
TypeRef balance(NodeRef &Left, NodeRef &Right) {
  TypeRef Common = commonType(Left->Ty, Right->Ty);
  if (isNumber(Left->Ty) && isNumber(Right->Ty)) {
    Left = convert(Common, Left);
    Right = convert(Common, Right);
  }
  return Common;
}

TypeRef differenceType(const Type &Pointer) {
  return Dialect{.Year = 1989, .LongBits = Pointer.bits()}.widestType(true);
}

TypeRef convertOperands(Op Operator, NodeRef &Left, NodeRef &Right) {
  if (Operator == Op::Comma)
    return Right->Ty;
  Left = decayed(Left);
  Right = decayed(Right);
  const auto Either = [&](TypeKind K) { return Left->Ty->is(K) || Right->Ty->is(K); };
  if (Either(TypeKind::Vector))
    return commonType(Left->Ty, Right->Ty);
  if (isLogical(Operator))
    return boolType();
  if (isShift(Operator) && !Either(TypeKind::Exact)) {
    Left = promote(Left);
    Right = promote(Right);
    return valueType(Left->Ty);
  }
  if (Operator == Op::Sub && Right->Ty->is(TypeKind::Pointer))
    return differenceType(*Right->Ty);
  const TypeRef Common = balance(Left, Right);
  return isComparison(Operator) ? boolType() : Common;
}

std::string literalText(Wide Value, const Type &Ty) {
  if (Ty.is(TypeKind::Floating))
    return toString(Value) + (Ty.Canonical == "float" ? ".0f" : ".0");
  if (!Ty.is(TypeKind::Integer) || Ty.Size < intType()->Size)
    return toString(Value);
  const llvm::StringRef Name = Ty.Canonical;
  const std::string Suffix = (Ty.Signed ? "" : "U") + std::string(Name.count("long"), 'L');
  // The minimum's magnitude does not fit the type.
  if (Ty.Signed && Value == minimumOf(Ty))
    return "(" + toString(Value + 1) + Suffix + " - 1)";
  return toString(Value) + Suffix;
}

bool groupsAlike(const NodeRef &Old, const NodeRef &New) {
  if (Old == New || !Old || !New)
    return Old == New;
  const Node &Was = *written(Old);
  const Node &Now = *written(New);
  if (Was.Is != Now.Is || Was.Operator != Now.Operator || Was.Spelled != Now.Spelled)
    return false;
  return !Was.is(Kind::Macro) || groupsAlike(Was.child(0), Now.child(0));
}

NodeRef blockOf(Nodes Statements, bool Flat) {
  Nodes Spliced;
  for (NodeRef &Statement : Statements) {
    if (Statement && Statement->is(Kind::Block) && Statement->Flat && !Statement->Spelled)
      llvm::append_range(Spliced, Statement->Children);
    else if (Statement)
      Spliced.push_back(std::move(Statement));
  }
  return make({.Is = Kind::Block, .Children = std::move(Spliced), .Flat = Flat});
}

/// The condition under its parentheses and its conversion to bool.
NodeRef tested(NodeRef Condition) {
  while (Condition->is(Kind::Paren) ||
         (Condition->is(Kind::Cast) && Condition->Implicit && Condition->Ty->is(TypeKind::Bool)))
    Condition = Condition->child(0);
  return Condition;
}

} // namespace

NodeRef make(Node Fields) { return std::make_shared<const Node>(std::move(Fields)); }

NodeRef withChildren(const NodeRef &N, Nodes Children) {
  if (Children == N->Children)
    return N;
  Node Copy = *N;
  if (N->is(Kind::Block) || N->is(Kind::If) || N->is(Kind::Loop) || N->is(Kind::Label))
    Copy.Spelled = nullptr;
  else if (N->Spelled)
    Copy.Regrouped |= !std::ranges::equal(N->Children, Children, groupsAlike);
  Copy.Children = std::move(Children);
  return make(std::move(Copy));
}

NodeRef withChild(const NodeRef &N, std::size_t Index, NodeRef Child) {
  Nodes Children = N->Children;
  Children.resize(std::max(Children.size(), Index + 1));
  Children[Index] = std::move(Child);
  return withChildren(N, std::move(Children));
}

NodeRef withBody(const NodeRef &Loop, NodeRef Body) {
  return withChild(Loop, Loop->Children.size() - 1, std::move(Body));
}

NodeRef withInfo(const NodeRef &Loop, LoopInfo Info) {
  Node Copy = *Loop;
  if (Loop->Loop && Loop->Loop->Form != Info.Form)
    Copy.Spelled = nullptr;
  Copy.Loop = std::make_shared<const LoopInfo>(std::move(Info));
  return make(std::move(Copy));
}

VariableRef newVariable(std::string Wish, TypeRef Ty) {
  return std::make_shared<const Variable>(
      Variable{.Name = std::move(Wish), .Ty = std::move(Ty), .Generated = true});
}

VariableRef cloneVariable(const Variable &Original, std::string Wish) {
  Variable Copy = Original;
  Copy.Name = std::move(Wish);
  Copy.Generated = true;
  Copy.Global = Copy.Borrowed = false;
  return std::make_shared<const Variable>(std::move(Copy));
}

// NOLINTNEXTLINE(performance-unnecessary-value-param)
NodeRef literal(Wide Value, TypeRef Ty) {
  if (Ty->is(TypeKind::Bool))
    Value = Value != 0 ? 1 : 0;
  else if (Ty->is(TypeKind::Integer))
    Value = wrapped(Value, *Ty);
  const bool Integral = Ty->isIntegral() || Ty->is(TypeKind::Exact);
  return make({.Is = Kind::Literal,
               .Ty = valueType(Ty),
               .Text = literalText(Value, *Ty),
               .Value = Integral ? std::optional(Value) : std::nullopt,
               .Synthetic = true});
}

NodeRef name(const VariableRef &Var) { return make({.Is = Kind::Name, .Ty = Var->Ty, .Var = Var}); }

NodeRef load(NodeRef Lvalue) {
  if (Lvalue->Ty->is(TypeKind::Array))
    return decayed(std::move(Lvalue));
  return make({.Is = Kind::Load, .Ty = valueType(Lvalue->Ty), .Children = {std::move(Lvalue)}});
}

NodeRef read(const VariableRef &Var) { return load(name(Var)); }

NodeRef unary(Op Operator, NodeRef Operand) {
  TypeRef Ty;
  if (Operator == Op::AddressOf) {
    Ty = pointerTo(Operand->Ty);
  } else if (Operator == Op::Dereference) {
    Operand = decayed(Operand);
    Ty = elementOf(Operand);
  } else if (Operator == Op::Not) {
    Ty = boolType();
  } else {
    Operand = promote(Operand);
    Ty = valueType(Operand->Ty);
  }
  return make({.Is = Kind::Unary, .Operator = Operator, .Ty = Ty, .Children = {Operand}});
}

NodeRef binary(Op Operator, NodeRef Left, NodeRef Right) {
  const TypeRef Ty = convertOperands(Operator, Left, Right);
  return make({.Is = Kind::Binary, .Operator = Operator, .Ty = Ty, .Children = {Left, Right}});
}

NodeRef conditional(NodeRef Condition, NodeRef Then, NodeRef Else) {
  Then = decayed(Then);
  Else = decayed(Else);
  // C promotes narrow arms and C++ does not; their values are the same either way.
  const bool Truths = Then->Ty->is(TypeKind::Bool) && Else->Ty->is(TypeKind::Bool);
  const TypeRef Ty = Truths ? boolType() : balance(Then, Else);
  return make({.Is = Kind::Conditional, .Ty = Ty, .Children = {std::move(Condition), Then, Else}});
}

NodeRef cast(const TypeRef &Ty, NodeRef Operand) {
  if (sameType(Ty, Operand->Ty))
    return Operand;
  return make({.Is = Kind::Cast, .Ty = valueType(Ty), .Children = {std::move(Operand)}});
}

NodeRef convert(const TypeRef &Ty, NodeRef Operand) {
  if (sameType(Ty, Operand->Ty))
    return Operand;
  return make(
      {.Is = Kind::Cast, .Ty = valueType(Ty), .Children = {std::move(Operand)}, .Implicit = true});
}

NodeRef assign(NodeRef Lvalue, NodeRef Value, Op Operator) {
  const TypeRef Ty = valueType(Lvalue->Ty);
  const bool Numbers = isNumber(Ty) && isNumber(Value->Ty);
  TypeRef ComputeTy;
  if (Operator != Op::None)
    ComputeTy = Numbers && !isShift(Operator) ? commonType(Ty, Value->Ty) : promoted(Ty);
  if (Numbers)
    Value = isShift(Operator) ? promote(Value) : convert(ComputeTy ? ComputeTy : Ty, Value);
  return make({.Is = Kind::Assign,
               .Operator = Operator,
               .Ty = Ty,
               .Children = {std::move(Lvalue), decayed(Value)},
               .ComputeTy = ComputeTy});
}

NodeRef advance(NodeRef Lvalue, Wide By) {
  const Op Operator = By < 0 ? Op::Sub : Op::Add;
  const Wide Amount = By < 0 ? -By : By;
  if (Amount == 1)
    return make({.Is = Kind::Step,
                 .Operator = Operator,
                 .Ty = valueType(Lvalue->Ty),
                 .Children = {Lvalue},
                 .Postfix = true});
  TypeRef Ty = intType();
  if (Amount > maximumOf(*Ty)) {
    const bool Fits = Lvalue->Ty->is(TypeKind::Integer) && Amount <= maximumOf(*Lvalue->Ty);
    Ty = Fits ? Lvalue->Ty : integerType(64, Amount <= maximumOf(*integerType(64, true)));
  }
  return assign(std::move(Lvalue), literal(Amount, Ty), Operator);
}

NodeRef subscript(NodeRef Base, NodeRef Index) {
  if (Base->is(Kind::Cast) && Base->Implicit && Base->child(0)->Ty->is(TypeKind::Array))
    Base = Base->child(0);
  return make({.Is = Kind::Subscript, .Ty = elementOf(Base), .Children = {Base, std::move(Index)}});
}

NodeRef member(NodeRef Base, const Field &Which) {
  const bool Arrow = Base->Ty->is(TypeKind::Pointer);
  const bool Const = (Arrow ? elementOf(Base) : Base->Ty)->Const;
  return make({.Is = Kind::Member,
               .Ty = Const ? withConst(Which.Ty, true) : Which.Ty,
               .Children = {std::move(Base)},
               .Text = Which.Name,
               .Arrow = Arrow});
}

NodeRef negated(const NodeRef &Condition) {
  const NodeRef Test = tested(Condition);
  if (Test->is(Kind::Unary, Op::Not))
    return convert(boolType(), tested(Test->child(0)));
  if (isGeneratedLiteral(*Test) && Test->Value)
    return literal(*Test->Value == 0 ? 1 : 0, boolType());
  if (Test->is(Kind::Binary) && isComparison(Test->Operator)) {
    const auto Ordered = [](const NodeRef &Side) {
      return Side->Ty->isIntegral() || Side->Ty->is(TypeKind::Exact) ||
             Side->Ty->is(TypeKind::Pointer);
    };
    const bool Equality = Test->Operator == Op::Equal || Test->Operator == Op::NotEqual;
    if (llvm::all_of(Test->Children, Ordered) || (Equality && Test->child(0)->Ty->isScalar()))
      return binary(opposite(Test->Operator), Test->child(0), Test->child(1));
  }
  return unary(Op::Not, Test);
}

NodeRef allOf(const Nodes &Conditions) {
  NodeRef All;
  for (const NodeRef &Condition : Conditions)
    if (Condition)
      All = All ? binary(Op::And, All, Condition) : Condition;
  return All;
}

NodeRef pattern(TypeRef Ty, llvm::StringRef Pattern, Nodes Children, Effects Does) {
  Spelling Spelled{.Text = {""}};
  while (!Pattern.empty()) {
    const char Next = Pattern.front();
    Pattern = Pattern.drop_front();
    unsigned Slot = 0;
    if (Next != '$' || Pattern.consumeInteger(10, Slot)) {
      Spelled.Text.back() += Next;
      continue;
    }
    if (Slot >= Children.size())
      refuse(Reason::Internal, nullptr, "a pattern names a child that it lacks");
    Spelled.Slots.push_back(static_cast<int>(Slot));
    Spelled.Text.emplace_back();
  }
  const bool Primary = Ty != nullptr;
  return make({.Is = Kind::Opaque,
               .Ty = std::move(Ty),
               .Children = std::move(Children),
               .Spelled = std::make_shared<const Spelling>(std::move(Spelled)),
               .Does = Does,
               .Primary = Primary,
               .Synthetic = true,
               .Regrouped = true});
}

NodeRef block(Nodes Statements) { return blockOf(std::move(Statements), false); }

NodeRef sequence(Nodes Statements) { return blockOf(std::move(Statements), true); }

NodeRef evaluate(NodeRef Expression) {
  return make({.Is = Kind::Evaluate, .Children = {std::move(Expression)}});
}

NodeRef declare(const VariableRef &Var, NodeRef Initializer) {
  if (Initializer && !Var->Reference && isNumber(Var->Ty) && isNumber(Initializer->Ty))
    Initializer = convert(Var->Ty, Initializer);
  return make({.Is = Kind::Declare, .Children = {std::move(Initializer)}, .Var = Var});
}

NodeRef ifThen(NodeRef Condition, NodeRef Then, NodeRef Else) {
  return make(
      {.Is = Kind::If, .Children = {std::move(Condition), std::move(Then), std::move(Else)}});
}

NodeRef loop(NodeRef Init, NodeRef Condition, NodeRef Increment, NodeRef Body, LoopInfo Info) {
  return make(
      {.Is = Kind::Loop,
       .Children = {std::move(Init), std::move(Condition), std::move(Increment), std::move(Body)},
       .Loop = std::make_shared<const LoopInfo>(std::move(Info))});
}

NodeRef breakLoop() { return make({.Is = Kind::Break}); }

NodeRef comment(llvm::StringRef Text) {
  std::string Safe = "/* ";
  for (const char Next : Text) {
    // Keeps apart what would end the comment, open another or form a trigraph.
    const char Last = Safe.back();
    if ((Last == '*' && Next == '/') || (Last == '/' && Next == '*') ||
        (Last == '?' && Next == '?'))
      Safe += ' ';
    Safe += llvm::isSpace(Next) || Next == '\0' ? ' ' : Next;
  }
  return make({.Is = Kind::Trivia, .Text = Safe + " */"});
}

} // namespace loopwright::ir
