#include <condition_variable>
#include <future>
#include <semaphore>

#include <gangway/group/detail/api/group_access.hpp>

#include "group/transports.hpp"

namespace {

/// A barrier outside the group. The group's own could still be in progress on one member when another revokes the
/// group.
class thread_barrier {
 public:
  void await(int count) {
    std::unique_lock lock{mutex_};
    ++present_;
    arrival_.notify_all();
    EXPECT(arrival_.wait_for(lock, 60s, [&] { return present_ >= count; }));
  }

 private:
  std::mutex mutex_;
  std::condition_variable arrival_;
  int present_ = 0;
};

using member_work = std::function<void(gw::process_group&)>;

/// Delays `work` until all members have joined, so that a failure finds every member inside it.
member_work once_formed(const member_work& work) {
  return [work, formed = std::make_shared<thread_barrier>()](gw::process_group& group) {
    formed->await(group.size());
    work(group);
  };
}

void run_formed(gw::any_transport transport, int size, const member_work& work, const gw::group_options& options = {}) {
  gw::run_threads(transport, size, once_formed(work), options);
}

void run_formed(const std::string& hosts, const member_work& work) { support::run_on_hosts(hosts, once_formed(work)); }

/// Waits, outside any call, until the group is revoked. Returns the cause.
gw::error await_revocation(gw::process_group& group) {
  const auto told = std::make_shared<std::promise<gw::error>>();
  group.on_revoked([told](const gw::error& cause) { told->set_value(cause); });
  auto cause_future = told->get_future();
  EXPECT(cause_future.wait_for(60s) == std::future_status::ready);
  return cause_future.get();
}

/// Each of three members must get a mismatch error that contains `part`, in `call` or in the barrier after it.
void expect_mismatch(const std::string& part, const std::function<void(gw::process_group&, bool odd_one)>& call) {
  CAPTURE(part);
  CHECK_NOTHROW(run_formed(support::inproc(), 3, [&](gw::process_group& group) {
    EXPECT_ERROR((call(group, group.rank() == 1), group.barrier()), gw::errc::mismatch, part);
  }));
}

}  // namespace

TEST_CASE("a revocation from any thread ends every member's call, and all later ones") {
  const auto [name, transport] = GENERATE(from_range(support::all_transports()));
  CAPTURE(name);
  CHECK_NOTHROW(run_formed(transport, 6, [](gw::process_group& group) {
    std::future<void> revoker;
    if (group.rank() == 4) revoker = std::async(std::launch::async, [&] { group.revoke("enough"); });
    std::array room{0};
    const auto cause =
        EXPECT_ERROR(group.receive(gw::anyone, room), gw::errc::revoked, "rank 4 revoked the group: enough");
    EXPECT(cause.rank() == 4 && gw::detail::reporter_of(group) == 4);
    EXPECT_ERROR(group.barrier(gw::nonblocking).wait(), gw::errc::revoked, "enough");
  }));
}

TEST_CASE("the callback runs on the progress thread while the member is busy elsewhere") {
  CHECK_NOTHROW(run_formed("aab", [](gw::process_group& group) {
    std::promise<std::thread::id> called;
    group.on_revoked([&](const gw::error& /*cause*/) { called.set_value(std::this_thread::get_id()); });
    if (group.rank() == 2) group.revoke("abort");
    EXPECT(await_revocation(group).rank() == 2);
    EXPECT(called.get_future().get() != std::this_thread::get_id());
  }));
}

TEST_CASE("an exception on one member is the cause in the others' errors") {
  std::atomic<int> told = 0;
  const auto work = [&](gw::process_group& group) {
    if (group.rank() == 1) throw std::domain_error{"no data"};
    EXPECT_ERROR(group.barrier(), gw::errc::job_failed, "rank 1 failed: no data");
    ++told;
  };
  CHECK_THROWS_AS(run_formed(support::inproc(), 3, work), std::domain_error);
  CHECK(told == 2);
}

TEST_CASE("a timeout names the call, and the slow rank behind the one that it waits for") {
  thread_barrier in_position;
  const auto work = [&](gw::process_group& group) {
    std::array room{0};
    gw::request relay;
    if (group.rank() == 1) relay = group.split(0).barrier(gw::nonblocking);
    if (group.rank() != 1) static_cast<void>(group.split(group.rank() == 2 ? 0 : 1));
    in_position.await(3);
    if (group.rank() == 0) {
      EXPECT_ERROR(group.set_call_timeout(-1s), gw::errc::invalid_argument, "negative");
      group.set_call_timeout(20ms);
      EXPECT_ERROR(group.receive(1, room, 5), gw::errc::timed_out, "");
    }
    const gw::error cause = EXPECT_ERROR(throw await_revocation(group), gw::errc::timed_out, "is alive but slow");
    const std::string text = cause.what();
    EXPECT(cause.rank() == 2);
    EXPECT(text.starts_with("rank 0's receive(1 x int32) with tag 5 timed out after 0.02 s waiting for rank 1"));
    EXPECT(text.ends_with("rank 1 waits in barrier for rank 2"));
  };
  CHECK_NOTHROW(run_formed(support::inproc(), 3, work, support::long_heartbeat_timeout));
}

TEST_CASE("a member that leaves while it is needed is named") {
  CHECK_NOTHROW(run_formed("abb", [](gw::process_group& group) {
    if (group.rank() != 2) EXPECT(EXPECT_ERROR(group.barrier(), gw::errc::peer_lost, "has left").rank() == 2);
  }));
}

TEST_CASE("a member that leaves during a rendezvous send is named") {
  std::vector<int> data(100'000);
  std::promise<void> left;
  CHECK_NOTHROW(run_formed(support::inproc(), 2, [&](gw::process_group& group) {
    if (group.rank() == 0) {
      const auto offered = group.send(1, data, 0, gw::nonblocking);
      std::optional{std::move(group)}.reset();
      return left.set_value();
    }
    EXPECT(left.get_future().wait_for(60s) == std::future_status::ready);
    EXPECT_ERROR(group.receive(0, data), gw::errc::peer_lost, "has left");
  }));
}

TEST_CASE("a revocation reaches a member whose neighbors have all left") {
  const auto [name, transport] = GENERATE(from_range(support::all_transports()));
  CAPTURE(name);
  std::counting_semaphore<> left{0};
  CHECK_NOTHROW(run_formed(transport, 9, [&](gw::process_group& group) {
    const int rank = group.rank();
    if (rank == 6) EXPECT(await_revocation(group).rank() == 3);
    if (rank == 3) {
      for (int leaver = 0; leaver < 7; ++leaver) EXPECT(left.try_acquire_for(60s));
      group.revoke("late news");
      EXPECT(left.try_acquire_for(60s));
      return;
    }
    std::optional{std::move(group)}.reset();
    left.release();
  }));
}

TEST_CASE("a receive from anyone fails once everybody has left") {
  CHECK_NOTHROW(run_formed("aabbccdd", [](gw::process_group& group) {
    std::array room{0};
    if (group.rank() == 6) EXPECT_ERROR(group.receive(gw::anyone, room), gw::errc::peer_lost, "all others have left");
  }));
}

TEST_CASE("a callback is removed with the subgroup that it was registered on") {
  std::atomic<int> calls = 0;
  CHECK_NOTHROW(run_formed(support::inproc(), 1, [&](gw::process_group& group) {
    group.split(0).on_revoked([&](const gw::error& /*cause*/) { calls += 10; });
    auto kept = group.split(0);
    kept.on_revoked([&](const gw::error& /*cause*/) { calls += 1; });
    group.revoke("done");
    std::optional{std::move(kept)}.reset();
    EXPECT(calls == 1);
  }));
}

TEST_CASE("a slow reduction does not look like a frozen member, and one that throws revokes the group") {
  const auto work = [](gw::process_group& group) {
    using row = std::array<char, 1 << 16>;
    std::vector<row> rows(400);
    group.scan(rows, [](const row& first, const row& /*second*/) {
      std::this_thread::sleep_for(32ms);
      return first;
    });
    group.barrier();
    std::array data{1};
    EXPECT_ERROR(group.allreduce(data, [](int first, int /*second*/) -> int { throw first; }), gw::errc::job_failed,
                 "threw");
  };
  CHECK_NOTHROW(run_formed(support::inproc(), 2, work, {.heartbeat_timeout = 8s}));
}

TEST_CASE("mismatched calls get an error that describes them") {
  expect_mismatch("called barrier", [](auto& group, bool odd_one) {
    std::array data{1};
    odd_one ? group.barrier() : group.allreduce(data, gw::sum);
  });
  expect_mismatch("allreduce(1 x float32, sum)", [](auto& group, bool odd_one) {
    std::array whole{1};
    std::array real{1.F};
    odd_one ? group.allreduce(real, gw::sum) : group.allreduce(whole, gw::sum);
  });
  expect_mismatch("allreduce(100000 x int32, sum)", [](auto& group, bool odd_one) {
    std::vector<int> data(odd_one ? 100'000 : 4);
    group.allreduce(data, gw::sum);
  });
  expect_mismatch("int32, max)", [](auto& group, bool odd_one) {
    std::array data{1};
    odd_one ? group.allreduce(data, gw::max) : group.allreduce(data, gw::sum);
  });
  // Here every member waits to receive, so only the heartbeats can reveal the mismatch.
  expect_mismatch("broadcast(1 x int32, root", [](auto& group, bool /*odd_one*/) {
    std::array data{1};
    group.broadcast(data, (group.rank() + 1) % 3);
  });
  expect_mismatch("it sent 8 bytes, and the buffer has 4", [](auto& group, bool odd_one) {
    std::array room{1};
    if (odd_one) group.send(0, std::array{1, 2});
    if (group.rank() == 0) group.receive(1, room);
  });
  expect_mismatch("send(1 x float32) does not match rank 0's receive(1 x int32): the element types differ",
                  [](auto& group, bool odd_one) {
                    std::array room{1};
                    if (odd_one) group.send(0, std::array{1.F});
                    if (group.rank() == 0) group.receive(1, room);
                  });
}

TEST_CASE("a mismatch in the last call fails the launcher, though every member only sends") {
  const auto [name, transport] = GENERATE(from_range(support::all_transports()));
  const bool in_subgroup = GENERATE(false, true);
  CAPTURE(name, in_subgroup);
  const auto work = [in_subgroup](gw::process_group& group) {
    std::optional<gw::process_group> subgroup;
    if (in_subgroup) subgroup = group.split(0);
    group.barrier();
    int value = group.rank();
    (subgroup ? *subgroup : group).broadcast(value, group.rank());
  };
  for (int run = 0; run < 10; ++run) {
    CHECK_NOTHROW([&, chosen = transport] {
      EXPECT_ERROR(gw::run_threads(chosen, 2, work), gw::errc::mismatch, "broadcast(1 x int32, root 1)");
    }());
  }
}

TEST_CASE("a call with invalid arguments says what is wrong") {
  const auto refused = [](const std::string& part, const std::function<void(gw::process_group&)>& call) {
    CAPTURE(part);
    CHECK_NOTHROW(run_formed(support::inproc(), 2, [&](gw::process_group& group) {
      EXPECT_ERROR(call(group), gw::errc::invalid_argument, part);
    }));
  };
  refused("has no rank 2", [](auto& group) { group.send(2, std::array{1}); });
  refused("has no rank -1", [](auto& group) {
    std::array room{1};
    group.receive(-1, room);
  });
  refused("must hold 2 elements (2 members x 1), but holds 3", [](auto& group) {
    std::array<int, 3> all{};
    group.allgather(std::array{1}, all);
  });
  refused("overlap", [](auto& group) {
    std::array<int, 2> both{};
    group.all_to_all(both, both);
  });
  refused("do not add up to the input's 2 elements", [](auto& group) {
    gw::ragged<int> incoming;
    group.all_to_all_uneven(std::array{1, 2}, std::array<std::size_t, 2>{1, 2}, incoming);
  });
}

TEST_CASE("joining reports a missing rank, a duplicate rank or a wrong size, and can be cancelled") {
  const auto failure = [](const std::vector<gw::membership>& members) {
    return std::string{support::error_of([&] { gw::detail::run_members(support::inproc(), members, {}); }).what()};
  };
  auto members = gw::detail::local_members(3, {.join_timeout = 100ms});
  CHECK_CONTAINS(failure({members[1]}), "rank 0 has not joined");
  CHECK_CONTAINS(failure({members[0]}), "has not joined");

  members = gw::detail::local_members(3, {});
  CHECK_CONTAINS(failure({members[0], members[0]}), "two members have joined as rank 0");
  gw::store::memory taken;
  taken.set("gangway//0/member/0", "the first");
  support::error_of([&] { gw::form_group(support::inproc(), members[0], taken); });
  CHECK(taken.get("gangway//0/member/0", 0s) == "the first");
  members[1].size = 2;
  CHECK_CONTAINS(failure({members[0], members[1]}), "rank 1 expects a group of 2 members, but rank 0 expects 3");

  const int rank = GENERATE(0, 2);
  std::stop_source cancel;
  members[rank].cancel = cancel.get_token();
  gw::store::memory store;
  const std::jthread canceller{[&] {
    store.get(fmt::format("gangway//0/member/{}", rank), 60s);
    cancel.request_stop();
  }};
  CHECK(support::error_of([&] { gw::form_group(support::inproc(), members[rank], store); }).code() ==
        gw::errc::revoked);
}
