#pragma once

#include <array>
#include <climits>
#include <optional>
#include <string>
#include <thread>
#include <utility>

#include <sys/ioctl.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/core/detail/os/child_process.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/launch/detail/agent/bootstrap_message.hpp>

namespace gangway::detail::control {

/// An agent that is a child of this process.
class local_agent final : public agent_handle {
 public:
  local_agent(command program, const std::string& brief);
  local_agent(const local_agent&) = delete;
  local_agent& operator=(const local_agent&) = delete;

  /// The leash closes only when the agent and its keeper have both cleaned up.
  ~local_agent() override;

  int descriptor() const override { return leash_.get(); }

  void stop() override;

 private:
  static constexpr duration patience = std::chrono::seconds{30};

  std::optional<child_process> process_;
  detail::descriptor leash_;
};

/// An agent at the far end of a carrier such as ssh, whose standard input is the leash.
class carried_agent final : public agent_handle {
 public:
  carried_agent(command carrier, std::string input);
  carried_agent(const carried_agent&) = delete;
  carried_agent& operator=(const carried_agent&) = delete;
  ~carried_agent() override;

  int descriptor() const override { return carrier_.pidfd(); }

  void stop() override;

  void abandon() override;

  std::string ending() override;

 private:
  static constexpr duration time_to_clean_up = std::chrono::seconds{5};

  static command leashed(command carrier);

  /// Until the carrier has ended, the bell rings or the deadline comes.
  void relay_errors(int bell, deadline until);

  std::string name_, last_words_;
  child_process carrier_;
  detail::descriptor leash_, errors_;
  event_fd stopped_, abandoned_;
  std::thread thread_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/remote/agent_handles.ipp>
#endif
