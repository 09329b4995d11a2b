#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/formats/column.hpp>
#include <gangway/graph/detail/formats/npy_array.hpp>
#include <gangway/graph/detail/formats/text/csv_table.hpp>

namespace gangway::detail {

struct list_format {
  column values;
  /// Whether the first line is a header. By default it is one if it is a name such as `id`, and other words are
  /// refused.
  std::optional<bool> header;
  bool text = false;     ///< The values are strings, for `read_text`.
  bool counted = false;  ///< The caller checks the number of rows, so any name may be the header.
  bool ignore_after_space = false;
};

/// A file with one value in each row, such as IDs or partitions: text or `.npy`, compressed or not.
class list_file {
 public:
  list_file(input_file file, list_format format);

  /// The size after decompression.
  std::uint64_t bytes() const { return file().size(); }

  const input_file& file() const { return array_ ? array_->file() : lines_->file(); }

  /// Passes the values of one split to `visit` in batches, as a `span<const T>`.
  template <class T = std::int64_t, class Visit>
  void read(even_split part, Visit&& visit) const {
    if (lines_) return lines_->read<T>(part, visit);
    std::array<std::int64_t, 4096> wide;
    std::array<T, wide.size()> values;
    for (auto first = part.begin_in(array_->size()), end = part.end_in(array_->size()); first < end;) {
      const std::size_t count = std::min<std::uint64_t>(wide.size(), end - first);
      read_block(first, {wide.data(), count});
      for (std::size_t at = 0; at < count; ++at) values[at] = static_cast<T>(wide[at]);
      visit(std::span<const T>{values.data(), count});
      first += count;
    }
  }

  /// Passes each value of one split to `visit` as text, without quotes. `#` starts no comment, since an ID may.
  void read_text(even_split part, const std::function<void(std::string_view)>& visit) const;

  /// Where a row is, counted from 0, or the last row if there are fewer. For errors only.
  std::string location_of_row(std::int64_t row) const;

 private:
  void read_block(std::uint64_t first, std::span<std::int64_t> values) const;

  void open_text(input_file file);

  list_format format_;
  std::optional<npy_array> array_;
  std::optional<csv_table<1>> lines_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/formats/list_file.ipp>
#endif
