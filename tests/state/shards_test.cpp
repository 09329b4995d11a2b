// Sharded state, with threads for members.
#include <atomic>
#include <deque>
#include <fstream>
#include <map>
#include <random>
#include <set>
#include <thread>

#include <gangway/core/detail/private_access.hpp>
#include <gangway/elastic/detail/shards/shard_map.hpp>
#include <gangway/elastic/detail/state/state_runtime.hpp>
#include <gangway/launch/threads.hpp>
#include <gangway/transport/inproc.hpp>

#include "elastic/soak_shards.hpp"
#include "support/catch.hpp"
#include "support/expect.hpp"
#include "support/scratch.hpp"

namespace {

namespace gw = gangway;
namespace fs = std::filesystem;
using namespace std::chrono_literals;
using gw::detail::shard_map;
using gw::detail::shard_member;
using support::error_of;

/// Checks all that `place_shards` promises of a map by itself.
void check_map(const shard_map& map, const std::vector<shard_member>& members, int copies) {
  std::map<int, int> owned;
  std::set<int> hosts;
  for (int rank = 0; rank < std::ssize(members); ++rank) {
    if (!members[rank].hands_over) owned[rank] = 0, hosts.insert(members[rank].host);
  }
  const std::size_t wanted = std::min<std::size_t>(copies + 1, owned.size());
  for (const auto& holders : map) {
    std::set<int> their_hosts;
    for (const int rank : holders.ranks) EXPECT(owned.contains(rank)), their_hosts.insert(members[rank].host);
    EXPECT(std::set<int>(holders.ranks.begin(), holders.ranks.end()).size() == wanted &&
           holders.ranks.size() == wanted);
    EXPECT(their_hosts.size() == std::min(wanted, hosts.size()));
    EXPECT(holders.contains(holders.owner));
    ++owned[holders.owner];
  }
  const auto [fewest, most] = std::ranges::minmax_element(owned, {}, [](const auto& each) { return each.second; });
  EXPECT(most->second - fewest->second <= 1);
}

std::size_t held_by(const shard_map& map, int rank) {
  return std::ranges::count_if(map, [&](const auto& holders) { return holders.contains(rank); });
}

/// A member with every kind of shard. Those of `big` and `dense` are large enough to travel in messages of their own.
struct member {
  std::string host;
  gw::state<gw::work_items> items;
  soak_shards sums{items, 1};
  gw::sharded_state<std::vector<std::uint64_t>> big{
      {.shards = 3}, [](int shard) { return std::vector<std::uint64_t>(20'000, shard); }};
  gw::sharded_table<std::int64_t> dense{{.ends = {0, 10, 20'000, 20'005}}, [](std::int64_t key) { return -key; }};
  bool hands_over = false;

  explicit member(std::string name, gw::checkpoint_options checkpoints = {})
      : host{std::move(name)}, items{gw::work_items{1 << 30}, std::move(checkpoints)} {
    items.attach(big);
    items.attach(dense);
  }

  void change(gw::process_group& group) {
    const auto share = items->take(group, 50);
    sums.add(share);
    std::vector<std::int64_t> keys;
    for (const std::int64_t key : share) {
      if (key < 20'005) keys.push_back(key);
    }
    dense.update(keys, keys, [](std::int64_t& row, std::int64_t key) { row += 2 * key; });
    for (const int shard : big.owned()) ++big.modify(shard).back();
  }

  void step(gw::process_group& group) {
    change(group);
    items.commit();
  }

  void check() {
    sums.check(items->taken());
    for (const int shard : big.owned()) EXPECT(big.get(shard).back() == shard + items.commits());
    bool is_right = true;
    dense.for_each_owned([&, taken = items->taken()](std::int64_t key, std::int64_t row) {
      is_right &= row == (key < taken ? key : -key);
    });
    EXPECT(is_right);
  }
};

using member_work = std::function<void(member&, gw::process_group&)>;

/// Forms a group of these members, syncs and checks them, and runs `work`. `at_start` runs before the sync.
void regroup(const std::vector<member*>& members, const member_work& work = {}, const member_work& at_start = {}) {
  static std::uint64_t generation = 0;
  ++generation;
  auto places = gw::detail::local_members(static_cast<int>(members.size()), {});
  for (auto& place : places) place.host = members[place.rank]->host, place.generation = generation;
  gw::detail::run_members(gw::any_transport::of<gw::transport::inproc>(), places, [&](gw::process_group& group) {
    member& self = *members[group.rank()];
    if (at_start) at_start(self, group);
    gw::detail::private_access::sync(self.items, group, gw::detail::sync_options{.hands_over = self.hands_over});
    self.check();
    if (work) work(self, group);
    group.barrier();
  });
}

void step(member& self, gw::process_group& group) { self.step(group); }

void save(member& self, gw::process_group& group) {
  self.change(group);
  self.items.checkpoint();
}

std::vector<fs::path> files_in(const fs::path& folder, std::string_view part) {
  std::vector<fs::path> found;
  for (const auto& entry : fs::recursive_directory_iterator{folder}) {
    if (entry.path().filename().string().find(part) != std::string::npos) found.push_back(entry.path());
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace

TEST_CASE("shards are spread evenly and over hosts, through any changes of members") {
  for (unsigned seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    std::mt19937 random{seed};
    const int copies = static_cast<int>(random() % 3);
    shard_map map(1 + random() % 80);
    std::vector<shard_member> members(1 + random() % 9);
    for (int change = 0; change < 4; ++change) {
      for (auto& each : members)
        each = {static_cast<int>(random() % std::min<std::size_t>(members.size(), 4)), random() % 4 == 0};
      members[random() % members.size()].hands_over = false;
      map = place_shards(map, members, copies);
      CHECK_NOTHROW(check_map(map, members, copies));
      CHECK(moves_between(map, place_shards(map, members, copies), static_cast<int>(members.size())).empty());
    }
  }
}

TEST_CASE("a member that comes or goes moves only its own share of the shards") {
  const int size = GENERATE(3, 4, 7, 16);
  std::vector<shard_member> members;
  for (int rank = 0; rank <= size; ++rank) members.push_back({rank, rank == size});
  const shard_map before = place_shards(shard_map(256), members, 1);

  members.back().hands_over = false;
  const shard_map grown = place_shards(before, members, 1);
  CHECK(held_by(grown, size) == 512U / (size + 1));
  CHECK(moves_between(before, grown, size + 1).size() == held_by(grown, size));

  members.front().hands_over = true;
  CHECK(moves_between(grown, place_shards(grown, members, 1), size + 1).size() == held_by(grown, 0));
}

TEST_CASE("shards roll back with the state, and outlive one host after another") {
  member a0{"a"}, a1{"a"}, b{"b"}, c{"c"}, d{"d"};
  regroup({&a0, &a1, &b}, [](member& self, gw::process_group& group) {
    self.step(group);
    self.change(group);
    self.items.restore();
    self.check();
    self.step(group);
    self.change(group);
  });
  regroup({&c, &b}, step);
  regroup({&c, &d, &a0}, step);  // a0's shards are out of date.
  regroup({&d, &a0}, step);
  CHECK(d.items.commits() == 5);
}

TEST_CASE("members hand their shards over, even if all leave at once") {
  member a{"a"}, b{"b"}, c{"c"}, d{"d"}, e{"e"};
  regroup({&a, &b, &c}, step);
  a.hands_over = b.hands_over = c.hands_over = true;
  regroup({&a, &d, &b, &e, &c});
  CHECK(a.big.owned().empty());
  regroup({&e}, step);
  CHECK(e.items.commits() == 2);
}

TEST_CASE("hosts that take over from all the others write a checkpoint at once") {
  const support::scratch folder;
  {
    member a{"a", {folder / "a", 1h}}, b{"b", {folder / "b", 1h}};
    regroup({&a}, step);
    a.hands_over = true;
    regroup({&a, &b});
    regroup({&b}, step);
  }
  member resumed{"b", {folder / "b"}};
  regroup({&resumed});
  CHECK(resumed.items.commits() == 2);
}

TEST_CASE("a group that fails at any moment loses no commit that has returned, in memory or on disk") {
  const support::scratch folder;
  std::mt19937 random{1};
  std::map<std::string, std::unique_ptr<member>> members;
  const auto start = [&](const std::string& host) {
    members[host] = std::make_unique<member>(host, gw::checkpoint_options{.folder = folder / host, .interval = 20ms});
  };
  for (const char* host : {"a", "b", "c"}) start(host);
  const auto all = [&] { return std::vector{members["a"].get(), members["b"].get(), members["c"].get()}; };
  std::atomic<std::uint64_t> returned = 0;
  regroup(all(), step);
  for (int round = 0; round < 12; ++round) {
    std::jthread breaker;
    std::array<std::optional<gw::process_group>, 3> handles;  // They outlive the breaker's wait.
    const auto break_soon = [&](member& /*self*/, gw::process_group& group) {
      handles[group.rank()] = group.split(0);
      if (group.rank() != round % 3) return;
      breaker = std::jthread{[&, delay = std::chrono::microseconds{random() % 30'000}] {
        std::this_thread::sleep_for(delay);
        handles[round % 3]->revoke("a fault");
      }};
    };
    const auto work = [&](member& self, gw::process_group& group) {
      for (;; returned = self.items.commits()) self.step(group);
    };
    CHECK(error_of([&] { regroup(all(), work, break_soon); }).code() == gw::errc::revoked);
    breaker.join();
    const bool ends = round % 4 == 3;
    if (ends) {
      for (member* each : all()) gw::detail::private_access::inner(each->items).saver_for_role("worker")->save();
      for (const char* host : {"a", "b", "c"}) start(host);
    }
    const std::string lost(1, static_cast<char>('a' + random() % 3));
    start(lost);
    fs::remove_all(folder / lost);
    regroup(all(), step);
    REQUIRE(members["a"]->items.commits() > returned);
  }
}

TEST_CASE("without a copy of a shard, the whole job goes back to its checkpoint or fails") {
  const bool has_folder = GENERATE(false, true);
  const support::scratch folder;
  const gw::checkpoint_options saving{.folder = has_folder ? folder.path() : ""};
  member a{"a", saving}, b{"b", saving}, c{"c", saving};
  regroup({&a, &b, &c}, save);
  regroup({&a, &b, &c}, step);
  if (has_folder) {
    regroup({&c});
    CHECK(c.items.commits() == 1);
    return;
  }
  const gw::error lost = error_of([&] { regroup({&c}); });
  CHECK(lost.code() == gw::errc::job_failed);
  CHECK_CONTAINS(lost.what(), "the state is lost: every copy of shards ");
  CHECK_CONTAINS(lost.what(), "is gone at commit 2, and there is no checkpoint");
}

TEST_CASE("a checkpoint survives one host's folder, and is refused without two") {
  const support::scratch folder;
  const auto on = [&](const char* host) {
    return std::make_unique<member>(host, gw::checkpoint_options{folder / host});
  };
  {
    const auto a = on("a"), b = on("b"), c = on("c");
    for (int count = 0; count < 4; ++count) regroup({a.get(), b.get(), c.get()}, save);
  }
  CHECK(files_in(folder / "a", ".checkpoint").size() == 2);
  CHECK(files_in(folder / "a", ".shards").size() == 2);

  const gw::error refusal = error_of([&] { regroup({on("a").get(), on("x").get()}); });
  CHECK(refusal.code() == gw::errc::bad_input);
  CHECK_CONTAINS(refusal.what(), "of the checkpoint of commit 4. Start with the hosts that have them");

  // As if each had been written as a job ended, when no member learns that the others have finished.
  for (const auto& mark : files_in(folder.path(), "complete")) fs::remove(mark);
  CHECK_CONTAINS(error_of([&] { regroup({on("a").get(), on("x").get()}); }).what(), "Start with the hosts");

  const auto c = on("c");
  regroup({on("x").get(), on("y").get(), c.get(), on("b").get(), on("b").get()}, step);
  CHECK(c->items.commits() == 5);
}

TEST_CASE("a checkpoint that was never finished does not count, and a damaged shard is an error") {
  const support::scratch folder;
  const gw::checkpoint_options saving{.folder = folder.path()};
  {
    member a{"a", saving}, b{"b", saving};
    for (int count = 0; count < 2; ++count) regroup({&a, &b}, save);
  }
  const fs::path newest = files_in(folder.path(), ".shards").back();
  fs::remove(newest / "complete");
  for (const auto& part : files_in(newest, "part-")) fs::resize_file(part, fs::file_size(part) - 1);
  member c{"c", saving};
  regroup({&c});
  CHECK(c.items.commits() == 1);

  for (const auto& part : files_in(folder.path(), "part-"))
    std::fstream{part}.seekp(static_cast<std::streamoff>(100'000 % fs::file_size(part) / 2)) << "damage";
  member d{"d", saving};
  CHECK_CONTAINS(error_of([&] { regroup({&d}); }).what(), "is damaged: the checksum of shard");
}

TEST_CASE("checkpoints in the background are of one commit, and older ones go") {
  const support::scratch folder;
  {
    std::deque<member> members;
    for (const char* host : {"a", "b", "c"}) members.emplace_back(host, gw::checkpoint_options{folder / host, 0s});
    regroup({&members[0], &members[1], &members[2]}, [&](member& self, gw::process_group& group) {
      const gw::deadline until = 1min;
      for (int has_first = 1; has_first > 0 || self.items.commits() < 2; group.allreduce(has_first, gw::max)) {
        EXPECT(!until.passed());
        self.step(group);
        const auto names = fs::directory_iterator{folder / self.host};
        const auto is_first = [](auto& each) {
          return each.path().filename().string().starts_with("commit-000000000001");
        };
        const bool has_begun = !fs::is_empty(folder / self.host);
        has_first = !has_begun || std::any_of(begin(names), end(names), is_first);
      }
    });
  }
  member a{"a", {folder / "a"}}, b{"b", {folder / "b"}}, c{"c", {folder / "c"}};
  regroup({&a, &b, &c});
  CHECK(a.items.commits() > 2);
}

TEST_CASE("the shards of a checkpoint are converted to a later version") {
  struct counter {
    std::int64_t count = 0;
    void save(gw::state_writer& out) const { out(count); }
    void load(gw::state_reader& in) {
      in(count);
      if (in.version() == 0 && count < 0) count = -count;
    }
  };
  const support::scratch folder;
  for (const std::uint32_t version : {0U, 1U}) {
    gw::run_threads<gw::transport::inproc>(version == 0 ? 2 : 3, [&](gw::process_group& group) {
      gw::state<counter> step{{}, {.folder = folder.path(), .version = version}};
      gw::sharded_state<counter> counters{{.shards = 6}};
      step.attach(counters);
      step.sync(group);
      for (const int shard : counters.owned()) {
        EXPECT(counters.get(shard).count == shard * version);
        counters.modify(shard).count = -shard;
      }
      step.checkpoint();
    });
  }
}

TEST_CASE("mistakes with shards are errors") {
  const support::scratch folder;
  CHECK_CONTAINS(error_of([] { gw::sharded_state<int>{{.shards = 0}}; }).what(),
                 "shards must be from 1 to 65536, not 0");
  CHECK_CONTAINS(error_of([] { gw::sharded_table<int>{{.rows = 5, .ends = {5}}}; }).what(), "choose one");
  CHECK_CONTAINS(error_of([] { gw::sharded_table<int>{}.read({}); }).what(), "has no group");
  CHECK_CONTAINS(error_of([] { gw::sharded_state<int>{}.get(0); }).what(), "no owners yet");

  member a{"a", {folder.path()}}, b{"b", {folder.path()}};
  regroup({&a, &b}, [](member& self, gw::process_group& group) {
    save(self, group);
    gw::sharded_state<int> late;
    EXPECT_ERROR(self.items.attach(late), gw::errc::invalid_argument, "in use");
    EXPECT_ERROR(self.big.get(3), gw::errc::out_of_range, "there is no shard 3");
    EXPECT_ERROR(self.dense.read(std::array<std::int64_t, 1>{20'005}), gw::errc::out_of_range, "20005");
    for (const int shard : {0, 1, 2}) {
      if (self.big.owner(shard) != group.rank())
        EXPECT_ERROR(self.big.modify(shard), gw::errc::invalid_argument, "belongs");
    }
    auto& kept = self.big.modify(self.big.owned().front());
    self.items.commit();
    kept.clear();
    EXPECT_ERROR(self.big.modify(self.big.owned().front()), gw::errc::invalid_argument, "from before the last commit");
  });

  const auto sync_with = [&](fs::path saved, const std::function<int(int)>& shards_of) {
    gw::run_threads<gw::transport::inproc>(2, [&](gw::process_group& group) {
      gw::state<gw::work_items> items{{}, {.folder = saved}};
      gw::sharded_state<int> other{{.shards = shards_of(group.rank())}};
      items.attach(other);
      items.sync(group);
    });
  };
  CHECK_CONTAINS(error_of([&] { sync_with("", [](int rank) { return 4 + rank; }); }).what(), "of rank 1 differ");
  CHECK_CONTAINS(error_of([&] { sync_with(folder.path(), [](int) { return 4; }); }).what(),
                 "this state has 4 shards of i32");
}
