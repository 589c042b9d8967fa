// The state of one nest while it is drawn.
//
// Subscripts stay in bounds because each loop offers an index below a known extent, and arrays are
// made to fit their accesses exactly. Signed integers do not overflow because each value carries a
// bound on its size, and becomes unsigned where that would pass 30 bits.
#pragma once

#include "fuzz/Program.h"

#include <llvm/Support/FormatVariadic.h>

namespace loopwright::fuzz {

template <typename... Parts> std::string text(const char *Format, const Parts &...With) {
  return llvm::formatv(Format, With...).str();
}

struct Extent {
  /// A size parameter or a constant.
  std::string Name;
  /// It is at most 2 to this power.
  unsigned Bits = 0;
  bool Constant = false;
};

struct Scalar {
  std::string Name;
  /// An integer's magnitude is below 2 to this power; from Wrapping up it is unsigned. 0 for reals.
  unsigned Bits = 0;
};
constexpr unsigned Wrapping = 32;

struct CounterType {
  std::string Name;
  std::string Least;
  std::string Most;
  /// Arithmetic on it is signed.
  bool Promotes = true;
  bool Signed = true;
};

struct Loop {
  std::string Counter;
  /// From Margin to Over - 1 - Margin, as it is and as a signed value.
  std::string Index;
  std::string SignedIndex;
  Extent Over;
  unsigned Margin = 0;
  /// The text before and after the body.
  std::string Head = {};
  std::string Tail = {};
};

/// A signed expression that a test has shown to lie from 0 to below the extent.
struct Position {
  std::string Text;
  Extent Within;
};

enum class Storage : std::uint8_t { Flat, Macro, Variable, FixedRows, RowPointers, Vector, Grid };

struct Dimension {
  std::string Subscript;
  /// Its length is the sum of these and the nest's padding.
  std::vector<Extent> Length;
};

struct Array {
  std::string Name;
  Scalar Element;
  std::vector<Dimension> Dimensions;
  Storage Form = Storage::Flat;
  bool Written = false;
};

struct Value {
  std::string Text;
  unsigned Bits = 0;
  bool Primary = true;

  std::string operand() const { return Primary ? Text : "(" + Text + ")"; }
};

struct Local {
  std::string Name;
  Scalar Type;
  bool Accumulates = false;
  /// How many loops were around its declaration.
  std::size_t Depth = 0;
  bool Read = false;
};

class Generator {
public:
  explicit Generator(const Setup &Given) : Given(Given) {}
  Nest nest(Choices From);

private:
  // Program.cpp
  void chooseStyle(Choices From);
  std::string function(const std::string &Body) const;
  std::string caller(const std::string &Body) const;
  std::vector<std::string> scalarParameters(const std::string &Body) const;

  // Clauses.cpp
  void chooseClauses(Choices From);
  bool wants(llvm::StringRef Clause) const;
  void placeDirectives(Choices From);
  std::string clause(Choices From, const std::string &Name, std::size_t Level);

  // Statements.cpp
  void line(const std::string &Text, bool Declares = false);
  Loop header(Choices From);
  std::string nearLimit(Choices From, Loop &Made, const CounterType &Type) const;
  std::string ordinary(Choices From, Loop &Made, const CounterType &Type);
  void loop(Choices From, const Loop &Header, bool OnSpine);
  void body(Choices From, bool OnSpine);
  void openBlock(const std::string &Head);
  void closeBlock(Choices From, const std::string &Tail = "}");
  void statement(Choices From, unsigned Nesting);
  void store(Choices From, const Value &Stored);
  void declare(Choices From, bool Accumulates);
  void accumulate(Choices From, const Local &Into);
  void guarded(Choices From, unsigned Nesting);
  void leave(Choices From);

  // Expressions.cpp
  Value value(Choices From, unsigned Levels);
  Value leaf(Choices From);
  Value realOperation(Choices From, const Value &A, const Value &B);
  Value integerOperation(Choices From, Value A, Value B);
  Value constant(Choices From) const;
  Value load(Choices From);
  Value term(const Value &Added, const Scalar &Into, std::size_t Since) const;
  Position position(Choices From);
  std::string inside(Choices From, const Position &Tested) const;
  std::string condition(Choices From);

  // Arrays.cpp
  std::string size(const Extent &Of) const;
  std::string sizeAs(const Extent &Of, const std::string &Type) const;
  std::string signedSize(const Extent &Of) const;
  std::string length(const Dimension &Of, bool InCaller) const;
  Dimension dimension(Choices From, const Loop &Along, bool Write);
  Value access(Choices From, bool Write);
  std::string element(const Array &Of, const std::vector<Dimension> &At) const;
  std::string parameter(const Array &Of) const;
  std::string allocation(const Array &Of, std::string &Argument, std::string &After) const;
  std::string count(const Array &Of) const;

  bool isCxx() const { return Given.Written == Language::Cxx17; }
  bool isReal() const { return Main.Bits == 0; }

  const Setup &Given;
  std::vector<std::string> Clauses;

  /// The type that the nest computes in.
  Scalar Main;
  CounterType SizeType;
  enum class Sizes : std::uint8_t { Parameters, Macros, Fields } SizeStyle = Sizes::Parameters;
  /// For each depth.
  std::vector<CounterType> CounterTypes;
  bool CountersOutside = false;
  /// Anything goes; otherwise the nest tends to be one that the clauses can take.
  bool Wild = false;
  bool Perfect = false;
  bool Restrict = false;
  bool MayOverlap = true;
  unsigned Padding = 0;
  std::size_t Depth = 1;
  /// How many of the outer loops a store's subscripts use.
  std::size_t Parallel = 1;

  struct Block {
    std::size_t Locals = 0;
    std::size_t Positions = 0;
    bool HasStatement = false;
    /// C89 needs another block for a declaration after a statement.
    unsigned ExtraBraces = 0;
  };
  std::string Text;
  std::vector<Block> Blocks;
  std::vector<Loop> Loops;
  /// The loops that clauses can name, outermost first.
  std::vector<Loop> Spine;
  std::vector<Position> Positions;
  std::vector<Local> Locals;
  std::vector<Array> Arrays;
  unsigned Names = 0;
};

} // namespace loopwright::fuzz
