// Reads one partition of what `dispatch` wrote in the npy format. The arrays are mapped, and not copied.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/element_type.hpp>
#include <gangway/lookup/partition_book.hpp>

namespace gangway {

/// A feature's rows, in C order.
struct feature_view {
  std::string name;
  element_type type = element_type::float32;
  std::vector<std::int64_t> shape;  ///< The number of rows comes first.
  std::span<const std::byte> bytes;

  /// All values. Throws `errc::invalid_argument` unless T is the feature's type. Read float16 through `bytes`.
  template <class T>
    requires std::is_arithmetic_v<T>
  std::span<const T> values() const {
    require_type(std::is_same_v<T, bool>       ? 'b'
                 : std::is_floating_point_v<T> ? 'f'
                 : std::is_signed_v<T>         ? 'i'
                                               : 'u',
                 sizeof(T));
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }

 private:
  void require_type(char kind, std::size_t size) const;
};

/// One partition's graph, halo and features. The spans are valid while it, or a copy of it, lives. That holds even if
/// another dispatch replaces the folder.
class graph_partition {
 public:
  /// What nodes and edges have in common. Row i is the one with the shuffled ID `first_id + i`.
  struct rows {
    std::string name;
    std::int64_t first_id = 0;
    std::span<const std::int64_t> ids;  ///< The typed ID of each row in the dataset.
    std::vector<feature_view> features;

    /// Throws `errc::out_of_range` if there is none of that name.
    const feature_view& feature(std::string_view feature_name) const;
  };

  /// The type's local numbers are those of the owned nodes, which are its rows, and then those of the halo.
  struct node_type : rows {
    std::span<const std::int64_t> halo;  ///< Shuffled IDs, ascending. `book().nodes` knows their owners.
  };

  /// The edges into owned node v are the entries from `indptr[v]` up to `indptr[v + 1]`.
  struct edge_type : rows {
    std::size_t source = 0;       ///< An index into `node_types()`.
    std::size_t destination = 0;  ///< An index into `node_types()`.
    std::span<const std::int64_t> indptr;
    std::span<const std::int64_t> indices;    ///< For each entry, the local number of its source.
    std::span<const std::int64_t> edge_rows;  ///< For each entry, its row.
  };

  /// Checks the type and size of every array against the config, and reads no more of them than that takes.
  graph_partition(const std::filesystem::path& folder, std::uint32_t partition);

  const partition_book& book() const { return *book_; }
  const std::vector<node_type>& node_types() const { return node_types_; }
  const std::vector<edge_type>& edge_types() const { return edge_types_; }

 private:
  std::shared_ptr<const partition_book> book_;
  std::vector<std::shared_ptr<const void>> mappings_;
  std::vector<node_type> node_types_;
  std::vector<edge_type> edge_types_;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/graph_partition.ipp>
#endif
