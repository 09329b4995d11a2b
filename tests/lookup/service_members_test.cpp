// The lookup service with several threads and hosts, and with members that finish, freeze or die.

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <future>
#include <latch>
#include <optional>
#include <random>
#include <set>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include <sys/wait.h>

#include <gangway/core/detail/os/child_process.hpp>
#include <gangway/launch/threads.hpp>
#include <gangway/lookup/lookup_service.hpp>
#include <gangway/store/tcp.hpp>
#include <gangway/store/tcp_server.hpp>
#include <gangway/transport/tcp.hpp>

#include "lookup/plain_graph.hpp"
#include "support/catch.hpp"
#include "support/expect.hpp"

namespace gw = gangway;
using namespace std::chrono_literals;

namespace {

/// Runs one member for each letter of `hosts`. Members with the same letter are on the same simulated host.
void on_hosts(const std::string& hosts, const std::function<void(gw::process_group&)>& work,
              const gw::group_options& options = {}) {
  auto members = gw::detail::local_members(static_cast<int>(hosts.size()), options);
  for (gw::membership& each : members) each.host = hosts.substr(each.rank, 1);
  REQUIRE_NOTHROW(gw::detail::run_members(gw::any_transport::of<gw::transport::tcp>(), members, work));
}

/// The tables that this process has mapped, by inode.
std::set<std::string> mapped_tables(std::string_view access = "") {
  std::set<std::string> tables;
  std::ifstream maps{"/proc/self/maps"};
  for (std::string line; std::getline(maps, line);) {
    if (line.find("memfd:gangway-table") == std::string::npos) continue;
    std::array<std::string, 5> fields;
    std::istringstream words{line};
    for (std::string& field : fields) words >> field;
    if (fields[1].starts_with(access) && std::stoull(fields[2], nullptr, 16) == 0) tables.insert(fields[4]);
  }
  return tables;
}

/// Repeats lookups until the group's revocation makes one throw.
void look_up_until_revoked(const gw::lookup_service& service, const support::plain_graph& graph) {
  for (const gw::deadline until{60s}; !until.passed();) EXPECT(graph.answered_by(service, graph.all_ids()));
}

constexpr const char* member_variable = "GANGWAY_TEST_LOOKUP_MEMBER";
const support::plain_graph& graph_of_two_processes() {
  static const support::plain_graph graph{{4000, 300}, 9};
  return graph;
}

/// This process is rank 0. Rank 1 is a child process running this program, which loads its share and then waits.
struct two_processes {
  two_processes(bool shared, const gw::group_options& options) {
    gw::command again = gw::this_program();
    again.arguments = {"the second process of a lookup service"};
    again.environment[member_variable] = fmt::format("{} {}", store_server.port(), secret.reveal());
    other.emplace(again);
    group = join({.rank = 0, .size = 2, .secret = secret, .options = options}, store_server.port());
    service.emplace(*group, graph_of_two_processes().assignment(), gw::lookup_options{.share_on_host = shared});
    group->barrier();
  }

  static gw::process_group join(const gw::membership& self, std::uint16_t port) {
    gw::store::tcp store{self.address, port, self.secret, 120s};
    return gw::form_group<gw::transport::tcp>(self, store);
  }

  /// Returns once every thread of rank 1 has stopped.
  void freeze_other() const {
    siginfo_t stopped{};
    EXPECT(::kill(other->pid(), SIGSTOP) == 0 && ::waitid(P_PID, other->pid(), &stopped, WSTOPPED) == 0);
  }

  gw::secret secret = gw::secret::random();
  gw::store::tcp_server store_server{secret};
  std::optional<gw::process_group> group;
  std::optional<gw::lookup_service> service;
  std::optional<gw::detail::child_process> other;
};

}  // namespace

TEST_CASE("a member that enters a barrier still answers a lookup that has just arrived") {
  static const support::plain_graph graph{{400}, 5};
  // No timer fires within the call timeout, so a lost wake-up is a failure and not a delay.
  const auto work = [](gw::process_group& group) {
    const gw::lookup_service service{group, graph.assignment()};
    const std::vector<std::int64_t> ids{0, 399};
    for (int round = 0; round < 3000; ++round) {
      EXPECT(graph.answered_by(service, ids));
      group.barrier();
    }
  };
  on_hosts("ab", work, {.call_timeout = 30s, .heartbeat_timeout = 10h});
}

TEST_CASE("the second process of a lookup service", "[.]") {
  const char* const settings = std::getenv(member_variable);
  if (settings == nullptr) return;
  std::uint16_t port = 0;
  std::string secret;
  std::istringstream{settings} >> port >> secret;
  auto group = two_processes::join({.rank = 1, .size = 2, .secret = gw::secret{secret}}, port);
  const gw::lookup_service service{group, graph_of_two_processes().assignment()};
  group.barrier();
  std::array never_sent{0};
  CHECK_THROWS(group.receive(0, never_sent));
}

TEST_CASE("a table on the same host can be read while its owner is stopped") {
  two_processes pair{true, {.heartbeat_timeout = 10min}};
  pair.freeze_other();
  CHECK(pair.service->is_local());
  CHECK(graph_of_two_processes().answered_by(*pair.service, graph_of_two_processes().all_ids()));
  CHECK(mapped_tables("r--s").size() == 2);
}

TEST_CASE("a killed member causes an error that names it, and its table is freed with the last reader") {
  two_processes pair{GENERATE(true, false), {}};
  REQUIRE(::kill(pair.other->pid(), SIGKILL) == 0);
  const auto loss =
      EXPECT_ERROR(look_up_until_revoked(*pair.service, graph_of_two_processes()), gw::errc::peer_lost, "");
  CHECK(loss.rank() == 1);
  pair.service.reset();
  pair.group.reset();
  CHECK(mapped_tables().empty());
}

TEST_CASE("a lookup times out if a member does not answer") {
  two_processes pair{false, {.heartbeat_timeout = 10min}};
  pair.freeze_other();
  pair.group->set_call_timeout(50ms);
  const auto late = EXPECT_ERROR(pair.service->partitions_of(graph_of_two_processes().all_ids()), gw::errc::timed_out,
                                 "rank 1 did not answer a lookup");
  CHECK(late.rank() == 1);
}

TEST_CASE("each host holds its share once, or the whole table once if it is replicated") {
  const std::string hosts = GENERATE("aaa", "abab", "abcbb");
  const bool replicate = GENERATE(false, true);
  CAPTURE(hosts, replicate);
  const support::plain_graph graph{{50'000, 0, 77}, 11};
  on_hosts(hosts, [&](gw::process_group& group) {
    const gw::lookup_service service{group, graph.assignment(), {.replicate = replicate}};
    EXPECT(service.is_local() == (replicate || hosts == "aaa"));
    std::array bytes{service.memory_bytes()};
    group.allreduce(bytes, gw::sum);
    EXPECT(bytes[0] / graph.owners.size() == (replicate ? std::set(hosts.begin(), hosts.end()).size() : 1));
    EXPECT(mapped_tables().size() == hosts.size());
    group.barrier();
    EXPECT(std::ranges::equal(service.nodes_per_partition(), graph.nodes_per_partition));
    EXPECT(graph.answered_by(service, graph.all_ids()));
  });
}

TEST_CASE("a host that cannot load its replica fails every member") {
  const support::plain_graph graph{{50}, 3};
  on_hosts("aab", [&](gw::process_group& group) {
    gw::assignment parts = graph.assignment();
    if (group.rank() == 2)
      parts.load = [](const gw::assignment::share&, gw::assignment_sink& sink) { sink.append_run(1, 49); };
    EXPECT_ERROR(gw::lookup_service(group, parts, {.replicate = true}), gw::errc::bad_input, "partitions of 49 nodes");
    group.barrier();
  });
}

TEST_CASE("lookups work while the other members compute, and after they have finished") {
  const std::string hosts = GENERATE("aaa", "aba", "abc");
  const support::plain_graph graph{{3000}, 5};
  std::latch asked{1}, destroyed{2};
  on_hosts(hosts, [&](gw::process_group& group) {
    std::optional<gw::lookup_service> service{std::in_place, group, graph.assignment()};
    if (group.rank() != 0) {
      asked.wait();
      service.reset();
      return destroyed.count_down();
    }
    auto answers = std::async([&] { return graph.answered_by(*service, graph.all_ids()); });
    answers.wait();
    asked.count_down();
    destroyed.wait();
    EXPECT(answers.get());
    for (int again = 0; again < 20; ++again) EXPECT(graph.answered_by(*service, graph.all_ids()));
  });
}

TEST_CASE("a table is freed once all have destroyed their services, though the group lives on") {
  const support::plain_graph graph{{3000}, 5};
  on_hosts("ab", [&](gw::process_group& group) {
    for (int again = 0; again < 5; ++again) {
      EXPECT(graph.answered_by(gw::lookup_service{group, graph.assignment()}, graph.all_ids()));
    }
    for (const gw::deadline until{60s}; !mapped_tables().empty(); std::this_thread::yield()) EXPECT(!until.passed());
    group.barrier();
  });
}

TEST_CASE("a member that has finished waits for the others only until the timeout") {
  const support::plain_graph graph{{3000}, 5};
  const bool by_exception = GENERATE(false, true);
  on_hosts("ab", [&](gw::process_group& group) {
    gw::process_group part = group.split(0);
    if (group.rank() == 0) {
      const gw::lookup_service service{part, graph.assignment()};
      EXPECT_ERROR((part.barrier(), look_up_until_revoked(service, graph)), gw::errc::timed_out,
                   "rank 1 left after waiting");
      return;
    }
    try {
      gw::process_group mine = std::move(part);
      const gw::lookup_service service{mine, graph.assignment()};
      mine.barrier();
      if (by_exception) throw std::runtime_error{"on purpose"};
      mine.set_call_timeout(50ms);
    } catch (const std::runtime_error& thrown) {
      EXPECT(thrown.what() == std::string{"on purpose"});
    }
  });
}

TEST_CASE("several threads do lookups concurrently with the group's collectives") {
  const std::string hosts = GENERATE("aa", "aba");
  const support::plain_graph graph{{140'000, 9}, 300};
  on_hosts(hosts, [&](gw::process_group& group) {
    const gw::lookup_service service{group, graph.assignment(), {.ids_per_round = 400}};
    const auto ask = [&](unsigned seed) {
      std::mt19937 random{seed};
      for (int call = 0; call < 10; ++call) {
        support::id_list ids(random() % 2000);
        for (std::int64_t& id : ids) id = static_cast<std::int64_t>(random() % graph.owners.size());
        EXPECT(graph.answered_by(service, ids));
      }
    };
    std::array<std::future<void>, 6> askers;
    for (unsigned i = 0; i < askers.size(); ++i) askers[i] = std::async(std::launch::async, ask, 10 * group.rank() + i);
    for (int call = 0; call < 20; ++call) {
      std::array total{call};
      group.allreduce(total, gw::sum);
      EXPECT(total[0] == call * group.size());
    }
    for (auto& each : askers) each.get();
  });
}

TEST_CASE("a large batch is split between threads, and an error names its first invalid ID") {
  const std::string hosts = GENERATE("a", "ab");
  const support::plain_graph graph{{200'001}, 6};
  on_hosts(hosts, [&](gw::process_group& group) {
    const gw::lookup_service service{group, graph.assignment(), {.threads = 3}};
    if (group.rank() != 0) return;
    support::id_list ids = graph.all_ids();
    ids[65'000] = -7;
    ids[66'000] = ids[132'000] = -8;
    EXPECT_ERROR(service.partitions_of(ids), gw::errc::out_of_range, "ID -7 is");
    EXPECT(graph.answered_by(service, graph.all_ids()));
  });
}
