#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include <fmt/format.h>

namespace cli {

/// Formats rows as left-aligned columns under a row of headings.
class table_printer {
 public:
  template <class... Headings>
  explicit table_printer(const Headings&... headings) : widths_(sizeof...(headings)) {
    add(headings...);
  }

  template <class... Cells>
  void add(const Cells&... cells) {
    const auto& row = rows_.emplace_back(std::vector<std::string>{fmt::to_string(cells)...});
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths_.at(column) = std::max(widths_.at(column), row[column].size());
    }
  }

  std::string text() const {
    std::string lines;
    for (const auto& row : rows_) {
      for (std::size_t column = 0; column + 1 < row.size(); ++column) {
        lines += fmt::format("{:{}}  ", row[column], widths_[column]);
      }
      lines += row.back() + '\n';
    }
    return lines;
  }

 private:
  std::vector<std::size_t> widths_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace cli
