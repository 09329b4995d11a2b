#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/io/input_file.hpp>

namespace gangway::detail {

using file_visitor = std::function<void(input_file)>;

/// Whether a file is compressed with gzip, bzip2, xz or zstd, or is a zip or tar archive.
bool is_packed(const input_file& file);

/// Whether a file in a folder or an archive is a note of the program that wrote it, such as Spark's `_SUCCESS`.
bool is_hidden_file(const std::filesystem::path& relative);

/// Calls `visit` with `file` itself or, if it is packed, with a temporary copy of each file in it. The copies are made
/// in `scratch`, or in TMPDIR if that is empty.
void for_each_unpacked(input_file file, const std::filesystem::path& scratch, const file_visitor& visit);

/// The same where exactly one file is needed.
input_file unpacked(input_file file);

/// Takes off one layer of packing. Null unless the program includes graph/archive.hpp, which sets it before `main`.
inline void (*unpack_one_layer)(const input_file&, const std::filesystem::path& scratch, const file_visitor&) = nullptr;

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/io/unpack.ipp>
#endif
