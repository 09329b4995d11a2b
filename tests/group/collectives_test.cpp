#include <algorithm>
#include <numeric>
#include <random>

#include <gangway/group/allgather_sizes.hpp>

#include "group/transports.hpp"

namespace {

using values = std::vector<std::int32_t>;
using counts = std::vector<std::size_t>;

/// Every member draws the same plan from the seed, and can so work out what the others hold.
struct trial {
  gw::process_group& group;
  std::mt19937_64 plan;
  std::size_t length;
  bool in_background;
  int rank = group.rank();
  int size = group.size();
  int root = static_cast<int>(plan() % size);
  std::uint32_t salt = static_cast<std::uint32_t>(plan());

  values data_of(int member, std::size_t count) const {
    values data(count);
    std::uint32_t next = salt + member * 7919U;
    for (auto* item = data.data(); item != data.data() + count; ++item)
      *item = static_cast<int>(next = next * 69069 + 1);
    return data;
  }

  values joined(const std::function<values(int)>& part) const {
    values all;
    for (int member = 0; member < size; ++member) {
      const values next = part(member);
      all.insert(all.end(), next.begin(), next.end());
    }
    return all;
  }

  values sum_of(int members, std::size_t count) const {
    values total(count);
    for (int member = 0; member < members; ++member) {
      const values next = data_of(member, count);
      auto* into = reinterpret_cast<std::uint32_t*>(total.data());
      for (const auto* item = next.data(); item != next.data() + count; ++item) *into++ += *item;
    }
    return total;
  }

  /// A third of them are empty.
  counts uneven() {
    counts drawn(size);
    for (auto& count : drawn) count = plan() % 3 == 0 ? 0 : plan() % (length + 2);
    return drawn;
  }

  static std::size_t total(const counts& sizes, std::size_t first = std::size_t(-1)) {
    return std::reduce(sizes.begin(), sizes.begin() + std::ptrdiff_t(std::min(first, sizes.size())));
  }
  static values slice(const values& all, std::size_t first, std::size_t count) {
    return {all.data() + first, all.data() + first + count};
  }
  values own_part(const values& all) const { return slice(all, rank * length, length); }
  values own_part(const values& all, const counts& sizes) const { return slice(all, total(sizes, rank), sizes[rank]); }

  /// Makes the call in this trial's mode.
  void call(auto&& with_mode) const {
    if (in_background) return static_cast<void>(with_mode(gw::nonblocking).wait());
    with_mode();
  }

  void in_place() const {
    values data = data_of(rank, length);
    call([&](auto... mode) { return group.broadcast(data, root, mode...); });
    EXPECT(data == data_of(root, length));

    data = data_of(rank, length);
    call([&](auto... mode) { return group.reduce(data, gw::sum, root, mode...); });
    EXPECT(data == (rank == root ? sum_of(size, length) : data_of(rank, length)));

    data = data_of(rank, length);
    call([&](auto... mode) { return group.allreduce(data, gw::sum, mode...); });
    EXPECT(data == sum_of(size, length));

    data = data_of(rank, length);
    call([&](auto... mode) { return group.scan(data, gw::sum, mode...); });
    EXPECT(data == sum_of(rank + 1, length));
    call([&](auto... mode) { return group.barrier(mode...); });
  }

  void even() const {
    const values own = data_of(rank, length);
    const values everybody = joined([&](int member) { return data_of(member, length); });
    values all(rank == root ? length * size : 0);
    call([&](auto... mode) { return group.gather(own, all, root, mode...); });
    EXPECT(all == (rank == root ? everybody : values{}));

    values part(length);
    call([&](auto... mode) { return group.scatter(all, part, root, mode...); });
    EXPECT(part == own);

    all.assign(length * size, 0);
    call([&](auto... mode) { return group.allgather(own, all, mode...); });
    EXPECT(all == everybody);

    const values wide = data_of(rank, length * size);
    call([&](auto... mode) { return group.reduce_scatter(wide, part, gw::sum, mode...); });
    EXPECT(part == own_part(sum_of(size, length * size)));

    call([&](auto... mode) { return group.all_to_all(wide, all, mode...); });
    EXPECT(all == joined([&](int member) { return own_part(data_of(member, length * size)); }));
  }

  void uneven_forms() {
    const counts sizes = uneven();
    const values own = data_of(rank, sizes[rank]);
    const values everybody = joined([&](int member) { return data_of(member, sizes[member]); });
    gw::ragged<std::int32_t> all;
    call([&](auto... mode) { return group.allgather_uneven(own, all, mode...); });
    EXPECT(all.values == everybody && all.counts() == sizes);

    call([&](auto... mode) { return group.gather_uneven(own, all, root, mode...); });
    EXPECT(rank == root ? all.values == everybody && all.counts() == sizes : all.values.empty());

    values part{1, 2, 3};
    const counts known_to_root = rank == root ? sizes : counts{};
    call([&](auto... mode) { return group.scatter_uneven(all.values, known_to_root, part, root, mode...); });
    EXPECT(part == own);

    const values wide = data_of(rank, total(sizes));
    call([&](auto... mode) { return group.reduce_scatter_uneven(wide, sizes, part, gw::sum, mode...); });
    EXPECT(part == own_part(sum_of(size, total(sizes)), sizes));

    std::vector<counts> sent(size);
    for (auto& row : sent) row = uneven();
    const values outgoing = data_of(rank, total(sent[rank]));
    call([&](auto... mode) { return group.all_to_all_uneven(outgoing, sent[rank], all, mode...); });
    EXPECT(all.values == joined([&](int from) { return own_part(data_of(from, total(sent[from])), sent[from]); }));
    for (int from = 0; from < size; ++from) EXPECT(all[from].size() == sent[from][rank]);
  }
};

void try_every_collective(gw::process_group& group, std::uint64_t seed) {
  std::mt19937_64 plan{seed};
  // Nothing, one, a few, around the change of algorithm, and past the size at which messages wait for their receives.
  for (const std::size_t length : {0UL, 1UL, 3 + plan() % 200, 8000 + plan() % 400, 16385 + plan() % 9000}) {
    trial next{group, std::mt19937_64{plan()}, length, plan() % 3 == 0};
    next.in_place();
    next.even();
    next.uneven_forms();
  }
  trial{group, std::mt19937_64{plan()}, 200'001, false}.in_place();
}

}  // namespace

TEST_CASE("every collective agrees with a naive reference") {
  const auto [name, transport] = GENERATE(from_range(support::all_transports()));
  const int size = GENERATE(range(1, 10));
  const std::uint64_t seed = size * 100 + name.size();
  CAPTURE(name, size, seed);
  CHECK_NOTHROW(gw::run_threads(transport, size, [&](auto& group) { try_every_collective(group, seed); }));
}

TEST_CASE("so it does when members lie on several hosts") {
  const std::string hosts = GENERATE("aabb", "abab", "abcab", "abbbbbc", "abcdef", "aabbccddee");
  CAPTURE(hosts);
  CHECK_NOTHROW(support::run_on_hosts(hosts, [&](gw::process_group& group) {
    EXPECT(group.roster()[group.rank()].host_index == hosts[group.rank()] - 'a');
    try_every_collective(group, hosts.size());
  }));
}

TEST_CASE("subgroups are ranked by key, and work apart from each other and from their parent") {
  CHECK_NOTHROW(support::run_on_hosts("aabbccd", [](gw::process_group& world) {
    auto same_parity = world.split(world.rank() % 2, -world.rank());
    EXPECT(same_parity.size() == 4 - world.rank() % 2);
    EXPECT(same_parity.rank() == (6 - world.rank()) / 2);
    EXPECT(same_parity.roster()[same_parity.rank()].world_rank == world.rank());

    std::array total{world.rank()};
    auto meanwhile = world.allreduce(total, gw::sum, gw::nonblocking);
    try_every_collective(same_parity, world.rank() % 2);
    auto pair = same_parity.split(same_parity.rank() / 2);
    try_every_collective(pair, same_parity.rank() / 2);
    meanwhile.wait();
    EXPECT(total[0] == 21);
  }));
}

TEST_CASE("a barrier lets nobody through early") {
  std::atomic<int> arrivals = 0;
  CHECK_NOTHROW(gw::run_threads(support::inproc(), 7, [&](gw::process_group& group) {
    for (int round = 1; round <= 100; ++round) {
      ++arrivals;
      group.barrier();
      EXPECT(arrivals >= round * group.size());
    }
  }));
}

TEST_CASE("allgather_sizes gives running totals in partition order") {
  CHECK_NOTHROW(gw::run_threads(support::inproc(), 2, [](gw::process_group& group) {
    using sizes = std::vector<std::int64_t>;
    const bool first = group.rank() == 0;
    EXPECT(gw::allgather_sizes(group, first ? sizes{1, 2} : sizes{10, 20}, 4) == sizes{0, 1, 11, 13, 33});
    EXPECT(gw::allgather_sizes(group, first ? sizes{1, 2} : sizes{10}, 3) == sizes{0, 1, 11, 13});
    EXPECT_ERROR(gw::allgather_sizes(group, sizes{1}, 3), gw::errc::invalid_argument, "rank 0 gave 1 sizes");
  }));
}
