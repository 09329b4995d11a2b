#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <stop_token>
#include <utility>

#include <gangway/core/deadline.hpp>
#include <gangway/discovery/host.hpp>
#include <gangway/discovery/rendezvous.hpp>

namespace gangway {

/// Reports which hosts are available, and with how many slots. `testing::check_discovery` tests this contract:
///
/// - `discover(deadline)` returns every current host, each once, with a valid name and 0 or more slots. Hosts that
///   first appear together are ranked in the order given, so the same hosts should come in the same order.
/// - An empty list means that there are no hosts, and removes them all from the job. A policy that cannot find out
///   throws a `std::exception` instead, which leaves the job unchanged. It is called again later, and must recover.
/// - It returns or throws by the deadline. Calls come from one thread at a time, not always the same one.
/// - It may also offer `discover(deadline, std::stop_token)`, which is then preferred, to let a job end sooner.
/// - It may offer `bool may_be_incomplete()`: whether the list that it has just returned could have been read while it
///   was being written. A job acts on such a list only once several calls agree.
template <class Policy>
concept discovery_policy = requires(Policy& policy, deadline until) {
  { policy.discover(until) } -> std::convertible_to<host_list>;
} && std::move_constructible<Policy>;  // Checked last, or it would recurse on a class constructible from any_discovery.

/// A type-erased discovery policy, for choosing one at run time. Copies share the policy.
class any_discovery {
 public:
  template <class Policy>
    requires(!std::same_as<Policy, any_discovery>) && discovery_policy<Policy>
  any_discovery(Policy policy) {
    const auto shared = std::make_shared<Policy>(std::move(policy));
    if constexpr (std::derived_from<Policy, rendezvous>) rendezvous_ = shared.get();
    if constexpr (requires { shared->may_be_incomplete(); }) {
      may_be_incomplete_ = [shared] { return shared->may_be_incomplete(); };
    }
    discover_ = [shared](deadline until, [[maybe_unused]] const std::stop_token& cancel) -> host_list {
      if constexpr (requires { shared->discover(until, cancel); }) {
        return shared->discover(until, cancel);
      } else {
        return shared->discover(until);
      }
    };
  }

  host_list discover(deadline until, const std::stop_token& cancel = {}) const { return discover_(until, cancel); }

  /// The policy if it derives from `rendezvous`, or else null.
  rendezvous* as_rendezvous() const { return rendezvous_; }

  bool may_be_incomplete() const { return may_be_incomplete_ && may_be_incomplete_(); }

 private:
  std::function<host_list(deadline, const std::stop_token&)> discover_;
  rendezvous* rendezvous_ = nullptr;
  std::function<bool()> may_be_incomplete_;
};

}  // namespace gangway
