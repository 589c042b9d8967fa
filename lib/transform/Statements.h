// What a clause must know about a statement before it moves, drops or unwraps it.
#pragma once

#include "ir/Node.h"

namespace loopwright::transform {

/// Whether one of these statements may put a name into the scope around them.
bool mayDeclare(const ir::Nodes &Statements);
/// Whether a jump from outside may land in it: it holds a label or a `case`.
bool mayBeEntered(const ir::NodeRef &Statement);
/// Whether it holds a preprocessor line or hidden text, which must stay in place.
bool holdsPreprocessorLine(const ir::NodeRef &Statement);
/// Whether every path through it ends in a jump.
bool alwaysJumps(const ir::NodeRef &Statement);
/// Whether it is null, or has only comments.
bool isEmpty(const ir::NodeRef &Statement);

/// Whether only the truth of this child counts: it is a condition, or an operand of `&&`, `||`,
/// `!`.
bool isTruthOperand(const ir::Node &Parent, std::size_t Index);
/// Whether the node has a type or a value that only an instantiation of its template tells.
bool isDependent(const ir::NodeRef &N);
/// Whether the expression has a value, and no effect, even where the program would not reach it.
bool canEvaluateEarly(const ir::NodeRef &Expression);
/// The expression without the conversions that its old place gave it.
ir::NodeRef asWritten(const ir::NodeRef &Expression);

/// A block's statements, in which a declaration of several stays one, or the one statement.
ir::Nodes contentsOf(const ir::NodeRef &Statement);
/// The statement for a place in a block: without its braces, unless it needs their scope.
ir::NodeRef unbraced(const ir::NodeRef &Statement);
/// The statement for a place that takes only one.
ir::NodeRef single(const ir::NodeRef &Statement);
/// A block like this one, with other statements.
ir::NodeRef withStatements(const ir::NodeRef &Block, ir::Nodes Statements);
/// The expression for a place where its value is not used; null if it has no side effect.
ir::NodeRef sideEffectsOf(const ir::NodeRef &Expression);
/// A statement that evaluates the expression, which may be null, for its side effects.
ir::NodeRef discard(const ir::NodeRef &Expression);
/// `(void)x;`
ir::NodeRef markUsed(const ir::VariableRef &Var);

/// `A, B`, where either may be null.
ir::NodeRef both(const ir::NodeRef &A, const ir::NodeRef &B);

/// Whether the constant is written with digits alone, so that folding it loses no name.
bool isPlainNumber(const ir::NodeRef &Expression);
/// A literal without a suffix if it fits `int`, and otherwise one of this type.
ir::NodeRef number(ir::Wide Value, const ir::TypeRef &Ty);

} // namespace loopwright::transform
