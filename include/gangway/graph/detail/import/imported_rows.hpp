#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/formats/column.hpp>
#include <gangway/graph/detail/formats/table.hpp>
#include <gangway/graph/detail/import/id_column.hpp>
#include <gangway/graph/import_options.hpp>

namespace gangway::detail {

/// The values of a feature in a temporary file, in the order of their rows.
struct feature_values {
  std::string name;
  element_type type;
  std::vector<std::int64_t> row_shape;
  id_column values;  ///< For class names, their strings until they are numbered.
  std::optional<temp_file> class_names;

  std::size_t row_bytes() const;
};

/// Where a table has IDs, and which are valid.
struct id_source {
  std::size_t index;
  column valid;  ///< Of integers.
  bool strings = false;
  bool only_names = false;
  std::int64_t first = 0;  ///< The ID that becomes 0.
};

/// All that an import takes from its files, in temporary files. So the files are read once, and one at a time.
class imported_rows {
 public:
  /// `weight_name` is the feature that `options.weight_column` becomes. `options` must outlive it.
  imported_rows(std::filesystem::path scratch, std::size_t id_columns, const import_options& options,
                std::string_view weight_name);

  std::vector<id_column> ids;
  std::vector<feature_values> features;
  std::uint64_t count = 0;

  /// Asks for a feature beyond those of the options, before the first table.
  void want(feature_import feature) { wanted_.push_back(std::move(feature)); }

  /// Adds a feature whose values the caller appends.
  feature_values& add_feature(std::string_view name, element_type type, std::vector<std::int64_t> row_shape);

  /// Reads a table to its end, and returns its number of rows. `inspect` sees each batch, with the IDs first.
  std::uint64_t append(table& source, std::span<const id_source> id_sources, const rows_visitor& inspect = {});

  /// Call it after the last table.
  void number_classes();

  /// The options' fill value, which must fit the feature.
  std::optional<number> fill_for(const std::string& name, element_type type) const;

 private:
  table_field field_for(const table& source, std::size_t feature, bool has_ids);
  void append_ids(const table& source, const id_source& from, const std::string& bytes, std::uint64_t first_row,
                  id_column& to);

  std::filesystem::path scratch_;
  const import_options& options_;
  std::vector<feature_import> wanted_;
  std::vector<std::int64_t> shifted_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/import/imported_rows.ipp>
#endif
