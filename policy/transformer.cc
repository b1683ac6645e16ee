#include "policy/transformer.h"

#include "absl/strings/str_cat.h"

namespace deguv {
namespace {

using Start = DenseNetwork::Start;
constexpr double kTokenDeviation = 0.02;
// On a CPU, so many tokens go through all the layers together, while they are in its cache.
constexpr int64_t kTokensAtOnce = 2400;

class Norm {
 public:
  Norm(const std::string& name, int64_t width, Parameters& parameters)
      : gain_(parameters.Add(name + ".gain", at::ones(width))),
        offset_(parameters.Add(name + ".offset", at::zeros(width))) {}

  Tensor operator()(const Tensor& x) const {
    return at::layer_norm(x, x.size(-1), gain_, offset_, 1e-6);
  }

 private:
  Tensor gain_, offset_;
};

// Attention, then a feed-forward network; each is normalised first, and residual.
struct Block {
  Block(const std::string& name, int64_t width, Parameters& parameters)
      : first_norm(name + ".norm0", width, parameters),
        second_norm(name + ".norm1", width, parameters),
        qkv(DenseNetwork::Linear(name + ".qkv", width, 3 * width, parameters, Start::kSmall,
                                 /*bias=*/false)),
        mix(DenseNetwork::Linear(name + ".mix", width, width, parameters, Start::kSmall)),
        hidden(DenseNetwork::Linear(name + ".hidden", width, width, parameters, Start::kSmall)),
        output(DenseNetwork::Linear(name + ".output", width, width, parameters, Start::kSmall)) {}

  Norm first_norm, second_norm;
  DenseNetwork qkv, mix, hidden, output;
};

class Transformer final : public Encoder::Body {
 public:
  Transformer(const Config& config, Parameters& parameters)
      : patch_(config.vit_patch),
        side_(config.view_size() / patch_),
        heads_(config.vit_heads),
        attention_type_(parameters.compute().bf16 ? at::kBFloat16 : at::kFloat),
        patches_(DenseNetwork::Linear("patches",
                                      patch_ * patch_ * config.frame_stack * config.view_channels(),
                                      config.vit_width, parameters, Start::kUniform)),
        token_(
            parameters.Add("token", parameters.Normal({1, 1, config.vit_width}, kTokenDeviation))),
        positions_(parameters.Add(
            "positions",
            parameters.Normal({1, side_ * side_ + 1, config.vit_width}, kTokenDeviation))),
        norm_("norm", config.vit_width, parameters) {
    for (int i = 0; i < config.vit_blocks; ++i)
      blocks_.emplace_back(absl::StrCat("blocks.", i), config.vit_width, parameters);
  }

  Tensor operator()(const Tensor& views) const override {
    if (!views.is_cpu()) return Encode(views);
    std::vector<Tensor> pieces =
        views.split(std::max<int64_t>(1, kTokensAtOnce / positions_.size(1)));
    for (Tensor& piece : pieces) piece = Encode(piece);
    return at::cat(pieces);
  }

  void Pack() override {
    patches_.Pack();
    for (Block& block : blocks_) {
      for (DenseNetwork* layer : {&block.qkv, &block.mix, &block.hidden, &block.output})
        layer->Pack();
    }
  }

 private:
  [[nodiscard]] Tensor Encode(const Tensor& views) const {
    const int64_t count = views.size(0);
    const Tensor patches = views.reshape({count, -1, side_, patch_, side_, patch_})
                               .permute({0, 2, 4, 1, 3, 5})
                               .reshape({count * side_ * side_, -1});
    Tensor x = patches_(patches).unflatten(0, {count, -1});
    x = at::cat({token_.expand({count, -1, -1}), x}, 1) + positions_;
    for (const Block& block : blocks_) x = Apply(block, x, /*last=*/&block == &blocks_.back());
    return norm_(x.squeeze(1));
  }

  // On tokens [N, T, width]. Only the class token leaves the last block, so only it is computed.
  [[nodiscard]] Tensor Apply(const Block& block, const Tensor& tokens, bool last) const {
    const std::vector<Tensor> qkv = block.qkv(block.first_norm(tokens).flatten(0, 1))
                                        .to(attention_type_)
                                        .view({tokens.size(0), tokens.size(1), 3, heads_, -1})
                                        .unbind(2);
    const auto wanted = [last](const Tensor& all) { return last ? all.slice(1, 0, 1) : all; };
    const Tensor attended = at::scaled_dot_product_attention(
        wanted(qkv[0]).transpose(1, 2), qkv[1].transpose(1, 2), qkv[2].transpose(1, 2));
    const Tensor kept = wanted(tokens).flatten(0, 1);
    const Tensor x = kept + block.mix(attended.transpose(1, 2).reshape_as(kept).to(at::kFloat));
    return (x + block.output(at::gelu(block.hidden(block.second_norm(x)))))
        .unflatten(0, {tokens.size(0), -1});
  }

  int64_t patch_, side_, heads_;
  at::ScalarType attention_type_;
  DenseNetwork patches_;
  Tensor token_, positions_;
  Norm norm_;
  std::vector<Block> blocks_;
};

}  // namespace

std::unique_ptr<Encoder::Body> MakeTransformer(const Config& config, Parameters& parameters) {
  return std::make_unique<Transformer>(config, parameters);
}

}  // namespace deguv
