#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <gangway/core/deadline.hpp>
#include <gangway/discovery/host.hpp>

namespace gangway {
namespace detail {
class arbiter;
}

/// What a host learns on entering a rendezvous.
struct rendezvous_entry {
  host self;                    ///< As discovery lists it.
  bool drives = false;          ///< True on the one host that runs the driver.
  std::uint16_t port = 0;       ///< The driver's port; 0 for any free one.
  bool expects_driver = false;  ///< The driver should be listening already, so do not wait long for it.
  /// Tells apart hosts that have the same name in turn, as a StatefulSet's pods do. The failures of one do not count
  /// against the next. Empty if the name says it all.
  std::string instance;
  /// Set by the policies for etcd and Kubernetes. Their hosts elect a driver through it, and another if that one is
  /// lost, so `drives`, `announce` and `find_driver` do not apply.
  std::shared_ptr<detail::arbiter> arbiter;
};

/// The base of a discovery policy for hosts that all run the same command, with no remote launching. One host runs the
/// driver, and the others join it. A host is used while it is both listed by discovery and joined.
///
/// Each call returns or throws by its deadline. Calls, including `discover`, come from one thread at a time.
class rendezvous {
 public:
  virtual ~rendezvous() = default;

  /// Called once, before the others. This host is then listed until the policy is destroyed.
  virtual rendezvous_entry enter(deadline until) = 0;

  /// On the driver's host: publishes the driver's addresses, each as `host:port`.
  virtual void announce(const std::vector<std::string>& /*addresses*/, deadline /*until*/) {}

  /// On the other hosts: the driver's addresses, or none if there is no driver now. Throws if it cannot find out.
  virtual std::vector<std::string> find_driver(deadline /*until*/) { return {}; }
};

}  // namespace gangway
