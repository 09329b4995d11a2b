#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/dataset.hpp>

namespace gangway {

/// Translates between the IDs in the files that were imported and the typed IDs of one node type. If the type was not
/// renumbered, the two are the same. Otherwise it holds 8 to 16 bytes for each node in memory, and any strings.
class original_ids {
 public:
  /// What `to_typed` gives for an ID that no node has.
  static constexpr std::int64_t unknown = -1;

  explicit original_ids(const dataset::node_type& type);

  /// `typed` must be as long as `ids`. Either overload takes both kinds: an integer is the same as its decimal text.
  void to_typed(std::span<const std::int64_t> ids, std::span<std::int64_t> typed) const;
  void to_typed(std::span<const std::string_view> ids, std::span<std::int64_t> typed) const;

  /// Appends the original ID of a node to `text`.
  void append_original(std::int64_t typed, std::string& text) const;

 private:
  std::string_view string_of(std::int64_t typed) const;
  std::int64_t node_at(std::int64_t rank) const { return order_.empty() ? rank : order_[rank]; }
  std::int64_t find(std::int64_t id) const;
  std::int64_t find(std::string_view id) const;
  void sort(const dataset::node_type& type);

  std::int64_t count_;
  bool renumbered_;
  bool strings_;
  std::vector<std::int64_t> values_;  ///< For each node its ID, or where its string ends in `text_`.
  std::string text_;
  std::vector<std::int64_t> order_;  ///< The nodes by ascending ID. Empty if that is their own order.
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/original_ids.ipp>
#endif
