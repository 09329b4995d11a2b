#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/formats/text/csv_table.hpp>
#include <gangway/graph/lookup_file_options.hpp>

namespace gangway::detail {

/// Splits an ID file into numbered work items, whose answers are concatenated in order. The items depend on the file
/// alone, so any member may take any of them, in a group of any size.
class lookup_plan {
 public:
  /// `ids` is the regular file that holds `options.ids`. Valid IDs are below `id_count`.
  lookup_plan(const std::filesystem::path& ids, const lookup_file_options& options, std::int64_t id_count);

  void warn_of_title(const lookup_file_options& options) const;

  std::size_t items() const { return items_; }
  std::uint64_t bytes() const { return table_.file().size(); }

  /// The IDs of one item. Throws if one is out of range.
  std::vector<std::int64_t> read(std::size_t item) const;

 private:
  csv_table<1> table_;
  std::size_t items_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/lookup_job/lookup_plan.ipp>
#endif
