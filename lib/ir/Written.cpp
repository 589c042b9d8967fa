#include "ir/Written.h"

#include "ir/Build.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

namespace loopwright::ir {
namespace {

bool sameName(const VariableRef &A, const VariableRef &B) {
  const auto IsUsers = [](const VariableRef &Var) {
    return Var && (!Var->Generated || Var->Borrowed);
  };
  return A == B || (IsUsers(A) && IsUsers(B) && A->Name == B->Name);
}

bool sameOwnText(const Node &A, const Node &B) {
  if (A.Is != B.Is || A.Operator != B.Operator || A.Text != B.Text || !sameName(A.Var, B.Var) ||
      A.Arrow != B.Arrow || A.Postfix != B.Postfix || A.Flat != B.Flat ||
      A.Children.size() != B.Children.size())
    return false;
  if (A.is(Kind::Call))
    return A.Callee->Name == B.Callee->Name;
  if (A.is(Kind::Cast) || A.is(Kind::Literal))
    return sameType(A.Ty, B.Ty);
  const bool OnlyText = A.is(Kind::Opaque) || A.is(Kind::Macro) || A.is(Kind::Lambda);
  return !OnlyText || A.Spelled == B.Spelled ||
         (A.Spelled && B.Spelled && A.Spelled->Text == B.Spelled->Text);
}

class ArgumentMatcher {
public:
  explicit ArgumentMatcher(const Macro &Expansion) {
    for (const Macro::Argument &Argument : Expansion.Arguments)
      Arguments.try_emplace(written(Argument.Use).get(), &Argument);
  }

  bool match(const NodeRef &Original, const NodeRef &Current, bool Enclosed) {
    if (!Original || !Current)
      return Original == Current;
    const Node &Was = *written(Original);
    if (const Macro::Argument *Argument = Arguments.lookup(&Was)) {
      Uses.push_back({Argument, written(Current), Enclosed});
      return true;
    }
    const Node &Now = *written(Current);
    if (!sameOwnText(Was, Now))
      return false;
    for (std::size_t I = 0; I < Was.Children.size(); ++I)
      if (!match(Was.child(I), Now.child(I),
                 Was.is(Kind::Paren) || (Was.is(Kind::Subscript) && I == 1)))
        return false;
    return true;
  }

  std::vector<ArgumentUse> takeUses() { return std::move(Uses); }

private:
  llvm::DenseMap<const Node *, const Macro::Argument *> Arguments;
  std::vector<ArgumentUse> Uses;
};

} // namespace

const NodeRef &written(const NodeRef &N) {
  const NodeRef *At = &N;
  while (*At && ((*At)->is(Kind::Load) || (*At)->is(Kind::Access) ||
                 ((*At)->is(Kind::Cast) && (*At)->Implicit)))
    At = &(*At)->child(0);
  return *At;
}

bool hasSlot(const Node &N, int Slot) {
  return N.Spelled && llvm::is_contained(N.Spelled->Slots, Slot);
}

std::vector<bool> writtenChildren(const Node &N) {
  std::vector<bool> Written(N.Children.size(), !N.Spelled);
  if (N.Spelled)
    for (const int Slot : N.Spelled->Slots)
      if (Slot != Spelling::OwnName)
        Written[static_cast<std::size_t>(Slot)] = true;
  return Written;
}

bool isGeneratedLiteral(const Node &N) { return N.is(Kind::Literal) && N.Synthetic; }

bool readsAlike(const NodeRef &A, const NodeRef &B) {
  const NodeRef &Left = written(A);
  const NodeRef &Right = written(B);
  if (Left == Right || !Left || !Right)
    return Left == Right;
  return sameOwnText(*Left, *Right) &&
         std::ranges::equal(Left->Children, Right->Children, readsAlike);
}

std::optional<std::vector<ArgumentUse>> argumentUses(const Node &Invocation) {
  ArgumentMatcher Matcher(*Invocation.Expansion);
  if (!Matcher.match(Invocation.Expansion->Original, Invocation.child(0), false))
    return std::nullopt;
  return Matcher.takeUses();
}

NodeSet argumentsOf(const Node &Invocation) {
  NodeSet Arguments;
  if (const auto Uses = argumentUses(Invocation))
    for (const ArgumentUse &Use : *Uses)
      Arguments.insert(Use.Now.get());
  return Arguments;
}

NodeRef withChildrenInPlace(const NodeRef &N, Nodes Children) {
  bool SlotsSuffice = N->Spelled && N->isStatement();
  const std::vector<bool> Written = writtenChildren(*N);
  for (std::size_t I = 0; SlotsSuffice && I < Children.size(); ++I)
    SlotsSuffice = Children[I] == N->child(I) || Written[I];
  NodeRef Result = withChildren(N, std::move(Children));
  if (Result->Spelled || !SlotsSuffice)
    return Result;
  Node Copy = *Result;
  Copy.Spelled = N->Spelled;
  return make(std::move(Copy));
}

} // namespace loopwright::ir
