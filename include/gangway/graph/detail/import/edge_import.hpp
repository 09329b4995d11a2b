// Imports files that hold only pairs of IDs. Each file is read twice: first to count, then to write.
#pragma once

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/import/dataset_writer.hpp>
#include <gangway/graph/detail/io/input_file.hpp>
#include <gangway/graph/import_options.hpp>

namespace gangway::detail {

void import_edge_list(input_file file, const import_options& options, dataset_writer& writer);

void import_npy(input_file file, const import_options& options, dataset_writer& writer);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/import/edge_import.ipp>
#endif
