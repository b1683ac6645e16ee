// Changes of one pixel's colour, from and to [0, 1]. Each has a Pull, which takes a gradient of
// its result at `x` back to a gradient of `x`.
#pragma once

#include "ops/kernels/portable.h"

namespace deguv::kernels {

struct Unchanged {
  DEGUV_PORTABLE Rgb operator()(Rgb x) const { return x; }
  DEGUV_PORTABLE static Rgb Pull(Rgb /*x*/, Rgb gradient) { return gradient; }
};

struct UnitClamp {
  DEGUV_PORTABLE Rgb operator()(Rgb x) const {
    return {Clamp(x.r, 0.0F, 1.0F), Clamp(x.g, 0.0F, 1.0F), Clamp(x.b, 0.0F, 1.0F)};
  }
  DEGUV_PORTABLE static Rgb Pull(Rgb x, Rgb gradient) {
    const Rgb y = UnitClamp()(x);
    return {x.r == y.r ? gradient.r : 0, x.g == y.g ? gradient.g : 0, x.b == y.b ? gradient.b : 0};
  }
};

// Mixes the channels about mid-grey. The caller clamps.
struct ColourMatrix {
  DEGUV_PORTABLE Rgb operator()(Rgb x) const {
    const Rgb centred = x + -0.5F;
    return Rgb{Dot(red, centred), Dot(green, centred), Dot(blue, centred)} + 0.5F;
  }
  [[nodiscard]] DEGUV_PORTABLE Rgb Pull(Rgb /*x*/, Rgb gradient) const {
    return red * gradient.r + green * gradient.g + blue * gradient.b;
  }

  Rgb red, green, blue;
};

// Scales value and saturation, and turns the hue.
struct HsvJitter {
  // Divisors stop here. Masking makes pixels black, where hue and saturation have no slope.
  static constexpr float kLeast = 1e-6;

  struct Parts {
    float value, saturation, per_value, per_chroma;
    float lean;                      // The hue, in sixths of a turn from the largest channel's own.
    Rgb largest, smallest, leaning;  // The slopes of the maximum, the minimum and lean's numerator.
    Rgb sector;                      // Where the new hue lies for each channel, from 0 to 6.
  };

  DEGUV_PORTABLE static float Drop(float sector) {
    return Clamp(Min(sector, 4 - sector), 0.0F, 1.0F);
  }
  DEGUV_PORTABLE static float DropSlope(float sector) {
    return (sector < 1 ? 1.0F : 0.0F) - (std::abs(sector - 3.5F) < 0.5F ? 1.0F : 0.0F);
  }
  // Marks the channel that holds `value`; on a tie, the last.
  DEGUV_PORTABLE static Rgb Holder(Rgb x, float value) {
    const float blue = x.b == value ? 1.0F : 0.0F;
    const float green = x.g == value ? 1 - blue : 0.0F;
    return {1 - blue - green, green, blue};
  }

  [[nodiscard]] DEGUV_PORTABLE Parts Split(Rgb x) const {
    const float value = Max(x.r, Max(x.g, x.b));
    const float least = Min(x.r, Min(x.g, x.b));
    const float per_value = 1 / Max(value, kLeast);
    const float per_chroma = 1 / Max(value - least, kLeast);
    const Rgb top = Holder(x, value);
    const Rgb leaning = {top.b - top.g, top.r - top.b, top.g - top.r};
    const float lean = Dot(leaning, x) * per_chroma;
    const float hue = lean + 2 * top.g + 4 * top.b + 6 * turn;
    const auto sector = [&](float start) {
      return start + hue - 6 * std::floor((start + hue) * (1.0F / 6));
    };
    return {value,
            (value - least) * per_value,
            per_value,
            per_chroma,
            lean,
            top,
            Holder(x, least),
            leaning,
            {sector(5), sector(3), sector(1)}};
  }

  DEGUV_PORTABLE Rgb operator()(Rgb x) const {
    const Parts p = Split(x);
    const float value = Min(p.value * brightness, 1.0F);
    const float chroma = value * Min(p.saturation * saturation, 1.0F);
    return Rgb{Drop(p.sector.r), Drop(p.sector.g), Drop(p.sector.b)} * -chroma + value;
  }

  [[nodiscard]] DEGUV_PORTABLE Rgb Pull(Rgb x, Rgb gradient) const {
    const Parts p = Split(x);
    const float value = Min(p.value * brightness, 1.0F);
    const float vivid = Min(p.saturation * saturation, 1.0F);
    const float dropped = Dot(gradient, {Drop(p.sector.r), Drop(p.sector.g), Drop(p.sector.b)});
    const float sloped =
        Dot(gradient, {DropSlope(p.sector.r), DropSlope(p.sector.g), DropSlope(p.sector.b)});
    const float by_value =
        (gradient.r + gradient.g + gradient.b - vivid * dropped) * (value < 1 ? brightness : 0.0F);
    const float by_saturation = -value * dropped * (vivid < 1 ? saturation : 0.0F) * p.per_value;
    const float by_lean = -value * vivid * sloped * p.per_chroma;
    const float by_chroma = by_saturation - by_lean * p.lean;
    return p.largest * (by_value - by_saturation * p.saturation + by_chroma) +
           p.smallest * -by_chroma + p.leaning * by_lean;
  }

  float brightness, saturation;
  float turn;  // In whole turns.
};

}  // namespace deguv::kernels
