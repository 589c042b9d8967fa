// The immutable tree of a loop. A node says what its code means (kind, type, children) and, if
// it comes from the user, how it was written (spelling). Analyses read the first; the printer
// prefers the second, so comments, macros and layout survive a change to a child.
#pragma once

#include "ir/Type.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace loopwright::analysis {
struct Array;
} // namespace loopwright::analysis

namespace loopwright::ir {

struct Node;
using NodeRef = std::shared_ptr<const Node>;
using Nodes = std::vector<NodeRef>;

/// A position in the user's source. Generated code has none.
struct Place {
  /// Clang's encoding of a file location, for diagnostics.
  std::uint32_t Encoded = 0;
  /// The line as `__LINE__` gives it.
  unsigned Line = 0;
};

/// A variable or a label. Its address is its identity.
struct Variable {
  /// With its qualifier, if the user wrote one. For a generated variable only a wish: the printer
  /// makes it unique.
  std::string Name;
  /// For a reference, the type referred to.
  TypeRef Ty = {};
  bool Generated = false;
  bool Reference = false;
  bool Restrict = false;
  /// It has static or thread storage.
  bool Global = false;
  /// A pointer or callee may reach it: it is global or a reference, or somewhere in the function
  /// its address is taken, bound to a reference or captured by one. Subscripts, members and
  /// arguments that are lifted as values do not count.
  bool Escapes = false;
  /// It is a parameter that the function never changes, so no other pointer is its origin.
  bool Argument = false;
  /// It is a local declared without an initialiser.
  bool MayBeUninitialized = false;
  /// The private stand-in for a variable declared outside the region, whose name and storage it
  /// uses: its declaration prints as an assignment, or as nothing.
  bool Borrowed = false;
};
using VariableRef = std::shared_ptr<const Variable>;

/// Children are listed in brackets; `?` marks one that may be null.
enum class Kind : std::uint8_t {
  /// A constant that names no variable: literal, enumerator, template argument, `sizeof(T)`, or
  /// the value of a constant integer variable declared outside the region. Text spells it; an
  /// integer has its Value.
  Literal,
  /// The object Var, as an lvalue. `this` is a constant pointer variable of that name.
  Name,
  /// [lvalue] The object's value. Prints as its child. A Name that is neither loaded nor assigned
  /// (looking through Paren, Member and Subscript) is needed as an object.
  Load,
  /// [expression]
  Paren,
  /// [operand] Op on a value; Dereference gives an lvalue and AddressOf takes one.
  Unary,
  /// [left, right] A built-in Op. Conversions of the operands are Cast nodes.
  Binary,
  /// [lvalue, value] `=` if Op is None, otherwise `Op=` computed in ComputeTy. Also the trivial
  /// assignment of a struct, whose value is a Load.
  Assign,
  /// [lvalue] `++` (Op is Add) or `--` (Sub), Postfix or not.
  Step,
  /// [condition, then, else] Gives a value: a load of an lvalue `?:` moves into the arms.
  Conditional,
  /// [operand] An arithmetic or pointer conversion to Ty. If Implicit, prints as its child. An
  /// array's decay is an implicit Cast of the array lvalue. Changes of qualifiers have no node.
  Cast,
  /// [base, index] An lvalue. The base is a pointer value, or an array or container lvalue (with
  /// no decay). Checked for a container's `at()`.
  Subscript,
  /// [base] The non-static data member Text of an lvalue, or through a pointer value if Arrow.
  /// Unions' members, bit-fields and reference members are Irregular.
  Member,
  /// [container lvalue] `size()`
  Size,
  /// [container lvalue] `data()`
  Data,
  /// [object?, arguments...] A call of Callee. The object is an lvalue, or a pointer if Arrow.
  /// Text is "twin" if it returns an element's value and a non-const overload returns the element.
  Call,
  /// [values...] Braces around the values of an array's elements or a struct's members.
  InitList,
  /// [meaning] An expression or statement that is written with a macro. See Macro below.
  Macro,
  /// [children...] Any other expression or statement. It has a spelling and Effects, and every
  /// use of a variable, loop and jump within it is among its descendants.
  Opaque,
  /// [captures..., body] Jumps in the body stay within it.
  Lambda,
  /// [expression, subscripts...] Marks the expression as an element of Accessed, with exact
  /// subscripts (null where unknown). Prints as the expression. Constant if that is only a value.
  Access,

  /// [statements...] Prints with braces unless Flat.
  Block,
  /// Comments, blank lines and preprocessor lines between statements, in Text. Trailing if it
  /// starts on the previous statement's line.
  Trivia,
  /// [expression?] and a semicolon.
  Evaluate,
  /// [initialiser?] Declares the automatic variable Var. A reference's initialiser is an lvalue.
  /// A declaration of several is a Flat Block of these, which has the spelling.
  Declare,
  /// [condition, then, else?] An `if` with a declaration in its header is Opaque. Constant for
  /// `if constexpr`. Generated code may put a preprocessor condition in Text: where that fails,
  /// only the else branch is compiled, and the run-time condition may then be null.
  If,
  /// [init?, condition?, increment?, body] See LoopInfo. The init is a statement.
  Loop,
  /// [header..., body] `break` binds to it.
  Switch,
  Break,
  Continue,
  /// [value?] Also `co_return`.
  Return,
  /// A jump to the label Var.
  Goto,
  /// [statement] The label Var.
  Label,
};

enum class Op : std::uint8_t {
  None,
  Add,
  Sub,
  Mul,
  Div,
  Rem,
  Shl,
  Shr,
  BitAnd,
  BitOr,
  BitXor,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Equal,
  NotEqual,
  And,
  Or,
  Comma,
  Negate,
  Plus,
  Not,
  Complement,
  Dereference,
  AddressOf,
  // Only on exact integers. The divisor is positive.
  Min,
  Max,
  FloorDiv,
};

/// What a node does beyond what its kind and its children say.
struct Effects {
  bool ReadsMemory = false;
  bool WritesMemory = false;
  /// It may throw, or never return.
  bool MayLeave = false;
  /// Input or output, volatile, atomics, asm, suspension, an unknown pragma.
  bool Observable = false;
  bool SetsErrno = false;
  /// A barrier or another call that all threads of a GPU must reach together.
  bool Convergent = false;
  /// It holds text that the flags hide, such as an inactive `#if` arm, which may do anything.
  bool HiddenText = false;

  bool any() const;
  Effects &operator|=(const Effects &Other);
};

struct Function {
  /// As the call spells it: `std::min`, `width`, `operator()`.
  std::string Name;
  /// For a function of the C or C++ maths library, its name without prefix or suffix: `sqrt`.
  /// `abs` stands for all of abs, labs and fabs.
  std::string Math = {};
  /// What a call does, where there is no Summary.
  Effects Does = {};
  /// Where the function only computes and returns one expression (after its constant locals and
  /// early returns are folded in): that expression, without spellings, over Parameters and This.
  /// It is an lvalue if the function returns a reference, and it stores nothing. A Load of a
  /// by-value parameter's Name stands for the argument, and so does the Name of a Reference one.
  /// std::min, std::max and std::clamp, and other functions whose `const T &` scalars are only
  /// read, are lifted as if they took and returned values.
  NodeRef Summary = {};
  std::vector<VariableRef> Parameters = {};
  VariableRef This = {};
};

enum class LoopForm : std::uint8_t {
  For,
  While,
  Do,
  /// Its children are [init?, range expression, element declaration, body].
  Range,
};

/// Which piece of the user's loop a generated loop is. Later clauses act on Main pieces.
enum class Piece : std::uint8_t { Main, Border, Remainder, Tile, Helper };

struct LoopInfo {
  LoopForm Form = LoopForm::For;
  /// Shared by every piece of one loop of the source; 0 for other generated loops.
  unsigned Id = 0;
  Piece Role = Piece::Main;
  /// The user's name for the counter, where the loop now has another.
  std::string Alias = {};
  /// Whole lines that stand directly before the loop and stay with it.
  std::vector<std::string> Pragmas = {};
  /// An OpenMP or OpenACC construct needs it to stay one canonical loop.
  bool OwnedByPragma = false;
  /// The user assumes that its iterations do not depend on each other.
  bool Independent = false;
  /// Not 0 once `vectorize` has claimed it: the iterations a trip, or -1 for one vector's worth.
  int Lanes = 0;
};

/// The user's text for a node: Text[0] Slots[0] Text[1] ... Text[n]. A slot is a child's index,
/// or OwnName for the name of Var. A child without a slot is not written (an implicit `this`).
struct Spelling {
  static constexpr int OwnName = -1;
  std::vector<std::string> Text;
  std::vector<int> Slots = {};
  /// The indentation of the line where the node starts, which later lines are relative to.
  std::string Indent = {};
  /// Its lines cannot be indented anew: a raw string or a line splice spans them.
  bool Rigid = false;
  /// Identifiers in Text that may name a variable where no Name node says so: in types, dropped
  /// or stringified macro arguments and hidden text.
  std::vector<std::string> Mentions = {};
};

/// A Macro node's spelling is one Text, the invocation. While its child is still Original, that
/// is printed. If only arguments have changed, the invocation is printed with those; otherwise
/// the meaning is printed without the macro, which is possible only if Expandable.
struct Macro {
  struct Argument {
    /// A descendant of Original that is written at [Begin, End) of the invocation.
    NodeRef Use;
    unsigned Begin = 0;
    unsigned End = 0;
  };
  NodeRef Original;
  /// Empty if a macro in it stringifies or pastes.
  std::vector<Argument> Arguments = {};
  /// It holds nothing Opaque, and nothing from a system header's function-like macro.
  bool Expandable = false;
};

struct Node {
  Kind Is = Kind::Opaque;
  Op Operator = Op::None;
  /// Null for a statement.
  TypeRef Ty = {};
  Nodes Children = {};
  std::string Text = {};
  std::optional<Wide> Value = {};
  VariableRef Var = {};
  TypeRef ComputeTy = {};
  std::shared_ptr<const Function> Callee = {};
  std::shared_ptr<const LoopInfo> Loop = {};
  std::shared_ptr<const Macro> Expansion = {};
  std::shared_ptr<const analysis::Array> Accessed = {};
  std::shared_ptr<const Spelling> Spelled = {};
  Place Where = {};
  /// Of Opaque, Lambda, Trivia and Declare (constructor and destructor).
  Effects Does = {};
  /// Why two copies of it would not mean the same as one: "a static local", "a case label of an
  /// enclosing switch". Empty if they would.
  std::string Unique = {};
  /// An Opaque expression that needs no parentheses as an operand.
  bool Primary = false;
  bool Implicit = false;
  bool Postfix = false;
  bool Arrow = false;
  bool Checked = false;
  bool Irregular = false;
  bool Constant = false;
  bool Flat = false;
  bool Trailing = false;
  /// It stands in a summary and cannot be written at the loop: a private member, a hidden name.
  bool Inaccessible = false;
  /// For an Inaccessible Member, a public `const` function without parameters that returns it.
  std::string Getter = {};
  /// A literal or pattern that the builders made.
  bool Synthetic = false;
  /// A slot holds another kind of expression than the user wrote there, which may need parentheses.
  bool Regrouped = false;

  bool is(Kind K) const { return Is == K; }
  bool is(Kind K, Op O) const { return Is == K && Operator == O; }
  bool isStatement() const { return !Ty; }
  const NodeRef &child(std::size_t Index) const { return Children[Index]; }

  const NodeRef &init() const { return Children[0]; }
  const NodeRef &condition() const { return Children[is(Kind::Loop) ? 1 : 0]; }
  const NodeRef &increment() const { return Children[2]; }
  const NodeRef &body() const { return Children.back(); }
};

} // namespace loopwright::ir
