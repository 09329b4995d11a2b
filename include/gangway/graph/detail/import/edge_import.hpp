#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/formats/npy_table.hpp>
#include <gangway/graph/detail/formats/text/integer_table.hpp>
#include <gangway/graph/detail/import/dataset_writer.hpp>
#include <gangway/graph/detail/import/renumbering.hpp>
#include <gangway/graph/detail/io/limits.hpp>
#include <gangway/graph/import_options.hpp>

// Files that hold nothing but pairs of IDs. Each is read twice: to count, and to write.
namespace gangway::detail {

void warn(const import_options& options, const std::string& text);

void import_edge_list(input_file file, const import_options& options, dataset_writer& draft);

void import_npy(input_file file, const import_options& options, dataset_writer& draft);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/import/edge_import.ipp>
#endif
