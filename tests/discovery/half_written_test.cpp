// A job polls its hostfile, or a script that prints one, while another program rewrites it.

#include <string>

#include <gangway/discovery/detail/host_poller.hpp>
#include <gangway/discovery/fixed.hpp>
#include <gangway/discovery/hostfile.hpp>
#include <gangway/discovery/script.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace {

namespace gw = gangway;
using namespace std::chrono_literals;
using gw::detail::host_debouncer;

gw::host_list hosts_in(std::string_view list) { return gw::discovery::fixed{list}.discover(60s); }

/// How many polls it takes until `read` is acted on.
int polls_until_applied(host_debouncer& debouncer, const gw::host_list& read, gw::duration interval = 1s) {
  int polls = 1;
  while (debouncer.update(read, false, interval) != read && polls < 1000) ++polls;
  return polls;
}

}  // namespace

TEST_CASE("a hostfile that is cut anywhere, or missing, changes no host") {
  const std::string text = "node12:16\nnode13 slots=12\n";
  const support::scratch folder;
  const auto file = folder.write("hosts", text);
  const bool is_script = GENERATE(false, true);
  gw::detail::host_poller poller{is_script ? gw::any_discovery{gw::discovery::script{gw::command{"cat", {file}}}}
                                           : gw::any_discovery{gw::discovery::hostfile{file}}};
  const gw::host_list whole = hosts_in("node12:16,node13:12");
  REQUIRE(poller.poll(60s) == whole);
  for (std::size_t length = 0; length < text.size(); length += is_script ? 5 : 1) {
    CAPTURE(length);
    folder.write("hosts", text.substr(0, length));
    REQUIRE(poller.poll(60s) == whole);
    remove(file);
    REQUIRE(poller.poll(60s) == whole);
    folder.write("hosts", text);
    REQUIRE(poller.poll(60s) == whole);
  }
}

TEST_CASE("a hostfile that is renamed into place applies at once, unlike one that is deleted and begun again") {
  const support::scratch folder;
  const auto file = folder.write("hosts", "a:1\nb:1\nc:1\n");
  gw::detail::host_poller poller{gw::discovery::hostfile{file}};
  poller.poll(60s);
  rename(folder.write("next", "a:1\nb:1\n"), file);
  folder.write("unrelated", "text");
  REQUIRE(poller.poll(60s) == hosts_in("a:1,b:1"));
  SECTION("it is then rewritten in place") {}
  SECTION("it is deleted first") { remove(file); }
  SECTION("another is renamed and rewritten between two polls") { rename(folder.write("next", "a:1\nb:1\n"), file); }
  folder.write("hosts", "a:1\n");
  CHECK(poller.poll(60s) == hosts_in("a:1,b:1"));
}

TEST_CASE("a real change applies once the list stands still") {
  host_debouncer debouncer;
  CHECK(polls_until_applied(debouncer, hosts_in("a:2")) == 1);
  CHECK(polls_until_applied(debouncer, hosts_in("a:2,b:2")) == 2);
  CHECK(polls_until_applied(debouncer, hosts_in("a:2,b:1")) == 6);
  CHECK(polls_until_applied(debouncer, hosts_in("c:2")) == 6);
  CHECK(polls_until_applied(debouncer, {}) == 31);
}

TEST_CASE("slow polls need fewer repeats, but always one") {
  host_debouncer debouncer;
  debouncer.update(hosts_in("a:1,b:1,c:1"));
  CHECK(polls_until_applied(debouncer, hosts_in("a:1,b:1"), 3s) == 3);
  CHECK(polls_until_applied(debouncer, hosts_in("a:1"), 1h) == 2);
  CHECK(polls_until_applied(debouncer, {}, 10s) == 4);
}

TEST_CASE("a list that is written slowly, line by line, withdraws nothing") {
  gw::host_list whole, written;
  while (whole.size() < 12) whole.push_back({"n" + std::to_string(whole.size()), 1});
  host_debouncer debouncer;
  debouncer.update(whole);
  for (const gw::host& next : whole) {
    for (int polls = 0; polls < 4; ++polls) REQUIRE(debouncer.update(written) == whole);
    written.push_back(next);
  }
}

TEST_CASE("a list that never stands still is followed all the same") {
  host_debouncer debouncer;
  gw::host_list read = hosts_in("stays:1");
  debouncer.update(read);
  read.push_back({"added", 1});
  debouncer.update(read);
  read.push_back({"next", 1});
  CHECK(debouncer.update(read) == hosts_in("stays:1,added:1"));

  gw::host_list applied;
  for (int polls = 0; polls <= host_debouncer::longest_delay; ++polls) {
    applied = debouncer.update({{"stays", 1}, {"passing" + std::to_string(polls), 1}});
  }
  CHECK(applied == hosts_in("stays:1"));
}
