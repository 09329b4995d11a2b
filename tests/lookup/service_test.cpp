#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include <gangway/launch/threads.hpp>
#include <gangway/lookup/detail/table/count_partitions.hpp>
#include <gangway/lookup/lookup_service.hpp>
#include <gangway/transport/inproc.hpp>
#include <gangway/transport/tcp.hpp>

#include "lookup/plain_graph.hpp"
#include "support/catch.hpp"

namespace gw = gangway;

namespace {

using support::id_list;
using support::partition_list;
using support::plain_graph;

const gw::lookup_options by_messages{.share_on_host = false};

/// Catch2's assertions work only on the main thread, so members throw instead.
void expect(bool holds, const std::string& what) {
  if (!holds) throw std::logic_error{"expected that " + what};
}

/// The error that `action` throws, if any.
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

/// Checks that all three members fail to construct a service with the same error, and that the group stays usable.
void check_load_error(gw::errc code, const std::string& message,
                      const std::function<void(gw::assignment&, int rank)>& corrupt) {
  const plain_graph graph{{30, 20}, 4};
  std::vector<std::optional<gw::error>> errors(3);
  on_members(3, [&](gw::process_group& group) {
    gw::assignment parts = graph.assignment();
    corrupt(parts, group.rank());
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

/// Makes the loader call `more` after loading the last type's share.
template <class More>
void after_share(gw::assignment& parts, More more) {
  parts.load = [load = parts.load, more](const gw::assignment::share& mine, gw::assignment_sink& sink) {
    load(mine, sink);
    if (mine.type == 1) more(sink);
  };
}

}  // namespace

TEMPLATE_TEST_CASE("the answers do not depend on the number of members", "", gw::transport::inproc,
                   gw::transport::tcp) {
  const int members = GENERATE(range(1, 6));
  const bool shared = GENERATE(true, false);
  const plain_graph graph{{0, 1500, 3, 0, 700, 1}, 7};
  REQUIRE_NOTHROW(gw::run_threads<TestType>(members, [&](gw::process_group& group) {
    gw::lookup_service service{
        group, graph.assignment(), {.ids_per_round = 300U + 50U * group.rank(), .share_on_host = shared}};
    expect(service.is_local() == (shared || members == 1),
           "members on one host share their tables unless that is turned off");
    expect(std::ranges::equal(service.nodes_per_partition(), graph.nodes_per_partition), "the counts are right");
    expect(service.partitions() == 7 && service.ids().size(4) == 700, "the shape is right");

    id_list ids = graph.all_ids();
    ids.insert(ids.end(), 400 * group.rank(), 1502);
    std::ranges::shuffle(ids, std::mt19937{static_cast<unsigned>(group.rank())});
    expect(graph.answered_by(service, ids), "all IDs are answered, in lists of different lengths");
    expect(graph.answered_by(service, {}), "an empty batch is allowed");
    expect(graph.answered_by(service, group.rank() == 0 ? id_list{2203} : id_list{}), "one ID can be asked alone");
    expect(graph.answered_by(service, id_list(1000, 0)), "all IDs can belong to one member");
  }));
}

TEST_CASE("the table takes the narrowest integer, and shuffled IDs continue across its blocks") {
  const auto [partitions, width] =
      GENERATE(table<std::uint32_t, std::size_t>({{1, 1}, {256, 1}, {257, 2}, {65536, 2}, {65537, 4}}));
  CAPTURE(partitions);
  const plain_graph graph{{4 * 65536, 5}, partitions};
  std::vector<std::size_t> memory(2);
  on_members(2, [&](gw::process_group& group) {
    gw::lookup_service service{group, graph.assignment()};
    memory[group.rank()] = service.memory_bytes();
    group.barrier();
    id_list ids{4 * 65536};
    for (std::int64_t id = group.rank(); id < service.ids().size(); id += 15) ids.push_back(id);
    expect(graph.answered_by(service, ids), "the answers are right");
    expect(graph.answered_by({group, graph.assignment(), by_messages}, ids), "the answers are right by messages too");
  });
  // Each member has counts for both types, and at most four blocks.
  const std::size_t beside_the_table = 2 * (2 + 4) * (8 * std::size_t{graph.partitions} + 64);
  CHECK(memory[0] + memory[1] >= graph.owners.size() * width);
  CHECK(memory[0] + memory[1] <= graph.owners.size() * width + beside_the_table);
}

TEST_CASE("a graph may have no nodes") {
  const id_list counts = GENERATE(id_list{}, id_list{0, 0});
  const bool shared = GENERATE(true, false);
  const plain_graph graph{counts, 2};
  on_members(2, [&](gw::process_group& group) {
    gw::lookup_service service{group, graph.assignment(), {.share_on_host = shared}};
    expect(graph.answered_by(service, {}), "nothing is answered");
    expect(error_from([&] { service.partitions_of(id_list{0}); }).has_value(), "ID 0 does not exist");
  });
}

TEST_CASE("a bad ID fails only the call of the member that asked") {
  const auto bad = GENERATE(as<std::int64_t>{}, -1, 500, (1LL << 32) + 5, INT64_MIN);
  const auto place = GENERATE(0, 250, 499);
  const bool shared = GENERATE(true, false);
  const plain_graph graph{{200, 300}, 4};
  std::vector<gw::error> errors;
  on_members(3, [&](gw::process_group& group) {
    gw::lookup_service service{group, graph.assignment(), {.ids_per_round = 100, .share_on_host = shared}};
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
    const auto too_short = error_from([&] { service.partitions_of(ids, room); });
    expect(too_short.has_value() == (group.rank() == 1), "a short output fails only that member");
    const auto disagreement = error_from(
        [&] { const gw::lookup_service another{group, graph.assignment(), {.replicate = group.rank() == 0}}; });
    expect(disagreement.value().code() == gw::errc::mismatch, "members must agree on replicate");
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
  check_load_error(invalid_argument, "a lookup service takes 1 to 1048576 partitions, not 0",
                   [](gw::assignment& parts, int) { parts.partitions = 0; });
  check_load_error(invalid_argument, "the assignment has no loader", [](gw::assignment& parts, int rank) {
    if (rank == 1) parts.load = nullptr;
  });
}

TEST_CASE("IDs on both sides of 2^31 and 2^32 are distinguished") {
  // Nearly all nodes are in partition 0, whose pages are never written and so take no memory.
  constexpr std::int64_t nodes = (1LL << 32) + 100'000;
  const id_list marked{3, (1LL << 31) - 1, 1LL << 31, (1LL << 32) - 1, 1LL << 32, (1LL << 32) + 5, nodes - 1};
  gw::assignment parts{.partitions = 8, .types = {{.name = "n", .count = nodes}}};
  parts.load = [&](const gw::assignment::share& mine, gw::assignment_sink& sink) {
    const auto cut = [&](int i) { return mine.of == 2 && i == 1 ? 4 : nodes * i / mine.of; };
    std::int64_t next = cut(mine.index);
    const gw::id_range own{next, cut(mine.index + 1)};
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

  // The last member's offsets need 33 bits if it is alone or one of two, and 31 if it is one of three.
  const auto [members, shared] = GENERATE(table<int, bool>({{1, true}, {3, true}, {2, false}, {3, false}}));
  on_members(members, [&, shared = shared](gw::process_group& group) {
    gw::lookup_service service{group, parts, {.share_on_host = shared}};
    expect(service.partitions_of(ids) == partition_list{1, 2, 3, 4, 5, 6, 7, 0, 0, 0}, "the partitions are right");
    expect(service.shuffled_ids(ids) == shuffled, "the shuffled IDs are right");
    expect(service.nodes_per_partition()[0] == nodes - 7, "the count is right");
  });
}

TEST_CASE("a service is resharded by constructing it on another group") {
  const plain_graph graph{{400, 90}, 5};
  on_members(5, [&](gw::process_group& group) {
    gw::lookup_service service{group, graph.assignment(), by_messages};
    expect(graph.answered_by(service, graph.all_ids()), "five members answer");
    gw::process_group part = group.split(group.rank() % 2, -group.rank());
    service = gw::lookup_service{part, graph.assignment(), by_messages};
    expect(graph.answered_by(service, graph.all_ids()), "two or three members answer");
  });
}

TEST_CASE("partitions can be returned in any integer width that fits them") {
  const auto partitions = GENERATE(as<std::uint32_t>{}, 256, 257, 65536, 65537);
  const bool shared = GENERATE(true, false);
  const plain_graph graph{{3000}, partitions};
  on_members(2, [&](gw::process_group& group) {
    const gw::lookup_service service{group, graph.assignment(), {.share_on_host = shared}};
    const auto check = [&](auto found, bool fits) {
      const auto refusal = error_from([&] { service.partitions_of(graph.all_ids(), found); });
      expect(fits ? !refusal && std::ranges::equal(found, graph.owners)
                  : refusal.value().code() == gw::errc::invalid_argument,
             "the partitions are exact, or the call is rejected");
    };
    check(std::vector<std::uint8_t>(3000), partitions <= 256);
    check(std::vector<std::uint16_t>(3000), partitions <= 65536);
  });
}

TEST_CASE("the optimized partition histograms agree with the scalar one") {
  const auto partitions = GENERATE(as<std::size_t>{}, 1, 2, 16, 17, 255, 256, 1000);
  const auto length = GENERATE(as<std::size_t>{}, 0, 2047, 2048, 3840, 3843, 12001);
  CAPTURE(partitions, length);
  std::mt19937 random{static_cast<unsigned>(partitions + length)};
  std::vector<std::uint8_t> owners(length);
  for (std::uint8_t& each : owners) each = static_cast<std::uint8_t>(random() % partitions);
  id_list quick(partitions, 5), plain(partitions, 5);
  REQUIRE(gw::detail::count_partitions<std::uint8_t>(owners, quick));
  REQUIRE(gw::detail::count_scalar<std::uint8_t>(owners, plain));
  CHECK(quick == plain);

  if (partitions > 255 || length == 0) return;
  for (const std::size_t place : {std::size_t{0}, length / 2, length - 1}) {
    auto corrupted = owners;
    corrupted[place] = static_cast<std::uint8_t>(partitions);
    CHECK_FALSE(gw::detail::count_partitions<std::uint8_t>(corrupted, quick));
  }
}

TEST_CASE("a member's table can grow beyond an even share") {
  constexpr std::int64_t nodes = 5'000'000;
  std::vector<std::uint8_t> owners(nodes);
  for (std::int64_t id = 0; id < nodes; id += 1009) owners[id] = static_cast<std::uint8_t>(id % 7);
  gw::assignment parts{.partitions = 7, .types = {{.name = "n", .count = nodes}}};
  parts.load = [&](const gw::assignment::share& mine, gw::assignment_sink& sink) {
    if (mine.index == 1) sink.append(owners);
  };
  on_members(3, [&](gw::process_group& group) {
    id_list ids;
    for (std::int64_t id = 0; id < nodes; id += 1009) ids.push_back(id);
    const auto found = gw::lookup_service{group, parts}.partitions_of(ids);
    expect(std::ranges::equal(found, ids, {}, {}, [](std::int64_t id) { return id % 7; }), "no entry was lost");
  });
}
