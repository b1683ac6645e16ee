#include "report/statistics.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unsupported/Eigen/SpecialFunctions>

#include "common/random.h"

namespace deguv {

double Mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / values.size();
}

double StandardError(std::span<const double> values) {
  const double mean = Mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / (values.size() - 1.0) / values.size());
}

std::optional<WelchTest> Welch(std::span<const double> a, std::span<const double> b) {
  const double of_a = std::pow(StandardError(a), 2);
  const double of_b = std::pow(StandardError(b), 2);
  if (std::isnan(of_a + of_b) || of_a + of_b == 0) return std::nullopt;
  const double t = (Mean(a) - Mean(b)) / std::sqrt(of_a + of_b);
  const double degrees =
      std::pow(of_a + of_b, 2) / (of_a * of_a / (a.size() - 1) + of_b * of_b / (b.size() - 1));
  return WelchTest{t, degrees,
                   Eigen::numext::betainc(degrees / 2, 0.5, degrees / (degrees + t * t))};
}

double InterquartileMean(std::vector<double> values) {
  std::ranges::sort(values);
  const size_t quarter = values.size() / 4;
  return Mean(std::span(values).subspan(quarter, values.size() - 2 * quarter));
}

Interval BootstrapInterquartileMean(const std::vector<std::vector<double>>& by_task) {
  constexpr int kDraws = 20'001;
  Random random(0);
  std::vector<double> means(kDraws);
  for (double& mean : means) {
    std::vector<double> drawn;
    for (std::span<const double> runs : by_task) {
      for (size_t i = 0; i < runs.size(); ++i)
        drawn.push_back(runs[random.Below(static_cast<int>(runs.size()))]);
    }
    mean = InterquartileMean(std::move(drawn));
  }
  std::ranges::sort(means);
  return {means[kDraws / 40], means[kDraws - 1 - kDraws / 40]};
}

}  // namespace deguv
