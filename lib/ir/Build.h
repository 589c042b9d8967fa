// Makes nodes. Result types follow C's rules, and the conversions that C would apply become
// implicit casts, so that a generated tree reads like a lifted one.
#pragma once

#include "ir/Node.h"

#include <llvm/ADT/StringRef.h>

namespace loopwright::ir {

NodeRef make(Node Fields);
/// The node with other children, or itself if they are the same. Block, If, Loop and Label lose
/// their spelling; other nodes keep it.
NodeRef withChildren(const NodeRef &N, Nodes Children);
NodeRef withChild(const NodeRef &N, std::size_t Index, NodeRef Child);
NodeRef withBody(const NodeRef &Loop, NodeRef Body);
NodeRef withInfo(const NodeRef &Loop, LoopInfo Info);

VariableRef newVariable(std::string Wish, TypeRef Ty);
/// A generated variable of the same type and kind.
VariableRef cloneVariable(const Variable &Original, std::string Wish);

/// Prints with the suffix or cast that gives it exactly this type.
NodeRef literal(Wide Value, TypeRef Ty = intType());
NodeRef name(const VariableRef &Var);
NodeRef load(NodeRef Lvalue);
NodeRef read(const VariableRef &Var);
NodeRef unary(Op Operator, NodeRef Operand);
NodeRef binary(Op Operator, NodeRef Left, NodeRef Right);
NodeRef conditional(NodeRef Condition, NodeRef Then, NodeRef Else);
/// An explicit conversion, or the operand if it has this type.
NodeRef cast(const TypeRef &Ty, NodeRef Operand);
/// The conversion that C makes by itself at the place where the result is put.
NodeRef convert(const TypeRef &Ty, NodeRef Operand);
NodeRef assign(NodeRef Lvalue, NodeRef Value, Op Operator = Op::None);
/// `x++`, `x--`, `x += N` or `x -= N`.
NodeRef advance(NodeRef Lvalue, Wide By);
NodeRef subscript(NodeRef Base, NodeRef Index);
NodeRef member(NodeRef Base, const Field &Which);
/// The opposite condition, without a double negation and right for NaN.
NodeRef negated(const NodeRef &Condition);
/// `A && B && ...`; null if there are none.
NodeRef allOf(const Nodes &Conditions);
/// An Opaque expression (a statement if Ty is null) in which `$0`, `$1`, ... are the children.
/// An expression is Primary, so the pattern brings the parentheses that it needs around itself;
/// a child gets them unless it is a primary or postfix expression or stands between delimiters.
NodeRef pattern(TypeRef Ty, llvm::StringRef Pattern, Nodes Children = {}, Effects Does = {});

/// Null statements are dropped, and generated Flat blocks are spliced in.
NodeRef block(Nodes Statements);
/// Statements without a scope of their own: a Flat block.
NodeRef sequence(Nodes Statements);
NodeRef evaluate(NodeRef Expression);
NodeRef declare(const VariableRef &Var, NodeRef Initializer = nullptr);
NodeRef ifThen(NodeRef Condition, NodeRef Then, NodeRef Else = nullptr);
NodeRef loop(NodeRef Init, NodeRef Condition, NodeRef Increment, NodeRef Body, LoopInfo Info);
NodeRef breakLoop();
/// `/* Text */` on a line of its own, whatever Text holds.
NodeRef comment(llvm::StringRef Text);

} // namespace loopwright::ir
