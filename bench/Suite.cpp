#include "Suite.h"

#include "support/Paths.h"
#include "support/Sandbox.h"

#include <llvm/Support/JSON.h>

#include <filesystem>

namespace loopwright::bench {

namespace json = llvm::json;

// NOLINTBEGIN(readability-identifier-naming)
static bool fromJSON(const json::Value &From, Reference &Into, json::Path Where) {
  json::ObjectMapper Fields(From, Where);
  return Fields && Fields.map("label", Into.Label) && Fields.map("source", Into.Source) &&
         Fields.mapOptional("library", Into.Library) && Fields.mapOptional("exact", Into.Exact);
}

static bool fromJSON(const json::Value &From, Benchmark &Into, json::Path Where) {
  json::ObjectMapper Fields(From, Where);
  return Fields && Fields.map("name", Into.Name) && Fields.map("kernel", Into.Kernel) &&
         Fields.mapOptional("at", Into.At) && Fields.mapOptional("size", Into.Size) &&
         Fields.map("reference", Into.Against);
}
// NOLINTEND(readability-identifier-naming)

std::vector<Benchmark> loadSuite() {
  std::vector<Benchmark> Suite;
  for (const auto &Entry : std::filesystem::directory_iterator(test::inSource("bench/kernels")))
    if (Entry.is_directory())
      Suite.push_back({.Name = Entry.path().filename(), .Kernel = Entry.path().filename()});
  std::ranges::sort(Suite, {}, &Benchmark::Name);

  const std::string List = test::inSource("bench/directives.json");
  auto Listed = json::parse<std::vector<Benchmark>>(test::readFile(List));
  if (!Listed)
    throw std::runtime_error(List + ": " + llvm::toString(Listed.takeError()));
  Suite.insert(Suite.end(), Listed->begin(), Listed->end());
  return Suite;
}

} // namespace loopwright::bench
