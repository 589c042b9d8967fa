#include "driver/Report.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <array>

namespace loopwright::driver {
namespace {

/// In the order of transform::Status.
constexpr std::array StatusNames = {"applied", "guarded", "refused", "unchanged"};

void describe(const Entry &Told, const File *In, llvm::json::OStream &Json) {
  const auto Text = [&](llvm::StringRef Key, llvm::StringRef Value) {
    Json.attribute(Key, validUtf8(Value));
  };
  const bool ExplainedByRemarks = Told.Is == transform::Status::Unchanged && Told.Code.empty();
  Text("file", In ? In->Shown : "");
  Json.attribute("line", Told.Loop.Line);
  Text("directive", directive::toString(Told.What.Clauses));
  Text("status", StatusNames.at(static_cast<std::size_t>(Told.Is)));
  Text("reason", ExplainedByRemarks ? llvm::join(Told.Remarks, "; ") : Told.Reason.Message);
  Text("code", Told.Code);
  Text("clauses", Told.Clauses);
  Text("guard", Told.Guard);
  Json.attributeArray("remarks", [&] {
    for (const std::string &Remark : Told.Remarks)
      Json.value(validUtf8(Remark));
  });
}

} // namespace

std::string jsonReport(const Result &Got) {
  std::string Text;
  llvm::raw_string_ostream Stream(Text);
  llvm::json::OStream Json(Stream, 2);
  Json.object([&] {
    Json.attributeArray("loops", [&] {
      for (const Entry &Told : Got.Entries)
        Json.object([&] { describe(Told, Got.fileAt(Told.Loop), Json); });
    });
  });
  return Text + "\n";
}

std::string summary(const Result &Got) {
  std::vector<std::string> Parts;
  for (const auto &[Index, Name] : llvm::enumerate(StatusNames)) {
    const auto Is = static_cast<transform::Status>(Index);
    Parts.push_back(std::to_string(std::ranges::count(Got.Entries, Is, &Entry::Is)) + " " + Name);
  }
  return llvm::join(Parts, ", ");
}

std::string validUtf8(llvm::StringRef Text) {
  return llvm::json::isUTF8(Text) ? Text.str() : llvm::json::fixUTF8(Text);
}

} // namespace loopwright::driver
