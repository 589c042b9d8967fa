// The state of spell(). Spell.cpp has the slots and macros, SpellStatements.cpp the text between
// statements.
#pragma once

#include "frontend/OwnText.h"

namespace loopwright::frontend {

/// A Level is the number of macro arguments that a node's tokens have to leave to reach the file.
class Speller {
public:
  Speller(const Origins &From, Sources &All, const SourceText &Text,
          const llvm::DenseSet<unsigned> &Dropped)
      : From(From), All(All), Text(Text), Dropped(Dropped), Own(All, Text, From) {}

  Spelt spellRegion(const ir::Nodes &Statements);

private:
  struct Slot {
    int Index = 0;
    Span Written;
  };
  /// A finished node and the text that it stands for.
  struct Placed {
    ir::NodeRef Node;
    Span Written;
  };
  /// One statement, or all that one macro gives.
  struct Run {
    ir::NodeRef Node;
    Span Written;
    bool Several = false;
  };

  const Origin *originOf(const ir::NodeRef &N) const;
  std::optional<Span> locate(clang::SourceRange Tokens, unsigned Level) const;
  std::optional<Span> extentOf(const ir::NodeRef &N, unsigned Level) const;
  std::optional<std::vector<Slot>> slotsOf(const ir::NodeRef &N, Span Whole, unsigned Level) const;
  ir::Node copyAt(const ir::NodeRef &N) const;
  ir::NodeRef finish(ir::Node Made, Span Whole, const std::vector<Slot> &Slots) const;
  ir::NodeRef spellNode(const ir::NodeRef &N, Span Whole, unsigned Level);
  ir::NodeRef spellRearranged(const ir::NodeRef &N, unsigned Level);
  ir::NodeRef spellMacro(const ir::NodeRef &N, Span Whole, unsigned Level);
  ir::NodeRef meaningOf(const ir::NodeRef &N, Span Whole, unsigned Level, ir::Macro &Into);
  ir::NodeRef sealed(const ir::NodeRef &N, Span Whole) const;

  Span throughEndif(Span Statement) const;
  Placed placeStatement(const ir::NodeRef &N, Span Whole, unsigned Level, bool IsRoot = false);
  Placed placeArm(const ir::NodeRef &Parent, std::size_t Index, Span Arm, Span Whole,
                  unsigned Level);
  ir::NodeRef spellBlock(const ir::NodeRef &N, Span Whole, unsigned Level, unsigned Begin);
  std::optional<std::vector<Run>> runsOf(const ir::NodeRef &Block, Span Whole,
                                         unsigned Level) const;
  void addTrivia(Span Gap, std::vector<Placed> &Into) const;
  ir::NodeRef trivia(Span Written, bool Trailing) const;
  ir::NodeRef join(ir::Node Block, const std::vector<Placed> &Parts, Span Whole) const;

  const Origins &From;
  Sources &All;
  const SourceText &Text;
  const llvm::DenseSet<unsigned> &Dropped;
  OwnText Own;
  /// The innermost loop around the node at hand.
  Span Loop;
};

} // namespace loopwright::frontend
