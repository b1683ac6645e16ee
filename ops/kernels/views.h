// The encoder's clean and augmented input, and the mask's gradient. An item is one picture.
#pragma once

#include "ops/kernels/recolour.h"

namespace deguv::kernels {

// A sample's uniform draws. A colour matrix takes its nine entries from kBrightness on.
enum ViewDraw : uint8_t { kOverlay, kKind, kOrder, kBrightness, kSaturation, kHue, kContrast };
inline constexpr int kViewDraws = kBrightness + 9;

struct Views {
  template <typename T>
  [[nodiscard]] DEGUV_PORTABLE Rgb Load(const T* pictures, int64_t picture, int i) const {
    const T* at = pictures + picture * 3 * pixels;
    return {static_cast<float>(at[i]), static_cast<float>(at[pixels + i]),
            static_cast<float>(at[2 * pixels + i])};
  }
  [[nodiscard]] DEGUV_PORTABLE Rgb Colour(int64_t item, int i) const {
    return Load(colour, item, i) * (1.0F / 255);
  }
  [[nodiscard]] DEGUV_PORTABLE Rgb Masked(Rgb x, int64_t item, int i) const {
    return (x + colour_offset) * mask[item * pixels + i];
  }

  // The strong augmentation is: `before`, a change of contrast about the picture's mean, a clamp,
  // `after`, and the overlay. Calls use(before, contrast, after) with the sample's stages.
  DEGUV_PORTABLE void WithStages(int64_t item, const auto& use) const {
    const float* draw = draws + item / stack * kViewDraws;
    if (!recolours) {
      use(Unchanged(), 1.0F, Unchanged());
      return;
    }
    if (draw[kKind] < matrix_share) {
      const auto row = [&](int first) {
        return Rgb{draw[first], draw[first + 1], draw[first + 2]} * 2 + -1.0F;
      };
      use(ColourMatrix{row(kBrightness), row(kBrightness + 3), row(kBrightness + 6)}, 1.0F,
          Unchanged());
      return;
    }
    const auto factor = [&](int index) { return 0.4F + 1.2F * draw[index]; };
    const HsvJitter jitter{.brightness = factor(kBrightness),
                           .saturation = factor(kSaturation),
                           .turn = (2 * draw[kHue] - 1) * (255.0F / 360)};
    if (draws[kOrder] < 0.5F) {  // The first sample's coin serves the whole batch.
      use(Unchanged(), factor(kContrast), jitter);
    } else {
      use(jitter, factor(kContrast), Unchanged());
    }
  }

  // What the change of contrast adds to each pixel, after scaling it.
  [[nodiscard]] DEGUV_PORTABLE Rgb ContrastShift(auto team, float contrast,
                                                 const auto& pixel) const {
    if (contrast == 1) return {};
    return team.Sum(pixels, pixel) * ((1 - contrast) / static_cast<float>(pixels));
  }

  // Calls use(i, augmented source(i)) for each pixel.
  DEGUV_PORTABLE void Augment(int64_t item, auto team, const auto& source, const auto& use) const {
    const auto overlay = static_cast<int64_t>(draws[item / stack * kViewDraws + kOverlay] *
                                              static_cast<float>(overlay_count));
    WithStages(item, [&](auto before, float contrast, auto after) {
      const Rgb shift = ContrastShift(team, contrast, [&](int i) { return before(source(i)); });
      team.For(pixels, [&](int i) {
        const Rgb recoloured = after(UnitClamp()(before(source(i)) * contrast + shift));
        use(i, recoloured * (1 - overlay_weight) +
                   Load(overlays, overlay, i) * (overlay_weight / 255));
      });
    });
  }

  const uint8_t* colour;
  const float* mask;
  const float* draws;  // Null for the clean view alone.
  const uint8_t* overlays;
  int64_t first_augmented;  // Where the augmented views begin; at 0 there are no clean ones.
  int64_t overlay_count;
  int stack, pixels;
  bool mask_first, recolours;
  float colour_offset, input_offset, overlay_weight, matrix_share;
};

struct MakeViews : Views {
  DEGUV_PORTABLE void Store(Rgb x, int64_t picture, int i) const {
    float* at = views + picture * 3 * pixels;
    at[i] = x.r + input_offset;
    at[pixels + i] = x.g + input_offset;
    at[2 * pixels + i] = x.b + input_offset;
  }

  DEGUV_PORTABLE void Run(int64_t item, auto team) const {
    const auto plain = [&](int i) { return Colour(item, i); };
    const auto masked = [&](int i) { return Masked(plain(i), item, i); };
    if (first_augmented > 0) team.For(pixels, [&](int i) { Store(masked(i), item, i); });
    if (draws == nullptr) return;
    if (mask_first) {
      Augment(item, team, masked, [&](int i, Rgb x) { Store(x, first_augmented + item, i); });
    } else {
      Augment(item, team, plain,
              [&](int i, Rgb x) { Store(Masked(x, item, i), first_augmented + item, i); });
    }
  }

  float* views;
};

struct PullViews : Views {
  DEGUV_PORTABLE void Run(int64_t item, auto team) const {
    float* total = mask_gradient + item * pixels;
    const auto plain = [&](int i) { return Colour(item, i); };
    const auto above = [&](int i) { return Load(view_gradient, first_augmented + item, i); };
    team.For(pixels, [&](int i) {
      total[i] =
          first_augmented > 0 ? Dot(plain(i) + colour_offset, Load(view_gradient, item, i)) : 0;
    });
    if (draws == nullptr) return;
    if (!mask_first) {
      Augment(item, team, plain,
              [&](int i, Rgb x) { total[i] += Dot(x + colour_offset, above(i)); });
      return;
    }
    WithStages(item, [&](auto before, float contrast, auto after) {
      const auto masked = [&](int i) { return Masked(plain(i), item, i); };
      const Rgb shift = ContrastShift(team, contrast, [&](int i) { return before(masked(i)); });
      const auto at_contrast = [&](int i) {
        const Rgb x = before(masked(i)) * contrast + shift;
        return UnitClamp::Pull(x, after.Pull(UnitClamp()(x), above(i) * (1 - overlay_weight)));
      };
      // A change of contrast is its own transpose.
      const Rgb spread = ContrastShift(team, contrast, at_contrast);
      team.For(pixels, [&](int i) {
        total[i] += Dot(plain(i) + colour_offset,
                        before.Pull(masked(i), at_contrast(i) * contrast + spread));
      });
    });
  }

  const float* view_gradient;
  float* mask_gradient;
};

}  // namespace deguv::kernels
