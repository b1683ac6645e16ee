#include "export/operators.h"

#include <numbers>
#include <numeric>

#include "common/status.h"

namespace deguv {
namespace {

using Integers = GraphBuilder::Integers;
using Value = std::string;

// A call's arguments, by their place in its schema.
struct Op {
  [[nodiscard]] const c10::IValue& operator[](size_t i) const { return call.arguments.at(i); }
  [[nodiscard]] bool Has(size_t i) const {
    if (i >= call.arguments.size() || (*this)[i].isNone()) return false;
    return !(*this)[i].isTensor() || (*this)[i].toTensor().defined();
  }
  [[nodiscard]] const Tensor& self() const { return (*this)[0].toTensor(); }
  [[nodiscard]] const Tensor& result() const { return call.results[index]; }
  [[nodiscard]] int64_t Axis(size_t i) const {
    return c10::maybe_wrap_dim((*this)[i].toInt(), self().dim());
  }
  // A size or a pair of sizes, as a pair.
  [[nodiscard]] Integers Pair(size_t i) const {
    const Integers sizes = (*this)[i].toIntVector();
    return {sizes.front(), sizes.back()};
  }
  [[nodiscard]] Integers Pads(size_t i) const {
    const Integers pair = Pair(i);
    return {pair[0], pair[1], pair[0], pair[1]};
  }
  void Require(bool usual) const {
    TORCH_CHECK(usual, call.name, " cannot be exported with these arguments");
  }

  // These have the result's type.
  [[nodiscard]] Value In(size_t i) const { return graph.As((*this)[i], result().scalar_type()); }
  [[nodiscard]] Value Number(double value) const { return graph.As(value, result().scalar_type()); }
  [[nodiscard]] Value Scaled(const Value& value, size_t factor) const {
    return !Has(factor) || (*this)[factor].toScalar().equal(1) ? value
                                                               : Add("Mul", {value, In(factor)});
  }
  [[nodiscard]] Value Shaped(const Value& value) const {
    return Add("Reshape", {value, graph.List(result().sizes())});
  }
  [[nodiscard]] Value Add(const std::string& type, const std::vector<Value>& inputs,
                          const GraphBuilder::Attributes& attributes = {}) const {
    return graph.Add(type, inputs, attributes);
  }

  const Call& call;
  size_t index;  // Of the result that is wanted.
  GraphBuilder& graph;
};

using Rule = std::function<Value(const Op&)>;
using Rules = std::map<std::string, Rule>;

Value Swap(const Op& op, const Value& value, int64_t dims, int64_t a, int64_t b) {
  Integers order(dims);
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[a], order[b]);
  return op.Add("Transpose", {value}, {{"perm", order}});
}

Value Slice(const Op& op, int64_t axis, int64_t start, int64_t length, int64_t step = 1) {
  const int64_t size = op.self().size(axis);
  if (start < 0) start = std::max<int64_t>(0, start + size);
  GraphBuilder& graph = op.graph;
  return op.Add("Slice", {op.In(0), graph.List(start), graph.List(start + length * step),
                          graph.List(axis), graph.List(step)});
}

Value Piece(const Op& op) {
  const int64_t axis = op.Axis(2);
  int64_t start = 0;
  for (size_t i = 0; i < op.index; ++i) start += op.call.results[i].size(axis);
  return Slice(op, axis, start, op.result().size(axis));
}

Value Join(const Op& op) {
  const int64_t axis = op[1].toInt();
  std::vector<Value> parts;
  for (const Tensor& part : op[0].toTensorVector()) {
    if (part.numel() == 0) continue;
    parts.push_back(op.graph.As(part, op.result().scalar_type()));
    if (op.call.name == "stack")
      parts.back() = op.Add("Unsqueeze", {parts.back(), op.graph.List(axis)});
  }
  return op.Add("Concat", parts, {{"axis", axis}});
}

Value Permute(const Op& op) {
  Integers order = op[1].toIntVector();
  for (int64_t& axis : order) axis = c10::maybe_wrap_dim(axis, op.self().dim());
  return op.Add("Transpose", {op.In(0)}, {{"perm", order}});
}

Value Repeat(const Op& op) {
  Integers shape = op.self().sizes().vec();
  shape.insert(shape.begin(), op.result().dim() - op.self().dim(), 1);
  return op.Add("Tile", {op.Add("Reshape", {op.In(0), op.graph.List(shape)}),
                         op.graph.List(op[1].toIntVector())});
}

void AddShapeRules(Rules& rules) {
  for (const char* name : {"alias", "clone", "contiguous", "detach", "to", "type_as"})
    rules[name] = [](const Op& op) { return op.In(0); };
  for (const char* name :
       {"flatten", "reshape", "reshape_as", "squeeze", "unflatten", "unsqueeze", "view", "view_as"})
    rules[name] = [](const Op& op) { return op.Shaped(op.In(0)); };
  rules["expand"] = rules["expand_as"] = [](const Op& op) {
    return op.Add("Expand", {op.In(0), op.graph.List(op.result().sizes())});
  };
  rules["repeat"] = Repeat;
  rules["permute"] = Permute;
  rules["t"] = [](const Op& op) { return op.Add("Transpose", {op.In(0)}); };
  rules["transpose"] = [](const Op& op) {
    return Swap(op, op.In(0), op.self().dim(), op.Axis(1), op.Axis(2));
  };
  rules["slice"] = rules["narrow"] = [](const Op& op) {
    return Slice(op, op.Axis(1), op.Has(2) ? op[2].toInt() : 0, op.result().size(op.Axis(1)),
                 op.Has(4) ? op[4].toInt() : 1);
  };
  rules["select"] = [](const Op& op) { return op.Shaped(Slice(op, op.Axis(1), op[2].toInt(), 1)); };
  rules["unbind"] = [](const Op& op) {
    return op.Shaped(Slice(op, op.Axis(1), static_cast<int64_t>(op.index), 1));
  };
  rules["chunk"] = rules["split"] = rules["split_with_sizes"] = Piece;
  rules["cat"] = rules["stack"] = Join;
  rules["index_select"] = [](const Op& op) {
    return op.Add("Gather", {op.In(0), op.graph.Of(op[2].toTensor())}, {{"axis", op.Axis(1)}});
  };
}

Value Gelu(const Op& op) {
  op.Require(op[1].toStringView() == "none");
  const Value erf = op.Add("Erf", {op.Add("Div", {op.In(0), op.Number(std::numbers::sqrt2)})});
  return op.Add("Mul",
                {op.Add("Mul", {op.In(0), op.Add("Add", {erf, op.Number(1)})}), op.Number(0.5)});
}

void AddElementRules(Rules& rules) {
  using Names = std::map<std::string, std::string>;
  for (const auto& [name, kind] : Names{{"abs", "Abs"},
                                        {"cos", "Cos"},
                                        {"erf", "Erf"},
                                        {"exp", "Exp"},
                                        {"floor", "Floor"},
                                        {"log", "Log"},
                                        {"neg", "Neg"},
                                        {"reciprocal", "Reciprocal"},
                                        {"relu", "Relu"},
                                        {"sigmoid", "Sigmoid"},
                                        {"sign", "Sign"},
                                        {"sin", "Sin"},
                                        {"sqrt", "Sqrt"},
                                        {"tanh", "Tanh"}})
    rules[name] = [kind = kind](const Op& op) { return op.Add(kind, {op.In(0)}); };
  for (const auto& [name, kind] : Names{{"add", "Add"},
                                        {"clamp_max", "Min"},
                                        {"clamp_min", "Max"},
                                        {"div", "Div"},
                                        {"maximum", "Max"},
                                        {"minimum", "Min"},
                                        {"mul", "Mul"},
                                        {"pow", "Pow"},
                                        {"sub", "Sub"}}) {
    rules[name] = [kind = kind](const Op& op) {
      op.Require(!op.Has(2) || op[2].isScalar());
      return op.Add(kind, {op.In(0), op.Scaled(op.In(1), 2)});
    };
  }
  for (const auto& [name, kind] : Names{{"eq", "Equal"},
                                        {"ge", "GreaterOrEqual"},
                                        {"gt", "Greater"},
                                        {"le", "LessOrEqual"},
                                        {"lt", "Less"}}) {
    rules[name] = [kind = kind](const Op& op) {
      return op.Add(kind, {op.graph.As(op[0], at::kFloat), op.graph.As(op[1], at::kFloat)});
    };
  }
  rules["where"] = [](const Op& op) {
    return op.Add("Where", {op.graph.Of(op.self()), op.In(1), op.In(2)});
  };
  rules["rsub"] = [](const Op& op) { return op.Add("Sub", {op.In(1), op.Scaled(op.In(0), 2)}); };
  rules["addcmul"] = [](const Op& op) {
    return op.Add("Add", {op.In(0), op.Scaled(op.Add("Mul", {op.In(1), op.In(2)}), 3)});
  };
  rules["clamp"] = rules["hardtanh"] = [](const Op& op) {
    return op.Add("Clip", {op.In(0), op.Has(1) ? op.In(1) : "", op.Has(2) ? op.In(2) : ""});
  };
  rules["square"] = [](const Op& op) { return op.Add("Mul", {op.In(0), op.In(0)}); };
  rules["rsqrt"] = [](const Op& op) { return op.Add("Reciprocal", {op.Add("Sqrt", {op.In(0)})}); };
  rules["silu"] = [](const Op& op) {
    return op.Add("Mul", {op.In(0), op.Add("Sigmoid", {op.In(0)})});
  };
  rules["leaky_relu"] = [](const Op& op) {
    return op.Add("LeakyRelu", {op.In(0)}, {{"alpha", op[1].toScalar().toFloat()}});
  };
  rules["softplus"] = [](const Op& op) {
    return op.Add("Div", {op.Add("Softplus", {op.Scaled(op.In(0), 1)}), op.In(1)});
  };
  rules["gelu"] = Gelu;
}

// Runtimes compute 16 output channels at a time, so a mask's single one would cost as much as 16.
// Here each of the kernel's taps gets a channel instead; these are then moved into place, and
// summed.
Value ConvolveToOnePlane(const Op& op) {
  const at::IntArrayRef shape = op[1].toTensor().sizes();
  const int64_t taps = shape[2] * shape[3];
  const int64_t planes = (taps + 15) / 16 * 16;
  GraphBuilder& graph = op.graph;
  const Tensor picks = at::eye(planes, taps, at::kFloat);
  const Value by_tap = op.Add("Transpose", {op.Add("Reshape", {op.In(1), graph.List({-1, taps})})});
  const Value weights = op.Add(
      "Reshape", {op.Add("MatMul", {graph.Of(picks), by_tap}), graph.List({planes, -1, 1, 1})});
  const Value moved = op.Add(
      "Conv",
      {op.Add("Conv", {op.In(0), weights}), graph.Of(picks.view({planes, 1, shape[2], shape[3]}))},
      {{"strides", op.Pair(3)},
       {"pads", op.Pads(4)},
       {"dilations", op.Pair(5)},
       {"group", planes}});
  std::vector<Value> inputs = {moved, graph.Of(at::ones({1, planes, 1, 1}, at::kFloat))};
  if (op.Has(2)) inputs.push_back(op.In(2));
  return op.Add("Conv", inputs);
}

Value Convolve(const Op& op) {
  const Tensor& kernel = op[1].toTensor();
  if (kernel.size(0) == 1 && kernel.size(1) >= 16 && kernel.size(2) * kernel.size(3) > 1)
    return ConvolveToOnePlane(op);
  std::vector<Value> inputs = {op.In(0), op.In(1)};
  if (op.Has(2)) inputs.push_back(op.In(2));
  return op.Add("Conv", inputs,
                {{"strides", op.Pair(3)},
                 {"pads", op.Pads(4)},
                 {"dilations", op.Pair(5)},
                 {"group", op[6].toInt()}});
}

Value Pool(const Op& op) {
  const bool largest = op.call.name == "max_pool2d";
  GraphBuilder::Attributes attributes = {{"kernel_shape", op.Pair(1)},
                                         {"strides", op.Pair(op[2].toIntVector().empty() ? 1 : 2)},
                                         {"pads", op.Pads(3)},
                                         {"ceil_mode", int64_t{op[largest ? 5 : 4].toBool()}}};
  if (largest) {
    attributes["dilations"] = op.Pair(4);
  } else {
    attributes["count_include_pad"] = int64_t{op[5].toBool()};
  }
  return op.Add(largest ? "MaxPool" : "AveragePool", {op.In(0)}, attributes);
}

Value Normalise(const Op& op) {
  const Integers shape = op[1].toIntVector();
  std::vector<Value> inputs = {op.In(0), op.Has(2) ? op.In(2) : op.graph.Of(at::ones(shape))};
  if (op.Has(3)) inputs.push_back(op.In(3));
  return op.Add("LayerNormalization", inputs,
                {{"axis", -std::ssize(shape)}, {"epsilon", static_cast<float>(op[4].toDouble())}});
}

Value Attend(const Op& op) {
  op.Require(!op.Has(3) && !op[5].toBool() && !op.Has(6));
  const int64_t dims = op.self().dim();
  const Value queries = op.Add("Mul", {op.In(0), op.Number(1 / std::sqrt(op.self().size(-1)))});
  const Value scores = op.Add("MatMul", {queries, Swap(op, op.In(1), dims, dims - 2, dims - 1)});
  return op.Add("MatMul", {op.Add("Softmax", {scores}), op.In(2)});
}

Rule Reduce(const std::string& type) {
  return [type](const Op& op) {
    std::vector<Value> inputs = {op.In(0)};
    if (op.Has(1) && op[1].isIntList()) inputs.push_back(op.graph.List(op[1].toIntVector()));
    return op.Shaped(op.Add(type, inputs));
  };
}

void AddLayerRules(Rules& rules) {
  rules["conv2d"] = Convolve;
  rules["max_pool2d"] = rules["avg_pool2d"] = Pool;
  rules["upsample_nearest2d"] = [](const Op& op) {
    op.Require(op.result().size(2) % op.self().size(2) + op.result().size(3) % op.self().size(3) ==
               0);
    return op.Add("Resize", {op.In(0), "", "", op.graph.List(op.result().sizes())});
  };
  rules["mm"] = rules["bmm"] =
      rules["matmul"] = [](const Op& op) { return op.Add("MatMul", {op.In(0), op.In(1)}); };
  rules["addmm"] = [](const Op& op) {
    op.Require(op[3].toScalar().equal(1) && op[4].toScalar().equal(1));
    return op.Add("Add", {op.Add("MatMul", {op.In(1), op.In(2)}), op.In(0)});
  };
  rules["linear"] = [](const Op& op) {
    const Value product = op.Add("MatMul", {op.In(0), op.Add("Transpose", {op.In(1)})});
    return op.Has(2) ? op.Add("Add", {product, op.In(2)}) : product;
  };
  rules["layer_norm"] = Normalise;
  rules["softmax"] = [](const Op& op) {
    return op.Add("Softmax", {op.In(0)}, {{"axis", op.Axis(1)}});
  };
  rules["scaled_dot_product_attention"] = Attend;
  rules["sum"] = Reduce("ReduceSum");
  rules["mean"] = Reduce("ReduceMean");
  rules["amax"] = Reduce("ReduceMax");
  rules["amin"] = Reduce("ReduceMin");
}

}  // namespace

absl::Status Translate(const std::vector<Call>& calls, GraphBuilder& graph) {
  Rules rules;
  for (const auto add : {AddShapeRules, AddElementRules, AddLayerRules}) add(rules);
  for (const Call& call : calls) {
    const auto rule = rules.find(call.name);
    if (rule == rules.end()) {
      return Refused("the policy calls at::", call.name,
                     ", which has no rule in export/operators.cc");
    }
    std::vector<Value> values(call.results.size());
    for (size_t i = 0; i < values.size(); ++i) values[i] = rule->second({call, i, graph});
    for (size_t i = 0; i < values.size(); ++i) graph.Bind(call.results[i], values[i]);
  }
  return absl::OkStatus();
}

}  // namespace deguv
