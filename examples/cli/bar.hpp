#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

namespace cli {

/// A horizontal bar `width` columns wide, filled to the fraction `share` in steps of an eighth of a column.
inline std::string bar(double share, int width) {
  static constexpr std::array eighths{" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
  const long filled = std::lround(share * width * 8);
  std::string text;
  for (long column = 0; column < width; ++column) text += eighths[std::clamp(filled - 8 * column, 0L, 8L)];
  return text;
}

}  // namespace cli
