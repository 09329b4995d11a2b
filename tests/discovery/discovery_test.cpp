#include <map>
#include <set>

#include <sys/stat.h>

#include <gangway/core/detail/os/spawn.hpp>
#include <gangway/core/detail/os/this_process.hpp>
#include <gangway/discovery/callable.hpp>
#include <gangway/discovery/detail/host_poller.hpp>
#include <gangway/discovery/fixed.hpp>
#include <gangway/discovery/host_manager.hpp>
#include <gangway/discovery/hostfile.hpp>
#include <gangway/discovery/join.hpp>
#include <gangway/discovery/script.hpp>
#include <gangway/discovery/slots.hpp>
#include <gangway/testing/discovery_conformance.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace gw = gangway;
using namespace std::chrono_literals;
using gw::host_list;
using gw::host_update;
using support::error_of;

namespace {

constexpr gw::clock::time_point start{};

host_list listed(std::string_view text) { return gw::discovery::fixed{text}.discover(60s); }

host_list in_file(std::string_view text, std::optional<int> default_slots = std::nullopt) {
  const support::scratch folder;
  return gw::discovery::hostfile{folder.write("hosts", text), default_slots}.discover(60s);
}

std::string as_lines(const host_list& hosts) {
  std::string text;
  for (const auto& [name, slots] : hosts) text += fmt::format("{}:{}\n", name, slots);
  return text;
}

}  // namespace

TEST_CASE("a host list is read in order") {
  CHECK(listed("z:2, a:4 ,[::1]:1,n_1.x-y:0") == host_list{{"z", 2}, {"a", 4}, {"::1", 1}, {"n_1.x-y", 0}});
  CHECK(listed("a,b,a") == host_list{{"a", 2}, {"b", 1}});
  CHECK(gw::discovery::fixed{"a,b:1", 8}.discover(60s) == host_list{{"a", 8}, {"b", 1}});
  for (const char* bad :
       {"", "a:2,", "a:2,a:2", "a,A:2", "user@a:1", "-oProxyCommand:1", "a:", "a:x", "a:-1", ":2", "a:1:2", "a:1.5",
        "a;b", "[::1", "[]:1", "[workers]", "[rack:1]", "a:99999999999", "a:1000000,b:1000000"}) {
    CAPTURE(bad);
    CHECK(error_of([&] { listed(bad); }).code() == gw::errc::bad_input);
  }
}

TEST_CASE("a hostfile gives the same hosts however it is written") {
  for (const char* text : {"a slots=2\nb slots=1\n", "a:2\nb", "a\nb\na\n", "a: 2\rb :1\r", "a max-slots=2\nb cpu=1",
                           "\xEF\xBB\xBF# rack 1\r\n\r\n  a\tSLOTS = 2 max_slots=4 # big\r\nb slots=1"}) {
    CAPTURE(text);
    CHECK(in_file(text) == host_list{{"a", 2}, {"b", 1}});
  }
  CHECK(in_file("a\na\nfd00::1 slots=2", 4) == host_list{{"a", 4}, {"fd00::1", 2}});
  CHECK(in_file("# none yet\n").empty());
}

TEST_CASE("a bad hostfile is an error that names the line and the cause") {
  const std::map<std::string, std::string> causes{
      {"b foo=3", "unexpected \"foo=3\""}, {"host slots", "unexpected \"slots\""},    {"b slots=two", "but is \"two\""},
      {"b:2 slots=2", "given twice"},      {"b slots=4 max_slots=2", "max_slots=2"},  {"a slots=2", "listed again"},
      {"fd00::1:4", "[ADDRESS]:N"},        {"b,2", "does not start with a host name"}};
  for (const auto& cause : causes) {
    const auto thrown = error_of([&] { in_file("a slots=2\n\n" + cause.first); });
    CHECK_CONTAINS(thrown.what(), "/hosts:3: ");
    CHECK_CONTAINS(thrown.what(), cause.second);
  }
}

TEST_CASE("a hostfile that is a pipe keeps its hosts") {
  auto [reading, writing] = gw::detail::make_pipe();
  REQUIRE(::write(writing.get(), "a:2\n", 4) == 4);
  writing = {};
  const gw::discovery::hostfile piped{fmt::format("/proc/self/fd/{}", reading.get())};
  gw::testing::check_discovery(piped, {{"a", 2}});
}

TEST_CASE("a script is a path or a command line, and its failures name it") {
  using gw::discovery::script;
  const support::scratch folder;
  const auto file = folder.write("my $hosts; v2.sh", "echo a:2; echo ' b '; echo a:2; echo chatter >&2");
  permissions(file, std::filesystem::perms::owner_all);
  CHECK(script{file, {.default_slots = 3}}.discover(60s) == host_list{{"a", 2}, {"b", 3}});
  CHECK(script{"true"}.discover(60s).empty());

  const auto failure = [](const script& policy) { return error_of([&] { policy.discover(60s); }); };
  CHECK_CONTAINS(failure(script{"echo a; echo no quota >&2; exit 4"}).what(), "exited with status 4: no quota");
  CHECK_CONTAINS(failure(script{"echo a:2; echo a:3"}).what(), ":2: a has 3 slots here but 2 above");
  CHECK_CONTAINS(failure(script{"yes"}).what(), "script 'yes'");
  CHECK(failure(script{"sleep 600", {.timeout = 20ms}}).code() == gw::errc::timed_out);
  std::stop_source stop;
  stop.request_stop();
  const gw::any_discovery erased{script{"sleep 600"}};
  CHECK(error_of([&] { erased.discover(60s, stop.get_token()); }).code() == gw::errc::revoked);
}

TEST_CASE("join needs the driver's port, and names this host after the machine by default") {
  using gw::discovery::join;
  CHECK(join{"head:7", {"", 2}}.discover(60s) == host_list{{gw::detail::own_host_name(), 2}});
  CHECK(join{"[::1]:7", {"a", 1}}.find_driver(60s) == std::vector<std::string>{"[::1]:7"});
  for (const char* bad : {"", "head", "::1", "me@head:7"}) {
    CHECK_CONTAINS(error_of([&] { join{bad, {"a", 1}}; }).what(), "HOST:PORT");
  }
}

TEST_CASE("every discovery policy conforms") {
  const support::scratch folder;
  const host_list hosts{{"b", 2}, {"a", 1}};
  const auto file = folder.write("hosts", as_lines(hosts));
  gw::testing::discovery_controls controls{.set_hosts =
                                               [&](const host_list& next) {
                                                 remove(file);
                                                 folder.write("hosts", as_lines(next));
                                               },
                                           .break_source = [&] { remove(file); }};
  gw::testing::check_discovery(gw::discovery::fixed{hosts}, hosts);
  gw::testing::check_discovery(gw::discovery::hostfile{file}, hosts, controls);
  gw::testing::check_discovery(
      gw::discovery::callable{[&](gw::deadline until) { return gw::discovery::hostfile{file}.discover(until); }}, hosts,
      controls);
  controls.stall_source = [&] {
    remove(file);
    REQUIRE(::mkfifo(file.c_str(), 0600) == 0);
  };
  gw::testing::check_discovery(gw::discovery::script{gw::command{"cat", {file}}}, hosts, controls);
}

TEST_CASE("the conformance suite catches policies that break the contract") {
  const host_list hosts{{"a", 1}, {"b", 1}};
  host_list source;
  const auto violation = [&](auto function) {
    source = hosts;
    const gw::testing::discovery_controls controls{.set_hosts = [&](const host_list& next) { source = next; },
                                                   .break_source = [&] { source.clear(); },
                                                   .timeout = 1s};
    return error_of([&] { gw::testing::check_discovery(gw::discovery::callable{function}, hosts, controls); });
  };
  CHECK_CONTAINS(violation([&] { return source; }).what(), "a broken source is an exception");
  CHECK_CONTAINS(violation([&] { return host_list{hosts}; }).what(), "it follows changes");
  CHECK_CONTAINS(violation([] { return host_list{{"a", 1}, {"a", 1}}; }).what(), "each host comes once");
  CHECK_CONTAINS(violation([&] { return std::ranges::reverse(source), source; }).what(), "the same order");
}

TEST_CASE("a failed poll keeps the last list, unless there is none") {
  std::optional<host_list> answer;
  gw::detail::host_poller poller{gw::discovery::callable{[&] { return answer.value(); }}};
  CHECK_THROWS_AS(poller.poll(60s), gw::error);
  answer = listed("a:2");
  CHECK(poller.poll(60s) == listed("a:2"));
  for (const auto& failing : {std::optional<host_list>{}, std::optional{host_list{{"b", -1}}}}) {
    answer = failing;
    CHECK(poller.poll(60s) == listed("a:2"));
    CHECK(poller.failure());
  }
  answer = host_list{};
  CHECK(poller.poll(60s).empty());
  CHECK_FALSE(poller.failure());
}

TEST_CASE("a host that is forgiven is usable at once, and its cooldowns start over") {
  gw::host_manager manager{gw::cooldown_range{1s, 1h}};
  manager.update(listed("a:1,b:1"), start);
  manager.blacklist("a", start);
  CHECK_FALSE(manager.forgive("b"));
  CHECK(manager.forgive("a"));
  CHECK(manager.snapshot().hosts() == listed("b:1,a:1"));
  manager.blacklist("a", start);
  CHECK(manager.next_return() <= start + 3s);
}

TEST_CASE("updates say what changed, and leave earlier snapshots alone") {
  gw::host_manager manager;
  CHECK(manager.update(listed("a:2"), start) == host_update::added);
  CHECK(manager.update(listed("b:2,a:2"), start) == host_update::added);
  const auto earlier = manager.snapshot();
  CHECK(manager.update(listed("b:2"), start) == host_update::removed);
  CHECK(manager.update(listed("b:1,c:1"), start) == host_update::mixed);
  CHECK(manager.update(listed("b:1,c:1"), start) == host_update::none);
  manager.blacklist("b", start);
  CHECK(manager.snapshot().hosts() == listed("c:1"));
  CHECK_FALSE(manager.next_return());
  CHECK(earlier.hosts() == listed("a:2,b:2"));
  CHECK(earlier.slots() == 4);
  CHECK(earlier.slots_of("b") == 2);
}

TEST_CASE("a cooldown doubles up to its cap, with jitter determined by the seed") {
  const auto cooldowns = [](std::uint64_t seed) {
    gw::host_manager manager{gw::cooldown_range{10s, 60s}, seed};
    manager.update(listed("a:4,b:1"), start);
    std::vector<gw::duration> lengths;
    for (auto now = start; lengths.size() < 3; now += lengths.back()) {
      manager.blacklist("a", now);
      lengths.push_back(manager.next_return().value() - now);
      CHECK(manager.update(now + lengths.back() - 1ns) == host_update::none);
      CHECK(manager.update(now + lengths.back()) == host_update::added);
    }
    manager.blacklist("a", start + 1h);
    CHECK(manager.update(listed("a:2,b:1"), start + 2h) == host_update::mixed);
    CHECK(manager.snapshot().hosts() == listed("b:1,a:2"));
    return lengths;
  };
  std::set<std::int64_t> whole_seconds;
  for (int seed = 0; seed < 20; ++seed) {
    const auto lengths = cooldowns(seed);
    CHECK(lengths == cooldowns(seed));
    CHECK((lengths[0] >= 20s && lengths[0] <= 30s && lengths[1] >= 40s && lengths[1] <= 50s && lengths[2] == 60s));
    whole_seconds.insert(lengths[0] / 1s);
  }
  CHECK(whole_seconds.size() > 4);
  for (const gw::cooldown_range bad : {gw::cooldown_range{0s, 5s}, {9s, 5s}, {1s, 2h}}) {
    CHECK_THROWS_AS(gw::host_manager{bad}, gw::error);
  }
}

TEST_CASE("slots fill the hosts in order") {
  using slots = std::vector<gw::slot>;
  CHECK(gw::assign_slots(listed("a:1,x:0,b:3"), 2, 3) ==
        slots{{"a", 0, 0, 0, 3, 1, 2}, {"b", 1, 0, 1, 3, 2, 2}, {"b", 2, 1, 0, 3, 2, 1}});
  CHECK_CONTAINS(error_of([] { gw::assign_slots(listed("a:3"), 4); }).what(), "4 slots are needed");
  const std::vector<std::string> scattered{"a", "b", "b", "a"};
  CHECK(gw::detail::slots_for(scattered) ==
        slots{{"a", 0, 0, 0, 4, 2, 2}, {"b", 1, 0, 1, 4, 2, 2}, {"b", 2, 1, 1, 4, 2, 2}, {"a", 3, 1, 0, 4, 2, 2}});

  host_list many;
  for (int n = 0; n < 5000; ++n) many.push_back({fmt::format("n{}", n), 2});
  gw::host_manager manager;
  manager.update(many, start);
  CHECK(gw::assign_slots(manager.snapshot().hosts(), 1).back() == gw::slot{"n4999", 9999, 1, 4999, 10000, 2, 5000});
}
