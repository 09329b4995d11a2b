#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

namespace gangway {

/// The category of an error. The values are sent between processes, so add new ones at the end.
enum class errc : std::uint8_t {
  invalid_argument = 1,  ///< The caller passed something that can never work.
  out_of_range,          ///< An ID, index or name that does not exist.
  bad_input,             ///< A file or variable is missing or malformed. The message says where.
  unsupported,           ///< Well-formed, but this build or host cannot do it.
  system,                ///< A system call failed.
  timed_out,             ///< A deadline passed, but no peer is known to have failed.
  peer_lost,             ///< A member or server died, hung, left or became unreachable.
  mismatch,              ///< Members disagree on a call, a type or a size.
  revoked,               ///< The operation was deliberately revoked or cancelled.
  unauthorized,          ///< The peer has a different secret, or belongs to another job.
  protocol,              ///< The peer sent a malformed or unexpected message.
  job_failed,            ///< A worker failed, or the job cannot continue.
  io,                    ///< A disk or file server failed. Another attempt, or another host, may succeed.
};

/// The only exception type that Gangway throws.
class error : public std::runtime_error {
 public:
  error(errc code, const std::string& message, std::optional<int> rank = std::nullopt)
      : std::runtime_error{message}, code_{code}, rank_{rank} {}

  errc code() const noexcept { return code_; }

  /// The rank of the member that caused the error, if there is one.
  std::optional<int> rank() const noexcept { return rank_; }

 private:
  errc code_;
  std::optional<int> rank_;
};

}  // namespace gangway
