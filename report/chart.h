// Learning curves.
#pragma once

#include <span>

#include "report/runs.h"

namespace deguv {

struct CurvePoint {
  double frames, minutes, mean, error;
};

// The mean of a column over the runs that have reached each number of frames.
std::vector<CurvePoint> MeanCurve(std::span<const Run* const> runs, Table Run::* table,
                                  const std::string& column);

// An SVG element. Curve number i takes its colour from the class "c" + i % kColours, and is dashed
// from kColours on.
inline constexpr int kColours = 12;
std::string Chart(const std::string& title, const std::vector<std::vector<CurvePoint>>& curves,
                  bool by_minutes);

}  // namespace deguv
