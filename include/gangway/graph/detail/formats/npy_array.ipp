#pragma once

#include <algorithm>
#include <array>
#include <cstring>

#include <fmt/ranges.h>

#include <gangway/core/detail/text.hpp>
#include <gangway/graph/detail/formats/npy_array.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::string npy_header_for(const std::vector<std::int64_t>& shape, element_type type) {
  const auto dictionary = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({},)}}", numpy_descr(type),
                                      fmt::join(shape, ", "));
  // The values start at a multiple of 64.
  const std::size_t length = std::max<std::size_t>(128, (dictionary.size() + 11 + 63) / 64 * 64) - 10;
  return fmt::format("{}\x01{}{}{}{:{}}\n", npy_magic, '\0', static_cast<char>(length % 256),
                     static_cast<char>(length / 256), dictionary, length - 1);
}

GANGWAY_INLINE bool is_npy(const input_file& file) {
  std::array<char, npy_magic.size()> head;
  return file.read(0, head) == npy_magic;
}

GANGWAY_INLINE npy_array::npy_array(input_file file) : file_{std::move(file)} {
  if (file_.size() == 0) return;
  const std::string header = read_header();
  read_type(value_of(header, "descr"));
  in_fortran_order_ = value_of(header, "fortran_order").starts_with("True");
  read_shape(value_of(header, "shape"));
}

GANGWAY_INLINE void npy_array::transpose() {
  std::swap(shape_[0], shape_[1]);
  values_per_row_ = shape_[1];
  in_fortran_order_ = !in_fortran_order_;
}

GANGWAY_INLINE void npy_array::require_integers(std::string_view what) const {
  if (is_integer(type_)) return;
  reject(fmt::format("the array holds {}, but {} are integers: save it with .astype(\"int64\")", name_of(type_), what));
}

GANGWAY_INLINE void npy_array::read_stored(std::uint64_t first, std::span<char> bytes) const {
  const std::size_t width = size_of(type_);
  file_.read(data_ + first * width, bytes);
  for (std::size_t at = 0; big_endian_ && at < bytes.size(); at += width)
    std::ranges::reverse(bytes.subspan(at, width));
}

template <class Stored>
void npy_array::read_as(std::uint64_t first, std::span<std::int64_t> values) const {
  std::array<Stored, 4096> block;
  for (std::size_t done = 0; done < values.size(); done += block.size()) {
    const std::size_t count = std::min(block.size(), values.size() - done);
    read_stored(first + done, {reinterpret_cast<char*>(block.data()), count * sizeof(Stored)});
    std::copy_n(block.begin(), count, &values[done]);
  }
}

GANGWAY_INLINE void npy_array::read(std::uint64_t first, std::span<std::int64_t> values) const {
  using enum element_type;
  if (type_ == int8) return read_as<std::int8_t>(first, values);
  if (type_ == uint8) return read_as<std::uint8_t>(first, values);
  if (type_ == int16) return read_as<std::int16_t>(first, values);
  if (type_ == uint16) return read_as<std::uint16_t>(first, values);
  if (type_ == int32) return read_as<std::int32_t>(first, values);
  if (type_ == uint32) return read_as<std::uint32_t>(first, values);
  require_integers("IDs");
  read_stored(first, {reinterpret_cast<char*>(values.data()), values.size_bytes()});
}

GANGWAY_INLINE void npy_array::read_rows(std::uint64_t first, std::span<char> bytes) const {
  if (!in_fortran_order_ || values_per_row_ == 1) return read_stored(first * values_per_row_, bytes);
  const std::size_t width = size_of(type_);
  const std::size_t row_bytes = values_per_row_ * width;
  std::vector<char> column(bytes.size() / values_per_row_);
  for (std::uint64_t stored = 0; stored < values_per_row_; ++stored) {
    // Fortran order counts through the first axis fastest, and C order through the last.
    std::uint64_t place = 0;
    for (std::uint64_t axis = 1, rest = stored; axis < shape_.size(); rest /= shape_[axis++]) {
      place = place * shape_[axis] + rest % shape_[axis];
    }
    read_stored(stored * shape_.front() + first, column);
    for (std::size_t row = 0; row * width < column.size(); ++row) {
      std::memcpy(&bytes[row * row_bytes + place * width], &column[row * width], width);
    }
  }
}

GANGWAY_INLINE std::string npy_array::format_value(std::int64_t value) const {
  return type_ == element_type::uint64 ? fmt::to_string(static_cast<std::uint64_t>(value)) : fmt::to_string(value);
}

GANGWAY_INLINE void npy_array::reject_shape(std::string_view need) const {
  const auto sizes = fmt::format("({}{})", fmt::join(shape_, ", "), shape_.size() == 1 ? "," : "");
  reject(fmt::format("the array has the shape {}, but {}", excerpt(sizes), need));
}

GANGWAY_INLINE std::string npy_array::read_header() {
  std::array<char, 12> buffer{};
  const auto prefix = file_.read(0, buffer);
  if (prefix.size() < buffer.size() || !prefix.starts_with(npy_magic)) reject("not a NumPy .npy file");
  const int version = static_cast<unsigned char>(prefix[6]);
  if (version < 1 || version > 3) reject(fmt::format(".npy version {} is not supported", version));
  const std::size_t length_bytes = version == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, &prefix[8], length_bytes);
  data_ = 8 + length_bytes + length;
  if (length > 65535 || data_ > file_.size()) reject("the .npy header is truncated or too long");
  std::string header(length, ' ');
  file_.read(data_ - length, header);
  return header;
}

GANGWAY_INLINE std::string_view npy_array::value_of(std::string_view header, std::string_view key) const {
  const auto colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) reject(fmt::format("the .npy header lacks '{}'", key));
  return trim(header.substr(colon + 1));
}

GANGWAY_INLINE void npy_array::read_type(std::string_view value) {
  const auto words = words_of(value, "'\"");
  const auto type = words.empty() ? value : words[0];
  const auto known = std::ranges::find_if(all_element_names, [&](const element_names& names) {
    return type.find_first_of("<>|=") == 0 && type.substr(1) == names.descr.substr(1);
  });
  if (known == all_element_names.end()) {
    reject(
        fmt::format("the array holds {}, which is not a plain number. Save strings as text or Parquet", excerpt(type)));
  }
  type_ = static_cast<element_type>(known - all_element_names.begin());
  big_endian_ = type[0] == '>';
}

GANGWAY_INLINE void npy_array::read_shape(std::string_view value) {
  const auto text = value.substr(0, value.find(')') + 1);
  shape_.clear();
  std::uint64_t bytes = size_of(type_);
  for (const auto word : words_of(text, "(), L")) {  // Python 2 wrote 3L.
    const auto size = parse_integer<std::uint64_t>(word);
    if (!size) reject(fmt::format("the .npy header has an invalid shape: {}", excerpt(text)));
    if (__builtin_mul_overflow(bytes, shape_.emplace_back(*size), &bytes)) bytes = UINT64_MAX;
    if (shape_.size() > 1 && __builtin_mul_overflow(values_per_row_, *size, &values_per_row_)) values_per_row_ = 0;
  }
  if (bytes == file_.size() - data_) return;
  reject(fmt::format("the header declares {} values of {} bytes, but {} bytes follow", excerpt(text), size_of(type_),
                     file_.size() - data_));
}

}  // namespace gangway::detail
