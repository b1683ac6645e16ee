#include "media/label.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/ascii.h"

namespace deguv {
namespace {

constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz-_";
// An octal digit for each row of three pixels, from the top.
constexpr std::array kGlyphs = {025755, 065656, 034443, 065556, 074647, 074644, 034553,
                                055755, 072227, 011152, 055655, 044447, 057755, 065555,
                                025552, 065644, 025563, 065655, 034216, 072222, 055557,
                                055552, 055775, 055255, 055222, 071247, 000700, 000007};

}  // namespace

Image Label(std::string_view text) {
  Image image(4 * static_cast<int>(text.size()), 5);
  std::ranges::fill(image.rgb, 255);
  for (int i = 0; std::cmp_less(i, text.size()); ++i) {
    const size_t letter = kLetters.find(absl::ascii_tolower(text[i]));
    for (int dot = 0; dot < 15 && letter != std::string_view::npos; ++dot) {
      if ((kGlyphs[letter] >> (14 - dot) & 1) != 0)
        std::fill_n(image.At(4 * i + dot % 3, dot / 3), 3, 0);
    }
  }
  return image;
}

}  // namespace deguv
