// Prints a prepared tree. Its parts are in PrintExpression, PrintStatement and PrintSpelling.
#pragma once

#include "emit/Names.h"
#include "emit/Precedence.h"
#include "emit/Writer.h"

#include <llvm/ADT/ArrayRef.h>

namespace loopwright::emit {

class Printer {
public:
  /// A Describing printer writes for people: on one line, and with what C cannot express.
  Printer(const Layout &Style, const ir::Dialect &Language, Names Known, bool Describing)
      : Out(Style), Language(Language), Known(std::move(Known)), Describing(Describing),
        MayWrap(!Describing) {}

  /// As one statement that is safe before an `else`.
  void region(const ir::NodeRef &Tree);
  void expression(const ir::NodeRef &Expression);
  std::string finish() { return Out.finish(); }

private:
  void structure(const ir::NodeRef &N);
  void enclosed(const ir::NodeRef &N, bool Parentheses);
  void atLeast(Precedence Level, const ir::NodeRef &N);
  void operand(const ir::Node &Parent, std::size_t Index);
  void list(llvm::StringRef Open, llvm::ArrayRef<ir::NodeRef> Items, llvm::StringRef Close);
  void space(unsigned Rank = 0);
  void literal(const ir::NodeRef &N);
  void binary(const ir::Node &N);
  void cast(const ir::NodeRef &N);
  void selectFrom(const ir::NodeRef &Base, bool Arrow);
  void call(const ir::Node &N);

  void statement(const ir::NodeRef &N);
  void unmarked(const ir::NodeRef &N);
  void items(llvm::ArrayRef<ir::NodeRef> Items, const std::string &Indent);
  void item(llvm::ArrayRef<ir::NodeRef> Rest, const std::string &Indent);
  void braced(const ir::NodeRef &N, const std::string &Indent);
  void body(const ir::NodeRef &N, bool Braces, const std::string &Indent);

  void declarations(const ir::NodeRef &N);
  void condition(const ir::NodeRef &N);
  void branch(const ir::Node &N, const std::string &Indent);
  void pragmas(const ir::Node &Loop);
  void loop(const ir::Node &N, const std::string &Indent);
  void forHeader(const ir::Node &N);

  void spelled(const ir::NodeRef &N, const Shift &Move);
  void spelled(const ir::NodeRef &N) { spelled(N, {N->Spelled->Indent, Out.indent()}); }
  void slot(const ir::NodeRef &Parent, std::size_t Position, const Shift &Move);
  void trivia(const ir::Node &N, const Shift *Around = nullptr);
  void invocation(const ir::Node &N);
  std::string argument(const ir::NodeRef &N);
  void checkNames(const ir::NodeRef &N);

  Writer Out;
  const ir::Dialect &Language;
  Names Known;
  bool Describing;
  bool MayWrap;
  /// How many parentheses and brackets are open.
  unsigned Depth = 0;
};

/// One statement that needs no braces as a body.
bool isSimple(const ir::NodeRef &Statement);
bool isDeclaration(const ir::NodeRef &Statement);
/// Whether its declarations end with it.
bool hasOwnScope(const ir::Node &N);

} // namespace loopwright::emit
