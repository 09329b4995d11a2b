#include <cmath>

#include <gangway/group/allgather_sizes.hpp>

#include "group/checked_call.hpp"

namespace {

void try_every_collective(gw::process_group& group, std::uint64_t seed) {
  std::mt19937_64 plan{seed};
  // No element, one, a few, around the change of algorithm, and above the eager limit.
  for (const std::size_t length : {0UL, 1UL, 3 + plan() % 200, 4000 + plan() % 200, 8193 + plan() % 2000}) {
    support::checked_call next{group, std::mt19937_64{plan()}, length, plan() % 3 == 0};
    for (const auto& call : support::all_calls) (next.*call.make)();
  }
  // Longer than a ring holds, in the calls whose reference is cheap.
  support::checked_call longest{group, std::mt19937_64{plan()}, 40'001, false};
  for (const auto& call : std::span{support::all_calls}.first(6)) (longest.*call.make)();
}

}  // namespace

TEST_CASE("every collective agrees with a naive reference") {
  const auto [name, transport] = GENERATE(from_range(support::all_transports()));
  const int size = GENERATE(range(1, 10));
  const std::uint64_t seed = size * 100 + name.size();
  CAPTURE(name, size, seed);
  CHECK_NOTHROW(gw::run_threads(transport, size, [&](auto& group) { try_every_collective(group, seed); }));
}

TEST_CASE("every collective agrees with the reference when members are on several hosts") {
  const std::string hosts = GENERATE("aabb", "abab", "abcab", "abbbbbc", "abcdef", "aabbccddee");
  CAPTURE(hosts);
  CHECK_NOTHROW(support::run_on_hosts(hosts, [&](gw::process_group& group) {
    EXPECT(group.roster()[group.rank()].host_index == hosts[group.rank()] - 'a');
    try_every_collective(group, hosts.size());
  }));
}

TEST_CASE("subgroups are ranked by key, and work independently of each other and from their parent") {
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

TEST_CASE("sixteen members work when they outnumber the cores") {
  CHECK_NOTHROW(support::run_on_hosts(std::string(16, 'a'), [](gw::process_group& group) {
    support::checked_call next{group, std::mt19937_64{16}, 3001, false};
    for (const auto& call : support::all_calls) (next.*call.make)();
  }));
}

TEST_CASE("a NaN on any member propagates through min and max") {
  CHECK_NOTHROW(gw::run_threads(support::inproc(), 3, [](gw::process_group& group) {
    const auto all_become_nan = [&](auto own, auto how) {
      std::vector data(30'000, own);
      group.allreduce(data, how);
      group.allreduce(own, how);
      return std::isnan(float{own}) && std::ranges::all_of(data, [](float each) { return std::isnan(each); });
    };
    for (int diverged = 0; diverged < group.size(); ++diverged) {
      const float own = group.rank() == diverged ? NAN : 1;
      EXPECT(all_become_nan(own, gw::min) && all_become_nan(own, gw::max) && all_become_nan(gw::half{own}, gw::max));
    }
  }));
}

TEST_CASE("every reduction works, a user's own too") {
  CHECK_NOTHROW(gw::run_threads(support::inproc(), 3, [](gw::process_group& group) {
    const auto reduced = [&](auto own, auto how) {
      std::array data{own};
      group.allreduce(data, how);
      return data[0];
    };
    const auto own = static_cast<std::uint8_t>(std::array{0b0111, 0b0110, 0b1100}[group.rank()]);
    EXPECT(reduced(own, gw::sum) == 25 && reduced(own, gw::product) == 7 * 6 * 12 % 256);
    EXPECT(reduced(own, gw::min) == 6 && reduced(own, gw::max) == 12);
    EXPECT(reduced(own, gw::bit_and) == 0b0100 && reduced(own, gw::bit_or) == 0b1111);
    EXPECT(reduced(own, gw::bit_xor) == 0b1101);
    EXPECT(reduced(gw::half{own * 0.5F}, gw::sum) == 12.5F && reduced(gw::bfloat16{own * 1.F}, gw::max) == 12.F);

    // Its size divides no buffer's size, so transports split elements in two.
    struct candidate {
      std::array<std::uint8_t, 7> name;
    };
    const int place = 2 * group.size();
    const auto better = [place](candidate a, candidate b) { return a.name[place] > b.name[place] ? a : b; };
    std::vector<candidate> best(50'000, {{own, 0, 0, 0, 0, 0, own}});
    group.allreduce(best, better);
    EXPECT(std::ranges::all_of(best, [](const candidate& each) { return each.name[0] == 12; }));

    std::array digits{group.rank() + 1};
    group.scan(digits, [](int before, int after) { return before * (after > 9 ? 100 : 10) + after; });
    EXPECT(digits[0] == std::array{1, 12, 123}[group.rank()]);
  }));
}

TEST_CASE("floating-point sums are the same to the bit on every member, and in every run") {
  const std::string hosts = GENERATE("aaaaa", "aabbbc", "abcd");
  const std::size_t length = GENERATE(100, 9000);
  std::vector<std::vector<std::uint32_t>> results(3 * hosts.size());
  for (std::size_t run = 0; run < 3; ++run) {
    support::run_on_hosts(hosts, [&](gw::process_group& group) {
      std::mt19937 noise(group.rank());
      std::vector<float> data(length);
      for (float& each : data) each = std::ldexp(static_cast<float>(noise()), static_cast<int>(noise() % 40) - 20);
      data[0] = std::bit_cast<float>(0x7fc00000 + group.rank());
      group.allreduce(data, gw::sum);
      for (const float each : data) {
        results[run * hosts.size() + group.rank()].push_back(std::bit_cast<std::uint32_t>(each));
      }
    });
  }
  CAPTURE(hosts, length);
  CHECK(std::ranges::count(results, results[0]) == std::ssize(results));
}

TEMPLATE_TEST_CASE("16-bit floats keep their values, and round to nearest, ties to even", "", gw::half, gw::bfloat16) {
  const auto value_of = [](int bits) { return float{std::bit_cast<TestType>(static_cast<std::uint16_t>(bits))}; };
  const auto bits_of = [](float value) { return int{std::bit_cast<std::uint16_t>(TestType{value})}; };
  const int infinity = bits_of(INFINITY);
  const bool is_half = std::same_as<TestType, gw::half>;
  CHECK(infinity == (is_half ? 0x7c00 : 0x7f80));
  CHECK(bits_of(1) == (is_half ? 0x3c00 : 0x3f80));
  CHECK(value_of(1) == (is_half ? 0x1p-24F : 0x1p-133F));
  CHECK(value_of(infinity - 1) == (is_half ? 65504.F : 0x1.fep127F));
  CHECK(bits_of(std::numeric_limits<float>::max()) == infinity);
  CHECK(std::isnan(value_of(bits_of(std::bit_cast<float>(0x7f800001)))));
  for (int bits = 0; bits + 1 < infinity; ++bits) {
    const float low = value_of(bits);
    const float middle = low + (value_of(bits + 1) - low) / 2;
    EXPECT(low < middle && bits_of(low) == bits && bits_of(-low) == (bits | 0x8000));
    EXPECT(bits_of(middle) == bits + bits % 2);
    EXPECT(bits_of(std::nextafter(middle, 0.F)) == bits && bits_of(std::nextafter(middle, INFINITY)) == bits + 1);
  }
}
