#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

namespace gangway {

/// What kind of thing went wrong. The numbers travel between processes, so new kinds go at the end.
enum class errc : std::uint8_t {
  invalid_argument = 1,  ///< The caller passed something that can never work.
  out_of_range,          ///< An ID, index or name that does not exist.
  bad_input,             ///< A file or variable is missing or malformed. The message says where.
  unsupported,           ///< Well-formed, but this build or host cannot do it.
  system,                ///< The operating system refused.
  timed_out,             ///< A deadline passed, though nobody is known to be lost.
  peer_lost,             ///< A member or server died, froze, left or was cut off.
  mismatch,              ///< Members disagree on a call, a type or a size.
  revoked,               ///< Somebody revoked or cancelled the work on purpose.
  unauthorized,          ///< The other side holds another secret, or belongs to another job.
  protocol,              ///< The other side sent something that makes no sense.
  job_failed,            ///< A worker failed, or the job cannot go on.
};

/// The one exception that Gangway throws.
class error : public std::runtime_error {
 public:
  error(errc code, const std::string& message, std::optional<int> rank = std::nullopt)
      : std::runtime_error{message}, code_{code}, rank_{rank} {}

  errc code() const noexcept { return code_; }

  /// The member that is to blame, where there is one.
  std::optional<int> rank() const noexcept { return rank_; }

 private:
  errc code_;
  std::optional<int> rank_;
};

}  // namespace gangway
