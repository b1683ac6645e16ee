#include "sim/dmc/palettes.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "absl/strings/match.h"
#include "common/cache.h"
#include "sim/effects/effect.h"

namespace deguv::dmc {
namespace {

constexpr int kPalettes = 100;
constexpr int64_t kLargestFile = 4 << 20;
const std::map<std::string_view, Eigen::Vector3f Palette::*> kKeys = {
    {"grid_rgb1", &Palette::dark_floor},
    {"grid_rgb2", &Palette::light_floor},
    {"self_rgb", &Palette::body},
    {"skybox_rgb", &Palette::sky}};

// The strings that Python pickles of protocol 2 put on the stack, in order. All else is skipped.
std::vector<std::string_view> StringsIn(std::string_view pickles) {
  const auto take = [&](size_t bytes) {
    const std::string_view taken = pickles.substr(0, bytes);
    pickles.remove_prefix(taken.size());
    return taken;
  };
  const auto number = [&](size_t bytes) {
    uint32_t value = 0;
    std::ranges::copy(take(bytes), reinterpret_cast<char*>(&value));
    return value;
  };
  std::vector<std::string_view> strings;
  std::map<uint32_t, std::string_view> memo;
  for (char before = 0; !pickles.empty();) {
    const char code = take(1)[0];
    if (code == 'X') strings.push_back(take(number(4)));
    if (code == 'q' || code == 'r')
      memo[number(code == 'q' ? 1 : 4)] = before == 'X' ? strings.back() : "";
    if (code == 'h' || code == 'j') strings.push_back(memo[number(code == 'h' ? 1 : 4)]);
    if (code == 'c') take(pickles.find('\n', pickles.find('\n') + 1) + 1);  // A class's name.
    if (code == '\x8a') take(number(1));                                    // Numbers of each size.
    take(code == 'K' || code == '\x80' ? 1
         : code == 'M'                 ? 2
         : code == 'J'                 ? 4
         : code == 'G'                 ? 8
                                       : 0);
    before = code;
  }
  return strings;
}

// NumPy's three doubles, whose bytes are pickled as the code points of a UTF-8 string.
std::optional<Eigen::Vector3f> AsColour(std::string_view text) {
  std::string bytes;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool wide = (text[i] & 0x80) != 0 && i + 1 < text.size();
    bytes += static_cast<char>(wide ? (text[i] & 3) << 6 | (text[i + 1] & 0x3f) : text[i]);
    i += wide ? 1 : 0;
  }
  std::array<double, 3> rgb{};
  if (bytes.size() != sizeof(rgb)) return {};
  std::memcpy(rgb.data(), bytes.data(), sizeof(rgb));
  if (!std::ranges::all_of(rgb, [](double value) { return value >= 0 && value <= 1; })) return {};
  return Eigen::Vector3f(rgb[0], rgb[1], rgb[2]);
}

absl::StatusOr<std::vector<Palette>> Read(const Path& folder, const std::string& mode) {
  ASSIGN_OR_RETURN(const auto files, FindFiles(folder, std::array<std::string_view, 1>{".pt"}));
  const auto file = std::ranges::find_if(
      files, [&](const Path& path) { return absl::EqualsIgnoreCase(path.stem().string(), mode); });
  if (file == files.end()) return Invalid(folder.string(), " has no ", mode, ".pt");
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(*file, kLargestFile));
  std::map<std::string_view, std::vector<Eigen::Vector3f>> colours;
  std::string_view key;
  for (const std::string_view text : StringsIn(bytes)) {
    if (kKeys.contains(text)) key = text;
    if (const auto colour = AsColour(text)) colours[key].push_back(*colour);
  }
  std::vector<Palette> palettes(colours["self_rgb"].size());
  for (const auto& [name, member] : kKeys) {
    if (palettes.size() < kPalettes || colours[name].size() != palettes.size())
      return Invalid(file->string(), " is not DMC-GB's list of a hundred sets of colours");
    for (size_t i = 0; i < palettes.size(); ++i) palettes[i].*member = colours[name][i];
  }
  return palettes;
}

}  // namespace

Palette UsualPalette() {
  return {{0.1, 0.2, 0.3}, {0.2, 0.3, 0.4}, {0.7, 0.5, 0.3}, {0.4, 0.6, 0.8}};
}

std::vector<Palette> DrawPalettes(bool hard, Appearances appearances) {
  Random random(DeriveSeed(static_cast<uint64_t>(appearances), Stream::kPalette, hard ? 1 : 0));
  const auto vary = [&](Eigen::Vector3f& colour, float most) {
    colour = (colour + (hard ? 0.2F : 0.1F) * NormalVector(random)).cwiseMax(0).cwiseMin(most);
  };
  std::vector<Palette> palettes(kPalettes, UsualPalette());
  for (Palette& palette : palettes) {
    vary(palette.dark_floor, 0.9);
    palette.light_floor = palette.dark_floor.array() + 0.1F;
    vary(palette.body, 1);
    vary(palette.sky, 1);
  }
  return palettes;
}

absl::StatusOr<std::vector<Palette>> ReadPalettes(const Path& folder, const std::string& mode) {
  static Cache<std::vector<Palette>> known;
  ASSIGN_OR_RETURN(const auto* palettes,
                   known.Get(folder / mode, [&] { return Read(folder, mode); }));
  return *palettes;
}

}  // namespace deguv::dmc
