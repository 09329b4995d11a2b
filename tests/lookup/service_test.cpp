#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include <gangway/launch/threads.hpp>
#include <gangway/lookup/lookup_service.hpp>
#include <gangway/transport/inproc.hpp>
#include <gangway/transport/tcp.hpp>

#include "support/catch.hpp"

namespace gw = gangway;

namespace {

using id_list = std::vector<std::int64_t>;
using partition_list = std::vector<std::uint32_t>;

/// A random assignment held whole, and the answers worked out the plain way.
struct plain_graph {
  id_list counts;
  std::uint32_t partitions;
  partition_list owners;
  id_list shuffled;
  id_list nodes_per_partition;

  plain_graph(const id_list& nodes_per_type, std::uint32_t partition_count)
      : counts{nodes_per_type}, partitions{partition_count}, nodes_per_partition(partition_count) {
    std::mt19937 random{partitions};
    for (std::size_t type = 0; type < counts.size(); ++type) {
      // All types but the first are missing from partition 0.
      std::uniform_int_distribution<std::uint32_t> any{type > 0 && partitions > 1 ? 1U : 0U, partitions - 1};
      for (std::int64_t i = 0; i < counts[type]; ++i) owners.push_back(i == 0 ? partitions - 1 : any(random));
    }
    id_list order = all_ids();
    std::ranges::sort(order, {}, [&](std::int64_t id) { return std::pair{owners[id], id}; });
    shuffled.resize(order.size());
    for (std::size_t i = 0; i < order.size(); ++i) shuffled[order[i]] = static_cast<std::int64_t>(i);
    for (const std::uint32_t owner : owners) ++nodes_per_partition[owner];
  }

  id_list all_ids() const {
    id_list ids(owners.size());
    std::iota(ids.begin(), ids.end(), 0);
    return ids;
  }

  /// Its shares grow with the rank, and come in pieces of an odd size.
  gw::assignment assignment() const {
    gw::assignment parts{.partitions = partitions};
    for (const std::int64_t count : counts) {
      const std::string name = "t" + std::to_string(parts.types.size());
      parts.types.push_back({.name = name, .count = count, .source = name + ".txt"});
    }
    parts.load = [this](const gw::share& mine, gw::assignment_sink& sink) {
      const gw::id_range type = gw::id_ranges(counts)[mine.type];
      const auto cut = [&](std::int64_t i) { return type.begin + type.size() * i * i / mine.of / mine.of; };
      for (std::int64_t id = cut(mine.index); id < cut(mine.index + 1); id += 999) {
        sink.append(std::span{owners}.subspan(id, std::min<std::int64_t>(999, cut(mine.index + 1) - id)));
      }
    };
    return parts;
  }

  /// Collective.
  bool answered_by(gw::lookup_service& service, const id_list& ids) const {
    const partition_list found = service.partitions_of(ids);
    id_list renumbered = ids;
    service.shuffled_ids(renumbered, renumbered);
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (found[i] != owners[ids[i]] || renumbered[i] != shuffled[ids[i]]) return false;
    }
    return true;
  }
};

/// Catch2's assertions belong to the main thread, so members throw.
void expect(bool holds, const std::string& what) {
  if (!holds) throw std::logic_error{"expected that " + what};
}

/// Nothing unless `action` throws.
std::optional<gw::error> error_from(const std::function<void()>& action) {
  try {
    action();
    return std::nullopt;
  } catch (const gw::error& failure) {
    return failure;
  }
}

void on_members(int members, const std::function<void(gw::process_group&)>& work) {
  REQUIRE_NOTHROW(gw::run_threads<gw::transport::inproc>(members, work));
}

/// Checks that all three members fail to construct a service with one error, and that the group outlives it.
void check_load_error(gw::errc code, const std::string& message,
                      const std::function<void(gw::assignment&, int rank)>& spoil) {
  const plain_graph graph{{30, 20}, 4};
  std::vector<std::optional<gw::error>> errors(3);
  on_members(3, [&](gw::process_group& group) {
    gw::assignment parts = graph.assignment();
    spoil(parts, group.rank());
    errors[group.rank()] = error_from([&] { const gw::lookup_service service{group, parts}; });
    gw::lookup_service service{group, graph.assignment()};
    expect(graph.answered_by(service, graph.all_ids()), "the group is still usable");
  });
  for (const auto& failure : errors) {
    REQUIRE(failure);
    CHECK(failure->what() == message);
    CHECK(failure->code() == code);
  }
}

/// Has the loader do `more` after the last type's share.
template <class More>
void after_share(gw::assignment& parts, More more) {
  parts.load = [load = parts.load, more](const gw::share& mine, gw::assignment_sink& sink) {
    load(mine, sink);
    if (mine.type == 1) more(sink);
  };
}

}  // namespace

TEMPLATE_TEST_CASE("the answers do not depend on the number of members", "", gw::transport::inproc,
                   gw::transport::tcp) {
  const int members = GENERATE(range(1, 6));
  const plain_graph graph{{0, 1500, 3, 0, 700, 1}, 7};
  REQUIRE_NOTHROW(gw::run_threads<TestType>(members, [&](gw::process_group& group) {
    gw::lookup_service service{group, graph.assignment(), {.ids_per_round = 300U + 50U * group.rank()}};
    expect(std::ranges::equal(service.nodes_per_partition(), graph.nodes_per_partition), "the counts are right");
    expect(service.partitions() == 7 && service.ids().size(4) == 700, "the shape is right");

    id_list ids = graph.all_ids();
    ids.insert(ids.end(), 400 * group.rank(), 1502);
    std::ranges::shuffle(ids, std::mt19937{static_cast<unsigned>(group.rank())});
    expect(graph.answered_by(service, ids), "all IDs are answered, in lists of different lengths");
    expect(graph.answered_by(service, {}), "nobody need ask");
    expect(graph.answered_by(service, group.rank() == 0 ? id_list{2203} : id_list{}), "one ID can be asked alone");
    expect(graph.answered_by(service, id_list(1000, 0)), "all IDs can belong to one member");
  }));
}

TEST_CASE("the table takes the narrowest integer, and shuffled IDs run on across its blocks") {
  const auto [partitions, width] =
      GENERATE(table<std::uint32_t, std::size_t>({{1, 1}, {256, 1}, {257, 2}, {65536, 2}, {65537, 4}}));
  CAPTURE(partitions);
  const plain_graph graph{{4 * 65536, 5}, partitions};
  std::vector<std::size_t> memory(2);
  on_members(2, [&](gw::process_group& group) {
    gw::lookup_service service{group, graph.assignment()};
    memory[group.rank()] = service.memory_bytes();
    id_list ids{4 * 65536};
    for (std::int64_t id = group.rank(); id < service.ids().size(); id += 15) ids.push_back(id);
    expect(graph.answered_by(service, ids), "the answers are right");
  });
  // Each member has counts for both types, and at most four blocks.
  const std::size_t beside_the_table = 2 * (2 + 4) * (8 * std::size_t{graph.partitions} + 64);
  CHECK(memory[0] + memory[1] >= graph.owners.size() * width);
  CHECK(memory[0] + memory[1] <= graph.owners.size() * width + beside_the_table);
}

TEST_CASE("a graph may have no nodes") {
  const id_list counts = GENERATE(id_list{}, id_list{0, 0});
  const plain_graph graph{counts, 2};
  on_members(2, [&](gw::process_group& group) {
    gw::lookup_service service{group, graph.assignment()};
    expect(graph.answered_by(service, {}), "nothing is answered");
    expect(error_from([&] { service.partitions_of(id_list{0}); }).has_value(), "ID 0 does not exist");
  });
}

TEST_CASE("a bad ID fails only the call of the member that asked") {
  const auto bad = GENERATE(as<std::int64_t>{}, -1, 500, (1LL << 32) + 5, INT64_MIN);
  const auto place = GENERATE(0, 250, 499);
  const plain_graph graph{{200, 300}, 4};
  std::vector<gw::error> errors;
  on_members(3, [&](gw::process_group& group) {
    gw::lookup_service service{group, graph.assignment(), {.ids_per_round = 100}};
    id_list ids = graph.all_ids();
    if (group.rank() == 1) {
      ids[place] = bad;
      errors.push_back(error_from([&] { service.partitions_of(ids); }).value());
      errors.push_back(error_from([&] { service.shuffled_ids(ids); }).value());
    } else {
      expect(graph.answered_by(service, ids), "the others are answered");
    }
    expect(graph.answered_by(service, graph.all_ids()), "the next call works");
  });
  REQUIRE(errors.size() == 2);
  for (const gw::error& failure : errors) {
    CHECK(failure.code() == gw::errc::out_of_range);
    CHECK(failure.what() == "ID " + std::to_string(bad) + " is out of range [0, 500)");
  }
}

TEST_CASE("a misused call is an error, and the next one works") {
  const plain_graph graph{{50}, 4};
  on_members(2, [&](gw::process_group& group) {
    gw::lookup_service service{group, graph.assignment(), {.kernel = gw::simd::scalar}};
    expect(service.kernel() == gw::simd::scalar, "the kernel can be chosen");
    const id_list ids{1, 2};
    partition_list room(2 - group.rank());
    const auto cramped = error_from([&] { service.partitions_of(ids, room); });
    expect(cramped.has_value() == (group.rank() == 1), "too little room fails that member alone");

    const auto mixed =
        error_from([&] { group.rank() == 0 ? void(service.partitions_of(ids)) : void(service.shuffled_ids(ids)); });
    expect(mixed.value().code() == gw::errc::mismatch, "different questions fail all");
    expect(graph.answered_by(service, ids), "the next call works");
  });
}

TEST_CASE("a failure to load is the same error on every member") {
  using enum gw::errc;
  check_load_error(unsupported, "trouble 1", [](gw::assignment& parts, int rank) {
    if (rank > 0)
      after_share(parts, [rank](auto&) { throw gw::error{unsupported, "trouble " + std::to_string(rank)}; });
  });
  check_load_error(bad_input, "not ours", [](gw::assignment& parts, int rank) {
    if (rank == 2) after_share(parts, [](auto&) { throw std::runtime_error{"not ours"}; });
  });
  check_load_error(bad_input, "t1.txt: partition 4 is out of range [0, 4)", [](gw::assignment& parts, int rank) {
    if (rank == 1) after_share(parts, [](auto& sink) { sink.append(std::vector<std::uint8_t>{3, 4}); });
  });
  check_load_error(bad_input, "t1.txt: partition 257 is out of range [0, 4)", [](gw::assignment& parts, int rank) {
    if (rank == 1) after_share(parts, [](auto& sink) { sink.append(std::vector<std::uint16_t>{257}); });
  });
  check_load_error(bad_input, "t1.txt: partition 9 is out of range [0, 4)", [](gw::assignment& parts, int rank) {
    if (rank == 0) after_share(parts, [](auto& sink) { sink.append_run(9, 1); });
  });
  check_load_error(bad_input, "t1.txt: found the partitions of 1000000000020 nodes, but the graph has 20 of type 't1'",
                   [](gw::assignment& parts, int rank) {
                     if (rank == 2) after_share(parts, [](auto& sink) { sink.append_run(1, 1'000'000'000'000); });
                   });
  check_load_error(bad_input,
                   "node 20: found the partitions of 20 nodes, but the graph has 4611686018427387904 of type 't1'",
                   [](gw::assignment& parts, int) {
                     parts.types[1].count = 1LL << 62;
                     parts.types[1].locate = [](std::int64_t node) { return "node " + std::to_string(node); };
                   });
  check_load_error(mismatch, "ranks 0 and 2 disagree on the number of partitions or of nodes",
                   [](gw::assignment& parts, int rank) { parts.partitions += rank / 2; });
  check_load_error(invalid_argument, "a lookup service takes 1 to 16777216 partitions, not 0",
                   [](gw::assignment& parts, int) { parts.partitions = 0; });
  check_load_error(invalid_argument, "the assignment has no loader", [](gw::assignment& parts, int rank) {
    if (rank == 1) parts.load = nullptr;
  });
}

TEST_CASE("IDs on both sides of 2^31 and 2^32 are told apart") {
  // Nearly all nodes are in partition 0, whose pages are never written and so take no memory.
  constexpr std::int64_t nodes = (1LL << 32) + 100'000;
  const id_list marked{3, (1LL << 31) - 1, 1LL << 31, (1LL << 32) - 1, 1LL << 32, (1LL << 32) + 5, nodes - 1};
  gw::assignment parts{.partitions = 8, .types = {{.name = "n", .count = nodes}}};
  parts.load = [&](const gw::share& mine, gw::assignment_sink& sink) {
    std::int64_t next = nodes * mine.index / mine.of;
    const gw::id_range own{next, nodes * (mine.index + 1) / mine.of};
    for (std::uint32_t i = 0; i < marked.size(); ++i) {
      if (!own.contains(marked[i])) continue;
      sink.append_run(0, marked[i] - next);
      sink.append_run(i + 1, 1);
      next = marked[i] + 1;
    }
    sink.append_run(0, own.end - next);
  };
  id_list ids = marked;
  ids.insert(ids.end(), {5, (1LL << 31) + 1, (1LL << 32) + 3});
  const id_list shuffled{nodes - 7, nodes - 6, nodes - 5, nodes - 4,       nodes - 3,
                         nodes - 2, nodes - 1, 4,         (1LL << 31) - 2, (1LL << 32) - 2};

  // One member's offsets need 64 bits, and two members' need all of 32.
  on_members(GENERATE(1, 2, 3), [&](gw::process_group& group) {
    gw::lookup_service service{group, parts};
    expect(service.partitions_of(ids) == partition_list{1, 2, 3, 4, 5, 6, 7, 0, 0, 0}, "the partitions are right");
    expect(service.shuffled_ids(ids) == shuffled, "the shuffled IDs are right");
    expect(service.nodes_per_partition()[0] == nodes - 7, "the count is right");
  });
}

TEST_CASE("a service is resharded by constructing it on another group") {
  const plain_graph graph{{400, 90}, 5};
  on_members(5, [&](gw::process_group& group) {
    gw::lookup_service service{group, graph.assignment()};
    expect(graph.answered_by(service, graph.all_ids()), "five members answer");
    gw::process_group part = group.split(group.rank() % 2, -group.rank());
    service = gw::lookup_service{part, graph.assignment()};
    expect(graph.answered_by(service, graph.all_ids()), "two or three members answer");
  });
}

TEST_CASE("a member that leaves is an error that names it") {
  const plain_graph graph{{400}, 5};
  std::optional<gw::error> failure;
  on_members(2, [&](gw::process_group& group) {
    gw::lookup_service service{group, graph.assignment()};
    if (group.rank() == 0) failure = error_from([&] { service.partitions_of(graph.all_ids()); });
  });
  REQUIRE(failure);
  CHECK(failure->code() == gw::errc::peer_lost);
  CHECK(failure->rank() == 1);
}
