#pragma once

#include <memory>

#include <gangway/group/detail/progress/waiter.hpp>

namespace gangway::detail {

/// A member's stay in a group. Subgroups share it, and the member leaves when the last of them is gone.
class session {
 public:
  session(std::unique_ptr<transport_interface> transport, const membership& self)
      : generation{self.generation}, driver{std::make_shared<waiter>(std::move(transport), self)} {}
  session(const session&) = delete;
  session& operator=(const session&) = delete;
  ~session() { driver->close(); }

  const std::uint64_t generation;
  /// Requests share this, and may outlive the stay.
  const std::shared_ptr<waiter> driver;
  /// Above the context of every subgroup that this member has been in.
  std::uint32_t next_context = 1;
};

}  // namespace gangway::detail
