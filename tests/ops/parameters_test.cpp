// An op's declared parameters, and what follows from them: validation, defaults and Python.
#include "ops/parameters.h"

#include <gtest/gtest.h>

#include "generators/generator.h"
#include "ir/json.h"
#include "ops/op_table.h"
#include "ops/python_template.h"
#include "ops/validate.h"
#include "python/render.h"
#include "reference/aten.h"
#include "tests/support/programs.h"

namespace viewfuzz {
namespace {

const Data kDeclaredRow{DType::float32, {1, 2, 3}};

// What a person is told who opens a program file with this op.
std::string error_on_opening(const Op& op) {
  return error_of([&] { program_from_json(to_json(program_of({kDeclaredRow}, {op}))); });
}

std::string table_mistake(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::logic_error& error) {
    return error.what();
  }
  return "no mistake";
}

TEST(Parameters, AreReadFromTorchsNotation) {
  const Parameters parameters = "Tensor self, Dim[1]? dim, bool keepdim=False, *, float eps=1e-5";
  ASSERT_EQ(parameters.size(), 4U);
  EXPECT_EQ(parameters.required(), 2U);
  EXPECT_EQ(parameters[1].name, "dim");
  EXPECT_EQ(parameters[1].type, ArgType::dim_list);
  EXPECT_TRUE(parameters[1].accepts_none && parameters[1].accepts_bare_item);
  EXPECT_FALSE(parameters[2].is_keyword_only);
  EXPECT_TRUE(parameters[3].is_keyword_only);
}

TEST(Parameters, TakePythonLiteralsAsDefaults) {
  const Parameters parameters =
      "Tensor? a=None, bool b=True, int c=-1, float d=1e-5, int[] e=[1, 2], Dim[] f=[], str "
      "g='sum'";
  const Args defaults{None{}, true, -1, 1e-5, Shape{1, 2}, Shape{}, std::string("sum")};
  ASSERT_EQ(parameters.size(), defaults.size());
  for (std::size_t i = 0; i < defaults.size(); ++i)
    EXPECT_TRUE(parameters[i].default_value == defaults[i]) << parameters[i].name;
}

TEST(Parameters, AMalformedDeclarationNamesTheParameter) {
  const auto mistake = [](const char* text) {
    return table_mistake([=] { EXPECT_TRUE(Parameters(text).empty()); });
  };
  EXPECT_HAS(mistake("Tensor self, Tensr other"), R"("Tensr other" has an unknown type)");
  EXPECT_HAS(mistake("Tensor"), "needs a type and a name");
  EXPECT_HAS(mistake("int dim=None"), "needs a default of its own type");
  EXPECT_HAS(mistake("int a=0, int b"), R"("int b" needs a default)");
  EXPECT_HAS(mistake("int a, bool a"), "repeats a name");
}

TEST(OpArguments, AWrongTypeNamesTheOpAndTheArgument) {
  EXPECT_EQ(error_on_opening({"narrow", {x0, 0, 0.5, 1}}),
            "aten::narrow: argument 2 (start) must be an integer, not a float");
  EXPECT_EQ(error_on_opening({"cumsum", {x0, 0, 6}}),
            "aten::cumsum: argument 2 (dtype) must be a dtype or None, not an integer");
  EXPECT_EQ(error_on_opening({"python::set_item_", {x0, 0, 1, None{}}}),
            "python::set_item_: argument 3 (value) must be a tensor or a number, not None");
}

TEST(OpArguments, AMissingOneNamesTheOpAndTheArgument) {
  EXPECT_EQ(error_on_opening({"narrow", {x0, 0, 1}}),
            "aten::narrow: argument 3 (length) is missing");
  EXPECT_EQ(error_on_opening({"neg", {}}), "aten::neg: argument 0 (self) is missing");
}

TEST(OpArguments, AnUnknownOneNamesTheOpAndTheArgument) {
  EXPECT_EQ(error_on_opening({"amax", {x0, Shape{0}, true, 1}}),
            "aten::amax: argument 3 is unknown. The op takes 2 to 3 arguments, not 4: self, dim, "
            "keepdim");
  Op op{"aten::sum", {x0}};
  EXPECT_EQ(error_of([&] { set_argument(op, "keepdim", true); }),
            "aten::sum: argument `keepdim` is unknown. The op takes self, dtype");
}

TEST(OpArguments, ASizeReadOffATensorMayBeAnIntegerButNotADim) {
  EXPECT_EQ(error_on_opening({"narrow", {x0, 0, 0, Size{x0}}}), "no error");
  EXPECT_HAS(error_on_opening({"select.int", {x0, Size{x0}, 0}}), "(dim) must be a constant");
}

TEST(OpArguments, DefaultsAreFilledInBeforeAKeywordAndLeftOutAtTheEnd) {
  const Op plain{"aten::sum.dim_IntList", {x0, Shape{0}}};
  EXPECT_TRUE(argument_of(plain, "keepdim") == Arg{false});
  Op op = plain;
  set_argument(op, "dtype", DType::float64);
  const Program program = program_of({kDeclaredRow}, {op});
  EXPECT_HAS(to_json(program), R"("args":["x0",[0],false,{"dtype":"float64"}])");
  EXPECT_HAS(render_function(program), "x.sum(0, dtype=torch.float64)");
  set_argument(op, "dtype", None{});
  EXPECT_EQ(op, plain);
}

TEST(OpArguments, ADefaultStaysIfTheTwinReplacesIt) {
  Op op{.schema = "aten::amax", .args = {x0, Shape{0}, true}, .twin = Op::Twin{2, true}};
  set_argument(op, "keepdim", false);
  EXPECT_EQ(op.args.size(), 3U);
}

TEST(PythonTemplate, SpellsTheRestOfTheArgumentsAsTheyAreDeclared) {
  EXPECT_EQ(expand_template("{0}.f(...)", "Tensor self, int[] size"), "{0}.f({1})");
  EXPECT_EQ(expand_template("f(...)", "Tensor self, int[] size, Dim[1] dim"), "f({0}, {1,}, {2})");
  EXPECT_EQ(expand_template("f([{0}], ..., z=1)", "Tensor self, *, int k, bool b=False"),
            "f([{0}], k={1}{b=2}, z=1)");
}

TEST(PythonTemplate, IsRefusedIfItDisagreesWithTheDeclaration) {
  const auto mistake = [](const char* python) {
    return table_mistake([=] { check_template(python, "Tensor self, *, int k, bool b=False"); });
  };
  EXPECT_EQ(mistake("f({0}, k={1}{b=2})"), "no mistake");
  EXPECT_HAS(mistake("f({0}, k={1})"), "does not show `b`");
  EXPECT_HAS(mistake("f({0}, {1}{b=2})"), "must pass `k` by that keyword");
  EXPECT_HAS(mistake("f({0}, k={1}{c=2})"), "must pass `b` by that keyword");
  EXPECT_HAS(mistake("f({0}, k={1}, b={2})"), "must show `b` as optional");
  EXPECT_HAS(mistake("f({0}, k={1}{b=2}, {3})"), "argument 3, which is not declared");
  EXPECT_HAS(mistake("f({self})"), "has no field {self}");
}

TEST(OpTable, EveryTemplateAgreesWithItsDeclaration) {
  for (const OpInfo& entry : op_table()) {
    EXPECT_EQ(table_mistake([&] { check_template(entry.python, entry.parameters); }), "no mistake");
    EXPECT_FALSE(entry.parameters.empty() || has(entry.python, "...")) << entry.schema;
  }
}

TEST(OpTable, EveryOpThatLibTorchRunsIsDeclaredAsLibTorchHasIt) {
  for (const OpInfo& entry : op_table()) {
    for (std::size_t i = 0; entry.define == nullptr && i < entry.parameters.size(); ++i) {
      const Parameter& parameter = entry.parameters[i];
      SCOPED_TRACE(entry.schema + ", " + parameter.name);
      const ArgType type = parameter.type;
      EXPECT_EQ(parameter.name, aten::parameter_name({entry.schema}, i));
      // ATen has no type for a dim, and most are told by their names.
      EXPECT_TRUE(type == ArgType::dim || type == ArgType::dim_list ||
                  !parameter.name.starts_with("dim"));
      EXPECT_EQ(
          type == ArgType::tensor || type == ArgType::scalar || type == ArgType::tensor_or_scalar,
          aten::takes_value_at({entry.schema}, i));
    }
  }
}

TEST(OpTable, GeneratedOpsFitTheirDeclarations) {
  for (int index = 0; index < 200; ++index) {
    for (const Op& op : generate_program(11, index).ops)
      EXPECT_EQ(error_of([&] { check_arguments(op); }), "no error");
  }
}

}  // namespace
}  // namespace viewfuzz
