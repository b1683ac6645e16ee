#include "ops/cpu/conv_runner.h"

#include <algorithm>

#include "ops/cpu/vectorise.h"
#include "ops/cpu/winograd.h"

namespace deguv::cpu {
namespace {

constexpr int kSpareWords = 16;  // Products read whole vectors, even at a buffer's end.

// Activations are held as T: float or Bf16.
template <typename T>
constexpr bool kPaired = std::is_same_v<T, Bf16>;
template <typename T>
constexpr Operands kOperands = kPaired<T> ? Operands::kUnalignedPairs : Operands::kFloats;

// Aligned, and not initialised.
template <typename T>
Tensor Buffer(int64_t count) {
  return at::detail::empty_cpu({count * int64_t{sizeof(T)} + int64_t{4} * kSpareWords}, at::kByte);
}
template <typename T>
Tensor ZeroedBuffer(int64_t count) {
  Tensor buffer = Buffer<T>(count);
  std::memset(buffer.data_ptr(), 0, buffer.nbytes());
  return buffer;
}
template <typename T>
T* DataOf(const Tensor& buffer) {
  return static_cast<T*>(buffer.data_ptr());
}

// One sweep's B: the weights, and below them a row of biases.
template <typename T>
Tensor PackWeights(const Sweep& sweep, const Tensor& weight, const Tensor& bias) {
  const ptrdiff_t width = sweep.padded_columns;
  const auto rows = std::ssize(sweep.tap_words);
  Tensor packed = Buffer<float>((rows + 1) * width);
  const auto* weights = DataOf<float>(weight);
  const int32_t* places = sweep.weight_places.data();
  const auto at = [&](ptrdiff_t i) { return Narrow<T>(places[i] < 0 ? 0 : weights[places[i]]); };
  auto* words = DataOf<uint32_t>(packed);
  for (ptrdiff_t row = 0; row < rows; ++row) {
    for (ptrdiff_t i = 0; i < width; ++i) {
      if constexpr (kPaired<T>) {
        words[row * width + i] = Pair(at(2 * row * width + i), at((2 * row + 1) * width + i));
      } else {
        words[row * width + i] = std::bit_cast<uint32_t>(at(row * width + i));
      }
    }
  }
  if (bias.defined()) {
    const std::span biases(DataOf<float>(bias), bias.numel());
    float* row = DataOf<float>(packed) + rows * width;
    for (ptrdiff_t i = 0; i < width; ++i) row[i] = biases[i % biases.size()];
  }
  return packed;
}

// A buffer for each sweep of a pass.
struct SweepBuffers {
  void Add(Tensor buffer) { data.push_back(DataOf<float>(owners.emplace_back(std::move(buffer)))); }

  std::vector<Tensor> owners;
  std::vector<float*> data;
};

template <typename T>
SweepBuffers PackPass(const Pass& pass, const Tensor& weight, const Tensor& bias) {
  SweepBuffers weights;
  for (const Sweep& sweep : pass.sweeps) {
    const Tensor packed = PackWeights<T>(sweep, weight, bias);
    weights.Add(pass.winograd ? Buffer<uint8_t>(2 * packed.numel()) : packed);
    if (pass.winograd) SpreadWeights(pass, sweep, DataOf<float>(packed), weights.data.back());
  }
  return weights;
}

// Fills a target that holds U: T, or float. `gate` is the twin, or null.
template <typename T, typename U>
void Convolve(const Pass& pass, const SweepBuffers& weights, int images, const T* source, U* target,
              bool relu, const T* gate = nullptr) {
  if constexpr (!kPaired<T>) {
    for (int64_t i = 0; pass.winograd && i < images; ++i) {
      WinogradConvolve(pass, weights.data, source + i * pass.source.size,
                       target + i * pass.target.size, relu,
                       gate != nullptr ? gate + i * pass.twin.size : nullptr);
    }
  }
  for (size_t s = 0; !pass.winograd && s < pass.sweeps.size(); ++s) {
    const Sweep& sweep = pass.sweeps[s];
    const float* bias = weights.data[s] + sweep.tap_words.size() * sweep.padded_columns;
    Multiply(
        {.operands = kOperands<T>,
         .a = source,
         .a_rows =
             std::span(sweep.source_rows).first(static_cast<size_t>(images) * sweep.rows_per_image),
         .a_columns = sweep.tap_words,
         .b = weights.data[s],
         .b_rows = sweep.weight_rows.data(),
         .columns = sweep.columns,
         .c = target,
         .c_rows = sweep.target_rows.data(),
         .c_is_bf16 = kPaired<U>,
         .bias = pass.backward ? nullptr : bias,
         .relu = relu,
         .gate = gate,
         .gate_rows = sweep.twin_rows.data()});
  }
}

// Calls visit(index in [C, H, W], index in the plane) for every element of one image.
void ForEachElement(const Plane& plane, const auto& visit) {
  const auto sweep = [&](auto channels) {
    const bool joined = plane.border == 0;  // Then the whole image is one row.
    const ptrdiff_t pixels = ptrdiff_t{plane.side} * plane.side;
    const ptrdiff_t width = joined ? pixels : plane.side;
    for (int y = 0; y < (joined ? 1 : plane.side); ++y) {
      const ptrdiff_t row = plane.At(y, 0);
#pragma GCC ivdep
      for (ptrdiff_t x = 0; x < width; ++x) {
        for (ptrdiff_t c = 0; c < channels; ++c)
          visit(c * pixels + y * width + x, row + x * channels + c);
      }
    }
  };
  // Knowing the commonest channel counts lets the compiler shuffle whole vectors.
  Vectorised([&] {
    if (plane.channels == 1) {
      sweep(std::integral_constant<ptrdiff_t, 1>());
    } else if (plane.channels == 3) {
      sweep(std::integral_constant<ptrdiff_t, 3>());
    } else {
      sweep(ptrdiff_t{plane.channels});
    }
  });
}

template <typename T>
void ClearBorder(const Plane& plane, T* image) {
  T* from = image;
  for (int y = 0; y < plane.side && plane.border > 0; ++y) {
    std::fill(from, image + plane.At(y, 0), T{});
    from = image + plane.At(y, plane.side);
  }
  std::fill(image + plane.At(plane.side - 1, plane.side), image + plane.size, T{});
}

// Each of `shares` workers gets the same micro-batches every time, so that sums are reproducible.
struct Schedule {
  Schedule(const ConvPlan& plan, int64_t count)
      : images(count),
        step(plan.micro_batch),
        steps(DivideUp(images, step)),
        shares(std::min<int64_t>(steps, at::get_num_threads())) {}

  void ForEachShare(const auto& work) const {
    at::parallel_for(0, shares, 1, [&](int64_t begin, int64_t end) {
      for (int64_t share = begin; share < end; ++share) work(share);
    });
  }
  void ForEachMicroBatch(int64_t share, const auto& work) const {
    for (int64_t i = steps * share / shares; i < steps * (share + 1) / shares; ++i) {
      work(i * step, static_cast<int>(std::min(step, images - i * step)));
    }
  }

  int64_t images, step, steps, shares;
};

template <typename T>
Tensor Forward(const ConvPlan& plan, const Tensor& input, at::TensorList parameters,
               std::vector<Tensor>* kept) {
  const Schedule schedule(plan, input.size(0));
  const Plane& last = plan.output;
  Tensor output =
      at::detail::empty_cpu({schedule.images, last.side, last.side, last.channels}, at::kFloat);
  std::vector<SweepBuffers> weights;
  std::vector<Tensor> activations;
  for (size_t i = 0; i < plan.layers.size(); ++i) {
    weights.push_back(
        PackPass<T>(plan.layers[i].forward, parameters[2 * i], parameters[2 * i + 1]));
    const int64_t held = kept != nullptr ? schedule.images : schedule.shares * schedule.step;
    activations.push_back(Buffer<T>(held * plan.layers[i].input.size));
  }

  schedule.ForEachShare([&](int64_t share) {
    schedule.ForEachMicroBatch(share, [&](int64_t first, int images) {
      const auto activation = [&](size_t layer, int image = 0) {
        const int64_t slot = (kept != nullptr ? first : share * schedule.step) + image;
        return DataOf<T>(activations[layer]) + slot * plan.layers[layer].input.size;
      };
      for (int image = 0; image < images; ++image) {
        const float* from = DataOf<float>(input) + (first + image) * plan.input_gradient.size;
        T* to = activation(0, image);
        ForEachElement(plan.layers[0].input,
                       [=](auto planar, auto packed) { to[packed] = Narrow<T>(from[planar]); });
      }
      for (size_t i = 0; i < plan.layers.size(); ++i) {
        const LayerPlan& layer = plan.layers[i];
        for (int image = 0; image < images; ++image) ClearBorder(layer.input, activation(i, image));
        if (i + 1 < plan.layers.size()) {
          Convolve(layer.forward, weights[i], images, activation(i), activation(i + 1), true);
        } else {
          Convolve(layer.forward, weights[i], images, activation(i),
                   DataOf<float>(output) + first * last.size, plan.final_relu);
        }
      }
    });
  });
  if (kept != nullptr) *kept = std::move(activations);
  return output;
}

// One worker's sums of one layer's weight and bias gradients.
template <typename T>
class GradientSums {
 public:
  GradientSums(const LayerPlan& layer, int micro_batch)
      : layer_(layer), stripe_(size_t{kPixelsPerStripe} * layer.output_gradient.channels) {
    const int room = layer.forward.winograd ? 2 : 1;
    for (const Sweep& sweep : layer.forward.sweeps)
      sums_.Add(ZeroedBuffer<float>(room * std::ssize(sweep.weight_places)));
    if (kPaired<T>) {
      paired_inputs_ = Buffer<T>(int64_t{micro_batch} * layer.input.size);
      paired_gradients_ = Buffer<T>(int64_t{micro_batch} * layer.output_gradient.size);
    }
  }

  void Add(const T* inputs, const T* gradients, int images) {
    Vectorised([&, sums = stripe_.data(), length = stripe_.size()] {
      const T* end = gradients + int64_t{images} * layer_.output_gradient.size;
      for (const T* at = gradients; at != end; at += length) {
#pragma GCC ivdep
        for (size_t i = 0; i < length; ++i) sums[i] += Widen(at[i]);
      }
    });
    const void* a = inputs;
    const void* b = gradients;
    if constexpr (kPaired<T>) {
      // This sum runs over pixels, so a pair is the same element of two images.
      a = PairImages(inputs, images, layer_.input.size, paired_inputs_);
      b = PairImages(gradients, images, layer_.output_gradient.size, paired_gradients_);
      images = DivideUp(images, 2);
    } else if (layer_.forward.winograd) {
      for (int64_t i = 0; i < images; ++i) {
        WinogradAddGradient(layer_.forward, inputs + i * layer_.input.size,
                            gradients + i * layer_.output_gradient.size, sums_.data);
      }
      return;
    }
    for (size_t s = 0; s < sums_.data.size(); ++s) {
      const Sweep& sweep = layer_.forward.sweeps[s];
      Multiply({.operands = kPaired<T> ? Operands::kPairs : Operands::kFloats,
                .a = a,
                .a_rows = sweep.taps,
                .a_columns = std::span(sweep.source_rows)
                                 .first(static_cast<size_t>(images) * sweep.rows_per_image),
                .b = b,
                .b_rows = sweep.twin_rows.data(),
                .columns = sweep.columns,
                .c = sums_.data[s],
                .c_rows = sweep.weight_rows.data(),
                .accumulate = true});
    }
  }

  void AddTo(float* weight, float* bias) const {
    for (size_t s = 0; s < sums_.data.size(); ++s) {
      const Sweep& sweep = layer_.forward.sweeps[s];
      const float* sum = sums_.data[s];
      std::vector<float> gathered;
      if (layer_.forward.winograd) {
        gathered.resize(sweep.weight_places.size());
        GatherGradient(sweep, sum, gathered.data());
        sum = gathered.data();
      }
      for (const int32_t place : sweep.weight_places) {
        if (place >= 0) weight[place] += *sum;
        ++sum;
      }
    }
    for (size_t i = 0; i < stripe_.size(); ++i)
      bias[i % layer_.output_gradient.channels] += stripe_[i];
  }

 private:
  static const uint32_t* PairImages(const Bf16* from, int images, int64_t size,
                                    const Tensor& buffer) {
    Vectorised([=, words = DataOf<uint32_t>(buffer)] {
      for (int image = 0; image < images; image += 2) {
        const Bf16* first = from + image * size;
        uint32_t* to = words + image / 2 * size;
        if (image + 1 < images) {
          for (int64_t i = 0; i < size; ++i) to[i] = Pair(first[i], first[size + i]);
        } else {
          for (int64_t i = 0; i < size; ++i) to[i] = Pair(first[i], 0);
        }
      }
    });
    return DataOf<uint32_t>(buffer);
  }

  const LayerPlan& layer_;
  SweepBuffers sums_;
  std::vector<float> stripe_;
  Tensor paired_inputs_, paired_gradients_;
};

// Takes one image's output gradient back through the final ReLU, into its plane.
template <typename T>
void LoadGradient(const Plane& plane, const float* gradient, const float* output, bool relu,
                  T* to) {
  const ptrdiff_t width = ptrdiff_t{plane.side} * plane.channels;
  Vectorised([=] {
    for (int y = 0; y < plane.side; ++y) {
      T* row = to + plane.At(y, 0);
#pragma GCC ivdep
      for (ptrdiff_t i = 0; i < width; ++i) {
        const float value = gradient[y * width + i];
        const bool blocked = static_cast<int>(relu) & static_cast<int>(output[y * width + i] <= 0);
        row[i] = Narrow<T>(blocked ? 0 : value);
      }
    }
  });
}

template <typename T>
std::vector<Tensor> Backward(const ConvPlan& plan, const Tensor& output,
                             const Tensor& output_gradient, at::TensorList parameters,
                             at::TensorList activations, ConvGradients wanted) {
  const Schedule schedule(plan, output.size(0));
  const size_t count = plan.layers.size();
  const Plane& front = plan.input_gradient;
  std::vector<Tensor> results(1);
  if (wanted.input) {
    results[0] = at::detail::empty_cpu({schedule.images, front.channels, front.side, front.side},
                                       at::kFloat);
  }
  std::vector<SweepBuffers> weights(count);
  for (size_t i = wanted.input ? 0 : 1; i < count; ++i) {
    weights[i] = PackPass<T>(plan.layers[i].backward, parameters[2 * i], {});
  }

  std::vector<std::vector<GradientSums<T>>> sums(schedule.shares);
  schedule.ForEachShare([&](int64_t share) {
    // Entry i is the gradient of layer i's input. Only the insides are ever written.
    std::vector<Tensor> gradients = {Buffer<T>(schedule.step * front.size)};
    for (const LayerPlan& layer : plan.layers) {
      gradients.push_back(ZeroedBuffer<T>(schedule.step * layer.output_gradient.size));
      sums[share].emplace_back(layer, plan.micro_batch);
    }
    schedule.ForEachMicroBatch(share, [&](int64_t first, int images) {
      const Plane& top = plan.layers.back().output_gradient;
      for (int64_t image = 0; image < images; ++image) {
        const int64_t offset = (first + image) * plan.output.size;
        LoadGradient(top, DataOf<float>(output_gradient) + offset, DataOf<float>(output) + offset,
                     plan.final_relu, DataOf<T>(gradients.back()) + image * top.size);
      }
      for (size_t i = count; i-- > 0;) {
        const LayerPlan& layer = plan.layers[i];
        const T* inputs = DataOf<T>(activations[i]) + first * layer.input.size;
        const T* above = DataOf<T>(gradients[i + 1]);
        if (wanted.parameters) sums[share][i].Add(inputs, above, images);
        if (i == 0 && !wanted.input) break;
        Convolve(layer.backward, weights[i], images, above, DataOf<T>(gradients[i]),
                 /*relu=*/wanted.guided && i > 0, i > 0 ? inputs : nullptr);
      }
      for (int64_t image = 0; image < images && wanted.input; ++image) {
        const T* from = DataOf<T>(gradients[0]) + image * front.size;
        float* to = DataOf<float>(results[0]) + (first + image) * front.size;
        ForEachElement(front, [=](auto planar, auto packed) { to[planar] = Widen(from[packed]); });
      }
    });
  });

  if (!wanted.parameters) {
    results.resize(1 + parameters.size());
    return results;
  }
  for (const Tensor& parameter : parameters) results.push_back(at::zeros_like(parameter));
  for (const auto& share : sums) {
    for (size_t i = 0; i < count; ++i) {
      share[i].AddTo(DataOf<float>(results[2 * i + 1]), DataOf<float>(results[2 * i + 2]));
    }
  }
  return results;
}

}  // namespace

Tensor ConvForward(const ConvPlan& plan, const Tensor& input, at::TensorList parameters,
                   std::vector<Tensor>* activations) {
  return (plan.bf16 ? Forward<Bf16> : Forward<float>)(plan, input, parameters, activations);
}

std::vector<Tensor> ConvBackward(const ConvPlan& plan, const Tensor& output,
                                 const Tensor& output_gradient, at::TensorList parameters,
                                 at::TensorList activations, ConvGradients wanted) {
  const Tensor above = wanted.guided && plan.final_relu ? output_gradient.relu() : output_gradient;
  return (plan.bf16 ? Backward<Bf16> : Backward<float>)(plan, output, above, parameters,
                                                        activations, wanted);
}

}  // namespace deguv::cpu
