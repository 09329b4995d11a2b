#pragma once

#include <gangway/graph/detail/formats/text/records.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::string without_quotes(std::string_view cell) {
  std::string content;
  for (std::size_t at = 1; at + 1 < cell.size(); ++at) {
    content += cell[at];
    if (cell[at] == '"' && cell[at + 1] == '"') ++at;
  }
  return content;
}

}  // namespace gangway::detail
