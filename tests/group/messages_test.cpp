#include <future>
#include <set>

#include <asio/co_spawn.hpp>
#include <asio/io_context.hpp>
#include <asio/use_awaitable.hpp>
#include <asio/use_future.hpp>

#include <gangway/group/async_wait.hpp>

#include "group/transports.hpp"

TEST_CASE("messages are matched by tag, and keep their order within one") {
  const auto [name, transport] = GENERATE(from_range(support::all_transports()));
  CAPTURE(name);
  CHECK_NOTHROW(gw::run_threads(transport, 2, [](gw::process_group& group) {
    // Eager and rendezvous messages take different paths, but must not overtake each other.
    const std::vector<std::size_t> lengths{1, 100'000, 0, 3000, 70'000, 2};
    std::vector<std::vector<int>> messages(12);
    for (int number = 0; number < 12; ++number) messages[number].assign(lengths[number / 2], number);
    if (group.rank() == 0) {
      std::vector<gw::request> sends(messages.size());
      for (int number = 0; number < 12; ++number) {
        sends[number] = group.send(1, messages[number], number % 2, gw::nonblocking);
      }
      for (auto& each : sends) each.wait();
      return;
    }
    for (const int number : {1, 3, 5, 7, 9, 11, 0, 2, 4, 6, 8, 10}) {
      std::vector<int> room(100'000);
      room.resize(group.receive(0, room, number % 2).count);
      EXPECT(room == messages[number]);
    }
  }));
}

TEST_CASE("a receive from anyone reports the sender, which may be this member") {
  CHECK_NOTHROW(support::run_on_hosts("aabbccd", [](gw::process_group& group) {
    group.send(3, std::vector(group.rank() == 3 ? 100'000 : group.rank() * 5000 + 1, group.rank()));
    if (group.rank() != 3) return;
    std::set<int> senders;
    for (std::vector<int> room(100'000); std::ssize(senders) < group.size();) {
      const gw::received got = group.receive(gw::anyone, room);
      EXPECT(room[got.count - 1] == got.from && senders.insert(got.from).second);
    }
  }));
}

TEST_CASE("a sender cannot run ahead of its receiver without bound") {
  CHECK_NOTHROW(gw::run_threads(support::inproc(), 2, [](gw::process_group& group) {
    std::array<std::byte, 8192> block{};
    std::array sent{0};
    if (group.rank() == 0) {
      gw::request last;
      do {
        EXPECT(last.wait(60s));
        last = group.send(1, block, 0, gw::nonblocking);
        EXPECT(++sent[0] < 10'000);
      } while (last.wait(200ms) || sent[0] * (block.size() + 48) <= 20 << 20);
      auto telling = group.broadcast(sent, 0, gw::nonblocking);
      last.wait();
      return;
    }
    group.broadcast(sent, 0);
    for (int left = sent[0]; left > 0; --left) group.receive(0, block);
  }));
}

TEST_CASE("a non-blocking call finishes while nobody waits for it") {
  const auto [name, transport] = GENERATE(from_range(support::all_transports()));
  CAPTURE(name);
  CHECK_NOTHROW(gw::run_threads(transport, 3, [](gw::process_group& group) {
    std::vector<int> first(500'000, 1);
    std::vector<int> second(10, 2);
    const auto one = group.allreduce(first, gw::sum, gw::nonblocking);
    const auto other = group.allreduce(second, gw::sum, gw::nonblocking);
    for (const gw::deadline until{60s}; !one.done() || !other.done(); std::this_thread::sleep_for(1ms)) {
      EXPECT(!until.passed());
    }
    EXPECT(first == std::vector(500'000, 3) && second == std::vector(10, 6));
  }));
}

TEST_CASE("a receive whose request is destroyed consumes no message") {
  CHECK_NOTHROW(gw::run_threads(support::inproc(), 2, [](gw::process_group& group) {
    std::array room{0};
    EXPECT(!group.receive(gw::anyone, room, 0, gw::nonblocking).wait(1ms));
    EXPECT(!group.receive(1 - group.rank(), room, 0, gw::nonblocking).wait(1ms));
    group.barrier();
    group.send(1 - group.rank(), std::array{7});
    group.receive(1 - group.rank(), room);
    EXPECT(room[0] == 7);
  }));
}

TEST_CASE("several threads of a member may call at once") {
  const auto [name, transport] = GENERATE(from_range(support::all_transports()));
  CAPTURE(name);
  CHECK_NOTHROW(gw::run_threads(transport, 2, [](gw::process_group& group) {
    std::vector<std::future<void>> threads(4);
    for (int tag = 0; tag < 4; ++tag) {
      threads[tag] = std::async(std::launch::async, [&, tag, own = group.split(0)]() mutable {
        for (int round = 0; round < 50; ++round) {
          std::array value{round + tag};
          group.send(1 - group.rank(), value, tag);
          group.receive(1 - group.rank(), value, tag);
          own.allreduce(value, gw::sum);
          EXPECT(value[0] == 2 * (round + tag));
        }
      });
    }
    for (auto& each : threads) each.get();
  }));
}

namespace {

asio::awaitable<void> add_up_then_fail(gw::process_group& group) {
  const auto executor = co_await asio::this_coro::executor;
  const auto home = std::this_thread::get_id();
  std::vector<int> data(100'000, 1);
  auto adding = group.allreduce(data, gw::sum, gw::nonblocking);
  co_await gw::async_wait(executor, std::move(adding), asio::use_awaitable);
  EXPECT(data.back() == 2 && std::this_thread::get_id() == home);
  group.barrier();
  auto mistaken = group.broadcast(data, 2, gw::nonblocking);
  co_await gw::async_wait(executor, std::move(mistaken), asio::use_awaitable);
}

}  // namespace

TEST_CASE("a request can be awaited under Asio") {
  CHECK_NOTHROW(gw::run_threads(support::inproc(), 2, [](gw::process_group& group) {
    asio::io_context context;
    auto ended = asio::co_spawn(context, add_up_then_fail(group), asio::use_future);
    context.run_for(60s);
    EXPECT(context.stopped());
    EXPECT_ERROR(ended.get(), gw::errc::invalid_argument, "root 2 is not a rank");
  }));
}
