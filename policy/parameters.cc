#include "policy/parameters.h"

#include <ATen/CPUGeneratorImpl.h>

#include "absl/strings/str_cat.h"
#include "common/files.h"
#include "common/random.h"

namespace deguv {

Parameters::Parameters(std::string name, const Compute& compute, std::optional<uint64_t> seed)
    : name_(std::move(name)), compute_(compute) {
  if (seed) {
    generator_ =
        at::detail::createCPUGenerator(DeriveSeed(*seed, Stream::kWeights, Checksum(name_)));
  }
}

Tensor Parameters::Add(const std::string& name, const Tensor& initial) {
  names_.push_back(name);
  return tensors_.emplace_back(initial.clone().requires_grad_());
}

Tensor Parameters::Orthogonal(at::IntArrayRef shape, double gain) {
  if (!generator_) return at::zeros(shape);
  const Tensor normal = at::randn(shape, generator_).view({-1, shape.back()});
  const bool tall = normal.size(0) >= normal.size(1);
  const auto [q, r] = at::linalg_qr(tall ? normal : normal.t());
  const Tensor uniform = q * r.diagonal().sign() * gain;  // QR alone favours some signs.
  return (tall ? uniform : uniform.t()).reshape(shape);
}

Tensor Parameters::Normal(at::IntArrayRef shape, double deviation) {
  return generator_ ? at::randn(shape, generator_) * deviation : at::zeros(shape);
}

Tensor Parameters::Uniform(at::IntArrayRef shape, double low, double high) {
  return generator_ ? at::empty(shape).uniform_(low, high, generator_) : at::zeros(shape);
}

Parameters Parameters::Only(std::string_view prefix) const {
  Parameters part(name_, compute_, std::nullopt);
  int64_t start = 0;
  int64_t size = 0;
  for (size_t i = 0; i < names_.size(); ++i) {
    if (names_[i].starts_with(prefix)) {
      part.names_.push_back(names_[i]);
      size += part.tensors_.emplace_back(tensors_[i]).numel();
    } else if (size == 0) {
      start += tensors_[i].numel();
    }
  }
  part.flat_ = flat_.narrow(0, start, size);
  return part;
}

void Parameters::Seal() {
  if (flat_.defined()) return;
  int64_t size = 0;
  for (const Tensor& tensor : tensors_) size += tensor.numel();
  flat_ = at::empty({size}, compute_.floats());
  const std::vector<Tensor> parts = Split(flat_);
  for (size_t i = 0; i < parts.size(); ++i)
    tensors_[i].set_data(parts[i].copy_(tensors_[i].detach()));
}

NamedTensors Parameters::Name(const Tensor& buffer, const std::string& prefix) const {
  NamedTensors named;
  const std::vector<Tensor> parts = Split(buffer);
  for (size_t i = 0; i < parts.size(); ++i)
    named[absl::StrCat(prefix, name_, ".", names_[i])] = parts[i];
  return named;
}

std::vector<Tensor> Parameters::Split(const Tensor& buffer) const {
  std::vector<Tensor> parts;
  int64_t start = 0;
  for (const Tensor& tensor : tensors_) {
    parts.push_back(buffer.narrow(0, start, tensor.numel()).view(tensor.sizes()));
    start += tensor.numel();
  }
  return parts;
}

}  // namespace deguv
