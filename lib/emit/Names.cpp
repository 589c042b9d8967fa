#include "emit/Names.h"

#include "ir/Refusal.h"
#include "ir/Walk.h"

#include <llvm/ADT/StringExtras.h>

namespace loopwright::emit {

using namespace ir;

namespace {

bool needsName(const Variable &Var) { return Var.Generated && !Var.Borrowed; }

/// The wish as an identifier that is not reserved.
std::string stemOf(const Variable &Var) {
  std::string Stem;
  for (const char Next : Var.Name) {
    if (llvm::isAlnum(Next) || !llvm::isASCII(Next))
      Stem += Next;
    else if (!Stem.empty() && Stem.back() != '_')
      Stem += '_';
  }
  Stem = llvm::StringRef(Stem).rtrim('_').str();
  return Stem.empty() || llvm::isDigit(Stem.front()) ? "v" + Stem : Stem;
}

std::string numbered(const std::string &Stem, unsigned Number) {
  return Number == 1 ? Stem : Stem + "_" + std::to_string(Number);
}

} // namespace

Names::Names(const NodeRef &Tree, const Scope &Around, std::set<std::string> &Labels)
    : Around(&Around), Labels(&Labels), Levels(1) {
  forEach(Tree, [&](const NodeRef &N) {
    if (N->Var && !needsName(*N->Var))
      Taken[N->Var->Name] = true;
    if (N->is(Kind::Declare))
      Local.insert(N->Var.get());
    if (N->Spelled)
      for (const std::string &Name : N->Spelled->Mentions)
        Taken[Name] = true;
  });
}

void Names::open(bool Foreign) {
  if (Around)
    Levels.push_back({{}, Foreign ? Levels.size() + 1 : Levels.back().ForeignDepth});
}

void Names::close() {
  if (!Around)
    return;
  for (const auto &[Var, Name] : Levels.back().Variables) {
    Bindings[Name].pop_back();
    if (needsName(*Var)) {
      Chosen[Var].pop_back();
      --Wishes[stemOf(*Var)];
    }
  }
  Levels.pop_back();
}

bool Names::isFree(const std::string &Name) {
  const auto [Entry, New] = Taken.try_emplace(Name);
  if (New)
    Entry->second = Around->isNameTaken(Name);
  return !Entry->second && Bindings[Name].empty();
}

std::string Names::declare(const NodeRef &Declaration) {
  const Variable &Var = *Declaration->Var;
  std::string Name = Var.Name;
  if (!Around || Var.Borrowed)
    return Name;
  if (needsName(Var)) {
    const std::string Stem = stemOf(Var);
    unsigned Number = ++Wishes[Stem];
    while (!isFree(numbered(Stem, Number)))
      ++Number;
    Name = numbered(Stem, Number);
    Chosen[&Var].push_back(Name);
  }
  std::vector<Binding> &Meanings = Bindings[Name];
  if (Declaration->is(Kind::Declare) && !Meanings.empty() && Meanings.back().Depth == Levels.size())
    refuse(Reason::Shape, Declaration, "'" + Name + "' would be declared twice in one block");
  Meanings.push_back({&Var, Levels.size()});
  Levels.back().Variables.push_back({&Var, Name});
  return Name;
}

std::string Names::use(const NodeRef &Name) const {
  const Variable &Var = *Name->Var;
  if (!Around || Var.Borrowed)
    return Var.Name;
  if (needsName(Var)) {
    const auto Found = Chosen.find(&Var);
    if (Found == Chosen.end() || Found->second.empty())
      refuse(Reason::Internal, Name, "the new variable '" + Var.Name + "' is used out of scope");
    return Found->second.back();
  }
  if (InMacro)
    return Var.Name;
  const auto Found = Bindings.find(Var.Name);
  const bool IsLocal = Local.contains(&Var);
  if (Found == Bindings.end() || Found->second.empty()) {
    if (IsLocal)
      refuse(Reason::Shape, Name, "'" + Var.Name + "' would be used outside its scope");
    return Var.Name;
  }
  const Binding &Meant = Found->second.back();
  if (Meant.Var != &Var && (IsLocal || Levels.back().ForeignDepth <= Meant.Depth))
    refuse(Reason::Shape, Name, "another variable named '" + Var.Name + "' would hide this one");
  return Var.Name;
}

std::string Names::label(const VariableRef &Label) {
  if (!Around || !Label->Generated)
    return Label->Name;
  std::string &Name = LabelNames[Label.get()];
  if (Name.empty()) {
    const std::string Stem = stemOf(*Label);
    do
      Name = numbered(Stem, ++LabelWishes[Stem]);
    while (!isFree(Name) || !Labels->insert(Name).second);
  }
  return Name;
}

std::string Names::defineLabel(const NodeRef &Label) {
  if (Around && !Defined.insert(Label->Var.get()).second)
    refuse(Reason::NotCopyable, Label, "the label '" + Label->Var->Name + "' would appear twice");
  return label(Label->Var);
}

} // namespace loopwright::emit
