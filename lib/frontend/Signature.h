// What the oracle needs to know of a file: its functions, how to call them, and their statements.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace loopwright::frontend::signature {

/// The bytes [Begin, End) of the file.
struct Span {
  unsigned Begin = 0;
  unsigned End = 0;
};

/// How a value of some type is made and observed.
struct Shape {
  enum class Kind : std::uint8_t {
    Signed,
    Unsigned,
    Floating,
    /// To Parts[0], as many as are used and at least Count.
    Pointer,
    /// To the first node of a list of Parts[0].
    List,
    /// From a node of a list to the next.
    Link,
    /// Count of Parts[0].
    Array,
    /// Parts are its members.
    Record,
    Vector,
    /// `std::span`, `std::string_view`
    View,
    /// `std::unique_ptr`
    Owner,
    /// Any other standard container.
    Collection,
    /// Something to call: Parts are the result, then the parameters.
    Callback,
    /// A pointer that is given the value Value.
    Stream,
    /// There is nothing to make or to observe.
    Nothing,
    Unknown,
  };
  Kind Is = Kind::Unknown;
  /// The type, as it can be written at the end of the file.
  std::string Type = {};
  std::vector<Shape> Parts = {};
  std::uint64_t Count = 0;
  unsigned Bits = 0;
  /// Of `bool` and enumerations: all values are below it.
  std::uint64_t Limit = 0;
  bool Restrict = false;
  bool Constant = false;
  bool Reference = false;
  /// A constructor must run. A Record's takes Count sizes, whose names are in Value.
  bool Constructed = false;
  std::string Value = {};

  /// Of a member, parameter or global.
  std::string Name = {};
  /// The member of an object `@`: "@.x". For a global, its qualified name.
  std::string Access = {};
  bool BitField = false;
  /// The function names this member.
  bool Used = true;
  /// A global that another file defines.
  bool External = false;
};

/// A function that another file defines. Signature is a Callback.
struct Import {
  Shape Signature;
  bool Pure = false;
  bool NoThrow = false;
};

/// One way to call a function: a template has one for each instantiation.
struct Callable {
  /// With template arguments, and qualified unless there is an object.
  std::string Name = {};
  /// If HasObject, the first is `*this`.
  std::vector<Shape> Parameters = {};
  bool HasObject = false;
  bool IsInstance = false;
  Shape Result = {};
  /// These take in the functions that it calls.
  std::vector<Shape> Globals = {};
  std::vector<Import> Imports = {};
  std::set<std::string> Callees = {};
  std::set<std::int64_t> Constants = {};
  /// Its largest floating-point literal, other than stand-ins for infinity.
  double Magnitude = 1;
  bool HasStaticLocals = false;
  bool HasRestrictLocals = false;
  /// Why it must not or cannot be called.
  std::string Obstacle = {};
};

struct Statement {
  enum class Kind : std::uint8_t { Block, Loop, Branch, Declaration, Other };
  Kind Is = Kind::Other;
  Span Text = {};
  /// Text can be put before it. It cannot inside a macro.
  bool Placed = false;
  Span Condition = {};
  Span Step = {};
  /// The constant of a step such as `i += 4`.
  std::uint64_t Stride = 0;
  /// A loop's body; a branch's arms; the statements within anything else.
  std::vector<Statement> Children = {};
};

struct Local {
  enum class Kind : std::uint8_t { Scalar, Aggregate, Constant };
  Kind Is = Kind::Scalar;
  std::string Name = {};
  /// Declares it as a parameter, an Aggregate through a pointer; a Constant with its value.
  std::string Declaration = {};
  std::string Type = {};
  unsigned DeclaredAt = 0;
  std::vector<unsigned> UsedAt = {};
};

struct Function {
  /// Qualified, as in Callable::Callees.
  std::string Name = {};
  /// The same in two versions of a file, and unique in each.
  std::string Key = {};
  Span Text = {};
  Statement Body = {};
  /// Changes with the macros and constants that it uses.
  std::uint64_t Meaning = 0;
  bool Exported = false;
  /// A C function that needs an external declaration to be emitted.
  bool InlineOnly = false;
  /// Another function can be defined right after it, and see what it sees.
  bool CanHaveSibling = false;
  std::string ResultType = {};
  std::vector<Local> Locals = {};
  std::vector<Callable> Callables = {};
};

struct Unit {
  /// The first error, if the file does not parse.
  std::string Error = {};
  bool IsCxx = false;
  /// Without comments, `#line` and the pragmas of loops.
  std::vector<Span> Tokens = {};
  /// The pragmas of loops, other than ours.
  std::vector<Span> LoopPragmas = {};
  std::vector<Function> Functions = {};
  /// The qualified names of all variables at namespace scope.
  std::set<std::string> Globals = {};
};

/// Parses Text as if it were the file Path. Path and Flags are relative to Directory.
Unit read(const std::string &Text, const std::string &Path, const std::vector<std::string> &Flags,
          const std::string &Directory);

} // namespace loopwright::frontend::signature
