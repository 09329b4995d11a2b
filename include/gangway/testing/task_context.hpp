#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include <gangway/cluster/tf_config.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/private_access.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/group/form_group.hpp>
#include <gangway/store/tcp.hpp>
#include <gangway/testing/detail/test_link.hpp>

namespace gangway::detail {

/// What the test tells a task when it starts.
struct task_welcome {
  explicit task_welcome(wire_reader fields);

  tf_config config;
  secret key;
  std::uint16_t store_port;
  duration timeout;
  int restarts;
};

}  // namespace gangway::detail

namespace gangway::testing {

/// What a function is given when it runs in a task of a test cluster.
class task_context {
 public:
  const task_id& id() const { return *config().task; }

  /// The same as `TF_CONFIG` holds in this process.
  const tf_config& config() const { return welcome_.config; }

  const std::string& argument() const { return argument_; }

  /// How often this task had been started before this process.
  int restarts() const { return welcome_.restarts; }

  /// The port of this task's address, on 127.0.0.1. It is kept free for a server that sets `SO_REUSEADDR`.
  std::uint16_t port() const;

  /// Keys shared with the other tasks and with the test.
  store::tcp& store();

  /// Waits for all tasks of these roles or, given none, for those launched together with this one. A task that was
  /// killed is waited for, since it may be started again; one that has failed or finished makes this throw.
  void barrier(const std::vector<std::string>& roles = {}, std::optional<deadline> until = {});

  /// Forms a group of the tasks that `barrier` would wait for, ranked in the order of the cluster's roles.
  template <transport_policy Transport>
  process_group form_group(const std::vector<std::string>& roles = {}, std::optional<group_options> options = {}) {
    const place mine = meet(roles, welcome_.timeout);
    const membership self{
        .rank = mine.rank,
        .size = mine.size,
        .job = fmt::format("test-cluster-{}", welcome_.store_port),
        .generation = mine.generation,
        .secret = welcome_.key,
        .options = options.value_or(group_options{
            .call_timeout = welcome_.timeout, .heartbeat_timeout = welcome_.timeout, .join_timeout = welcome_.timeout}),
        .cancel = stop_token()};
    return gangway::form_group<Transport>(self, store());
  }

  /// Stop is requested when the cluster stops. The function then has a grace period in which to return.
  std::stop_token stop_token() const { return link_.stop_token(); }

  /// Sleeps until then, or until the deadline. True if the cluster is stopping.
  bool wait_for_stop(deadline until);

 private:
  friend detail::private_access;

  struct place {
    int rank;
    int size;
    std::uint64_t generation;
  };

  task_context(detail::test_link& link, const detail::task_welcome& welcome, std::string argument);

  place meet(const std::vector<std::string>& roles, deadline until);

  detail::test_link& link_;
  const detail::task_welcome& welcome_;
  std::string argument_;
  std::optional<store::tcp> store_;
};

}  // namespace gangway::testing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/testing/task_context.ipp>
#endif
