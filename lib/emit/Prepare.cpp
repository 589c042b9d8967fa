#include "emit/Prepare.h"

#include "emit/Conversions.h"
#include "emit/Invocation.h"
#include "emit/TypeNames.h"
#include "ir/Build.h"
#include "ir/Refusal.h"
#include "ir/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::emit {

using namespace ir;

namespace {

NodeRef withoutSpelling(const NodeRef &N) {
  Node Copy = *N;
  Copy.Spelled = nullptr;
  return make(std::move(Copy));
}

bool isBorrowed(const NodeRef &N) {
  if (N && N->is(Kind::Block) && N->Flat)
    return llvm::any_of(N->Children, isBorrowed);
  return N && N->is(Kind::Declare) && N->Var->Borrowed;
}

NodeRef asAssignment(const Node &Declaration) {
  if (Declaration.Children.empty() || !Declaration.child(0))
    return sequence({});
  return make({.Is = Kind::Evaluate,
               .Children = {assign(name(Declaration.Var), Declaration.child(0))},
               .Where = Declaration.Where});
}

bool holdsComment(const Node &Parentheses) {
  return Parentheses.Spelled && llvm::any_of(Parentheses.Spelled->Text, [](llvm::StringRef Text) {
           return Text.trim().size() > 1;
         });
}

/// `&*p` is `p`, and `*&x` is `x`.
NodeRef withoutDetour(const NodeRef &N) {
  if (!N->is(Kind::Unary) || (N->Spelled && !N->Regrouped))
    return N;
  const Node &Operand = *written(N->child(0));
  const bool Cancels = (N->Operator == Op::AddressOf && Operand.is(Kind::Unary, Op::Dereference)) ||
                       (N->Operator == Op::Dereference && Operand.is(Kind::Unary, Op::AddressOf));
  return Cancels ? Operand.child(0) : N;
}

class Preparer {
public:
  Preparer(const Dialect &Language, bool Lenient) : Language(Language), Lenient(Lenient) {}

  /// Arguments is set within a macro's own text. Loose says that the parent chooses its operands'
  /// parentheses by itself.
  NodeRef visit(NodeRef N, const NodeSet *Arguments, bool Loose) {
    if (!N)
      return nullptr;
    if (Arguments && Arguments->contains(N.get()))
      Arguments = nullptr;
    if (N->is(Kind::Macro) && !Arguments)
      return visitMacro(N, Loose);
    if (!Arguments) {
      if (N->is(Kind::Access) ||
          (N->is(Kind::Paren) && (Loose || !N->Spelled) && !holdsComment(*N)))
        return visit(N->child(0), nullptr, Loose);
      N = lowered(N);
    }

    const bool Silent = written(N) != N;
    const std::vector<bool> Printed = writtenChildren(*N);
    Nodes Children = N->Children;
    for (std::size_t I = 0; I < Children.size(); ++I)
      if (Silent ? I == 0 : Printed[I] || Arguments)
        Children[I] = visit(Children[I], Arguments, !Arguments && (Silent ? Loose : !N->Spelled));
    N = withChildrenInPlace(N, std::move(Children));
    N = withChildrenInPlace(N, operandsAsWritten(*N, Arguments != nullptr, Language));
    if (Arguments)
      return N;
    return N->is(Kind::Loop) && !N->Spelled ? withFittingInit(N) : withoutDetour(N);
  }

private:
  NodeRef visitMacro(const NodeRef &N, bool Loose) {
    if (const auto Changed = changedArguments(*N)) {
      if (Changed->empty())
        return N;
      const NodeSet Arguments = argumentsOf(*N);
      NodeRef Kept = withChild(N, 0, visit(N->child(0), &Arguments, false));
      if (changedArguments(*Kept))
        return Kept;
    }
    if (N->Spelled && !N->Expansion->Expandable && !Lenient && !isWhollyReplaced(*N))
      refuse(Reason::InMacro, N,
             "the rewrite would have to change the definition of the macro '" +
                 llvm::StringRef(N->Spelled->Text.front()).split('(').first.trim().str() + "'");
    NodeRef Meaning = visit(N->child(0), nullptr, Loose);
    if (!Meaning->isStatement() || Meaning->Where.Line != 0)
      return Meaning;
    Node Placed = *Meaning;
    Placed.Where = N->Where;
    return make(std::move(Placed));
  }

  /// Nothing of the macro's text is left that could be unfit to print.
  static bool isWhollyReplaced(const Node &Invocation) {
    const NodeRef Meaning = bare(written(bareValue(Invocation.child(0))));
    return isGeneratedLiteral(*Meaning) || (Meaning->is(Kind::Name) && Meaning->Var->Generated);
  }

  NodeRef lowered(const NodeRef &N) const {
    if (N->is(Kind::Declare) && N->Var->Borrowed)
      return asAssignment(*N);
    if (N->is(Kind::Literal) && N->Inaccessible && N->Value && N->Ty->isIntegral())
      return literal(*N->Value, N->Ty);
    if (N->is(Kind::Label) || N->is(Kind::Block) || N->is(Kind::Loop))
      if (N->Spelled && llvm::any_of(N->Children, isBorrowed))
        return withoutSpelling(N);
    return N;
  }

  /// The init as one statement of a `for` header, or null.
  NodeRef forHeader(const NodeRef &Init, const Nodes &Statements) const {
    const auto Is = [](Kind K) { return [K](const NodeRef &N) { return N->is(K); }; };
    if (llvm::any_of(Statements, Is(Kind::Declare)) && !Language.mixesDeclarations())
      return nullptr;
    if (Init->Spelled && isDeclarationGroup(*Init))
      return Init;
    if (Statements.size() == 1) {
      const NodeRef &Only = Statements.front();
      const bool Fits = Only->is(Kind::Declare) || Only->is(Kind::Evaluate) ||
                        Only->is(Kind::Macro) || Only->is(Kind::Opaque);
      return Fits ? Only : nullptr;
    }
    if (shareSpecifiers(Statements))
      return sequence(Statements);
    if (!llvm::all_of(Statements, Is(Kind::Evaluate)))
      return nullptr;
    NodeRef Joined;
    for (const NodeRef &Statement : Statements)
      if (const NodeRef &Next = Statement->child(0))
        Joined = Joined ? binary(Op::Comma, Joined, Next) : Next;
    return evaluate(Joined);
  }

  NodeRef withFittingInit(const NodeRef &Loop) const {
    const NodeRef &Init = Loop->init();
    const Nodes Statements = statementsOf(Init);
    if (Statements.empty())
      return withChild(Loop, 0, nullptr);
    const LoopForm Form = Loop->Loop->Form;
    if (Form == LoopForm::For || Form == LoopForm::Range)
      if (NodeRef Fitting = forHeader(Init, Statements))
        return withChild(Loop, 0, std::move(Fitting));
    return block({Init->Flat ? Init : sequence(Statements), withChild(Loop, 0, nullptr)});
  }

  const Dialect &Language;
  bool Lenient;
};

} // namespace

bool isDeclarationGroup(const Node &N) {
  return N.is(Kind::Block) && N.Flat && !N.Children.empty() &&
         llvm::all_of(N.Children, [](const NodeRef &Child) {
           return Child && (Child->is(Kind::Declare) || Child->Text == "declaration");
         });
}

NodeRef prepare(const NodeRef &Tree, const Dialect &Language, bool Lenient) {
  return Preparer(Language, Lenient).visit(Tree, nullptr, true);
}

} // namespace loopwright::emit
