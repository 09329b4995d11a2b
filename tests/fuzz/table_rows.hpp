#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <gangway/core/detail/os/shared_memory.hpp>
#include <gangway/graph/detail/io/input_file.hpp>

#include "target.hpp"

namespace fuzz {

/// A table's numbers, row after row.
using cells = std::vector<std::int64_t>;

/// Puts `bytes` in a file, and calls `read(file, split, visit)` for each of its `splits`.
template <class Read>
outcome<cells> read_table(std::string_view bytes, std::uint64_t splits, Read read) {
  const gangway::detail::shared_memory file{"table", bytes};
  const auto found = attempt([&] {
    cells all;
    const auto keep = [&](auto first, auto... others) {
      for (std::size_t row = 0; row < first.size(); ++row) all.insert(all.end(), {first[row], others[row]...});
    };
    for (std::uint64_t index = 0; index < splits; ++index) {
      read(gangway::detail::input_file{file.path(), "table"}, gangway::detail::even_split{index, splits}, keep);
    }
    return all;
  });
  require(found.value || found.refusal.starts_with("table:"), "a refusal names the file");
  return found;
}

}  // namespace fuzz
