#include "frontend/Frontend.h"

#include "frontend/Regions.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>

namespace loopwright::frontend {

using namespace clang;

Frontend::Frontend(Preprocessor &PP, Options Given)
    : Seen(Recorder::attachedTo(PP)), Given(std::move(Given)),
      // Aliasing is an option of code generation, and clang-tidy gives a check no other way to it.
      StrictAliasing(
          !static_cast<CompilerInstance &>(PP.getModuleLoader()).getCodeGenOpts().RelaxedAliasing) {
}

bool Frontend::canSkipBody(const Decl &Function) { return isInLibrary(&Function); }

Findings Frontend::find(ASTContext &Context, const Options &Instead) const {
  const auto Shared = std::make_shared<Unit>(Context, Seen, Instead.ForeignPragmas);
  Shared->Language.StrictAliasing = StrictAliasing;
  Findings Found;
  const Sites Loops = findSites(*Shared, Instead, Found);
  addRegions(Shared, Loops, Found);
  return Found;
}

} // namespace loopwright::frontend
