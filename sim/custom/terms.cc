#include "sim/custom/terms.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_join.h"

namespace deguv::custom {
namespace {

constexpr double kHuge = 1e6;
constexpr double kHeaviest = 1e3;
constexpr size_t kMostReadings = 1024;
const std::vector<std::string> kMeasures = {"distance", "height", "alignment",
                                            "joint",    "sensor", "contact"};

std::vector<Field> Two(const Field& pair) {
  std::vector<Field> items = pair.Items();
  if (items.size() == 2) return items;
  pair.Fail("expected two names");
  return {pair, pair};
}

Geoms Touchable(const mjModel& model, const Field& name) {
  const Geoms geoms = FindGeoms(model, name);
  if (geoms.first == geoms.end) name.Fail(name.Text(), " has no geom that can touch");
  return geoms;
}

// One pair of names, or a list of pairs that must all touch.
Term Contacts(const mjModel& model, const Field& field) {
  std::vector<Field> given = field.Items();
  if (given.empty() || !given[0].is_list()) given = std::vector{field};
  std::vector<std::pair<Geoms, Geoms>> pairs;
  for (const Field& pair : given) {
    const std::vector<Field> names = Two(pair);
    pairs.emplace_back(Touchable(model, names[0]), Touchable(model, names[1]));
  }
  return [pairs](const mjData& data) {
    return std::ranges::all_of(
        pairs, [&](const auto& pair) { return Touch(data, pair.first, pair.second); });
  };
}

Term Reading(const mjModel& model, const Field& term) {
  const auto [start, size] = FindSensor(model, term["sensor"]);
  const int first = start + term["index"].Integer(0, size - 1, 0);
  const int count = term["index"].given() ? 1 : size;
  return [first, count](const mjData& data) {
    return count == 1 ? data.sensordata[first] : mju_norm(data.sensordata + first, count);
  };
}

Term Measure(const mjModel& model, const Field& term) {
  const auto is_given = [&](const std::string& key) { return term[key].given(); };
  if (std::ranges::count_if(kMeasures, is_given) != 1)
    term.Fail("a term needs exactly one of ", absl::StrJoin(kMeasures, ", "));
  if (is_given("index") && !is_given("sensor")) term["index"].Fail("only a sensor takes one");
  if (term.failed()) return {};
  if (is_given("contact")) return Contacts(model, term["contact"]);
  if (is_given("sensor")) return Reading(model, term);
  if (is_given("height"))
    return [place = Place(model, term["height"])](const mjData& data) {
      return place.Position(data).z();
    };
  if (is_given("joint")) {
    const int joint = FindJoint(model, term["joint"]);
    if (term.failed()) return {};
    return [address = model.jnt_qposadr[joint]](const mjData& data) { return data.qpos[address]; };
  }
  const bool distance = is_given("distance");
  const std::vector<Field> names = Two(term[distance ? "distance" : "alignment"]);
  return [distance, a = Place(model, names[0]), b = Place(model, names[1])](const mjData& data) {
    return distance ? (a.Position(data) - b.Position(data)).norm() : a.Axis(data).dot(b.Axis(data));
  };
}

// The measure, turned into how well it keeps its bounds, if it has any.
Term Bounded(const mjModel& model, const Field& term, std::vector<std::string> further_keys) {
  further_keys.insert(further_keys.end(), kMeasures.begin(), kMeasures.end());
  further_keys.insert(further_keys.end(), {"index", "above", "below"});
  term.Allow(further_keys);
  Term measure = Measure(model, term);
  const bool bounded = term["above"].given() || term["below"].given();
  if (!bounded && !term["falloff"].given()) return measure;
  const double low = term["above"].Number(-kHuge, kHuge, bounded ? -INFINITY : 0);
  const double high = term["below"].Number(std::max(low, -kHuge), kHuge, bounded ? INFINITY : 0);
  const double falloff = term["falloff"].Number(1e-6, kHuge, 0);
  return [=](const mjData& data) {
    const double value = measure(data);
    const double excess = std::max({0.0, low - value, value - high});
    return falloff > 0 ? 1 - std::tanh(falloff * excess) : excess == 0 ? 1 : 0;
  };
}

}  // namespace

Term ReadCondition(const mjModel& model, const Field& terms) {
  std::vector<Term> all;
  for (const Field& term : terms.Items()) {
    all.push_back(Bounded(model, term, {}));
    if (!term["contact"].given() && !term["above"].given() && !term["below"].given())
      term.Fail("a condition needs 'above' or 'below'");
  }
  if (all.empty()) return {};
  return [all](const mjData& data) {
    return std::ranges::all_of(all, [&](const Term& term) { return term(data) > 0; });
  };
}

Term ReadReward(const mjModel& model, const Field& terms) {
  struct Weighted {
    Term value, when;
    double weight;
  };
  std::vector<Weighted> all;
  for (const Field& term : terms.Items()) {
    all.push_back({Bounded(model, term, {"falloff", "weight", "when"}),
                   ReadCondition(model, term["when"]),
                   term["weight"].Number(-kHeaviest, kHeaviest, 1)});
  }
  return [all](const mjData& data) {
    double sum = 0;
    for (const auto& [value, when, weight] : all) {
      if (!when || when(data) > 0) sum += weight * value(data);
    }
    return sum;
  };
}

std::vector<Term> ReadProprioception(const mjModel& model, const Field& section) {
  section.Allow({"joints", "positions", "sensors"});
  std::vector<Term> readings;
  for (const Field& name : section["joints"].Items()) {
    const int joint = FindJoint(model, name);
    if (name.failed()) break;
    readings.emplace_back(
        [at = model.jnt_qposadr[joint]](const mjData& data) { return data.qpos[at]; });
    readings.emplace_back(
        [at = model.jnt_dofadr[joint]](const mjData& data) { return data.qvel[at]; });
  }
  for (const Field& name : section["positions"].Items()) {
    const Place place(model, name);
    for (int axis = 0; axis < 3; ++axis)
      readings.emplace_back([=](const mjData& data) { return place.Position(data)[axis]; });
  }
  for (const Field& name : section["sensors"].Items()) {
    const auto [first, count] = FindSensor(model, name);
    for (int at = first; at < first + count && readings.size() <= kMostReadings; ++at)
      readings.emplace_back([at](const mjData& data) { return data.sensordata[at]; });
  }
  if (readings.size() > kMostReadings) section.Fail("more than ", kMostReadings, " numbers");
  return readings;
}

}  // namespace deguv::custom
