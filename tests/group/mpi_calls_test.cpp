// The calls that MPI's users expect: sendrecv, the null peer, any tag, probe, wait-any and avg.
#include <set>

#include <gangway/group/subgroup.hpp>

#include "group/transports.hpp"

TEST_CASE("sendrecv shifts large messages along a line whose ends are nobody") {
  const auto [name, transport] = GENERATE(from_range(support::all_transports()));
  CAPTURE(name);
  CHECK_NOTHROW(gw::run_threads(transport, 3, [](gw::process_group& group) {
    const int rank = group.rank();
    const int left = rank == 0 ? gw::nobody : rank - 1;
    const int right = rank == 2 ? gw::nobody : rank + 1;
    const std::vector<int> own(100'000, rank);
    std::vector<int> room(100'001, -1);
    const gw::received got = group.sendrecv(right, own, left, room, 10 + rank, 9 + rank);
    EXPECT(got.from == left && room.front() == rank - 1 && room.back() == -1);
    EXPECT(rank == 0 ? got.count == 0 && got.tag == gw::any_tag : got.count == own.size() && got.tag == 9 + rank);

    // Blocking sends of this size would wait for each other round the ring.
    const auto [from, count] = group.sendrecv((rank + 1) % 3, own, (rank + 2) % 3, room, 0, gw::nonblocking).wait();
    EXPECT(from == (rank + 2) % 3 && room[count - 1] == from);
    EXPECT(group.sendrecv(rank, own, rank, room).count == own.size() && room.front() == rank);
  }));
}

TEST_CASE("calls with nobody finish at once, and fail like any other on a revoked group") {
  CHECK_NOTHROW(gw::run_threads(support::inproc(), 1, [](gw::process_group& group) {
    std::array room{7};
    EXPECT(group.send(gw::nobody, room, 0, gw::nonblocking).done());
    EXPECT(group.receive(gw::nobody, room).count == 0 && room[0] == 7);
    EXPECT(group.probe(gw::nobody).from == gw::nobody && group.try_probe(gw::nobody));
    EXPECT_ERROR(group.send(0, room, gw::any_tag), gw::errc::invalid_argument, "any_tag is for receiving");
    EXPECT_ERROR(group.sendrecv(gw::anyone, std::array{1}, 0, room), gw::errc::invalid_argument, "has no rank");
    EXPECT_ERROR(group.probe(1), gw::errc::invalid_argument, "a group of 1 has no rank 1");
    EXPECT_ERROR(group.sendrecv(0, room, 0, room), gw::errc::invalid_argument, "overlap");
    EXPECT_ERROR(group.receive(gw::nobody, room), gw::errc::invalid_argument, "overlap");
    EXPECT_ERROR(group.try_probe(gw::anyone), gw::errc::invalid_argument, "overlap");
  }));
}

TEST_CASE("any tag takes a sender's messages in order, and none of the library's or of another group") {
  CHECK_NOTHROW(gw::run_threads(support::inproc(), 2, [](gw::process_group& group) {
    gw::process_group other = group.split(0);
    std::array value{1};
    if (group.rank() == 0) {
      group.barrier();
      group.broadcast(value, 0);
      other.send(1, std::array{2});
      group.send(1, std::array{3}, gw::detail::library_tag(0));
      group.send(1, std::array{4}, gw::detail::library_tag(254));
      for (const int tag : {5, -1, 0}) group.send(1, std::array{tag}, tag);
      return;
    }
    auto early = group.receive(gw::anyone, value, gw::any_tag, gw::nonblocking);
    group.barrier();
    EXPECT(early.wait().tag == 5 && value[0] == 5);
    for (const int tag : {-1, 0}) EXPECT(group.receive(0, value, gw::any_tag).tag == tag && value[0] == tag);
    EXPECT(!group.try_probe(gw::anyone, gw::any_tag));
    group.receive(0, value, gw::detail::library_tag(254));
    EXPECT(value[0] == 4);
    group.broadcast(value, 0);
    EXPECT(value[0] == 1);
  }));
}

TEST_CASE("a probe gives the size of a message, and leaves it to be received") {
  const auto [name, transport] = GENERATE(from_range(support::all_transports()));
  CAPTURE(name);
  CHECK_NOTHROW(gw::run_threads(transport, 4, [](gw::process_group& group) {
    const auto length = [](int rank) { return std::array<std::size_t, 4>{0, 0, 3, 50'000}[rank]; };
    if (group.rank() != 0) return group.send(0, std::vector<double>(length(group.rank()), 0.5), group.rank());
    for (const gw::deadline until{60s}; !group.try_probe(2, 2); std::this_thread::yield()) EXPECT(!until.passed());
    for (std::set<int> senders; senders.size() < 3;) {
      const gw::received next = group.probe(gw::anyone, gw::any_tag);
      EXPECT(next.tag == next.from && next.count == length(next.from) && senders.insert(next.from).second);
      std::vector<double> room(next.count);
      EXPECT(group.receive(next.from, room, next.tag).count == next.count);
    }
  }));
}

TEST_CASE("a probe does not report a message that a receive takes") {
  CHECK_NOTHROW(gw::run_threads(support::inproc(), 1, [](gw::process_group& group) {
    std::array room{0, 0};
    EXPECT(!group.probe(0, 1, gw::nonblocking).wait(1ms));
    std::array probes{group.probe(0, 0, gw::nonblocking), group.probe(gw::anyone, 0, gw::nonblocking)};
    auto receiving = group.receive(0, room, 0, gw::nonblocking);
    group.send(0, std::array{1});
    EXPECT(receiving.wait().count == 1 && !probes[0].done() && !probes[1].done());
    group.send(0, std::array{1, 2});
    EXPECT(probes[0].wait().count == 2 && probes[1].wait().count == 2 && group.receive(0, room).count == 2);
  }));
}

TEST_CASE("wait_any returns each request once, as it finishes") {
  CHECK_NOTHROW(gw::run_threads(support::inproc(), 2, [](gw::process_group& group) {
    const std::array order{2, 0, 3};
    if (group.rank() == 1) {
      for (const int tag : order) {
        group.barrier();
        group.send(0, std::array{tag}, tag);
      }
      return;
    }
    std::array<std::array<int, 1>, 4> rooms{};
    std::vector<gw::request> requests(4);
    for (const int tag : order) requests[tag] = group.receive(1, rooms[tag], tag, gw::nonblocking);
    for (const int tag : order) {
      EXPECT(!gw::wait_any(requests, 1ms));
      group.barrier();
      const gw::completed first = gw::wait_any(requests).value();
      EXPECT(static_cast<int>(first.index) == tag && first.result.tag == tag && rooms[tag][0] == tag);
    }
    EXPECT(!gw::wait_any(requests));
  }));
}

TEST_CASE("a probe, a sendrecv and a wait_any time out, and blame the slow member") {
  const int which = GENERATE(0, 1, 2);
  std::latch timed_out{1};
  const auto work = [&](gw::process_group& group) {
    if (group.rank() == 1) return timed_out.wait();
    std::array room{0};
    const auto call = [&] {
      if (which == 0) group.probe(1, gw::any_tag);
      if (which == 1) group.sendrecv(1, std::array{1}, 1, room, 3, 4);
      std::array both{group.receive(1, room, 5, gw::nonblocking), group.probe(1, 6, gw::nonblocking)};
      gw::wait_any(both);
    };
    const std::unique_ptr<std::latch, void (*)(std::latch*)> release{&timed_out, [](auto* own) { own->count_down(); }};
    group.set_call_timeout(20ms);
    const std::array subjects{"probe with any tag timed out",
                              "sendrecv(1 x int32) with tag 3 out and tag 4 in timed out", "is alive but slow"};
    EXPECT_ERROR(call(), gw::errc::timed_out, subjects[which]);
    EXPECT(group.failure()->rank() == 1);
  };
  CHECK_NOTHROW(gw::run_threads(support::inproc(), 2, work, support::long_heartbeat_timeout));
}

TEMPLATE_TEST_CASE("avg divides by the number of members that contributed", "", float, double, gw::half, gw::bfloat16) {
  const std::size_t each = GENERATE(1, 700);
  CHECK_NOTHROW(gw::run_threads(support::transport_named("shm"), 3, [&](gw::process_group& group) {
    // The sum of these is beyond the range of a half.
    const auto value = [](int quarters) { return static_cast<TestType>(static_cast<float>(quarters) * 8192); };
    const auto all_are = [&](const std::vector<TestType>& values, int quarters) {
      return !values.empty() && std::ranges::all_of(values, [&](TestType one) { return one == value(quarters); });
    };
    const int rank = group.rank();
    const std::vector<TestType> own(3 * each, value(2 + 2 * rank));
    std::vector<TestType> result = own;
    group.allreduce(result, gw::avg, gw::nonblocking).wait();
    EXPECT(all_are(result, 4));
    group.reduce(result = own, gw::avg, 0);
    EXPECT(all_are(result, rank == 0 ? 4 : 2 + 2 * rank));
    group.scan(result = own, gw::avg);
    EXPECT(all_are(result, 2 + rank));
    group.reduce_scatter(own, result = std::vector<TestType>(each), gw::avg);
    EXPECT(all_are(result, 4));
    const std::array<std::size_t, 3> sizes{2 * each, 0, each};
    group.reduce_scatter_uneven(own, sizes, result, gw::avg);
    EXPECT(result.size() == sizes[rank] && (rank == 1 || all_are(result, 4)));
  }));
}

static_assert(!gw::reduction_of<decltype(gw::avg), int>, "a mean of integers would be rounded");

TEST_CASE("only its members make a subgroup, and must list the same ranks") {
  CHECK_NOTHROW(gw::run_threads(support::inproc(), 3, [](gw::process_group& group) {
    const int rank = group.rank();
    EXPECT_ERROR(gw::subgroup(group, std::array{rank, rank}), gw::errc::invalid_argument, "must be distinct");
    EXPECT_ERROR(gw::subgroup(group, std::array{rank, 3}), gw::errc::invalid_argument, "below 3");
    // Ranks 0 and 1 meet last, after each has made a different number of subgroups.
    for (const std::array ranks : {std::array{2, 0}, std::array{0, 2}, std::array{2, 1}, std::array{1, 0}}) {
      if (rank != ranks[0] && rank != ranks[1]) continue;
      gw::process_group pair = gw::subgroup(group, ranks);
      std::array<int, 2> gathered{};
      pair.allgather(std::array{rank}, gathered);
      EXPECT(gathered == ranks);
    }
    group.barrier();
  }));
  const auto disagree = [](gw::process_group& group) {
    gw::subgroup(group, std::array{group.rank(), 1 - group.rank()});
  };
  CHECK_THROWS_WITH(gw::run_threads(support::inproc(), 2, disagree), "subgroup: rank 1 lists other ranks than [0, 1]");
}
