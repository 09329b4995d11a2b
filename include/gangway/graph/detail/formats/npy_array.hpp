#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/ranges.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/graph/detail/io/input_file.hpp>

namespace gangway::detail {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// The header of a `.npy` file of 32-bit integers.
std::string npy_header_for(const std::vector<std::int64_t>& shape);

/// A NumPy `.npy` file of integers, of any width and byte order. An empty file has the shape (0,).
class npy_array {
 public:
  explicit npy_array(input_file file);

  const std::string& name() const { return file_.name(); }
  const std::vector<std::uint64_t>& shape() const { return shape_; }
  bool in_fortran_order() const { return in_fortran_order_; }
  std::uint64_t size() const { return (file_.size() - data_) / width_; }

  /// Reads values in storage order, starting at index `first`. Unsigned values of 2^63 or more become negative.
  void read(std::uint64_t first, std::span<std::int64_t> values) const;

  /// Formats a value from `read` with the signedness that it has in the file.
  std::string format_value(std::int64_t value) const;

  /// `need` completes the message, for example "edges need (rows, 2)".
  [[noreturn]] void reject_shape(std::string_view need) const;

 private:
  [[noreturn]] void reject(std::string_view reason) const { fail(errc::bad_input, "{}: {}", name(), reason); }

  std::string read_header();

  /// The text after `key` in the header, which is a Python dictionary.
  std::string_view value_of(std::string_view header, std::string_view key) const;

  void read_type(std::string_view value);

  void read_shape(std::string_view value);

  template <class Unsigned>
  void read_as(std::uint64_t first, std::span<std::int64_t> values) const {
    std::array<Unsigned, 4096> block;
    for (std::size_t done = 0; done < values.size(); done += block.size()) {
      const std::size_t count = std::min(block.size(), values.size() - done);
      file_.read(data_ + (first + done) * width_, {reinterpret_cast<char*>(block.data()), count * width_});
      for (std::size_t at = 0; at < count; ++at) {
        Unsigned raw = block[at];
        if (big_endian_) raw = static_cast<Unsigned>(__builtin_bswap64(raw) >> (64 - 8 * sizeof raw));
        const std::int64_t with_sign = static_cast<std::make_signed_t<Unsigned>>(raw);  // NOLINT(*-signed-char-misuse)
        values[done + at] = signed_ ? with_sign : static_cast<std::int64_t>(raw);
      }
    }
  }

  input_file file_;
  std::vector<std::uint64_t> shape_{0};
  std::uint64_t data_ = 0;  ///< The offset of the first value.
  std::size_t width_ = 8;
  bool signed_ = true;
  bool big_endian_ = false;
  bool in_fortran_order_ = false;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/formats/npy_array.ipp>
#endif
