#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/import/dataset_editor.hpp>
#include <gangway/graph/detail/import/imported_rows.hpp>

namespace gangway::detail {

/// How the IDs in the imported files become the typed IDs of one node type. A type that has nodes already goes on as it
/// began: with its IDs kept, or renumbered, as integers or as strings.
class node_numbering {
 public:
  /// What the first file says of the IDs.
  struct file_traits {
    bool positions = false;  ///< They count from 0, so they are kept unless the user says otherwise.
    bool strings = false;
    std::optional<std::int64_t> declared_count;
  };

  /// `editor` and `options` must outlive it.
  node_numbering(dataset_editor& editor, std::string_view type, const import_options& options, file_traits file);

  std::size_t type() const { return type_; }
  bool renumbers() const { return renumbers_; }
  bool was_empty() const { return known_.count == 0; }

  /// The type as it was before the import.
  const dataset::node_type& known() const { return known_; }

  /// `role` starts the name of the IDs in messages, as in "source ".
  id_source source_at(std::size_t index, std::string_view role) const;

  /// Replaces the IDs by typed IDs, and adds the new nodes to the dataset. If `why_no_new_nodes` is not empty, a new
  /// node is an error, and that text ends its message. `source` names the files.
  void apply(std::span<id_column* const> columns, std::string_view source, std::string why_no_new_nodes = "");

 private:
  void keep(std::span<id_column* const> columns, std::string_view source, std::string_view why_no_new_nodes);

  dataset_editor& editor_;
  const import_options& options_;
  std::size_t type_;
  dataset::node_type known_;
  std::optional<std::int64_t> count_;  ///< Of a type that keeps its IDs, if that is known before they are read.
  bool renumbers_ = false;
  bool strings_ = false;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/import/node_numbering.ipp>
#endif
