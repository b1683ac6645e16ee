// Statistics over runs.
#pragma once

#include <optional>
#include <span>
#include <vector>

namespace deguv {

double Mean(std::span<const double> values);
// Of the mean, from the sample's own variance; NaN for a single value.
double StandardError(std::span<const double> values);

struct WelchTest {
  double t, degrees_of_freedom, p;  // Two-sided.
};

// Absent unless each side has two values, and one of them some spread.
std::optional<WelchTest> Welch(std::span<const double> a, std::span<const double> b);

// The mean without the lowest and the highest quarter, each rounded down.
double InterquartileMean(std::vector<double> values);

struct Interval {
  double low, high;
};

// The 95% percentile interval of that over all tasks' runs, drawing each task's runs again with
// replacement (Agarwal et al., 2021). The draws are seeded.
Interval BootstrapInterquartileMean(const std::vector<std::vector<double>>& by_task);

}  // namespace deguv
