// Chooses the names of generated variables and labels, and checks that each name that is printed
// will mean the variable that the tree says.
#pragma once

#include "ir/Scope.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringMap.h>

#include <set>

namespace loopwright::emit {

class Names {
public:
  /// Every variable keeps its Name, and nothing is checked.
  Names() = default;
  Names(const ir::NodeRef &Tree, const ir::Scope &Around, std::set<std::string> &Labels);

  /// A Foreign scope may hold declarations that the tree does not show, such as parameters.
  void open(bool Foreign = false);
  void close();

  /// Takes a Declare, or a Name that stands for a declaration.
  std::string declare(const ir::NodeRef &Declaration);
  std::string use(const ir::NodeRef &Name) const;
  std::string label(const ir::VariableRef &Label);
  std::string defineLabel(const ir::NodeRef &Label);

  /// Set while a macro's argument is printed, without the declarations that the macro puts
  /// around it. Its names have been checked with those.
  bool InMacro = false;

private:
  struct Binding {
    const ir::Variable *Var;
    std::size_t Depth;
  };
  struct Declared {
    const ir::Variable *Var;
    std::string Name;
  };
  struct Level {
    std::vector<Declared> Variables;
    /// The depth of the innermost Foreign scope.
    std::size_t ForeignDepth = 0;
  };

  bool isFree(const std::string &Name);

  const ir::Scope *Around = nullptr;
  std::set<std::string> *Labels = nullptr;
  std::vector<Level> Levels;
  /// What each name means, and what each generated variable is called, innermost last.
  llvm::StringMap<std::vector<Binding>> Bindings;
  llvm::DenseMap<const ir::Variable *, std::vector<std::string>> Chosen;
  /// How many variables in scope have each wish: where the search for a suffix starts.
  llvm::StringMap<unsigned> Wishes;
  llvm::StringMap<unsigned> LabelWishes;
  llvm::StringMap<bool> Taken;
  llvm::DenseSet<const ir::Variable *> Local;
  llvm::DenseMap<const ir::Variable *, std::string> LabelNames;
  llvm::DenseSet<const ir::Variable *> Defined;
};

} // namespace loopwright::emit
