#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/shared_memory.hpp>

namespace gangway::detail {

/// One member's mapping of a group's shared region. Both constructors throw if the host refuses the memory.
///
/// An evicted member may thaw and write to it, so a later generation may use it only if no former member still maps
/// it. To tell, each member holds a lock on the byte of the file whose offset is its generation. The kernel releases
/// that lock with the member's mapping, however the member ends.
class region_memory {
 public:
  explicit region_memory(std::size_t size);
  explicit region_memory(const shared_memory_ticket& theirs);

  std::byte* data() const { return mapping_.data(); }
  std::size_t size() const { return mapping_.size(); }

  /// These are valid until `close_file`.
  const shared_memory_ticket& ticket() const { return ticket_; }
  bool is_opened_by(const shared_memory_ticket& theirs) const;
  /// Moves this member's lock forward. Returns false if the host has no such locks.
  bool hold_in(std::uint64_t generation) const;
  bool is_held_before(std::uint64_t generation) const;

  /// Stops further processes from opening the memory through this one.
  void close_file();

 private:
  descriptor opened_;  ///< Unless this member has created the file, which the mapping then holds.
  shared_memory mapping_;
  shared_memory_ticket ticket_;
};

/// Where an endpoint keeps the memory between generations. It is there only if all who could open it hold their locks.
struct kept_region {
  std::shared_ptr<region_memory> memory;
  std::uint64_t generation = 0;  ///< The current one.
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/group/detail/shm/region_memory.ipp>
#endif
