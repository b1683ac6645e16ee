#include "report/chart.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "absl/strings/str_format.h"
#include "report/formats.h"
#include "report/statistics.h"

namespace deguv {
namespace {

constexpr size_t kMostPoints = 100;
constexpr double kLeft = 44, kRight = 306, kTop = 26, kBottom = 184;

using Series = std::map<double, double>;

// After a crash a run makes some rows again, and the later ones count.
Series SeriesOf(const Table& table, const std::string& x, const std::string& y) {
  Series series;
  for (const Scalars& row : table.rows) {
    if (row.contains(x) && row.contains(y) && std::isfinite(row.at(x) + row.at(y)))
      series[row.at(x)] = row.at(y);
  }
  return series;
}

// NaN outside the series.
double Interpolate(const Series& series, double x) {
  const auto after = series.lower_bound(x);
  if (after != series.end() && after->first == x) return after->second;
  if (after == series.end() || after == series.begin()) return NAN;
  const auto& [from, value] = *std::prev(after);
  return std::lerp(value, after->second, (x - from) / (after->first - from));
}

// Takes in zero, and ends at round numbers.
class Axis {
 public:
  void Include(double value) {
    low_ = std::min(low_, value);
    high_ = std::max(high_, value);
  }

  std::vector<double> Ticks() {
    const double rough = (high_ > low_ ? high_ - low_ : 1) / 5;
    const double decade = std::pow(10, std::floor(std::log10(rough)));
    const double step = decade * (rough <= decade       ? 1
                                  : rough <= 2 * decade ? 2
                                  : rough <= 5 * decade ? 5
                                                        : 10);
    std::vector<double> ticks = {step * std::floor(low_ / step)};
    while (ticks.size() < 2 || ticks.back() < high_ - 1e-9 * step)
      ticks.push_back(step * std::round(ticks.back() / step + 1));
    std::tie(low_, high_) = std::pair(ticks.front(), ticks.back());
    return ticks;
  }

  [[nodiscard]] double Place(double value, double from, double to) const {
    return std::lerp(from, to, (value - low_) / (high_ - low_));
  }

 private:
  double low_ = 0, high_ = 0;
};

std::string Label(double value) {
  if (std::abs(value) >= 1e6) return absl::StrFormat("%gM", value / 1e6);
  return std::abs(value) >= 1e4 ? absl::StrFormat("%gk", value / 1e3)
                                : absl::StrFormat("%g", value);
}

}  // namespace

std::vector<CurvePoint> MeanCurve(std::span<const Run* const> runs, Table Run::* table,
                                  const std::string& column) {
  std::vector<std::pair<Series, Series>> values_and_clocks;
  std::set<double> places;
  for (const Run* run : runs) {
    auto& [values, clock] = values_and_clocks.emplace_back(
        SeriesOf(run->*table, "frames", column), SeriesOf(run->training, "frames", "seconds"));
    clock[0] = 0;
    for (const double frames : std::views::keys(values)) places.insert(frames);
  }
  std::vector<CurvePoint> curve;
  const size_t stride = places.size() / kMostPoints + 1;
  for (size_t left = places.size(); const double frames : places) {
    if (--left % stride != 0) continue;
    std::vector<double> values;
    std::vector<double> seconds;
    for (const auto& [series, clock] : values_and_clocks) {
      const double value = Interpolate(series, frames);
      if (std::isnan(value)) continue;
      values.push_back(value);
      seconds.push_back(Interpolate(clock, std::min(frames, clock.rbegin()->first)));
    }
    curve.push_back(
        {frames, Mean(seconds) / 60, Mean(values), values.size() > 1 ? StandardError(values) : 0});
  }
  return curve;
}

std::string Chart(const std::string& title, const std::vector<std::vector<CurvePoint>>& curves,
                  bool by_minutes) {
  const auto along = by_minutes ? &CurvePoint::minutes : &CurvePoint::frames;
  Axis x;
  Axis y;
  for (const CurvePoint& point : std::views::join(curves)) {
    x.Include(point.*along);
    for (const int side : {-1, 1}) y.Include(point.mean + side * point.error);
  }
  std::string svg = absl::StrFormat(
      R"(<svg viewBox="0 0 320 218" role="img"><text class="title" x="%g" y="15">%s</text><text class="x" x="%g" y="214">%s</text>)",
      kLeft, EscapeHtml(title), (kLeft + kRight) / 2,
      by_minutes ? "minutes of training" : "frames");
  for (const double tick : x.Ticks())
    absl::StrAppendFormat(&svg, R"(<text class="x" x="%.1f" y="199">%s</text>)",
                          x.Place(tick, kLeft, kRight), Label(tick));
  for (const double tick : y.Ticks()) {
    const double at = y.Place(tick, kBottom, kTop);
    absl::StrAppendFormat(
        &svg, R"(<path class="grid" d="M%g %.1fH%g"/><text class="y" x="%g" y="%.1f">%s</text>)",
        kLeft, at, kRight, kLeft - 5, at + 4, Label(tick));
  }
  for (size_t i = 0; i < curves.size(); ++i) {
    if (curves[i].empty()) continue;
    const auto trace = [&](auto points, int side) {
      std::string text;
      for (const CurvePoint& point : points)
        absl::StrAppendFormat(&text, "%.1f,%.1f ", x.Place(point.*along, kLeft, kRight),
                              y.Place(point.mean + side * point.error, kBottom, kTop));
      return text;
    };
    const std::span curve(curves[i]);
    // The last point twice, so that a lone one shows.
    absl::StrAppendFormat(
        &svg, R"(<g class="c%d%s"><polygon points="%s%s"/><polyline points="%s%s"/></g>)",
        i % kColours, i < kColours ? "" : " dashed", trace(curve, 1),
        trace(std::views::reverse(curve), -1), trace(curve, 0), trace(curve.last(1), 0));
  }
  return svg + "</svg>";
}

}  // namespace deguv
