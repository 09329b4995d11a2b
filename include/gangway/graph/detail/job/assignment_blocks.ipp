#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/job/assignment_blocks.hpp>
#include <gangway/graph/limits.hpp>

namespace gangway::detail {

inline std::string source_or_name_of(const assignment::node_type& type) {
  return type.source.empty() ? fmt::format("node type '{}'", type.name) : type.source;
}

class block_sink final : public assignment_sink {
 public:
  block_sink(const assignment::node_type& type, std::uint32_t partitions, std::size_t block_nodes,
             const partition_visitor& visit)
      : type_{type}, partitions_{partitions}, block_nodes_{block_nodes}, visit_{visit} {}

  void append(std::span<const std::uint8_t> partitions) override { take(partitions); }
  void append(std::span<const std::uint16_t> partitions) override { take(partitions); }
  void append(std::span<const std::uint32_t> partitions) override { take(partitions); }

  void append_run(std::uint32_t partition, std::int64_t count) override {
    add(count, [&](std::size_t /*done*/, std::size_t more) { block_.insert(block_.end(), more, partition); });
  }

  std::int64_t finish() {
    flush();
    return nodes_;
  }

 private:
  template <class Partition>
  void take(std::span<const Partition> partitions) {
    add(std::ssize(partitions), [&](std::size_t done, std::size_t more) {
      block_.insert(block_.end(), partitions.data() + done, partitions.data() + done + more);
    });
  }

  template <class Insert>
  void add(std::int64_t count, Insert insert) {
    if (count < 0) fail(errc::invalid_argument, "{}: a run of {} nodes", source_or_name_of(type_), count);
    const std::size_t wanted = std::clamp<std::int64_t>(type_.count - nodes_, 0, count);
    nodes_ = std::min(nodes_ + std::min(count, max_graph_size + 1), max_graph_size + 1);
    for (std::size_t done = 0; done < wanted;) {
      const std::size_t more = std::min(wanted - done, block_nodes_ - block_.size());
      insert(done, more);
      done += more;
      if (block_.size() == block_nodes_) flush();
    }
  }

  void flush() {
    if (block_.empty()) return;
    if (const std::uint32_t largest = std::ranges::max(block_); largest >= partitions_) {
      fail(errc::bad_input, "{}: partition {} is not below {}", source_or_name_of(type_), largest, partitions_);
    }
    visit_(block_);
    block_.clear();
  }

  const assignment::node_type& type_;
  std::uint32_t partitions_;
  std::size_t block_nodes_;
  const partition_visitor& visit_;
  std::vector<std::uint32_t> block_;
  std::int64_t nodes_ = 0;
};

GANGWAY_INLINE std::int64_t load_in_blocks(const assignment& parts, const assignment::share& share,
                                           std::size_t block_nodes, const partition_visitor& visit) {
  block_sink sink{parts.types[share.type], parts.partitions, block_nodes, visit};
  parts.load(share, sink);
  return sink.finish();
}

GANGWAY_INLINE void check_node_count(const assignment::node_type& type, std::int64_t found) {
  if (found == type.count) return;
  const auto place = type.locate ? type.locate(std::min(found, type.count)) : source_or_name_of(type);
  fail(errc::bad_input, "{}: found the partitions of {} nodes, but the graph has {} of type '{}'", place, found,
       type.count, type.name);
}

}  // namespace gangway::detail
