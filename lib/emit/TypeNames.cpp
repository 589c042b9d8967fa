#include "emit/TypeNames.h"

#include "emit/Conversions.h"
#include "ir/Refusal.h"
#include "ir/TypeText.h"

#include <algorithm>

namespace loopwright::emit {

using namespace ir;

namespace {

Type nameable(Type Ty, const NodeRef &At, const Dialect &Language) {
  if (isForeignBool(Ty, Language))
    Ty.Prefix = Language.mixesDeclarations() ? "_Bool" : "int";
  if (Ty.Prefix.empty() && Ty.isArithmetic())
    Ty.Prefix = Ty.Canonical;
  if (Ty.Prefix.empty())
    refuse(Reason::Shape, At, "the type '" + Ty.Canonical + "' cannot be named at the loop");
  return Ty;
}

std::string namedCast(const std::string &Keyword, llvm::StringRef Target) {
  // Before C++11, `<:` and `>>` are single tokens.
  return Keyword + (Target.starts_with(":") ? "< " : "<") + Target.str() +
         (Target.ends_with(">") ? " >(" : ">(");
}

bool isAddress(const Type &Ty) { return Ty.is(TypeKind::Pointer) || Ty.is(TypeKind::Array); }

bool reinterprets(const Type &To, const Type &From) {
  if (isAddress(To) && isAddress(From))
    return !To.Element->is(TypeKind::Void) && !From.Element->is(TypeKind::Void) &&
           !sameType(To.Element, From.Element);
  return (isAddress(To) && From.isIntegral()) || (isAddress(From) && To.is(TypeKind::Integer)) ||
         To.is(TypeKind::Vector) || From.is(TypeKind::Vector);
}

} // namespace

std::string declarationOf(const NodeRef &Declare, const std::string &Name,
                          const Dialect &Language) {
  const Variable &Var = *Declare->Var;
  const Type Ty = nameable(*Var.Ty, Declare, Language);
  std::string Declarator = Var.Restrict && !Var.Reference ? "__restrict " + Name : Name;
  if (Var.Reference)
    Declarator = llvm::StringRef(Ty.Suffix).starts_with("[") ? "(&" + Name + ")" : "&" + Name;
  return joinDeclarator(qualifiedPrefix(Ty), Declarator) + Ty.Suffix;
}

bool shareSpecifiers(const Nodes &Statements) {
  return std::ranges::all_of(Statements, [&](const NodeRef &N) {
    if (!N->is(Kind::Declare))
      return false;
    const Type &Ty = *N->Var->Ty;
    return !N->Var->Reference && !N->Var->Restrict && Ty.Suffix.empty() &&
           !llvm::StringRef(Ty.Prefix).contains('*') &&
           qualifiedPrefix(Ty) == qualifiedPrefix(*Statements.front()->Var->Ty);
  });
}

CastText castText(const NodeRef &Result, const TypeRef &From, const Dialect &Language) {
  const Type To = nameable(*Result->Ty, Result, Language);
  if (Result->Ty->is(TypeKind::Bool) && To.Prefix == "int")
    return {"!!"};
  const bool Pointers = isAddress(To) && isAddress(*From);
  // Only the compiler knows whether one class derives from another.
  const bool Classes =
      Pointers && To.Element->is(TypeKind::Record) && From->Element->is(TypeKind::Record);
  if (!Language.Cxx || To.is(TypeKind::Void) || (Classes && reinterprets(To, *From)))
    return {"(" + To.name() + ")"};
  const std::string Keyword = reinterprets(To, *From) ? "reinterpret_cast" : "static_cast";
  if (!Pointers || !From->Element->Const || To.Element->Const)
    return {namedCast(Keyword, To.name()), ")"};
  const std::string Outer = namedCast("const_cast", To.name());
  if (sameType(To.Element, From->Element))
    return {Outer, ")"};
  return {Outer + namedCast(Keyword, pointerTo(withConst(To.Element, true))->name()), "))"};
}

} // namespace loopwright::emit
