#pragma once

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <sys/ioctl.h>

#include <gangway/launch/detail/keeper.hpp>
#include <gangway/launch/detail/process_agent.hpp>
#include <gangway/probe/none.hpp>

namespace gangway {
namespace detail::control {

/// What a launcher sends a new agent, on the descriptor that `GANGWAY_AGENT` names. That descriptor is also the leash:
/// the agent and its workers end when the other end closes.
struct agent_brief {
  std::string host, driver, key;
  agent_id agent = 0;
  std::string program, folder;
  std::vector<std::string> arguments, set_names, set_values, unset_names;
  std::optional<resource_map> configured;

  auto fields() {
    return std::tie(host, driver, key, agent, program, folder, arguments, set_names, set_values, unset_names,
                    configured);
  }

  static agent_brief of(const agent_ticket& ticket, const command& workers) {
    agent_brief brief{ticket.host,     ticket.driver,  ticket.secret.reveal(), ticket.agent,
                      workers.program, workers.folder, workers.arguments};
    brief.configured = ticket.configured;
    for (const auto& [name, value] : workers.environment) {
      (value ? brief.set_names : brief.unset_names).push_back(name);
      if (value) brief.set_values.push_back(*value);
    }
    return brief;
  }

  command workers() const {
    command made{.program = program, .arguments = arguments, .folder = folder};
    for (std::size_t at = 0; at < set_names.size(); ++at) made.environment[set_names[at]] = set_values.at(at);
    for (const std::string& name : unset_names) made.environment[name] = std::nullopt;
    return made;
  }

  static agent_brief read(const descriptor& source, deadline until) {
    const auto take = [&](std::size_t count) {
      std::string bytes(count, '\0');
      for (std::size_t filled = 0; filled < count;) {
        const auto got = wait_for_any({source.get()}, until) ? ::read(source.get(), &bytes[filled], count - filled) : 0;
        if (got <= 0) fail(errc::peer_lost, "GANGWAY_AGENT is set, but no driver sends this agent its brief");
        filled += got;
      }
      return bytes;
    };
    const auto length = wire_reader{take(sizeof(std::uint64_t))}.take<std::uint64_t>();
    const std::string bytes = take(std::min<std::uint64_t>(length, longest_message));
    wire_reader in{bytes};
    agent_brief brief;
    unpack(in, brief);
    return brief;
  }
};

class local_agent final : public agent_handle {
 public:
  local_agent(command program, agent_brief brief) {
    auto [ours, theirs] = make_socket_pair();
    program.environment["GANGWAY_AGENT"] = "3";
    program.descriptors = {theirs.get()};
    program.output = stream::discard;
    program.orphan_signal = 0;  // It has the leash instead, and must live to clean up.
    process_.emplace(program);
    leash_ = std::move(ours);
    theirs = {};
    wire_writer body;
    pack(body, brief);
    const std::string bytes = wire_writer{}.put(body.bytes()).bytes();
    const deadline until = patience;
    for (std::string_view rest = bytes; !rest.empty() && wait_for_any({leash_.get()}, until, POLLOUT);) {
      const auto sent = ::send(leash_.get(), rest.data(), rest.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
      if (sent < 0 && errno != EAGAIN) fail_system("cannot brief the agent");
      rest.remove_prefix(std::max<ssize_t>(sent, 0));
    }
  }
  local_agent(const local_agent&) = delete;
  local_agent& operator=(const local_agent&) = delete;

  /// The leash closes only when the agent and its keeper have both cleaned up.
  ~local_agent() override {
    stop();
    wait_for_any({leash_.get()}, patience);
  }

  int descriptor() const override { return leash_.get(); }

  void stop() override {
    ::shutdown(leash_.get(), SHUT_WR);
    process_->signal(SIGCONT);
    // A program that has yet to read its brief has started nothing, and may be busy for long before it does.
    if (int unread = 0; ::ioctl(leash_.get(), TIOCOUTQ, &unread) == 0 && unread > 0) process_->kill();
  }

 private:
  static constexpr duration patience = std::chrono::seconds{30};

  std::optional<child_process> process_;
  detail::descriptor leash_;
};

}  // namespace detail::control

/// Starts each worker as a process on this machine. Any loopback address names it, so it can play several hosts.
/// Each host's agent is `agent_program`, which must call `become_agent_if_asked`.
inline launcher process_launcher(command workers, command agent_program = this_program()) {
  namespace control = detail::control;
  return [workers = std::move(workers), agent_program = std::move(agent_program)](const control::agent_ticket& ticket) {
    control::require_local(ticket.host);
    return std::make_unique<control::local_agent>(agent_program, control::agent_brief::of(ticket, workers));
  };
}

/// Returns at once, unless a launcher has started this process as an agent. Then it is one, and never returns.
inline void become_agent_if_asked(const any_probe& probe = probe::none{}) {
  const char* source = std::getenv("GANGWAY_AGENT");
  if (source == nullptr) return;
  const detail::descriptor leash{detail::parse_integer<int>(source).value_or(-1)};
  if (!leash) detail::fail(errc::bad_input, "GANGWAY_AGENT is set, but not by a launcher");
  ::unsetenv("GANGWAY_AGENT");
  constexpr duration patience = std::chrono::seconds{30};
  const auto brief = detail::control::agent_brief::read(leash, patience);
  detail::run_with_keeper(leash, [&](const detail::descriptor& keeper) {
    try {
      detail::control::equipment found{probe, brief.configured, true};
      detail::control::process_agent{
          {brief.host, brief.agent, brief.driver, secret{brief.key}}, std::move(found), brief.workers()}
          .run(keeper.get());
      return 0;
    } catch (const std::exception& thrown) {
      fmt::print(stderr, "gangway: the agent on {}: {}\n", brief.host, thrown.what());
      return 1;
    }
  });
}

}  // namespace gangway
