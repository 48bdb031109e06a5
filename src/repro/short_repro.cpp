#include "repro/short_repro.h"

#include <algorithm>

#include "base/redact.h"
#include "ir/phrases.h"
#include "ops/freezing.h"
#include "ops/op_table.h"
#include "ops/target_support.h"
#include "oracles/oracles.h"
#include "python/plain_calls.h"
#include "python/render.h"
#include "python/render_phrases.h"
#include "repro/short_parts.h"
#include "repro/title.h"

namespace viewfuzz {
namespace {

std::string plain_tensor(const Program& program, TensorRef tensor) {
  const Call& call = program.calls.back();
  if (tensor.role == TensorRef::Role::input)
    return input_name(call, first_equal_input(call, tensor.index));
  if (tensor.role == TensorRef::Role::buffer) return buffer_name(call, tensor.index);
  if (tensor.role == TensorRef::Role::output) return plain_output(program, tensor.index);
  return tensor_names(call, program.outputs.size()).gradients.at(tensor.index);
}

class ShortWriter {
 public:
  ShortWriter(const Program& program, const Failure& failure, Stage stage,
              const Environment& environment, const Backend& backend)
      : program_(program),
        failure_(failure),
        environment_(environment),
        backend_(backend),
        title_(one_line(title_of(program, failure, stage))) {}

  // With `is_faithful`, it is compiled and differentiated just as a worker does it.
  ShortRepro write(const Comparison& comparison, bool is_faithful) const {
    const std::string calls = render_plain_calls(program_, {environment_.device, is_faithful});
    std::string body =
        render_preludes(program_) + render_definitions(program_) + render_function(program_) +
        "\ndef run(function):\n" +
        indent(calls + (comparison.subject.empty() ? "" : cat("return ", comparison.subject, '\n')),
               "    ");
    const Words words = words_in(body);
    const std::string device = python_string(environment_.device);
    body = cat(words.contains("DEVICE") ? cat("DEVICE = ", device, '\n') : "",
               words.contains("device") ? cat("device = ", device, '\n') : "", '\n', body, '\n');
    const std::string compiled = cat("torch.compile(program", compile_arguments(is_faithful), ')');
    return {publishable(script(body, compiled, comparison)),
            publishable(test(body, compiled, comparison))};
  }

 private:
  std::string compile_arguments(bool is_faithful) const {
    const Shapes shapes = program_.compile.shapes;
    const std::string options = render_options(program_.compile);
    const bool is_whole = is_faithful && !has_graph_break(program_) && !has_python(program_);
    return cat(
        backend_ == Backend::inductor ? "" : cat(", backend=", python_string(backend_.name())),
        is_whole ? ", fullgraph=True" : "",
        shapes == Shapes::dynamic                              ? ", dynamic=True"
        : shapes == Shapes::fixed && program_.calls.size() > 1 ? ", dynamic=False"
                                                               : "",
        options == "{}" ? "" : ", options=" + options);
  }

  std::string settings() const {
    std::string text;
    // Inductor's C++ depends on the number of threads.
    if (backend_ == Backend::inductor && !is_cuda(environment_))
      text += "torch.set_num_threads(1)\n";
    const auto convolves = [](const Op& op) { return op.schema.find("conv") != std::string::npos; };
    if (is_cuda(environment_) && std::ranges::any_of(program_.ops, convolves))
      text += "torch.backends.cudnn.allow_tf32 = False\n";
    for (const auto& [key, value] : program_.compile.settings) {
      const std::string config = key.substr(0, key.find('.'));
      if (config != "inductor")
        text += cat("import torch._", config, ".config\ntorch._", config, ".config",
                    key.substr(config.size()), " = ", value, '\n');
    }
    return text;
  }

  std::string script(const std::string& body, const std::string& compiled,
                     const Comparison& comparison) const {
    const std::string run = cat("run(program if \"--eager\" in sys.argv else ", compiled, ')');
    std::string ending = cat("run(program)\n", run, '\n');
    if (!comparison.subject.empty()) {
      ending = cat("expected = run(program)\nactual = ", run, '\n', spell_check(comparison));
    }
    // In the first two lines, a title could pass for an encoding declaration.
    return cat(spell_exit_codes(failure_, environment_), "# ", title_, ", on torch ",
               one_line(environment_.torch), '\n', body, settings(), ending);
  }

  std::string test(const std::string& body, const std::string& compiled,
                   const Comparison& comparison) const {
    const std::string check =
        comparison.subject.empty()
            ? cat("run(", compiled, ")\n")
            : cat(comparison.is_tensor ? "torch.testing.assert_close" : "self.assertEqual", "(run(",
                  compiled, "), run(program)", comparison.keywords, ")\n");
    const bool is_inductors = backend_ == Backend::inductor;
    const Words words = words_in(spell_variables(environment_).text);
    return cat("# Owner(s): [\"module: ", is_inductors ? "inductor" : "dynamo", "\"]\n",
               words.contains("os") ? "import os\n" : "", spell_variables(environment_).text,
               "import torch\nfrom torch._", is_inductors ? "inductor" : "dynamo",
               ".test_case import run_tests, TestCase\n\n", body,
               "\nclass ReproTests(TestCase):\n    def test_",
               base_name(program_.ops.back().schema), '_', name_of(failure_.kind), "(self):\n",
               indent(cat("# ", title_, '\n', settings(), check), "        "),
               "\n\nif __name__ == \"__main__\":\n    run_tests()\n");
  }

  const Program& program_;
  const Failure& failure_;
  const Environment& environment_;
  Backend backend_;
  std::string title_;
};

}  // namespace

bool compares_incidental_text(const std::string& output) {
  const std::size_t start = output.rfind("AssertionError");
  return output.find(" at 0x", start) != std::string::npos ||
         output.find("grad_fn=", start) != std::string::npos;
}

std::vector<ShortRepro> short_repros(Program program, const Failure& failure, Stage stage,
                                     const Environment& environment) {
  const std::optional<Backend> backend = builtin_backend_of(stage);
  if (!backend || *backend == Backend::aoti) return {};
  if (failure.kind != Kind::compile_error) program.calls.resize(failure.call + 1);
  program = as_compiled(std::move(program), environment, *backend);
  if (program.compile.disk_cache || !frozen_inputs(program).empty() || has_user_op(program) ||
      any_input(program, &Input::quantized))
    return {};
  const ShortWriter writer(program, failure, stage, environment, *backend);
  std::vector<ShortRepro> all;
  const bool trains = any_input(program, &Input::requires_grad);
  const auto spell = [&](TensorRef tensor) { return plain_tensor(program, tensor); };
  for (const Comparison& comparison : comparisons_for(failure, spell)) {
    all.push_back(writer.write(comparison, false));
    if (trains || failure.kind == Kind::compile_error)
      all.push_back(writer.write(comparison, true));
  }
  return all;
}

}  // namespace viewfuzz
