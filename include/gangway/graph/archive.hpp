#pragma once

// Include this in any one file of a program, and link gangway::archive: graph files may then be compressed.

#include <gangway/graph/detail/io/archive_reader.hpp>

namespace gangway::detail {

inline const bool archive_reader_registered = [] {
  unpack_one_layer = [](const input_file& file, const std::filesystem::path& scratch, const file_visitor& visit) {
    archive_reader{file}.for_each_file(scratch, visit);
  };
  return true;
}();

}  // namespace gangway::detail
