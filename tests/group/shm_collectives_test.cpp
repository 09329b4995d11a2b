#include <cmath>
#include <fstream>
#include <functional>
#include <future>
#include <thread>

#include <sys/resource.h>

#include <gangway/core/detail/copy.hpp>
#include <gangway/core/detail/os/shared_memory.hpp>
#include <gangway/group/detail/collectives/all_to_all.hpp>
#include <gangway/group/detail/shm/shared_region.hpp>
#include <gangway/transport/inproc.hpp>

#include "group/checked_call.hpp"

namespace {

struct users_transport : gw::transport::inproc {
  using inproc::inproc;
  [[maybe_unused]] static constexpr bool shares_memory = true;
};

/// How many shared regions of groups this process has mapped.
int mapped_regions() {
  std::ifstream maps{"/proc/self/maps"};
  int count = 0;
  for (std::string line; std::getline(maps, line);) count += line.find("gangway-collectives") != line.npos ? 1 : 0;
  return count;
}

void map_region(gw::process_group& group) {
  std::vector<int> large(1000);
  group.allreduce(large, gw::sum);
}

/// Runs `work` in a group that has mapped its shared region, once all members have left the call that maps it.
void run_in_shm(int size, const std::function<void(gw::process_group&)>& work, const gw::group_options& options = {}) {
  std::atomic<int> ready = 0;
  std::promise<void> go;
  const std::shared_future<void> all_ready = go.get_future();
  const auto once_mapped = [&](gw::process_group& group) {
    map_region(group);
    if (++ready == size) go.set_value();
    EXPECT(all_ready.wait_for(60s) == std::future_status::ready);
    work(group);
  };
  gw::run_threads(support::transport_named("shm"), size, once_mapped, options);
}

}  // namespace

TEST_CASE("a group maps its shared region only when that pays, and leaves none behind") {
  const std::string name = GENERATE("inproc", "tcp", "shm", "automatic", "a user's");
  const auto transport = name == "a user's" ? gw::any_transport::of<users_transport>() : support::transport_named(name);
  const bool shares = name != "inproc" && name != "tcp";
  CAPTURE(name);
  CHECK_NOTHROW(gw::run_threads(transport, 3, [&](gw::process_group& group) {
    const auto mapped_after = [&](int calls) {
      for (std::array one{1}; calls > 0; --calls) group.allreduce(one, gw::max);
      const int count = mapped_regions();
      group.barrier();
      return count;
    };
    EXPECT(mapped_after(2) == 0);
    EXPECT(mapped_after(20) == (shares ? 3 : 0));
  }));
  CHECK(mapped_regions() == 0);
}

TEST_CASE("calls in the shared region match a naive reference, at the size limits of payloads and buffers") {
  const int size = GENERATE(2, 3, 5, 8);
  CAPTURE(size);
  CHECK_NOTHROW(run_in_shm(size, [&](gw::process_group& group) {
    constexpr std::size_t payload = gw::detail::shared_region::max_payload_size / 8;
    constexpr std::size_t buffer = gw::detail::shared_region::staging_buffer_size / 8;
    constexpr std::size_t block = gw::detail::collectives::cached_slice_size / 8;
    std::mt19937_64 plan(size);
    for (const std::size_t length : {0UL, 1UL, 4UL, 5UL, payload / size, payload, payload + 1, block, block + 1, buffer,
                                     buffer + 1, 4 * buffer + 3}) {
      for (const bool in_background : {false, true}) {
        support::checked_call next{group, std::mt19937_64{plan()}, length, in_background};
        next.allreduce();
        next.broadcast();
        next.barrier();
        if (length > buffer + 1) continue;
        next.allgather();
        next.reduce_scatter();
        next.all_to_all();
      }
    }
  }));
}

TEST_CASE("a member that arrives last at a barrier and leaves at once does not revoke the group") {
  constexpr int late = 5;
  const auto lateness = GENERATE(200us, 1000us, 2500us, 5000us);
  CHECK_NOTHROW(run_in_shm(8, [&](gw::process_group& group) {
    std::array one{1};
    if (group.rank() == late) std::this_thread::sleep_for(lateness);
    group.allreduce(one, gw::sum);
    if (group.rank() == late) return;
    std::this_thread::sleep_for(300ms);  // Longer than the failure detector delays its blame.
    EXPECT(!group.failure());
  }));
}

TEST_CASE("a small sum has the same bits in the shared region as by messages") {
  const int size = GENERATE(range(2, 8));
  CAPTURE(size);
  CHECK_NOTHROW(gw::run_threads(support::transport_named("shm"), size, [](gw::process_group& group) {
    std::mt19937 noise(group.rank());
    std::array<float, 200> own{};
    for (float& each : own) each = std::ldexp(static_cast<float>(noise()), static_cast<int>(noise() % 40) - 20);
    own[0] = std::bit_cast<float>(0x7fc00000 + group.rank());
    const auto bits_of_sum = [&] {
      auto data = own;
      group.allreduce(data, gw::sum);
      std::array<float, 20> part{};
      group.reduce_scatter(std::span{own}.first(part.size() * group.size()), part, gw::sum);
      return std::pair{std::bit_cast<std::array<std::uint32_t, own.size()>>(data),
                       std::bit_cast<std::array<std::uint32_t, part.size()>>(part)};
    };
    const auto by_messages = bits_of_sum();
    map_region(group);
    EXPECT(bits_of_sum() == by_messages);
  }));
}

TEST_CASE("a reduce-scatter may put its result anywhere in its input") {
  const auto [name, transport] = GENERATE(from_range(support::all_transports()));
  const std::size_t each = GENERATE(3, 20'000);
  CAPTURE(name, each);
  CHECK_NOTHROW(gw::run_threads(transport, 3, [&](gw::process_group& group) {
    map_region(group);
    for (const std::size_t offset : {std::size_t{0}, each / 2, group.rank() * each}) {
      std::vector<std::size_t> data(3 * each);
      std::iota(data.begin(), data.end(), 0);
      const auto own = std::span{data}.subspan(offset, each);
      group.reduce_scatter(data, own, gw::sum);
      for (std::size_t index = 0; index < each; ++index) EXPECT(own[index] == 3 * (group.rank() * each + index));
    }
  }));
}

TEST_CASE("overlapping calls take turns in the shared region, whatever order they are awaited in") {
  CHECK_NOTHROW(gw::run_threads(support::transport_named("shm"), 3, [](gw::process_group& group) {
    // Its size divides neither a staging buffer's nor a cache line's.
    using triple = std::array<int, 3>;
    const auto add = [](triple a, triple b) { return triple{a[0] + b[0], a[1] + b[1], a[2] + b[2]}; };
    std::vector<std::vector<triple>> data(12);
    std::vector<gw::request> calls;
    calls.reserve(data.size());
    for (int call = 0; call < std::ssize(data); ++call) {
      data[call].assign(call % 3 == 1 ? 30'000 : 2, {call, group.rank(), 1});
      calls.push_back(group.allreduce(data[call], add, gw::nonblocking));
    }
    for (int call = static_cast<int>(calls.size()) - 1; call >= 0; --call) {
      calls[call].wait();
      EXPECT(std::ranges::count(data[call], triple{3 * call, 3, 3}) == std::ssize(data[call]));
    }
  }));
}

TEST_CASE("a member that sleeps in the shared region is woken by the one that it waits for") {
  // Heartbeats would wake it too, but only twice a second.
  const auto work = [](gw::process_group& group) {
    map_region(group);
    for (int round = 0; round < 400; ++round) {
      if (round % group.size() == group.rank()) std::this_thread::sleep_for(1ms);
      std::array one{1};
      group.allreduce(one, gw::sum);
      EXPECT(one[0] == group.size());
    }
  };
  const gw::deadline until{60s};
  CHECK_NOTHROW(gw::run_threads(support::transport_named("shm"), 7, work));
  CHECK_FALSE(until.passed());
}

TEST_CASE("members that disagree in the shared region get an error that names both calls") {
  const auto disagree = [](const std::string& part, const std::function<void(gw::process_group&)>& odd_call) {
    CAPTURE(part);
    CHECK_NOTHROW(run_in_shm(3, [&](gw::process_group& group) {
      std::array data{1};
      const auto call = [&] { group.rank() == 1 ? odd_call(group) : group.allreduce(data, gw::sum); };
      EXPECT_ERROR((call(), group.allreduce(data, gw::sum)), gw::errc::mismatch, part);
    }));
  };
  std::vector<int> data(100'000);
  const auto one = std::span{data}.first(1);
  const auto three = std::span{data}.first(3);
  disagree("allreduce(100000 x int32, sum)", [&](auto& group) { group.allreduce(data, gw::sum); });
  disagree("allreduce(1 x int32, max)", [&](auto& group) { group.allreduce(one, gw::max); });
  disagree("all_to_all(3 x int32)", [&](auto& group) { group.all_to_all(std::array{1, 2, 3}, three); });
  disagree("called barrier", [](auto& group) { group.barrier(); });
  disagree("broadcast(1 x int32, root 0)", [&](auto& group) { group.broadcast(one, 0); });
  // This call returns at once, so the mismatch shows in the next one.
  disagree("disagree on collective 2", [&](auto& group) { group.broadcast(one, 1); });
}

TEST_CASE("a member that is late for a barrier in the shared region, or has left, is named") {
  const bool leaves = GENERATE(false, true);
  CAPTURE(leaves);
  const int last = leaves ? 6 : 1;
  const auto work = [&](gw::process_group& group) {
    std::array data{1};
    if (group.rank() != last) {
      if (!leaves) group.set_call_timeout(20ms);
      const auto cause =
          EXPECT_ERROR(group.allreduce(data, gw::sum), leaves ? gw::errc::peer_lost : gw::errc::timed_out,
                       leaves ? "rank 6" : "is alive but slow");
      EXPECT(cause.rank() == last);
    } else if (!leaves) {
      const auto told = std::make_shared<std::promise<void>>();
      group.on_revoked([told](const gw::error& /*cause*/) { told->set_value(); });
      EXPECT(told->get_future().wait_for(60s) == std::future_status::ready);
    }
  };
  CHECK_NOTHROW(run_in_shm(last + 1, work, leaves ? gw::group_options{} : support::long_heartbeat_timeout));
}

TEST_CASE("a ticket opens its shared memory until the file is closed, and never opens another file") {
  using gw::detail::shared_memory;
  shared_memory created{"first", 4096};
  created.data()[7] = std::byte{42};
  const auto ticket = created.ticket();
  const shared_memory opened{ticket};
  REQUIRE(opened.size() == 4096);
  created.close_file();
  CHECK(opened.data()[7] == std::byte{42});
  CHECK_FALSE(static_cast<bool>(ticket.open()));

  const shared_memory successor{"second", 4096};
  REQUIRE(successor.ticket().file == ticket.file);
  CHECK_FALSE(static_cast<bool>(ticket.open()));
  CHECK(support::error_of([] { shared_memory{gw::detail::shared_memory_ticket{}}; }).code() == gw::errc::system);
}

TEST_CASE("shared memory keeps its content when it grows, and is then aligned for huge pages") {
  using gw::detail::shared_memory;
  shared_memory memory{"growing", 100};
  memory.data()[99] = std::byte{1};
  memory.grow_to(shared_memory::huge_page);
  CHECK((memory.data()[99] == std::byte{1} && memory.data()[100] == std::byte{0}));
  CHECK(reinterpret_cast<std::uintptr_t>(memory.data()) % shared_memory::huge_page == 0);
}

TEST_CASE("a limit on file sizes makes a group fall back to messages") {
  // Restores the limit soon, because it would also apply to this program's output if that is a file.
  struct file_limit {
    rlimit before{};
    explicit file_limit(rlim_t bytes) {
      ::getrlimit(RLIMIT_FSIZE, &before);
      const rlimit lower{bytes, before.rlim_max};
      EXPECT(::setrlimit(RLIMIT_FSIZE, &lower) == 0);
    }
    ~file_limit() { ::setrlimit(RLIMIT_FSIZE, &before); }
  };
  const auto run_under = [](rlim_t bytes) {
    const file_limit limit{bytes};
    run_in_shm(2, [](gw::process_group& group) {
      support::checked_call{group, std::mt19937_64{1}, 1000, false}.allreduce();
      EXPECT(mapped_regions() == 0);
    });
  };
  CHECK_NOTHROW(run_under(1 << 20));
  CHECK_CONTAINS(support::error_of([&] { run_under(1 << 10); }).what(), "ulimit -f");
}

TEMPLATE_TEST_CASE("reducing into both buffers at once equals reducing and then copying", "", float, double,
                   std::int8_t, std::uint64_t) {
  std::mt19937 noise{2};
  for (const auto& how : {gw::detail::reducer::of<TestType>(gw::sum), gw::detail::reducer::of<TestType>(gw::min)}) {
    for (const std::size_t count : {1, 31, 32, 33, 1000}) {
      std::vector<TestType> first(count);
      std::vector<TestType> second(count);
      for (auto* each : {&first, &second}) {
        std::ranges::generate(*each, [&] { return static_cast<TestType>(noise() % 50); });
      }
      auto expected = first;
      how.combine(reinterpret_cast<std::byte*>(expected.data()), std::as_bytes(std::span{second}));
      how.combine_into_both(reinterpret_cast<std::byte*>(first.data()), std::as_writable_bytes(std::span{second}));
      CHECK((first == expected && second == expected));
    }
  }
}

TEST_CASE("copy_bytes is right for any page offsets of its buffers") {
  std::vector<std::byte> memory(40'000);
  std::mt19937 noise{1};
  for (const std::size_t size : {2048, 2049, 4096, 10'001}) {
    for (const std::size_t ahead : {0, 1, 16, 31, 32}) {
      std::ranges::generate(memory, [&] { return static_cast<std::byte>(noise()); });
      auto expected = memory;
      std::copy_n(memory.begin(), size, &expected[20'480 + ahead]);
      gw::detail::copy_bytes(std::span{memory}.first(size), &memory[20'480 + ahead]);
      CHECK((memory == expected));
    }
  }
}
