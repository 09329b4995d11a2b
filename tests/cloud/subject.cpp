// Takes settings as NAME=VALUE arguments, then one command per line. Each reply is `ok ...` or `KIND ...`.
#include <array>
#include <future>
#include <iostream>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <fmt/ranges.h>

#include <gangway/core/detail/text.hpp>
#include <gangway/discovery/etcd.hpp>
#include <gangway/discovery/fixed.hpp>
#include <gangway/discovery/kubernetes.hpp>
#include <gangway/store/etcd.hpp>
#include <gangway/testing/discovery_conformance.hpp>
#include <gangway/testing/store_conformance.hpp>

#include "member.hpp"

namespace cloud {
namespace {

namespace gw = gangway;
using std::chrono::milliseconds, std::chrono::seconds;
using words = std::vector<std::string>;

std::string as_text(const gw::host_list& hosts) {
  words items;
  for (const auto& [name, slots] : hosts) items.push_back(fmt::format("{}:{}", name, slots));
  return fmt::to_string(fmt::join(items, ","));
}

std::string_view name_of(gw::errc code) {
  constexpr std::array names{"invalid_argument", "out_of_range", "bad_input", "unsupported",  "system",   "timed_out",
                             "peer_lost",        "mismatch",     "revoked",   "unauthorized", "protocol", "job_failed"};
  return names.at(static_cast<int>(code) - 1);
}

/// Asks the Python test to act on the server, and waits until it has.
void ask_test(const std::string& action) {
  std::cout << "please " << action << '\n';
  std::string done;
  std::getline(std::cin, done);
}

class subject {
 public:
  explicit subject(const words& arguments) {
    for (const std::string& each : arguments)
      settings_[each.substr(0, each.find('='))] = each.substr(each.find('=') + 1);
  }

  /// A command is a verb, a timeout in milliseconds, and the arguments.
  std::string execute(const words& command) {
    const std::string& verb = command.at(0);
    const milliseconds allowed{std::stoi(command.at(1))};
    const words rest{command.begin() + 2, command.end()};
    if (verb == "discover") return as_text(policy().discover(allowed));
    if (verb == "discover-and-cancel") return discover_and_cancel(allowed);
    if (verb == "enter") {
      const gw::rendezvous_entry entry = policy().as_rendezvous()->enter(allowed);
      return fmt::format("{} {}", as_text({entry.self}), entry.port);
    }
    if (verb == "get") return store().get(rest.at(0), allowed).value_or("nothing");
    if (verb == "add") return std::to_string(store().add(rest.at(0), std::stoi(rest.at(1))));
    if (verb == "erase") return store().erase(rest.at(0)) ? "existed" : "missing";
    if (verb == "sum") return std::to_string(sum_of_ranks(store(), std::stoi(rest.at(0)), std::stoi(rest.at(1))));

    if (verb == "fill") {
      store().set(rest.at(0), std::string(std::stoul(rest.at(1)), 'x'));
    } else if (verb == "check-store") {
      gw::testing::check_store([&] { return gw::store::etcd{cluster(), settings_["job"]}; }, allowed);
    } else if (verb == "check-discovery") {
      check_discovery(gw::discovery::fixed{rest.at(0)}.discover(allowed), rest.at(1) == "stall", allowed);
    } else {
      throw std::invalid_argument{"no such command: " + verb};
    }
    return "";
  }

 private:
  int number(const std::string& name, int otherwise) {
    return settings_.contains(name) ? std::stoi(settings_[name]) : otherwise;
  }

  gw::etcd_cluster cluster() {
    return {.endpoints = settings_["etcd"],
            .tls = {settings_["authority"], settings_["certificate"], settings_["key"]},
            .user = settings_["user"],
            .password = settings_["password"],
            .request_timeout = milliseconds{number("request_ms", 3000)},
            .outage_timeout = milliseconds{number("patience_ms", 120'000)}};
  }

  gw::store::etcd& store() { return store_ ? *store_ : store_.emplace(cluster(), settings_["job"]); }

  gw::any_discovery& policy() {
    if (policy_) return *policy_;
    if (settings_.contains("etcd")) {
      const gw::discovery::etcd_options options{number("slots", 1), settings_["name"], seconds{number("lease", 60)}};
      return policy_.emplace(gw::discovery::etcd{cluster(), settings_["job"], options});
    }
    return policy_.emplace(gw::discovery::kubernetes{{.service = settings_["service"],
                                                      .selector = settings_["selector"],
                                                      .slots = number("slots", 1),
                                                      .pod_name = settings_["name"],
                                                      .account = settings_["account"],
                                                      .watch_timeout = seconds{number("watch", 600)},
                                                      .page_size = number("page", 100)}});
  }

  std::string discover_and_cancel(milliseconds after) {
    std::stop_source cancel;
    auto answer =
        std::async(std::launch::async, [&] { return policy().discover(std::chrono::hours{1}, cancel.get_token()); });
    answer.wait_for(after);
    cancel.request_stop();
    return as_text(answer.get());
  }

  void check_discovery(const gw::host_list& expected, bool may_stall, milliseconds timeout) {
    gw::testing::discovery_controls controls{
        .set_hosts = [](const gw::host_list& hosts) { ask_test("set " + as_text(hosts)); },
        .break_source = [] { ask_test("break"); },
        .timeout = timeout};
    if (may_stall) controls.stall_source = [] { ask_test("stall"); };
    gw::testing::check_discovery(policy(), expected, controls);
  }

  std::map<std::string, std::string> settings_;
  std::optional<gw::any_discovery> policy_;
  std::optional<gw::store::etcd> store_;
};

}  // namespace
}  // namespace cloud

int main(int argc, char** argv) {
  cloud::subject subject{{argv + 1, argv + argc}};
  // Reading from std::cin flushes the previous reply.
  for (std::string line; std::getline(std::cin, line);) {
    const auto command = gangway::detail::words_of(line);
    try {
      const std::string answer = subject.execute({command.begin(), command.end()});
      std::cout << "ok " << answer << '\n';
    } catch (const gangway::error& failure) {
      std::cout << cloud::name_of(failure.code()) << ' ' << failure.what() << '\n';
    }
  }
  return 0;
}
