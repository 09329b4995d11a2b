#pragma once

#include <cstddef>
#include <optional>
#include <stop_token>
#include <string>

#include <gangway/core/deadline.hpp>

namespace gangway::detail {

/// What an arbiter holds for one job name.
struct lease_state {
  std::string record;    ///< Empty if there is none.
  std::string version;   ///< Changes with each write. Empty if nothing has been written.
  bool is_held = false;  ///< A host has the lease, and has renewed it in time.
};

/// The service that says which host drives a job: etcd, or Kubernetes. It keeps a lease, and a record that is written
/// only by compare-and-swap. So a host that was replaced can write nothing, whatever its clock says.
///
/// One thread at a time uses it. Each call throws if it cannot reach the service, or if it is cancelled. A write that
/// throws may still have taken effect.
class arbiter {
 public:
  virtual ~arbiter() = default;

  /// Such as "the Lease gangway-cut", for messages.
  virtual std::string name() const = 0;

  /// How long the lease lasts unless it is renewed.
  virtual duration lease() const = 0;

  virtual std::size_t max_record_bytes() const = 0;

  virtual lease_state read(deadline until, const std::stop_token& cancel) = 0;

  /// Returns at the deadline, or when the result of the last `read` may no longer be true.
  virtual void await_change(deadline until, const std::stop_token& cancel) = 0;

  /// Replaces the record, and takes the lease for this host or frees it. Returns the new state, or nothing if another
  /// write has come since `seen`. At least nine tenths of the lease are then left.
  virtual std::optional<lease_state> write(const lease_state& seen, const std::string& record, bool takes_lease,
                                           deadline until, const std::stop_token& cancel) = 0;

  /// Extends the lease that this host took by writing `own`. Returns nothing if it must read and write again.
  virtual std::optional<lease_state> renew(const lease_state& own, deadline until, const std::stop_token& cancel) = 0;
};

}  // namespace gangway::detail
