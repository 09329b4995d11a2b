// What the handles of a group and of a request point to.
#pragma once

#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include <gangway/group/process_group.hpp>

#include "errors.hpp"

struct gangway_group {
  enum class origin { generation, launcher, parent };

  explicit gangway_group(gangway::process_group& of_generation) : made_by{origin::generation}, members{of_generation} {}
  gangway_group(gangway::process_group&& formed, origin maker)
      : made_by{maker}, owned{std::move(formed)}, members{*owned} {}

  const origin made_by;
  std::optional<gangway::process_group> owned;
  gangway::process_group& members;

  /// Becomes ready when the group is revoked. It is set up at the first wait for that.
  std::shared_future<void> revocation;
  std::once_flag is_watched;
};

/// Either a call on a group, or a commit.
struct gangway_request {
  /// Runs once the call has succeeded. It comes first, because it may own memory that the call writes to.
  std::function<void(const gangway::received&)> finish;
  gangway::request call;
  std::shared_future<void> commit;
};

namespace c_api {

inline gangway::process_group& members_of(const gangway_group* group) { return required(group, "group").members; }

}  // namespace c_api
