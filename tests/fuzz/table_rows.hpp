#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <gangway/core/detail/os/memory_file.hpp>
#include <gangway/graph/detail/io/input_file.hpp>

#include "target.hpp"

namespace fuzz {

/// A table's numbers, row after row.
using cells = std::vector<std::int64_t>;

/// Has `read(file, piece, visit)` read a file of these bytes in so many pieces.
template <class Read>
outcome<cells> read_table(std::string_view bytes, std::uint64_t pieces, Read read) {
  const gangway::detail::memory_file file{"table", bytes};
  const auto found = attempt([&] {
    cells all;
    const auto keep = [&](auto first, auto... others) {
      for (std::size_t row = 0; row < first.size(); ++row) all.insert(all.end(), {first[row], others[row]...});
    };
    for (std::uint64_t index = 0; index < pieces; ++index) {
      read(gangway::detail::input_file{file.path(), "table"}, gangway::detail::piece{index, pieces}, keep);
    }
    return all;
  });
  require(found.value || found.refusal.starts_with("table:"), "a refusal names the file");
  return found;
}

}  // namespace fuzz
