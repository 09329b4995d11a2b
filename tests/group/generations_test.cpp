// What a member keeps from one generation to the next, and what must not outlive one.

#include <atomic>
#include <bit>
#include <filesystem>
#include <fstream>
#include <future>
#include <list>
#include <mutex>
#include <set>

#include <malloc.h>
#include <sys/resource.h>

#include <gangway/elastic/detail/driver/membership/mesh_planner.hpp>
#include <gangway/group/detail/api/elastic_access.hpp>
#include <gangway/group/detail/endpoint/mesh_member.hpp>
#include <gangway/transport/detail/transport_handle.hpp>

#include "group/transports.hpp"

namespace {

using gw::detail::control::mesh_planner;
using gw::detail::control::worker_record;
using bytes = std::span<const std::byte>;
using number_pairs = std::set<std::pair<int, int>>;

/// What the `watched` transports of the current test do and report.
struct {
  std::string transport;
  std::atomic<int> created = 0;
  std::atomic<bool> is_limited = false;
  std::atomic<std::size_t> allowance = 0;  ///< If limited, how many more bytes number 0 may send to number 1.
  std::atomic<bool> fails = false;         ///< Makes number 0 throw from its next `progress`.
  std::mutex mutex;
  number_pairs connected;
} watch;

class watched : public gw::detail::transport_handle {
 public:
  static constexpr bool shares_memory = true;

  explicit watched(const gw::membership& self)
      : transport_handle{gw::detail::open_transport(support::transport_named(watch.transport), self)},
        number_{self.rank} {
    ++watch.created;
  }

  void connect(int peer, const std::string& address) {
    const std::scoped_lock lock{watch.mutex};
    watch.connected.insert(std::minmax(number_, peer));
    transport_handle::connect(peer, address);
  }

  std::size_t send(int peer, bytes head, bytes body) {
    if (!watch.is_limited || number_ != 0 || peer != 1) return transport_handle::send(peer, head, body);
    head = head.first(std::min(head.size(), watch.allowance.load()));
    body = body.first(std::min(body.size(), watch.allowance - head.size()));
    const std::size_t taken = head.empty() && body.empty() ? 0 : transport_handle::send(peer, head, body);
    watch.allowance -= taken;
    watch.allowance.notify_all();
    return taken;
  }

  bool progress(gw::inbox& sink) {
    if (number_ == 0 && watch.fails.exchange(false)) {
      watch.fails.notify_all();
      throw gw::error{gw::errc::system, "cannot accept a connection"};
    }
    return transport_handle::progress(sink);
  }

 private:
  int number_;
};

struct worker {
  worker_record record;
  std::string address = "127.0.0.1";
  gw::duration heartbeat_timeout = 10min;
  std::optional<gw::process_group> group;
  gw::detail::mesh_member mesh{gw::any_transport::of<watched>()};
};

/// Plays the driver for workers that are threads.
class job {
 public:
  job(std::string transport, int size) {
    watch.transport = std::move(transport);
    watch.created = 0;
    watch.is_limited = false;
    while (size-- > 0) add();
    regroup();
  }

  worker& at(int rank) { return *std::next(members_.begin(), rank); }
  gw::process_group& group(int rank) { return *at(rank).group; }
  mesh_planner& planner() { return planner_; }

  void add() { members_.emplace_back().record.id = ++last_id_; }

  /// Takes a worker out of the job, but lets it live for as long as the result does.
  std::list<worker> evict(int rank) {
    revoke();
    return take_out(rank);
  }

  /// The same, but nobody is told.
  std::list<worker> take_out(int rank) {
    std::list<worker> evicted;
    evicted.splice(evicted.end(), members_, std::next(members_.begin(), rank));
    return evicted;
  }

  void revoke() {
    for (worker& each : members_) {
      if (each.group) each.group->revoke("regrouping");
    }
  }

  void plan() {
    std::vector<worker_record*> roster;
    std::vector<std::string> addresses;
    for (worker& each : members_) {
      roster.push_back(&each.record);
      addresses.push_back(each.address);
    }
    planner_.plan(++generation_, roster, addresses);
    for (int rank = 0; rank < std::ssize(roster); ++rank) {
      roster[rank]->rank = rank;
      roster[rank]->generation = generation_;
    }
  }

  void enter(worker& self) {
    const gw::detail::mesh_plan& plan = planner_.plan_for(self.record);
    self.mesh.prepare(plan, self.record.rank);
    if (self.group) gw::detail::retire(*self.group);
    self.group.reset();
    gw::detail::store_adapter keys{store_};
    const gw::membership next{
        .rank = self.record.rank,
        .size = static_cast<int>(members_.size()),
        .generation = generation_,
        .secret = secret_,
        .address = self.address,
        .options = {.call_timeout = 60s, .heartbeat_timeout = self.heartbeat_timeout, .join_timeout = 60s},
        .id = self.record.id};
    self.group = self.mesh.join(next, plan, keys);
  }

  /// Forms the next generation, and checks its roster and an allreduce of `count` numbers.
  void regroup(std::size_t count = 1) {
    revoke();
    plan();
    on_all([&](worker& self) {
      enter(self);
      EXPECT(std::ranges::equal(self.group->roster(), members_, {}, &gw::member::id,
                                [](const worker& each) { return each.record.id; }));
      std::vector<std::uint64_t> data(count, generation_);
      self.group->allreduce(data, gw::sum);
      EXPECT(data == std::vector(count, generation_ * members_.size()));
    });
    planner_.on_established();
  }

  void on_all(const std::function<void(worker&)>& work) {
    std::vector<std::future<void>> threads;
    for (worker& each : members_) threads.push_back(std::async(std::launch::async, work, std::ref(each)));
    for (auto& each : threads) each.get();
  }

  ~job() { revoke(); }

 private:
  gw::secret secret_ = gw::secret::random();
  gw::store::memory store_;
  mesh_planner planner_;
  std::uint64_t generation_ = 0;
  gw::detail::control::worker_id last_id_ = 0;
  std::list<worker> members_;
};

number_pairs take_connections() {
  const std::scoped_lock lock{watch.mutex};
  return std::exchange(watch.connected, {});
}

/// The inodes of the shared regions that this process maps.
std::set<std::string> regions() {
  std::ifstream maps{"/proc/self/maps"};
  std::set<std::string> found;
  for (std::string skipped, inode, name; maps >> skipped >> skipped >> skipped >> skipped >> inode;) {
    if (std::getline(maps, name) && name.find("gangway-collectives") != name.npos) found.insert(inode);
  }
  return found;
}

std::ptrdiff_t count_files(const char* folder) {
  return std::distance(std::filesystem::directory_iterator{folder}, {});
}

constexpr std::size_t enough_to_map = 1000;

}  // namespace

TEST_CASE("under a new driver, members do not wait to say goodbye to one that has vanished from an intact group") {
  job running{GENERATE("inproc", "tcp", "shm"), 3};
  auto vanished = running.take_out(2);
  running.planner() = {};
  running.plan();
  running.on_all([&](worker& self) {
    running.enter(self);
    int members = 1;
    self.group->allreduce(members, gw::sum);
    EXPECT(members == 2);
  });
  CHECK(watch.created == 5);
  vanished.front().group->revoke("the test has ended");
}

TEST_CASE("a regrouping connects only members that were not neighbors") {
  const std::string name = GENERATE("inproc", "tcp", "shm");
  CAPTURE(name);
  take_connections();
  job running{name, 8};
  number_pairs all = take_connections();
  running.regroup();
  CHECK(take_connections().empty());

  running.evict(3);
  running.regroup();
  const number_pairs after_loss = take_connections();
  CHECK(after_loss.contains({2, 4}));
  for (const auto& pair : after_loss) CHECK(all.insert(pair).second);

  // One newcomer is found through the store, and many by an exchange among all.
  for (const int newcomers : {1, mesh_planner::max_newcomers + 1}) {
    for (int added = 0; added < newcomers; ++added) running.add();
    running.regroup();
    for (const auto& pair : take_connections()) CHECK(all.insert(pair).second);
  }
  CHECK(watch.created == 8 + 1 + mesh_planner::max_newcomers + 1);
}

TEST_CASE("only a member that has moved, or that another has lost, gets a new endpoint") {
  job running{"tcp", 4};
  running.at(2).address = "127.0.0.2";
  running.regroup();
  CHECK(watch.created == 5);
  running.planner().on_connections_lost(std::array{gw::detail::lost_peer{running.at(0).record.peer_number}});
  running.regroup();
  CHECK(watch.created == 6);
  running.planner() = {};
  running.regroup();
  CHECK(watch.created == 10);
}

TEST_CASE("a silent stream is replaced, and is stale if it has not worked in this generation") {
  const bool has_worked = GENERATE(false, true);
  CAPTURE(has_worked);
  job running{"tcp", 2};
  watch.allowance = 0;
  watch.is_limited = !has_worked;
  running.at(1).heartbeat_timeout = has_worked ? 2s : 200ms;
  running.revoke();
  running.plan();
  for (const int rank : {0, 1}) running.enter(running.at(rank));
  std::array room{0};
  if (has_worked) {
    running.group(0).send(1, room);
    running.group(1).receive(0, room);
    watch.is_limited = true;
  }
  CHECK(support::error_of([&] { running.group(1).receive(0, room); }).code() == gw::errc::peer_lost);
  running.planner().on_connections_lost(running.at(1).mesh.lost_peers());
  CHECK(running.planner().has_stale_stream(running.at(0).record) == !has_worked);
  running.at(1).heartbeat_timeout = 10min;
  running.regroup();
  CHECK(watch.created == 3);
}

TEST_CASE("a stream that ends between generations is stale") {
  job running{"tcp", 2};
  running.at(0).mesh.close();
  running.revoke();
  running.at(0).group.reset();
  running.plan();
  running.enter(running.at(1));
  std::array room{0};
  CHECK(support::error_of([&] { running.group(1).receive(0, room); }).code() == gw::errc::peer_lost);
  running.planner().on_connections_lost(running.at(1).mesh.lost_peers());
  CHECK(running.planner().has_stale_stream(running.at(0).record));
}

TEST_CASE("a transport's error between generations fails its own member") {
  job running{"inproc", 2};
  running.revoke();
  watch.fails = true;
  running.group(0).revoke("wakes the progress thread");
  watch.fails.wait(true);
  running.plan();
  const gw::error failure = support::error_of([&] { running.enter(running.at(0)); });
  CHECK(failure.code() == gw::errc::system);
  CHECK(std::string{failure.what()} == "cannot accept a connection");
}

TEST_CASE("a message of an earlier generation is never delivered, however much of it was sent") {
  const std::string name = GENERATE("inproc", "tcp", "shm");
  const std::size_t size = GENERATE(8 << 10, 1 << 20);
  const std::size_t sent = GENERATE(0, 20, 48, 5000);
  CAPTURE(name, size, sent);
  job running{name, 3};
  const std::vector<char> stale(size, 'o'), fresh(size, 'n');
  std::vector<char> room(size);
  running.group(2).send(1, std::span{stale}.first(100));
  watch.allowance = sent;
  watch.is_limited = true;
  {
    auto sending = running.group(0).send(1, stale, 0, gw::nonblocking);
    auto receiving = running.group(1).receive(0, room, 0, gw::nonblocking);
    for (std::size_t left = 0; (left = watch.allowance) > 0;) watch.allowance.wait(left);
    running.revoke();
    CHECK_THROWS(receiving.wait());
    CHECK_THROWS(sending.wait());
  }
  watch.is_limited = false;
  running.regroup();
  running.on_all([&](worker& self) {
    if (self.record.rank != 1) return static_cast<void>(self.group->send(1, fresh));
    for (const int from : {0, 2}) {
      EXPECT(self.group->receive(from, room).count == size);
      EXPECT(std::exchange(room, std::vector<char>(size)) == fresh);
    }
  });
}

TEST_CASE("a message of the next generation waits for its receiver to get there") {
  const std::string name = GENERATE("inproc", "tcp", "shm");
  CAPTURE(name);
  job running{name, 2};
  std::array room{0};
  auto receiving = running.group(1).receive(0, room, 0, gw::nonblocking);
  running.plan();
  running.enter(running.at(0));
  running.group(0).send(1, std::array{7});
  CHECK_THROWS(receiving.wait());
  CHECK(room[0] == 0);
  running.enter(running.at(1));
  running.group(1).receive(0, room);
  CHECK(room[0] == 7);
}

TEST_CASE("a member that has no descriptor left to sleep on fails its call, and can go on") {
  job running{"inproc", 2};
  running.plan();
  for (const int rank : {0, 1}) running.enter(running.at(rank));
  rlimit usual{};
  REQUIRE(::getrlimit(RLIMIT_NOFILE, &usual) == 0);
  const rlimit none_left{3, usual.rlim_max};
  REQUIRE(::setrlimit(RLIMIT_NOFILE, &none_left) == 0);
  std::array room{0};
  const gw::error failure = support::error_of([&] { running.group(0).receive(1, room); });
  REQUIRE(::setrlimit(RLIMIT_NOFILE, &usual) == 0);
  CHECK(failure.code() == gw::errc::system);
  CHECK(running.group(0).failure().has_value());
  running.regroup();
}

TEST_CASE("survivors keep their shared region, unless a former member still maps it") {
  job running{"shm", 4};
  running.regroup(enough_to_map);
  const auto first = regions();
  REQUIRE(first.size() == 1);
  running.evict(0);
  running.regroup(enough_to_map);
  CHECK(regions() == first);
  running.add();
  running.regroup(enough_to_map);
  CHECK(regions() == first);

  auto frozen = running.evict(2);
  running.regroup(enough_to_map);
  CHECK(regions().size() == 2);
  frozen.clear();
  CHECK(regions().size() == 1);
  CHECK(regions() != first);
}

TEST_CASE("in shared memory, a member connects to a logarithmic number of others") {
  constexpr unsigned size = 48;
  take_connections();
  job running{"shm", size};
  running.regroup(enough_to_map);
  running.on_all([](worker& self) {
    std::array one{1};
    for (int call = 0; call < 10; ++call) self.group->allreduce(one, gw::max);
  });
  std::vector<unsigned> degrees(size);
  for (const auto& [one, other] : take_connections()) ++degrees[one], ++degrees[other];
  CHECK(std::ranges::max(degrees) <= 4 * std::bit_width(size));
}

TEST_CASE("a survivor's plan does not grow with the group or its history") {
  std::vector<worker_record> workers(10'000);
  std::vector<worker_record*> roster;
  roster.reserve(workers.size());
  for (worker_record& each : workers) roster.push_back(&each);
  const std::vector<std::string> addresses(workers.size());
  mesh_planner planner;
  std::vector<int> numbers;
  for (std::uint64_t generation = 1; generation <= 50; ++generation) {
    workers[generation * 97] = {};
    const std::vector<int> expected = planner.plan(generation, roster, addresses).numbers();
    CHECK(planner.plan_for(workers[0]).runs.size() <= 3);
    numbers = planner.plan_for(workers[0]).numbers(numbers);
    CHECK(std::ranges::equal(numbers, expected));
    for (int rank = 0; worker_record & each : workers) each.rank = rank++, each.generation = generation;
    planner.on_established();
  }
}

TEST_CASE("an endpoint's descriptors, threads and memory stay flat while its peers are replaced") {
  const char* const wanted = std::getenv("GANGWAY_REPLACEMENTS");
  const int replacements = wanted != nullptr ? std::atoi(wanted) : mesh_planner::max_joiners + 1;
  job running{"automatic", 3};
  const auto replace = [&](int times) {
    for (int time = 0; time < times; ++time) {
      const auto frozen = running.evict(1 + time % 2);
      running.add();
      running.regroup();
      take_connections();
    }
  };
  replace(20);
  const auto descriptors = count_files("/proc/self/fd");
  const auto threads = count_files("/proc/self/task");
  const std::size_t memory = ::mallinfo2().uordblks;
  replace(replacements);
  CHECK(watch.created == 3 + 20 + replacements);
  CHECK(count_files("/proc/self/fd") <= descriptors + 10);
  CHECK(count_files("/proc/self/task") <= threads + 3);
  CHECK(::mallinfo2().uordblks <= memory + (256 << 10));
}
