#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/formats/list_file.hpp>
#include <gangway/graph/lookup_file_options.hpp>
#include <gangway/graph/original_ids.hpp>
#include <gangway/lookup/id_map.hpp>

namespace gangway::detail {

/// Translates between the IDs that a user has and global IDs, at both ends of a lookup. It loads only the original IDs
/// that `options` needs.
class id_translator {
 public:
  id_translator(std::vector<dataset::node_type> types, const lookup_file_options& options);

  const id_map& global_ids() const { return global_ids_; }

  /// How to read the list of IDs.
  list_format format() const;

  /// The global IDs of one split of the list. Throws if an ID does not exist.
  std::vector<std::int64_t> read(const list_file& list, even_split part) const;

  /// A line for each ID: its original ID, after its type's number if there are several types.
  std::string original_lines(std::span<const std::int64_t> global) const;

 private:
  std::size_t type_named(const std::string& name) const;

  /// Typed IDs, with `original_ids::unknown` for those that do not exist.
  std::vector<std::int64_t> read_originals(const list_file& list, even_split part) const;

  [[noreturn]] void reject_unknown(const list_file& list) const;

  std::vector<dataset::node_type> types_;
  id_map global_ids_;
  std::optional<bool> header_;
  std::optional<std::size_t> listed_type_;  ///< Set if the list holds original IDs.
  std::vector<std::optional<original_ids>> originals_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/lookup_job/id_translator.ipp>
#endif
