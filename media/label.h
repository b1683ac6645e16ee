// Words on pictures.
#pragma once

#include <string_view>

#include "media/image.h"

namespace deguv {

// Black on white, 4 pixels to a letter and 5 high. Only letters, '-' and '_' show.
Image Label(std::string_view text);

}  // namespace deguv
