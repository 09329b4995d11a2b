#pragma once

#include <gangway/graph/detail/dispatch/dgl_tensor_file.hpp>
#include <gangway/graph/detail/formats/dgl_magic.hpp>

namespace gangway::detail {

GANGWAY_INLINE void put_dgl_string(file_layout& file, std::string_view text) {
  file.put_words({text.size()}).put(text);
}

GANGWAY_INLINE std::size_t put_dgl_array_header(file_layout& file, element_type type,
                                                const std::vector<std::int64_t>& shape) {
  constexpr std::uint64_t on_cpu_0 = 1, one_lane = 1;
  const char letter = numpy_descr(type)[1];
  const std::uint64_t kind = letter == 'i' ? 0 : letter == 'f' ? 2 : 1;
  const std::uint64_t bits = 8 * size_of(type);
  file.put_words({dgl_array_magic, 0, on_cpu_0, shape.size() | kind << 32 | bits << 40 | one_lane << 48});
  std::size_t row_bytes = size_of(type);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    file.put_words({static_cast<std::uint64_t>(shape[axis])});
    if (axis > 0) row_bytes *= shape[axis];
  }
  file.put_words({shape[0] * row_bytes});
  return row_bytes;
}

GANGWAY_INLINE file_array put_dgl_array(file_layout& file, element_type type, const std::vector<std::int64_t>& shape) {
  return file.reserve(shape[0], put_dgl_array_header(file, type, shape));
}

GANGWAY_INLINE file_layout dgl_tensor_file(const std::filesystem::path& path, std::size_t count) {
  file_layout file{path};
  file.put_words({dgl_tensor_file_magic, count, count});  // The file's own count, and then that of its list.
  return file;
}

}  // namespace gangway::detail
