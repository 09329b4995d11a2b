#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/sha256.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/elastic/detail/protocol/wire_error.hpp>
#include <gangway/store/detail/store_changes.hpp>

namespace gangway::detail::control {

/// What the arbiter keeps beside the lease. It describes the latest run under the job's name.
struct run_record {
  std::uint64_t sequence = 0;  ///< Rises with each change, from run to run too, so that an old record is recognized.
  std::string run;             ///< A random ID.
  std::uint64_t epoch = 0;
  std::string holder;                  ///< The random ID of the command that drives, or that drove last.
  std::vector<std::string> addresses;  ///< Empty while no driver listens.
  store_version store_floor;           ///< A host whose copy of the store is older may not take over.
  std::optional<std::string> state;    ///< The driver's own part.
  bool is_final = false;               ///< `state` holds the job's outcome.
  bool has_ended = false;              ///< That outcome has reached the program, so nobody takes over.
  std::optional<wire_error> failure;   ///< Of a run that has ended.

  auto fields() {
    return std::tie(sequence, run, epoch, holder, addresses, store_floor, state, is_final, has_ended, failure);
  }
};

/// Encrypts and authenticates records with AES-GCM, so that without the job's secret they can be neither read nor
/// forged. `place` says where they are kept, so that one job's record does not pass for another's.
class record_cipher {
 public:
  record_cipher(const secret& key, std::string_view place);

  /// The format's number, a colon, and base64.
  std::string seal(const run_record& record) const;

  /// Returns nothing for any text that `seal` did not make with this secret and place.
  std::optional<run_record> open(std::string_view text) const;

  /// Whose record it is that `open` has refused, and the remedy: "a job with...".
  static std::string describe_stranger(std::string_view text);

  /// The longest `run_record::state` that is sure to fit in a sealed record of that size.
  static std::size_t max_state_bytes(std::size_t sealed_bytes);

 private:
  /// Raise it with any change to `run_record` or to the driver's `job_record`.
  static constexpr int format = 2;

  digest key_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/failover/run_record.ipp>
#endif
