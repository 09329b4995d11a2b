// Looks up a file of IDs in a partition book, in one process.
#pragma once

#include <filesystem>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/lookup_file_options.hpp>
#include <gangway/lookup/partition_book.hpp>

namespace gangway::detail {

/// Whether the list or the output has IDs other than the book's own.
inline bool needs_stored_ids(const lookup_file_options& options) {
  return options.numbering || options.field == lookup_field::global || options.field == lookup_field::original;
}

/// `config` is the book's file, and may be empty unless stored IDs are needed.
void look_up_in_book(const partition_map& book, const std::filesystem::path& config, bool edges,
                     const lookup_file_options& options);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/lookup_job/book_lookup.ipp>
#endif
