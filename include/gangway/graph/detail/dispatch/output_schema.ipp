#pragma once

#include <algorithm>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/graph/detail/dispatch/output_schema.hpp>
#include <gangway/graph/feature_reader.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::vector<std::int64_t> output_feature::shape(std::int64_t rows) const {
  std::vector<std::int64_t> sizes = row_shape;
  sizes.insert(sizes.begin(), rows);
  return sizes;
}

inline output_type output_type_of(const std::string& name, std::int64_t rows,
                                  const std::vector<dataset::feature>& features) {
  output_type type{name, rows};
  for (const auto& feature : features) {
    // DGL splits its keys at the slash, and the other format names a file after each feature.
    if (feature.name.find_first_of(std::string_view{"/\0", 2}) != std::string::npos) {
      fail(errc::bad_input, "the feature {} of {} needs a name without '/'", excerpt(feature.name), name);
    }
    const feature_reader reader{feature, rows};
    type.features.push_back({&feature, reader.type(), reader.row_shape(), reader.row_bytes()});
  }
  return type;
}

inline output_type reverse_of(output_type edges, const dataset& graph) {
  const std::string& source = graph.node_types[edges.source].name;
  const std::string& destination = graph.node_types[edges.destination].name;
  const auto relation =
      edges.name.substr(source.size() + 1, edges.name.size() - source.size() - destination.size() - 2);
  const auto name = fmt::format("{}:rev_{}:{}", destination, relation, source);
  if (std::ranges::count(graph.edge_types, name, &dataset::edge_type::name) > 0) {
    fail(errc::bad_input, "{} is undirected, so the reverse of {} would be {}, but it has that type already",
         graph.metadata.string(), edges.name, name);
  }
  edges.name = name;
  edges.reversed = true;
  std::swap(edges.source, edges.destination);
  return edges;
}

GANGWAY_INLINE output_schema::output_schema(const dataset& graph) {
  for (const auto& nodes : graph.node_types)
    node_types.push_back(output_type_of(nodes.name, nodes.count, nodes.features));
  for (const auto& edges : graph.edge_types) {
    output_type& type = edge_types.emplace_back(output_type_of(edges.name, edges.count, edges.features));
    type.source = edges.source;
    type.destination = edges.destination;
    type.stored_type = edge_types.size() - 1;
    type.mirrored = graph.undirected && edges.source == edges.destination;
  }
  for (std::size_t type = 0; graph.undirected && type < graph.edge_types.size(); ++type) {
    if (!edge_types[type].mirrored) edge_types.push_back(reverse_of(edge_types[type], graph));
  }
}

}  // namespace gangway::detail
