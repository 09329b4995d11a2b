#pragma once

#include <string>

#include <gangway/graph/detail/dispatch/dgl_graph_file.hpp>
#include <gangway/graph/detail/dispatch/dgl_tensor_file.hpp>

namespace gangway::detail {

inline constexpr std::string_view dgl_false{"\0", 1};

/// The graph of the types: one node with a loop, as a CSR matrix.
inline void put_dgl_metagraph(file_layout& file) {
  constexpr std::uint64_t immutable_graph = 0xDD3C5FFE20046ABF, csr_matrix = 0xDD6CD31205DFF127;
  file.put_words({immutable_graph, csr_matrix, 1, 1});
  put_dgl_array_header(file, element_type::int64, {2});
  file.put_words({0, 1});
  for (int array = 0; array < 2; ++array) {  // The columns, and the edge numbers.
    put_dgl_array_header(file, element_type::int64, {1});
    file.put_words({0});
  }
  file.put(dgl_false);
}

inline dgl_graph_file::fields put_dgl_fields(file_layout& file, std::string_view inner_name, std::int64_t rows) {
  const auto field = [&](std::string_view name, element_type type) {
    put_dgl_string(file, name);
    return put_dgl_array(file, type, {rows});
  };
  file.put_words({1, 3});  // One type, with three fields.
  return {field("_ID", element_type::int64), field("_TYPE", element_type::int32),
          field(inner_name, element_type::uint8)};
}

GANGWAY_INLINE dgl_graph_file::dgl_graph_file(const std::filesystem::path& path, std::int64_t node_count,
                                              std::int64_t edge_count)
    : layout{path} {
  constexpr std::uint64_t graph_file = 0xDD2E4FF046B4A13F, heterograph = 0xDD589FBE35224ABF;
  constexpr std::uint64_t unit_graph = 0xDD2E60F0F6B4A127, coo_matrix = 0xDD61FFD305DFF127;
  constexpr std::uint64_t version = 2, of_heterographs = 2, header_bytes = 4096, graph_offset = header_bytes + 16;
  constexpr std::uint64_t stores_coo = 0x100000001, allows_all_forms = 0x100000007;
  const auto node_total = static_cast<std::uint64_t>(node_count);

  layout.put_words({graph_file, version, of_heterographs, 1});
  layout.put(std::string(header_bytes - layout.size(), '\0'));
  layout.put_words({graph_offset, 0, heterograph});  // The 0 is the number of labels.
  put_dgl_metagraph(layout);
  layout.put_words({1, unit_graph, stores_coo, allows_all_forms});
  put_dgl_metagraph(layout);
  layout.put_words({coo_matrix, node_total, node_total});
  sources = put_dgl_array(layout, element_type::int64, {edge_count});
  destinations = put_dgl_array(layout, element_type::int64, {edge_count});
  put_dgl_array_header(layout, element_type::int64, {0});  // No edge numbers: they are the positions.
  layout.put(dgl_false).put(dgl_false);                    // Sorted neither by row nor by column.
  layout.put_words({1, node_total});
  nodes = put_dgl_fields(layout, "inner_node", node_count);
  edges = put_dgl_fields(layout, "inner_edge", edge_count);
  for (const char* type_name : {"_N", "_E"}) put_dgl_string(layout.put_words({1}), type_name);
  layout.put_words({16, 1, graph_offset, 16});  // The list of the graphs' offsets, with its length on both sides.
}

}  // namespace gangway::detail
