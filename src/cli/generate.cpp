#include <iomanip>
#include <iostream>

#include "base/error.h"
#include "base/files.h"
#include "cli/command.h"
#include "generators/generator.h"
#include "ir/json.h"
#include "python/render.h"
#include "reports/json.h"

namespace viewfuzz {
namespace {

void list_ops(bool as_json) {
  Json list = Json::array();
  for (const OpInfo& op : op_table()) {
    list.push_back({{"op", op.schema}, {"name", op_name(op)}, {"python", op.python}});
    if (!as_json)
      std::cout << std::left << std::setw(27) << op_name(op) << std::setw(42) << op.schema
                << op.python << '\n';
  }
  if (as_json) std::cout << document(list);
}

int run_generate(const Arguments& arguments) {
  const bool as_json = arguments.has("json");
  if (arguments.has("list-ops")) {
    list_ops(as_json);
    return kExitClean;
  }
  const std::int64_t seed = seed_of(arguments);
  GeneratorOptions generator = generator_options_of(arguments);
  const std::string device = arguments.text("device", "cpu");
  if (device != "cpu" && device != "cuda")
    throw UserError(cat("--device needs cpu or cuda, not \"", one_line(device), "\"."));
  generator.target = GeneratorOptions::assumed_target(device);
  const std::int64_t first = arguments.integer("first", 0, std::int64_t{1} << 62).value_or(0);
  const std::int64_t count = arguments.integer("programs", 1, std::int64_t{1} << 32).value_or(1);
  const std::filesystem::path folder = arguments.text("output", "");
  if (!folder.empty()) make_folder(folder);

  // One program is a program file as it stands, and several are a list of them.
  const bool as_list = as_json && (count > 1 || !folder.empty());
  for (std::int64_t index = first; index < first + count; ++index) {
    const Program program = generate_program(seed, index, generator);
    if (as_list) std::cout << (index == first ? "[\n" : ",\n");
    if (!folder.empty()) {
      const std::string path = folder / cat(seed, '-', index, ".json");
      write_file(path, to_json(program) + '\n');
      std::cout << (as_json ? Json(path).dump(-1, ' ', false, Json::error_handler_t::replace)
                            : path + '\n');
    } else if (as_json) {
      std::cout << (arguments.has("module")
                        ? Json{{"ops", program.ops.size()},
                               {"source", render_module(program, Backend::inductor)}}
                              .dump()
                        : to_json(program));
    } else {
      std::cout << (index == first ? "" : "\n") << "# seed " << seed << ", program " << index
                << '\n'
                << (arguments.has("module") ? render_module(program, Backend::inductor)
                                            : render_listing(program));
    }
  }
  if (as_json) std::cout << (as_list ? "\n]\n" : "\n");
  return kExitClean;
}

}  // namespace

CliCommand generate_command() {
  return {"generate",
          "",
          "Print the programs that a seed gives, without compiling them.",
          "viewfuzz generate --seed 1 --programs 20 -o programs",
          {{{"programs", "N", "how many (default: 1)"},
            {"first", "N", "the index of the first one (default: 0)"},
            {"output,o", "FOLDER", "write each to a program file there"},
            {"device", "DEVICE", "make programs for cpu (the default) or cuda"},
            {"module", "", "print the whole Python that a worker runs, with the inputs"},
            {"list-ops", "", "list the ops that programs can use instead"}},
           generator_flags(),
           json_flag()},
          run_generate};
}

}  // namespace viewfuzz
