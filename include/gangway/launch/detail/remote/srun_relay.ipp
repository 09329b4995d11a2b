#pragma once

#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <tuple>
#include <utility>

#include <sys/socket.h>

#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/os/child_process.hpp>
#include <gangway/core/detail/os/spawn.hpp>
#include <gangway/core/detail/serialize/message_format.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/discovery/detail/slurm_job.hpp>
#include <gangway/launch/detail/agent/bootstrap_message.hpp>
#include <gangway/launch/detail/remote/remote_shell.hpp>
#include <gangway/launch/detail/remote/srun_relay.hpp>

namespace gangway::detail::control {

/// Makes a process a relay. Its value is the launcher's public key.
inline constexpr const char* relay_variable = "GANGWAY_RELAY";

/// Tells the relay's lines from what a task prolog or a container prints.
inline constexpr std::string_view relay_line_prefix = "gangway-relay ";

struct relay_order {
  portable_command agent;
  std::map<std::string, std::string> defaults;  ///< Variables to set unless srun has set them for the step.
  std::string bootstrap;
  auto fields() { return std::tie(agent, defaults, bootstrap); }
};

GANGWAY_INLINE std::string read_block(descriptor& pipe) {
  std::array<char, PIPE_BUF> block;
  const auto count = ::read(pipe.get(), block.data(), block.size());
  if (count > 0) return {block.data(), static_cast<std::size_t>(count)};
  pipe = {};
  return {};
}

GANGWAY_INLINE relay_client::relay_client(const command& agent, std::string bootstrap) {
  command relay{.program = find_program(agent), .folder = agent.folder};
  for (const auto& [name, value] : agent.environment) {
    if (name.starts_with("LD_")) relay.environment[name] = value;  // The program may not load without them.
  }
  script_ = agent_script(relay, {{relay_variable, cipher_.public_key()}});

  relay_order order{
      {relay.program, "", agent.arguments, agent.environment}, slurm_option_variables(), std::move(bootstrap)};
  // Finding no SLURM_JOB_NODELIST and the like, srun would describe the step's one node as the whole job.
  for (const auto& [name, value] : order.defaults) {
    if (name.starts_with("SLURM_JOB_")) order.agent.environment.try_emplace(name, value);
  }
  order_ = serialize(order);
}

GANGWAY_INLINE relay_client::response relay_client::receive(std::string_view output) {
  response made;
  const std::string lines = unfinished_.append(output);
  for (std::string_view line : words_of(lines, "\r\n")) {
    if (!line.starts_with(relay_line_prefix)) continue;
    line.remove_prefix(relay_line_prefix.size());
    try {
      if (cipher_.has_agreed()) {
        made.errors += cipher_.decrypt(line);
      } else {
        cipher_.agree_with(line);
        made.reply = wire_writer{}.put(cipher_.encrypt(std::exchange(order_, {}))).bytes();
      }
    } catch (const error& thrown) {
      made.errors += fmt::format("gangway: {}\n", thrown.what());
    }
  }
  return made;
}

/// The end on the node.
class srun_relay {
 public:
  /// Returns the agent's exit status.
  int run(std::string_view launchers_key) {
    cipher_.agree_with(launchers_key);
    if (!print(cipher_.public_key())) return 1;
    const auto order = deserialize<relay_order>(cipher_.decrypt(read_from_launcher(launcher_, timeout)));
    auto [ours, theirs] = make_socket_pair();
    child_process agent{agent_command(order, theirs)};
    theirs = {};
    forward(agent, ours, order.bootstrap);
    return agent.wait(timeout).value_or(exit_status{.code = 1}).shell_code();
  }

 private:
  static constexpr duration timeout = std::chrono::seconds{30};

  static command agent_command(const relay_order& order, const descriptor& parent_pipe) {
    command agent = order.agent.local();
    for (const auto& [name, value] : order.defaults) {
      if (std::getenv(name.c_str()) == nullptr) agent.environment.try_emplace(name, value);
    }
    agent.environment[relay_variable] = std::nullopt;
    agent.descriptors = {parent_pipe.get()};  // The same number as ours, so GANGWAY_AGENT stays.
    agent.output = stream::discard;
    agent.errors = stream::pipe;
    agent.own_group = false;  // Slurm may find a step's processes by their group.
    agent.orphan_signal = 0;  // If we die, it sees the parent pipe close, and must stay alive to clean up.
    return agent;
  }

  /// Returns once the agent has exited. It does so when the launcher or the driver is lost, at the latest.
  void forward(child_process& agent, const descriptor& parent_pipe, std::string_view unsent) {
    descriptor errors = agent.take_errors();
    for (;;) {
      std::array watched{pollfd{launcher_.get(), POLLIN, 0}, pollfd{errors.get(), POLLIN, 0},
                         pollfd{agent.exit_descriptor(), POLLIN, 0},
                         pollfd{unsent.empty() ? -1 : parent_pipe.get(), POLLOUT, 0}};
      wait_for_any(watched, clock::time_point::max());
      const auto& [closed, printed, exited, writable] = watched;
      if (closed.revents != 0) {
        launcher_ = {};
        ::shutdown(parent_pipe.get(), SHUT_WR);
      } else if (printed.revents != 0) {
        if (const std::string block = read_block(errors); !block.empty()) print(cipher_.encrypt(block));
      } else if (exited.revents != 0) {
        return;
      } else if (writable.revents != 0) {
        const auto sent = ::send(parent_pipe.get(), unsent.data(), unsent.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent >= 0 || errno != EAGAIN) unsent.remove_prefix(sent >= 0 ? sent : std::ssize(unsent));
      }
    }
  }

  static bool print(std::string_view digits) {
    return write_all(STDOUT_FILENO, fmt::format("\n{}{}\n", relay_line_prefix, digits));
  }

  signals_blocked blocked_;  ///< Slurm signals every process of a step, and only the agent should act on that.
  descriptor launcher_{3};   ///< Where `agent_script` puts the standard input.
  relay_cipher cipher_;
};

/// Returns only in a process that is not a relay.
inline bool become_relay_if_asked() noexcept {
  const char* const launchers_key = ::secure_getenv(relay_variable);
  if (launchers_key == nullptr) return false;
  try {
    std::_Exit(srun_relay{}.run(launchers_key));
  } catch (const error& thrown) {
    // A launcher that has gone has nothing to be told.
    if (thrown.code() != errc::peer_lost) std::fprintf(stderr, "gangway: cannot start the agent: %s\n", thrown.what());
    std::_Exit(1);
  }
}

inline const bool is_relay = become_relay_if_asked();

}  // namespace gangway::detail::control
