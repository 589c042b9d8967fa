// Small rewrites that keep the meaning, and leave code as a person would have written it.
#pragma once

#include "ir/Scope.h"

namespace loopwright::transform {

/// Removes what generated constants decide: dead arms of `if` and `?:` (a `?:` keeps its type),
/// operands of `&&`, `||` and `!`, statements after a jump. Side effects stay. Conditions that the
/// user wrote as constants stay too, and so does an arm that holds a label.
ir::NodeRef foldDecided(const ir::NodeRef &Root);

/// Removes the locals declared in Root that nothing reads any more, with their stores, and keeps
/// their side effects. Locals that were unread in Original already stay.
ir::NodeRef dropUnusedLocals(const ir::NodeRef &Root, const ir::NodeRef &Original);

/// Adds `(void)x;` for each outer local that Original reads and Root does not, which would
/// otherwise be a new warning. With Around, not for one that is set in Root and read after it.
ir::NodeRef keepOuterLocalsUsed(const ir::NodeRef &Root, const ir::NodeRef &Original,
                                const ir::Scope *Around = nullptr);

/// A loop's body with its `continue`s turned into `if` and `else`, without copying a statement.
/// Null where that is not possible.
ir::NodeRef withoutContinue(const ir::NodeRef &Body);

/// Another copy of a statement, with labels of its own. Throws a Refusal if there may be only one.
ir::NodeRef duplicate(const ir::NodeRef &Statement);

} // namespace loopwright::transform
