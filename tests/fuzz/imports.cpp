// Fuzzes whole imports: Matrix Market, SNAP, METIS, arrays, compressed files, and the choice of columns.
#include <gangway/core/detail/os/shared_memory.hpp>
#include <gangway/graph/detail/formats/edge_chunks.hpp>
#include <gangway/graph/detail/formats/npy_array.hpp>
#include <gangway/graph/feature_reader.hpp>
#include <gangway/graph/import.hpp>
#include <gangway/graph/original_ids.hpp>

#if __has_include(<archive.h>)
#include <gangway/graph/archive.hpp>
#endif

#include "support/scratch.hpp"
#include "target.hpp"

namespace {

using fuzz::require;

gangway::import_options import_options_for(std::size_t choice) {
  gangway::import_options options;
  if (choice == 1) options.format = gangway::import_options::file_format::metis;
  if (choice == 2) options.edge_type = "a:to:b";
  if (choice == 3) options.weight_column = "3";
  if (choice == 4) options.features = {{"x", "2-"}};
  if (choice == 5) options.features = {{"y", "2", gangway::feature_import::role::label}};
  if (choice >= 4) options.node_type = "a";
  options.reverse = choice == 2 || choice == 3;
  return options;
}

template <class Type>
void read_features_of(const Type& type) {
  for (const auto& feature : type.features) {
    gangway::feature_reader reader{feature, type.count};
    std::string bytes(reader.row_bytes() * type.count, '\0');
    reader.read(0, bytes);
  }
}

/// Whatever an import accepts, the readers must open. Their errors escape, and so fail the run.
void read_back(const gangway::dataset& graph) {
  for (const auto& nodes : graph.node_types) {
    const gangway::original_ids ids{nodes};
    for (std::int64_t node = 0; node < std::min<std::int64_t>(nodes.count, 100); ++node) {
      std::string text;
      ids.append_original(node, text);
      std::int64_t typed = 0;
      ids.to_typed(std::array{std::string_view{text}}, {&typed, 1});
      require(typed == node, "an original ID leads back to its node");
    }
    read_features_of(nodes);
  }
  for (const auto& edges : graph.edge_types) {
    std::int64_t count = 0;
    for (std::size_t chunk = 0; chunk < edges.chunks.size(); ++chunk) {
      gangway::detail::make_chunk_reader(graph, edges, chunk)->read({}, [&](auto from, auto) { count += from.size(); });
    }
    require(count == edges.count, "the chunks hold the declared edges");
    read_features_of(edges);
  }
}

void check_import(std::string_view input) {
  const auto options = import_options_for(fuzz::take_choice(input) % 6);
  const support::scratch folder;
  const auto file = folder.write("file", input);
  const auto graph = fuzz::attempt([&] { return gangway::import_dataset(file, folder / "set", options); });
  require(graph.value.has_value() == exists(folder / "set"), "a refusal leaves nothing");
  if (graph.value) read_back(*graph.value);
}

fuzz::texts import_seeds() {
  using namespace std::string_literals;
  return fuzz::with_choices(
      6, {"%%MatrixMarket matrix coordinate integer symmetric\n3 3 2\n2 1 5\n3 1 7\n", "2 1 111\n1 1 2 5\n1 1 1 5\n",
          "# Nodes: 3 Edges: 2\n1\t2\n-9\t2\n", "src,dst,w\nana,\"b,o\",1\ncy,ana,2\n", "id,x\n7,0.5\n3,1\n",
          gangway::detail::npy_header_for({2, 3}, gangway::element_type::int8) + "\1\2\3\4\5\6",
          "\x1F\x8B\x08\0\0\0\0\0\0\x03\x01\x04\0\xFB\xFF"s + "1 2\n" + "\x57\xBB\x3B\x5C\x04\0\0\0"s});
}

const fuzz::target imports{"imports", check_import, import_seeds};

}  // namespace
