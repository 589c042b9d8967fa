#include "analysis/Formula.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::analysis {

namespace {

Formula join(Formula::Form Is, Formula A, Formula B) {
  if (A.Is == Is && B.Is != Is && !A.Parts.empty() && !B.isTrue() && !B.isFalse()) {
    A.Parts.push_back(std::move(B));
    return A;
  }
  Formula Result{Is};
  for (Formula *Side : {&A, &B}) {
    if (Side->Is == Is)
      std::ranges::move(Side->Parts, std::back_inserter(Result.Parts));
    else if (Side->isTrue() || Side->isFalse())
      return *Side;
    else
      Result.Parts.push_back(std::move(*Side));
  }
  return Result.Parts.size() == 1 ? Result.Parts.front() : Result;
}

} // namespace

Formula Formula::map(llvm::function_ref<Poly(const Poly &)> Change) const {
  if (Is == Form::AtLeastZero)
    return atLeastZero(Change(Value));
  if (Is == Form::Zero)
    return isZero(Change(Value));
  Formula Result{Is};
  for (const Formula &Part : Parts)
    Result = Is == Form::All ? std::move(Result) && Part.map(Change)
                             : std::move(Result) || Part.map(Change);
  return Result;
}

bool Formula::anyLeaf(LeafPredicate Matches) const {
  return Value.anyLeaf(Matches) ||
         llvm::any_of(Parts, [&](const Formula &Part) { return Part.anyLeaf(Matches); });
}

std::vector<Poly> Formula::inequalities() const {
  if (Is == Form::AtLeastZero)
    return {Value};
  if (Is == Form::Zero)
    return {Value, -Value};
  std::vector<Poly> Result;
  if (Is == Form::All)
    for (const Formula &Part : Parts)
      llvm::append_range(Result, Part.inequalities());
  return Result;
}

Formula atLeastZero(const Poly &P) {
  if (const auto Constant = P.constant())
    return *Constant >= 0 ? always() : never();
  return {Formula::Form::AtLeastZero, P};
}

Formula isZero(const Poly &P) {
  if (const auto Constant = P.constant())
    return *Constant == 0 ? always() : never();
  return {Formula::Form::Zero, P};
}

Formula operator&&(Formula A, Formula B) {
  return join(Formula::Form::All, std::move(A), std::move(B));
}

Formula operator||(Formula A, Formula B) {
  return join(Formula::Form::Any, std::move(A), std::move(B));
}

Formula operator!(const Formula &F) {
  if (F.Is == Formula::Form::AtLeastZero)
    return atLeastZero(-F.Value - 1);
  if (F.Is == Formula::Form::Zero)
    return atLeastZero(F.Value - 1) || atLeastZero(-F.Value - 1);
  const bool WasAll = F.Is == Formula::Form::All;
  Formula Result = WasAll ? never() : always();
  for (const Formula &Part : F.Parts)
    Result = WasAll ? std::move(Result) || !Part : std::move(Result) && !Part;
  return Result;
}

} // namespace loopwright::analysis
