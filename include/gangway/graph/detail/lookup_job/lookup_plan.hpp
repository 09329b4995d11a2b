#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/lookup_job/id_translator.hpp>
#include <gangway/graph/lookup_file_options.hpp>

namespace gangway::detail {

/// Splits an ID file into numbered work items, whose answers are concatenated in order. The items depend on the file
/// alone, so any member may take any of them, in a group of any size.
class lookup_plan {
 public:
  /// `ids` is the regular file that holds `options.ids`.
  lookup_plan(const std::filesystem::path& ids, const lookup_file_options& options,
              std::vector<dataset::node_type> types);

  const id_translator& translator() const { return translator_; }
  std::size_t items() const { return items_; }
  std::uint64_t bytes() const { return list_.bytes(); }

  /// The IDs of one item, as global ones if they are original. Throws if one does not exist.
  std::vector<std::int64_t> read(std::size_t item) const { return translator_.read(list_, {item, items_}); }

 private:
  id_translator translator_;
  list_file list_;
  std::size_t items_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/lookup_job/lookup_plan.ipp>
#endif
