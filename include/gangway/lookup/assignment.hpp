#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace gangway {

/// Receives the partition numbers of consecutive nodes from a loader. A number that is out of range is an error. It is
/// fastest to append a few thousand at a time, in the narrowest type that fits every partition.
class assignment_sink {
 public:
  virtual void append(std::span<const std::uint8_t> partitions) = 0;
  virtual void append(std::span<const std::uint16_t> partitions) = 0;
  virtual void append(std::span<const std::uint32_t> partitions) = 0;

  /// Assigns the next `count` nodes to `partition`.
  virtual void append_run(std::uint32_t partition, std::int64_t count) = 0;

 protected:
  ~assignment_sink() = default;
};

/// A graph's node-to-partition assignment, as a loader that streams it. It does not hold the data itself.
struct assignment {
  struct node_type {
    std::string name;
    std::int64_t count = 0;
    std::string source;  ///< Optional, for error messages: where its partitions are read from, such as a path.

    /// Optional, for error messages: the exact location of one node, such as "path:line". If the loader yields the
    /// wrong number of nodes, this is called for the first missing or extra one.
    std::function<std::string(std::int64_t node)> locate;
  };

  /// Part number `index` of the `of` consecutive parts into which the loader splits one type's nodes.
  struct share {
    std::size_t type = 0;
    int index = 0;
    int of = 1;
  };

  std::uint32_t partitions = 0;
  std::vector<node_type> types;

  /// Appends the partitions of one share, in order. The loader chooses the split points, and a share may be empty, as
  /// long as shares 0 to `of - 1` cover the type. A text file can thus be split by bytes, and no member reads all of
  /// it. The loader must not use the process group. An exception that it throws is rethrown on every member.
  std::function<void(const share&, assignment_sink&)> load;
};

}  // namespace gangway
