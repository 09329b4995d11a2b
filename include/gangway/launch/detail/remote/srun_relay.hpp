// Slurm sends a step's command line and standard streams in the clear. So the step is a relay, which gets the agent's
// arguments and bootstrap message encrypted, starts the agent, and encrypts its standard error:
//
//     launcher -> relay    its public key, on the step's command line
//     relay -> launcher    its public key, as a line of standard output
//     launcher -> relay    the `relay_order`, on the standard input, which stays open as the agent's parent pipe
//     relay -> launcher    a line of standard output for each block of the agent's standard error
//
// The relay is the agent's own program, the only one that every node is known to have. It takes over before `main`,
// which may need the arguments.
#pragma once

#include <string>
#include <string_view>

#include <gangway/core/command.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/process_supervisor.hpp>
#include <gangway/launch/detail/remote/relay_cipher.hpp>

namespace gangway::detail::control {

/// The launcher's end, without I/O.
class relay_client {
 public:
  struct response {
    std::string reply;   ///< For srun's standard input.
    std::string errors;  ///< For the user.
  };

  relay_client(const command& agent, std::string bootstrap);

  /// The shell script that starts the relay. It holds nothing private.
  const std::string& script() const { return script_; }

  /// Takes the next bytes of srun's standard output.
  response receive(std::string_view output);

 private:
  relay_cipher cipher_;
  std::string script_, order_;
  line_buffer unfinished_;
};

/// One read from a readable pipe. At the end of its input, closes the pipe and returns nothing.
std::string read_block(descriptor& pipe);

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/remote/srun_relay.ipp>
#endif
