#include <iostream>

#include "base/scratch.h"
#include "cli/command.h"
#include "reports/json.h"

namespace viewfuzz {
namespace {

Json contents_of(const Store& store) {
  std::int64_t programs = 0;
  for (const CorpusPart& part : store.corpus_parts()) programs += part.entries;
  return {{"findings", store.findings().size()},
          {"campaigns", store.campaigns().size()},
          {"corpus", programs}};
}

int run_merge(const Arguments& arguments) {
  // One bad file among them must not leave half a merge.
  const ScratchFolder scratch;
  std::vector<std::filesystem::path> copies;
  for (const std::string& source : arguments.operands())
    Store::copy_for_merge(source, copies.emplace_back(scratch.path() / cat(copies.size(), ".db")));

  Store store(database_path(arguments), Store::Mode::merge_target);
  const Json before = contents_of(store);
  for (const std::filesystem::path& copy : copies) store.merge(copy);
  Json now = contents_of(store);
  if (arguments.has("json")) {
    now["before"] = before;
    std::cout << document(now);
    return kExitClean;
  }
  const auto change = [&](const char* key, std::string_view noun) {
    return cat(count_of(now[key], noun),
               now[key] == before[key] ? "" : cat(" (", before[key], " before)"));
  };
  std::cout << database_path(arguments).string() << " has " << change("findings", "finding") << ", "
            << change("campaigns", "campaign") << " and a corpus of " << change("corpus", "program")
            << ".\n";
  return kExitClean;
}

}  // namespace

CliCommand merge_command() {
  return {
      "merge",
      "DB...",
      "Merge databases, with their corpora and marks, into one.",
      "viewfuzz merge shard-*.db --db all.db",
      {database_flag(), json_flag()},
      run_merge,
      "\nThe result goes to --db, which is created if it is missing. Each DB stays as it is.\n"};
}

}  // namespace viewfuzz
