// Files that several members fill at once. Each byte has one right value and a known place, so work that is repeated
// after a failure, even by a worker that was given up for lost, does no harm.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/dispatch/large_buffer.hpp>
#include <gangway/graph/detail/io/input_file.hpp>

namespace gangway::detail {

/// Rows of one size, at a known place in an existing file.
struct file_array {
  std::filesystem::path file;
  std::uint64_t offset = 0;
  std::size_t row_bytes = 0;
  bool is_output = true;  ///< If so it must reach the disk in the end, and that starts right after each large write.

  void write(std::int64_t first_row, std::string_view bytes) const;
};

/// Describes a file from front to back, as fixed bytes and room for arrays.
class file_layout {
 public:
  explicit file_layout(std::filesystem::path file, bool is_output = true)
      : file_{std::move(file)}, is_output_{is_output} {}

  std::uint64_t size() const { return size_; }

  file_layout& put(std::string_view bytes);

  /// Each as 8 bytes, little-endian.
  file_layout& put_words(std::initializer_list<std::uint64_t> words);

  file_array reserve(std::int64_t rows, std::size_t row_bytes);

  /// Creates the file at its full size, with its folder, and writes the fixed bytes. What the arrays hold stays.
  void create() const;

 private:
  std::filesystem::path file_;
  bool is_output_;
  std::uint64_t size_ = 0;
  std::vector<std::pair<std::uint64_t, std::string>> fixed_;  ///< With their offsets.
};

/// Writes computed values to arrays of integers of 1, 4 or 8 bytes.
class integer_writer {
 public:
  /// Row `first_row + i` becomes `value_at(i)`. The calls come in order.
  template <class ValueAt>
  void write(const file_array& to, std::int64_t first_row, std::size_t count, ValueAt value_at) {
    for (std::size_t done = 0; done < count; done += block_rows) {
      const std::size_t end = std::min(count, done + block_rows);
      const auto bytes = buffer_.first(block_rows * sizeof(std::uint64_t)).first((end - done) * to.row_bytes);
      if (to.row_bytes == 8) fill<std::uint64_t>(bytes.data(), done, end, value_at);
      if (to.row_bytes == 4) fill<std::uint32_t>(bytes.data(), done, end, value_at);
      if (to.row_bytes == 1) fill<std::uint8_t>(bytes.data(), done, end, value_at);
      to.write(first_row + static_cast<std::int64_t>(done), {bytes.data(), bytes.size()});
    }
  }

 private:
  static constexpr std::size_t block_rows = 1 << 16;

  template <class Stored, class ValueAt>
  static void fill(char* out, std::size_t begin, std::size_t end, ValueAt value_at) {
    for (std::size_t at = begin; at < end; ++at, out += sizeof(Stored)) {
      const auto value = static_cast<Stored>(value_at(at));
      std::memcpy(out, &value, sizeof value);
    }
  }

  large_buffer<char> buffer_;
};

/// Reads an array of unsigned integers of 4 or 8 bytes.
class integer_reader {
 public:
  explicit integer_reader(const file_array& array)
      : file_{array.file}, offset_{array.offset}, width_{array.row_bytes} {}

  void read(std::int64_t first_row, std::span<std::uint64_t> values) const;

  /// The rows as they are stored.
  void read_bytes(std::int64_t first_row, std::span<char> bytes) const;

  /// The first row of `[0, rows)` whose value is at least `value`, or `rows`. The values must ascend.
  std::int64_t lower_bound(std::int64_t rows, std::uint64_t value) const;

  /// Calls `visit(first_row, values)` for consecutive blocks that cover `[begin, end)`. It may change the values.
  template <class Visit>
  void for_each_block(std::int64_t begin, std::int64_t end, Visit visit) const {
    std::vector<std::uint64_t> block(std::min(end - begin, block_rows));
    for (; begin < end; begin += block_rows) {
      const auto values = std::span{block}.first(std::min(end - begin, block_rows));
      read(begin, values);
      visit(begin, values);
    }
  }

 private:
  static constexpr std::int64_t block_rows = 1 << 15;

  input_file file_;
  std::uint64_t offset_;
  std::size_t width_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/dispatch/file_array.ipp>
#endif
