#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <asio/signal_set.hpp>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/child_process.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/memory_file.hpp>
#include <gangway/core/detail/os/run_command.hpp>
#include <gangway/elastic/detail/driver/runtime/agent_handle.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/elastic/detail/worker/death_watch.hpp>
#include <gangway/launch/detail/agent/agent.hpp>
#include <gangway/launch/detail/agent/worker_environment.hpp>
#include <gangway/store/tcp_server.hpp>

namespace gangway::detail::control {

/// An agent whose workers are processes. It needs a process to itself, since it takes SIGTERM and reaps every child.
class process_agent final : public agent {
 public:
  process_agent(agent_config given, equipment found, command program);

 private:
  struct output_pipe {
    asio::posix::stream_descriptor source;
    std::string unfinished_line;
    bool awaited = false;
  };

  struct running_worker {
    std::unique_ptr<death_watch::watcher> watch;
    child_process process;
    std::array<output_pipe, 2> pipes;  ///< Standard output, then standard error.
  };

  static constexpr std::size_t longest_line = 1 << 20;

  void start(const start_worker& order) override;

  /// Each start of the gang gets an empty one, on rank 0's host, so that no rank can read a dead one's address.
  void serve_torch_store(const rank_env& gang);

  void signal(const signal_worker& order) override;

  output_pipe open_pipe(descriptor end);

  void resume_output() override;

  void await_output(worker_id id, output_pipe& pipe, bool is_error);

  /// Reads once, and passes on the lines that this completes. False if there was nothing to read.
  bool forward(worker_id id, output_pipe& pipe, bool is_error);

  void end_line(worker_id id, output_pipe& pipe, bool is_error);

  void await_signal();

  /// The children are the workers, and any of their descendants that have been orphaned.
  void attend_children();

  void bury(worker_id id, running_worker& worker);

  command program_;
  memory_file secret_file_;
  std::optional<store::tcp_server> torch_store_;
  asio::signal_set signals_{context(), SIGCHLD, SIGTERM};
  std::map<worker_id, running_worker> workers_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/agent/process_agent.ipp>
#endif
