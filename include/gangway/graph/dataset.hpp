#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace gangway {

/// A graph in DGL's chunked format, as its `metadata.json` describes it. See `read_dataset`.
struct dataset {
  enum class edge_format : std::uint8_t { csv, numpy, parquet };

  struct node_type {
    std::string name;
    std::int64_t count = 0;
    std::filesystem::path sizes;  ///< A `.npy` file with the cost of sending each node. The default is 1.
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
  };

  std::filesystem::path metadata;
  std::string name;
  std::vector<node_type> node_types;  ///< In the order of their global IDs.
  std::vector<edge_type> edge_types;
  bool undirected = false;  ///< Each edge stands for both directions. This affects only halos.

  std::int64_t nodes() const { return total(node_types); }
  std::int64_t edges() const { return total(edge_types); }

 private:
  template <class Type>
  static std::int64_t total(const std::vector<Type>& types) {
    std::int64_t sum = 0;
    for (const Type& type : types) sum += type.count;
    return sum;
  }
};

}  // namespace gangway
