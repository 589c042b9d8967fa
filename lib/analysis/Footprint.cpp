#include "analysis/Footprint.h"

#include "ir/Build.h"
#include "ir/Walk.h"

#include <llvm/ADT/STLExtras.h>

namespace loopwright::analysis {

using namespace ir;

namespace {

/// What is done with an lvalue. For a value it makes no difference.
enum class Use : std::uint8_t {
  /// Only its place is computed.
  Locate,
  Read,
  Write,
  Update,
  /// It is handed to a pointer, reference or callee, whose own accesses are recorded elsewhere.
  Lend,
  /// Code that the tree does not explain may do anything with it.
  Unknown,
};

bool accesses(Use How) { return How == Use::Read || How == Use::Write || How == Use::Update; }

class Collector {
public:
  explicit Collector(const NodeRef &Code) {
    walk(Code, Use::Unknown);
    for (const NodeRef &Jump : Jumps)
      if (!Found.Exit && !(Jump->is(Kind::Goto) && Labels.contains(Jump->Var)))
        Found.Exit = Jump;
  }

  Footprint Found;
  /// Something is, or may be, assigned. Taking an address alone is not that.
  bool Modifies = false;
  /// The variables of which more than the address is taken.
  std::set<VariableRef> Inspected;

private:
  void note(const NodeRef &N, const Effects &Does) {
    if (Does.any() && !Found.FirstEffect)
      Found.FirstEffect = N;
    Found.Does |= Does;
  }

  void touchMemory(const NodeRef &Lvalue, Use How) {
    if (How == Use::Read || How == Use::Update)
      Found.Loads.push_back(Lvalue);
    if (How == Use::Write || How == Use::Update)
      Found.Stores.push_back(Lvalue);
  }

  void touchVariable(const VariableRef &Var, Use How) {
    if (How != Use::Write)
      Found.Read.insert(Var);
    if (How != Use::Read && How != Use::Locate)
      Found.Written.insert(Var);
    if (How != Use::Lend || !Var->Escapes)
      Inspected.insert(Var);
    Modifies |= How == Use::Unknown && !Var->Ty->Const;
  }

  void walkAll(const NodeRef &N, Use How) {
    for (const NodeRef &Child : N->Children)
      walk(Child, How);
  }

  /// Whole is the accessed lvalue of which N is the enclosing object; null if N is that lvalue.
  void walk(const NodeRef &N, Use How, const NodeRef &Whole = nullptr) {
    if (!N)
      return;
    const NodeRef &Accessed = Whole ? Whole : N;
    note(N, N->Does);
    if (accesses(How) && N->Ty && N->Ty->Volatile)
      note(N, {.Observable = true});
    switch (N->Is) {
    case Kind::Name:
      touchVariable(N->Var, How);
      if (N->Var->Reference)
        touchMemory(Accessed, How);
      return;
    case Kind::Paren:
    case Kind::Macro:
    case Kind::Access:
      return walk(N->child(0), How, Whole);
    case Kind::Load:
      return walk(N->child(0), Use::Read);
    case Kind::Assign:
    case Kind::Step:
      Modifies = true;
      if (N->is(Kind::Assign))
        walk(N->child(1), Use::Lend);
      return walk(N->child(0), N->is(Kind::Assign, Op::None) ? Use::Write : Use::Update);
    case Kind::Subscript:
    case Kind::Member:
      return walkPart(N, How, Accessed);
    case Kind::Size:
    case Kind::Data:
      return walkContainerQuery(N);
    case Kind::Call:
      return walkCall(N, How, Whole);
    case Kind::Unary:
    case Kind::Cast:
      if (N->Operator == Op::Dereference)
        touchMemory(Accessed, How);
      return walkAll(N, N->Ty->is(TypeKind::Void) ? Use::Locate : Use::Lend);
    case Kind::Binary:
      walk(N->child(0), Use::Locate);
      return walk(N->child(1), N->Operator == Op::Comma ? How : Use::Lend, Whole);
    case Kind::Declare:
      Found.Declared.insert(N->Var);
      if (!N->Children.empty() && N->child(0))
        Found.Written.insert(N->Var);
      return walkAll(N, Use::Lend);
    default:
      if (N->Ty)
        touchMemory(Accessed, How);
      return walkControl(N);
    }
  }

  void walkPart(const NodeRef &N, Use How, const NodeRef &Accessed) {
    const NodeRef &Base = N->child(0);
    if (N->Checked)
      note(N, {.MayLeave = true});
    const bool Container = N->is(Kind::Subscript) && Base->Ty->is(TypeKind::Container);
    const bool Outside = N->Arrow || Base->Ty->is(TypeKind::Pointer) ||
                         (Container && Base->Ty->Storage != Elements::Inline);
    const std::size_t Before = Found.Loads.size() + Found.Stores.size();
    walk(Base, Outside ? Use::Locate : How, Outside ? nullptr : Accessed);
    // An irregular member may be a reference to anything.
    const bool Recorded = Found.Loads.size() + Found.Stores.size() != Before &&
                          (llvm::is_contained(llvm::ArrayRef(Found.Loads).take_back(), Accessed) ||
                           llvm::is_contained(llvm::ArrayRef(Found.Stores).take_back(), Accessed));
    if (Outside || ((Container || N->Irregular) && !Recorded))
      touchMemory(Accessed, How);
    if (N->is(Kind::Subscript))
      walk(N->child(1), Use::Lend);
  }

  void walkContainerQuery(const NodeRef &N) {
    const bool Inline = N->child(0)->Ty->Storage == Elements::Inline;
    walk(N->child(0), Inline && N->is(Kind::Data) ? Use::Lend : Use::Locate);
    if (!Inline)
      Found.Loads.push_back(N);
  }

  void walkCall(const NodeRef &N, Use How, const NodeRef &Whole) {
    // A summary shares the arguments, so nested calls would be walked exponentially often.
    if (!Calls.emplace(N, How).second)
      return;
    if (const NodeRef Meaning = inlined(N)) {
      walkAll(N, Use::Locate);
      return walk(Meaning, How, Whole);
    }
    walkAll(N, Use::Lend);
    note(N, N->Callee->Does);
    touchMemory(Whole ? Whole : N, How);
  }

  void walkControl(const NodeRef &N) {
    if (N->is(Kind::Break) && !Found.Break)
      Found.Break = N;
    if (N->is(Kind::Continue) && !Found.Continue)
      Found.Continue = N;
    if (N->is(Kind::Return) || N->is(Kind::Goto))
      Jumps.push_back(N);
    if (N->is(Kind::Label))
      Labels.insert(N->Var);
    if (N->is(Kind::Loop) && N->Loop->Form == LoopForm::Range)
      noteIteration(N);

    const NodeRef Break = Found.Break;
    const NodeRef Continue = Found.Continue;
    const std::size_t JumpsBefore = Jumps.size();
    const bool Unevaluated = N->Value.has_value() && !N->Does.any();
    walkAll(N, Unevaluated || showsUseOfCaptures(N) ? Use::Locate : Use::Unknown);
    if (N->is(Kind::Loop) || N->is(Kind::Switch) || N->is(Kind::Lambda))
      Found.Break = Break;
    if (N->is(Kind::Loop) || N->is(Kind::Lambda))
      Found.Continue = Continue;
    if (N->is(Kind::Lambda))
      Jumps.resize(JumpsBefore);
  }

  /// A range-for calls functions that have no node.
  void noteIteration(const NodeRef &Loop) {
    const TypeRef &Range = Loop->child(1)->Ty;
    const bool Unknown = !Range->is(TypeKind::Array) && !Range->is(TypeKind::Container);
    note(
        Loop,
        {.ReadsMemory = true, .WritesMemory = Unknown, .MayLeave = Unknown, .Observable = Unknown});
  }

  Nodes Jumps;
  std::set<VariableRef> Labels;
  std::set<std::pair<NodeRef, Use>> Calls;
};

bool isPure(const Collector &Code) {
  Effects Others = Code.Found.Does;
  Others.ReadsMemory = false;
  return !Code.Modifies && !Others.any() && !Code.Found.Break && !Code.Found.Continue &&
         !Code.Found.Exit;
}

bool isContainerQuery(const NodeRef &N) { return N->is(Kind::Size) || N->is(Kind::Data); }

bool passesIrregularMember(NodeRef Lvalue) {
  for (; Lvalue->is(Kind::Member) || Lvalue->is(Kind::Subscript); Lvalue = bare(Lvalue->child(0)))
    if (Lvalue->Irregular)
      return true;
  return false;
}

bool areDistinctMembers(const NodeRef &A, const NodeRef &B) {
  if (!A->is(Kind::Member) || !B->is(Kind::Member) || A->Text == B->Text)
    return false;
  const auto RecordOf = [](const NodeRef &N) {
    return N->Arrow ? N->child(0)->Ty->Element : N->child(0)->Ty;
  };
  // An empty member may share its address with another, so only scalars count.
  return A->Ty->isScalar() && B->Ty->isScalar() && RecordOf(A) && RecordOf(B) &&
         sameType(RecordOf(A), RecordOf(B));
}

bool mayOverlap(const Type &A, const Type &B) {
  if (A.AliasesAll || B.AliasesAll)
    return true;
  if (A.isScalar() && B.isScalar())
    return A.Kind == B.Kind && (A.is(TypeKind::Pointer) || A.Size == B.Size);
  if (A.isScalar())
    return mayOverlap(B, A);
  if (A.is(TypeKind::Array) || A.is(TypeKind::Vector))
    return mayOverlap(*A.Element, B);
  if (A.Fields.empty() || A.Union)
    return true;
  return llvm::any_of(A.Fields, [&](const Field &Part) { return mayOverlap(*Part.Ty, B); });
}

/// Whether the lvalue could be `errno`, which no variable or member is.
bool mayBeErrno(const NodeRef &Lvalue) {
  return !Lvalue->is(Kind::Member) && !isContainerQuery(Lvalue) &&
         mayOverlap(*Lvalue->Ty, *intType());
}

/// The variables that Code writes and that a pointer made before it may reach.
Nodes exposedWrites(const Footprint &Code) {
  Nodes Names;
  for (const VariableRef &Var : Code.Written)
    if (Var->Escapes && !Var->Reference && !Var->Ty->Const && !Code.Declared.contains(Var))
      Names.push_back(name(Var));
  return Names;
}

bool asksPrivateContainer(const NodeRef &Loaded) {
  const VariableRef Var = isContainerQuery(Loaded) ? namedVariable(Loaded->child(0)) : nullptr;
  return Var && !Var->Escapes && !Var->Reference;
}

} // namespace

bool showsUseOfCaptures(const NodeRef &N) {
  return N->is(Kind::Lambda) && llvm::none_of(N->Children, [](const NodeRef &Capture) {
           return Capture->is(Kind::Name) && Capture->Var->Reference;
         });
}

Footprint footprintOf(const NodeRef &Code) { return Collector(Code).Found; }

bool isPure(const NodeRef &Expression) {
  // Naming an object does nothing to it.
  return isPure(
      Collector(Expression && Expression->Ty ? cast(voidType(), Expression) : Expression));
}

bool typesMayAlias(const NodeRef &A, const NodeRef &B, const Dialect &Language) {
  const NodeRef First = bare(A);
  const NodeRef Second = bare(B);
  if (!Language.StrictAliasing || (isContainerQuery(First) && isContainerQuery(Second)))
    return true;
  if (isContainerQuery(Second))
    return typesMayAlias(Second, First, Language);
  if (isContainerQuery(First)) {
    const Type *Other = Second->Ty.get();
    while (Other->is(TypeKind::Array) || (Other->is(TypeKind::Vector) && !Other->AliasesAll))
      Other = Other->Element.get();
    return Other->AliasesAll || (!Other->isScalar() && Other->Fields.empty());
  }
  if (passesIrregularMember(First) || passesIrregularMember(Second))
    return true;
  return !areDistinctMembers(First, Second) && mayOverlap(*First->Ty, *Second->Ty);
}

bool isInvariant(const NodeRef &Expression, const Footprint &Code, const Dialect &Language) {
  const Collector Own(Expression);
  if (!isPure(Own))
    return false;
  const Footprint &Needs = Own.Found;
  if (Code.Does.HiddenText)
    return Needs.Read.empty() && Needs.Loads.empty() && !Needs.Does.ReadsMemory;

  // After an observable act, another thread or the caller of a coroutine may have written.
  const bool WritesAnything = Code.Does.WritesMemory || Code.Does.Observable;
  const auto Hits = [&](const Nodes &Targets, const NodeRef &Loaded) {
    return llvm::any_of(
        Targets, [&](const NodeRef &Target) { return typesMayAlias(Loaded, Target, Language); });
  };
  for (const VariableRef &Var : Needs.Read) {
    if (Code.Declared.contains(Var) && !Needs.Declared.contains(Var))
      return false;
    // What a reference refers to is among the loads.
    if (Var->Reference || !Own.Inspected.contains(Var) || (Var->Ty->Const && Var->Ty->isScalar()))
      continue;
    if (Code.Written.contains(Var))
      return false;
    const bool OnlyAsked = Var->Ty->is(TypeKind::Container);
    if (Var->Escapes && !OnlyAsked && (WritesAnything || Hits(Code.Stores, name(Var))))
      return false;
  }

  const Nodes Exposed = exposedWrites(Code);
  if (Needs.Does.ReadsMemory &&
      (WritesAnything || Code.Does.SetsErrno || !Code.Stores.empty() || !Exposed.empty()))
    return false;
  return llvm::none_of(Needs.Loads, [&](const NodeRef &Loaded) {
    return !asksPrivateContainer(Loaded) &&
           (WritesAnything || Hits(Code.Stores, Loaded) || Hits(Exposed, Loaded) ||
            (Code.Does.SetsErrno && mayBeErrno(Loaded)));
  });
}

} // namespace loopwright::analysis
