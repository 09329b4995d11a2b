// DGL's serialization of strings, arrays and files of named tensors. It is little-endian, and nothing is aligned.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/dispatch/file_array.hpp>
#include <gangway/graph/element_type.hpp>

namespace gangway::detail {

/// DGL has no unsigned type but uint8, which it also uses for bool.
constexpr bool dgl_supports(element_type type) {
  return type != element_type::uint16 && type != element_type::uint32 && type != element_type::uint64;
}

void put_dgl_string(file_layout& file, std::string_view text);

/// The part of an array before its values. Returns the bytes of one row.
std::size_t put_dgl_array_header(file_layout& file, element_type type, const std::vector<std::int64_t>& shape);

/// An array whose values are written later.
file_array put_dgl_array(file_layout& file, element_type type, const std::vector<std::int64_t>& shape);

/// The start of a file that then holds `count` times a string and an array.
file_layout dgl_tensor_file(const std::filesystem::path& path, std::size_t count);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/dispatch/dgl_tensor_file.ipp>
#endif
