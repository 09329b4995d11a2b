#pragma once

#include <gangway/graph/detail/formats/npy_array.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::string npy_header_for(const std::vector<std::int64_t>& shape) {
  constexpr char length = 118;  // The values then start at a multiple of 64.
  const auto dictionary =
      fmt::format("{{'descr': '<i4', 'fortran_order': False, 'shape': ({},)}}", fmt::join(shape, ", "));
  return fmt::format("{0}\x01{1}{2}{1}{3:{4}}\n", npy_magic, '\0', length, dictionary, length - 1);
}

GANGWAY_INLINE npy_array::npy_array(input_file file) : file_{std::move(file)} {
  if (file_.size() == 0) return;
  const std::string header = read_header();
  read_type(value_of(header, "descr"));
  in_fortran_order_ = value_of(header, "fortran_order").starts_with("True");
  read_shape(value_of(header, "shape"));
}

GANGWAY_INLINE void npy_array::read(std::uint64_t first, std::span<std::int64_t> values) const {
  if (width_ == 1) read_as<std::uint8_t>(first, values);
  if (width_ == 2) read_as<std::uint16_t>(first, values);
  if (width_ == 4) read_as<std::uint32_t>(first, values);
  if (width_ == 8) read_as<std::uint64_t>(first, values);
}

GANGWAY_INLINE std::string npy_array::format_value(std::int64_t value) const {
  return signed_ ? fmt::to_string(value) : fmt::to_string(static_cast<std::uint64_t>(value));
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
  const auto has = [&](std::size_t at, std::string_view any) { return any.find(type[at]) != std::string_view::npos; };
  if (type.size() != 3 || !has(0, "<>|=") || !has(1, "iu") || !has(2, "1248")) {
    reject(fmt::format("the array holds {}, but IDs are integers: save it with .astype(\"int64\")", excerpt(type)));
  }
  big_endian_ = type[0] == '>';
  signed_ = type[1] == 'i';
  width_ = type[2] - '0';
}

GANGWAY_INLINE void npy_array::read_shape(std::string_view value) {
  const auto text = value.substr(0, value.find(')') + 1);
  shape_.clear();
  std::uint64_t bytes = width_;
  for (const auto word : words_of(text, "(), L")) {  // Python 2 wrote 3L.
    const auto size = parse_integer<std::uint64_t>(word);
    if (!size) reject(fmt::format("the .npy header has an invalid shape: {}", excerpt(text)));
    if (__builtin_mul_overflow(bytes, shape_.emplace_back(*size), &bytes)) bytes = UINT64_MAX;
  }
  if (bytes == file_.size() - data_) return;
  reject(fmt::format("the header declares {} values of {} bytes, but {} bytes follow", excerpt(text), width_,
                     file_.size() - data_));
}

}  // namespace gangway::detail
