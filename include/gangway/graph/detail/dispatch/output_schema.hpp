// The types and features of a dispatch's output.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/element_type.hpp>

namespace gangway::detail {

struct output_feature {
  const dataset::feature* source;
  element_type type;
  std::vector<std::int64_t> row_shape;
  std::size_t row_bytes;

  std::vector<std::int64_t> shape(std::int64_t rows) const;
};

/// A node type or an edge type.
struct output_type {
  std::string name;
  std::int64_t stored_rows = 0;  ///< In the dataset, and so in each feature.
  std::vector<output_feature> features;

  // The rest is for edges.
  std::size_t source = 0;
  std::size_t destination = 0;
  std::size_t stored_type = 0;  ///< The dataset's type that they come from.
  bool reversed = false;        ///< Each stored edge is turned around.
  bool mirrored = false;        ///< Each stored edge but a loop is followed by its reverse.
};

struct output_schema {
  /// Opens every feature, so that a bad one is reported before the work starts. `graph` must outlive the schema.
  explicit output_schema(const dataset& graph);

  std::vector<output_type> node_types;
  /// The dataset's. If it is undirected, the reverse of each that joins two different node types follows them.
  std::vector<output_type> edge_types;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/dispatch/output_schema.ipp>
#endif
