// Three members share one node-to-partition table, filled by a custom loader. Each member can look up any node.

#include <cstdint>
#include <vector>

#include <fmt/ranges.h>

#include <gangway/launch/threads.hpp>
#include <gangway/lookup/lookup_service.hpp>
#include <gangway/transport/inproc.hpp>

namespace gw = gangway;

int main() {
  gw::assignment parts{.partitions = 4, .types = {{.name = "user", .count = 1000}, {.name = "item", .count = 500}}};
  // Each member loads only its share of each type. A real loader would read a file or a database here.
  parts.load = [&](const gw::assignment::share& mine, gw::assignment_sink& sink) {
    const std::int64_t count = parts.types[mine.type].count;
    std::vector<std::uint8_t> partitions;
    for (auto node = count * mine.index / mine.of; node < count * (mine.index + 1) / mine.of; ++node) {
      partitions.push_back(static_cast<std::uint8_t>(node % 4));
    }
    sink.append(partitions);
  };

  gw::run_threads<gw::transport::inproc>(3, [&](gw::process_group& group) {
    const gw::lookup_service service{group, parts};
    // A lookup is not collective: the other members need not take part. Here each looks up a user and an item.
    const std::vector ids{service.ids().to_global(0, 997 + group.rank()), service.ids().to_global(1, group.rank())};
    const auto partitions = service.partitions_of(ids);
    const auto shuffled = service.shuffled_ids(ids);
    fmt::print("rank {}: nodes {} are in partitions {}, as {}\n", group.rank(), ids, partitions, shuffled);
  });
  return 0;
}
