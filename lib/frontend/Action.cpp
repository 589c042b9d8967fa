#include "frontend/Action.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>

namespace loopwright::frontend {
namespace {

class Consumer : public clang::ASTConsumer {
public:
  Consumer(clang::CompilerInstance &Compiler, const Options &Given, Receiver Receive)
      : Compiler(Compiler), Finder(Compiler.getPreprocessor(), Given), Receive(std::move(Receive)) {
  }

  bool shouldSkipFunctionBody(clang::Decl *Function) override {
    return Frontend::canSkipBody(*Function);
  }

  void HandleTranslationUnit(clang::ASTContext &Context) override {
    if (Compiler.getDiagnosticClient().getNumErrors() == 0)
      Receive(Finder.find(Context), Compiler.getSourceManager());
  }

private:
  clang::CompilerInstance &Compiler;
  Frontend Finder;
  Receiver Receive;
};

class Action : public clang::ASTFrontendAction {
public:
  Action(Options Given, Receiver Receive) : Given(std::move(Given)), Receive(std::move(Receive)) {}

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &Compiler,
                                                        llvm::StringRef) override {
    Compiler.getFrontendOpts().SkipFunctionBodies = true;
    return std::make_unique<Consumer>(Compiler, Given, Receive);
  }

private:
  Options Given;
  Receiver Receive;
};

} // namespace

std::unique_ptr<clang::FrontendAction> makeAction(Options Given, Receiver Receive) {
  return std::make_unique<Action>(std::move(Given), std::move(Receive));
}

} // namespace loopwright::frontend
