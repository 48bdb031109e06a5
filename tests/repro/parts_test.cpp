#include "repro/parts.h"

#include <gtest/gtest.h>

#include <cstdlib>

#include "base/files.h"
#include "base/scratch.h"
#include "generators/generator.h"
#include "repro/repro.h"
#include "script/script_repro.h"
#include "tests/support/paths.h"
#include "tests/support/programs.h"

namespace viewfuzz {
namespace {

using ReprosByName = std::map<std::string, std::string>;

// A line for each name that is undefined, unused or defined twice.
std::string name_problems_in(const ReprosByName& repros) {
  const ScratchFolder folder;
  const char* python = std::getenv("VIEWFUZZ_PYTHON");
  Command command{{python != nullptr && *python != '\0' ? python : "python3",
                   source_root() / "tests/repro/check_names.py"},
                  {},
                  folder.path() / "log"};
  for (const auto& [name, source] : repros) {
    command.arguments.push_back(folder.path() / (name + ".py"));
    write_file(command.arguments.back(), source);
  }
  const Exit exit = Process(command).wait(after(Seconds(600))).value_or(Exit{.code = -1});
  return read_file(command.log) + (exit.code == 0 && exit.signal == 0 ? "" : describe(exit));
}

Program one_op_program() { return program_of({{DType::float32, {1, 2}}}, {{"neg", {x0}}}); }

Failure failure_of_kind(Kind kind) {
  return {.kind = kind,
          .subject = {kind == Kind::mutation ? TensorRef::Role::buffer : TensorRef::Role::output},
          .other = {TensorRef::Role::input},
          .allowed = {.shape = {1}, .bounds = {Bound{}}},
          .error = {.type = "RuntimeError", .message = "oops"}};
}

std::string repro_text_of(const Program& program, const Environment& environment = {},
                          const Failure& failure = failure_of_kind(Kind::value)) {
  return render_repro(program, failure, environment, 60);
}

TEST(ReproNames, TheCheckerSeesEachSortOfMistake) {
  EXPECT_EQ(name_problems_in({{"bad",
                               "import os\n"
                               "def spare(): pass\n"
                               "def main(): pass\n"
                               "def main(spare): return spare, missing\n"
                               "main(1)\n"}}),
            "bad: main is defined twice\nbad: missing is undefined\nbad: os is imported in vain\n"
            "bad: spare is unused\n");
}

TEST(ReproNames, EveryPartBringsJustWhatItUses) {
  ReprosByName files;
  for (const Part& part : runtime_parts()) {
    const Dependencies needed = dependencies_of(runtime_part(part.name));
    files[part.name] =
        cat(needed.imports, "import torch\n", needed.definitions, "torch, ", part.name, '\n');
  }
  EXPECT_GT(files.size(), 50);
  EXPECT_EQ(name_problems_in(files), "");
}

TEST(ReproNames, NoneIsUndefinedOrUnusedForAnyKindOfFailure) {
  ReprosByName repros;
  for (std::size_t kind = 0; kind < kKindNames.size(); ++kind) {
    repros[cat(kKindNames.at(kind))] =
        repro_text_of(one_op_program(), {}, failure_of_kind(static_cast<Kind>(kind)));
  }
  repros["sanitizer"] = repro_text_of(one_op_program(), {}, {.kind = Kind::memory});
  repros["output_count"] = repro_text_of(one_op_program(), {}, {.kind = Kind::shape});
  EXPECT_EQ(name_problems_in(repros), "");
}

TEST(ReproNames, NoneIsUndefinedOrUnusedForAnyWayToCompile) {
  Program cached = one_op_program();
  cached.compile.disk_cache = true;
  Program configured = one_op_program();
  configured.compile.settings = {{"dynamo.verbose", "True"}};
  Program tuned = one_op_program();
  tuned.compile.settings = {{"inductor.size_asserts", "False"}};
  ReprosByName repros;
  for (const char* backend : {"inductor", "aot_eager", "aoti", "my_module:my_backend"}) {
    for (const Program& program : {one_op_program(), cached, configured, tuned}) {
      repros[cat(backend, repros.size())] =
          repro_text_of(program, {.backend = Backend::named(backend)});
    }
  }
  repros["conda"] = repro_text_of(
      one_op_program(), {.backend_path = "/opt", .conda = true, .settings = {{"A", "1"}}});

  Program weights = program_of({{DType::float32, {1, 2}, Shape{1, 2}}}, {{"neg", {x0}}});
  weights.ops.front().schema = "subclass::dequantize";
  repros["dequantize"] = repro_text_of(weights);
  weights.calls.front().inputs.front().quantized = true;
  for (const char* subclass :
       {"torchao-int4", "torchao-int8", "torchao-float8", "hqq-int4", "my_module:quantize"}) {
    Failure failure = failure_of_kind(Kind::compile_error);
    if (repros.size() % 2 == 0) failure.uncompiled = Backend::uncompiled;
    repros[subclass] = repro_text_of(weights, {.subclass = subclass}, failure);
  }
  EXPECT_EQ(name_problems_in(repros), "");
}

TEST(ReproNames, NoneIsUndefinedOrUnusedForGeneratedPrograms) {
  ReprosByName repros;
  for (int index = 0; index < 60; ++index)
    repros[cat(index)] = repro_text_of(generate_program(7, index));
  EXPECT_EQ(name_problems_in(repros), "");
}

TEST(ReproNames, NoneIsUndefinedOrUnusedForAUsersScript) {
  const auto script_repro = [](Kind kind, const std::optional<Mismatch>& mismatch, bool is_random) {
    // It calls functions that have the names of parts.
    ReducedScript reduced{{"model.py", "died(1)\nthrough_aoti(glob.glob)\n"}};
    reduced.judged.calls = {{.names = {.buffers = {"x"}}, .mismatch = mismatch}};
    reduced.judged.calls.front().has_own_rng = is_random;
    return render_script_repro(reduced, failure_of_kind(kind), {}, is_random, 60);
  };
  ReprosByName repros{{"effect", script_repro(Kind::mutation, Mismatch{"effect"}, false)},
                      {"earlier", script_repro(Kind::alias, Mismatch{"earlier"}, false)},
                      {"random", script_repro(Kind::value, Mismatch{"chance"}, true)}};
  for (const Kind kind : {Kind::value, Kind::alias, Kind::compile_error, Kind::crash})
    repros[cat(name_of(kind))] = script_repro(kind, std::nullopt, false);
  EXPECT_EQ(name_problems_in(repros), "");
}

TEST(Parts, OneThatDoesNotExistIsAnError) {
  EXPECT_THROW(dependencies_of(runtime_part("nonesuch")), std::logic_error);
}

}  // namespace
}  // namespace viewfuzz
