#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace gangway {

/// A graph in DGL's chunked format, as its `metadata.json` describes it. See `read_dataset`.
struct dataset {
  enum class edge_format : std::uint8_t { csv, numpy, parquet };

  /// An array with a row for each node or each edge of a type. `feature_reader` reads it.
  struct feature {
    std::string name;
    edge_format format = edge_format::numpy;
    std::vector<std::filesystem::path> chunks;  ///< End to end, they hold the rows in the order of the typed IDs.
    std::string delimiter = ",";                ///< Of csv chunks.
  };

  struct node_type {
    std::string name;
    std::int64_t count = 0;
    std::filesystem::path sizes;    ///< A `.npy` file with the cost of sending each node. The default is 1.
    std::filesystem::path weights;  ///< A `.npy` file with one or more weights for each node. The default is 1.
    std::vector<feature> features;  ///< The sizes and the weights are among them.
    /// A text file whose line i is the user's ID of node i. Empty unless the nodes were renumbered.
    std::filesystem::path original_ids;
    bool string_ids = false;  ///< Whether the original IDs are strings, and not signed 64-bit integers.
  };

  struct edge_type {
    std::string name;             ///< `source:relation:destination`
    std::size_t source = 0;       ///< An index into `node_types`.
    std::size_t destination = 0;  ///< An index into `node_types`.
    std::int64_t count = 0;
    edge_format format = edge_format::csv;
    std::string delimiter = ",";
    std::vector<std::filesystem::path> chunks;
    std::vector<std::int64_t> chunk_counts;      ///< Empty unless the metadata gives them.
    std::vector<std::filesystem::path> weights;  ///< A `.npy` file for each chunk. The default weight is 1.
    std::vector<feature> features;               ///< The weights are among them.
    /// The type in which an import stored these edges reversed, if any. If it is this type, they are its second half.
    std::string reversed_in;
  };

  std::filesystem::path metadata;
  std::string name;
  std::vector<node_type> node_types;  ///< In the order of their global IDs.
  std::vector<edge_type> edge_types;
  bool undirected = false;  ///< Each edge is stored once, and stands for both directions.

  std::int64_t nodes() const { return total(node_types); }
  std::int64_t edges() const { return total(edge_types); }

  /// Whether the user knows the nodes of any type by other IDs than the dataset's.
  bool renumbered() const {
    bool any = false;
    for (const node_type& type : node_types) any = any || !type.original_ids.empty();
    return any;
  }

  /// The metadata, and then every file that it names.
  std::vector<std::filesystem::path> files() const {
    std::vector all{metadata};
    const auto add = [&](const std::vector<std::filesystem::path>& more) {
      all.insert(all.end(), more.begin(), more.end());
    };
    for (const edge_type& type : edge_types) {
      add(type.chunks);
      for (const feature& each : type.features) add(each.chunks);
    }
    for (const node_type& type : node_types) {
      if (!type.original_ids.empty()) all.push_back(type.original_ids);
      for (const feature& each : type.features) add(each.chunks);
    }
    return all;
  }

 private:
  template <class Type>
  static std::int64_t total(const std::vector<Type>& types) {
    std::int64_t sum = 0;
    for (const Type& type : types) sum += type.count;
    return sum;
  }
};

}  // namespace gangway
