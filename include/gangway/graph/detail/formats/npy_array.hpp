#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/io/input_file.hpp>
#include <gangway/graph/element_type.hpp>

namespace gangway::detail {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// The header of a `.npy` file in C order. It has 128 bytes for up to 3 dimensions.
std::string npy_header_for(const std::vector<std::int64_t>& shape, element_type type = element_type::int32);

bool is_npy(const input_file& file);

/// A NumPy `.npy` file of numbers, of any type, byte order and axis order. An empty file has the shape (0,).
class npy_array {
 public:
  explicit npy_array(input_file file);

  const input_file& file() const { return file_; }
  const std::string& name() const { return file_.name(); }
  const std::vector<std::uint64_t>& shape() const { return shape_; }
  element_type type() const { return type_; }
  bool in_fortran_order() const { return in_fortran_order_; }
  std::uint64_t size() const { return (file_.size() - data_) / size_of(type_); }

  /// The product of the sizes after the first.
  std::uint64_t values_per_row() const { return values_per_row_; }

  /// Swaps the axes of a 2-D array.
  void transpose();

  /// Throws unless the values are integers. `what` is what they should be, such as "IDs".
  void require_integers(std::string_view what) const;

  /// Reads integers in storage order, starting at index `first`. Unsigned values of 2^63 or more become negative.
  void read(std::uint64_t first, std::span<std::int64_t> values) const;

  /// Fills `bytes` with whole rows from row `first` on, little-endian and in C order.
  void read_rows(std::uint64_t first, std::span<char> bytes) const;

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

  /// Reads values in storage order, and makes them little-endian.
  void read_stored(std::uint64_t first, std::span<char> bytes) const;

  template <class Stored>
  void read_as(std::uint64_t first, std::span<std::int64_t> values) const;

  input_file file_;
  std::vector<std::uint64_t> shape_{0};
  std::uint64_t values_per_row_ = 1;
  std::uint64_t data_ = 0;  ///< The offset of the first value.
  element_type type_ = element_type::int64;
  bool big_endian_ = false;
  bool in_fortran_order_ = false;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/formats/npy_array.ipp>
#endif
