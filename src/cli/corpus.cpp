#include <iostream>

#include "base/error.h"
#include "campaign/reach_index.h"
#include "cli/command.h"
#include "cli/file_judge.h"
#include "reference/interpreter.h"
#include "reports/json.h"
#include "reports/text.h"

namespace viewfuzz {
namespace {

Program seed_from(const std::string& path) {
  const InputFile source = load_file(path);
  try {
    if (source.script || has_user_op(source.program) ||
        any_input(source.program, &Input::quantized))
      throw InvalidProgram("only a program of torch's ops, with plain inputs, can be mutated");
    expect(source.program);
  } catch (const InvalidProgram& error) {
    throw UserError(cat("cannot add `", path, "`: ", error.what()));
  }
  return source.program;
}

int run_corpus(const Arguments& arguments) {
  const std::string generator = generator_options_of(arguments).name();
  std::vector<Program> seeds;
  for (const std::string& path : arguments.operands()) seeds.push_back(seed_from(path));
  Store store(database_path(arguments), !seeds.empty()              ? Store::Mode::create
                                        : arguments.has("minimize") ? Store::Mode::writable
                                                                    : Store::Mode::existing);
  for (const Program& seed : seeds) store.add_to_corpus(generator, seed);
  if (arguments.has("minimize")) store.minimize_corpus();
  if (const std::filesystem::path folder = arguments.text("output", ""); !folder.empty()) {
    make_folder(folder);
    for (const CorpusEntry& entry : store.corpus(generator))
      write_file(folder / cat(std::hex, stable_hash(entry.json), ".json"), entry.json + '\n');
  }
  if (const std::filesystem::path file = arguments.text("index", ""); !file.empty()) {
    std::vector<CorpusEntry> entries;
    for (const Campaign& campaign : store.campaigns()) {
      for (const CorpusPart& part : store.corpus_parts())
        std::ranges::move(store.corpus_after(campaign.id, part.generator, 0),
                          std::back_inserter(entries));
    }
    if (std::error_code ignored;
        std::filesystem::equivalent(file, database_path(arguments), ignored))
      throw UserError("--index names the database itself. Give it another file.");
    replace_file(file, make_reach_index(std::move(entries),
                                        std::filesystem::exists(file) ? read_file(file) : ""));
  }

  Json list = Json::array();
  std::vector<std::vector<std::string>> rows{{"programs", "bytes", "aim"}};
  for (const CorpusPart& part : store.corpus_parts()) {
    list.push_back({{"aim", part.generator}, {"programs", part.entries}, {"bytes", part.bytes}});
    rows.push_back({cat(part.entries), cat(part.bytes), part.generator});
  }
  std::cout << (arguments.has("json") ? document(list)
                : list.empty()        ? "The corpus is empty.\n"
                                      : table(rows));
  return kExitClean;
}

}  // namespace

CliCommand corpus_command() {
  Flags aim_flags = generator_flags();
  std::erase_if(aim_flags, [](const Flag& flag) { return flag.name == "seed"; });
  return {"corpus",
          "[FILE...]",
          "Show the programs that campaigns mutate, add to them, or minimize them.",
          "viewfuzz corpus --minimize -o programs",
          {{{"minimize", "", "drop the programs that reach nothing that smaller ones do not"},
            {"output,o", "FOLDER", "write each to a program file there"},
            {"index", "FILE",
             "write or extend an index from lines of torch to programs of all profiles"}},
           aim_flags,
           database_flag(),
           json_flag()},
          run_corpus,
          "\nEach profile, with its filters, has a corpus of its own. FILE is a program to add to "
          "it.\n"};
}

}  // namespace viewfuzz
