#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/group/detail/shm/region_memory.hpp>

namespace gangway::detail {

inline struct flock byte_range(short type, std::uint64_t first, std::uint64_t count) {
  struct flock range{};
  range.l_type = type;
  range.l_whence = SEEK_SET;
  range.l_start = static_cast<off_t>(first);
  range.l_len = static_cast<off_t>(count);
  return range;
}

GANGWAY_INLINE region_memory::region_memory(std::size_t size)
    : mapping_{"gangway-collectives", size}, ticket_{mapping_.ticket()} {}

GANGWAY_INLINE region_memory::region_memory(const shared_memory_ticket& theirs)
    : opened_{theirs.open()}, ticket_{::getpid(), opened_.get(), theirs.device, theirs.inode} {
  if (!opened_) fail_system("cannot open the shared memory of process {}", theirs.pid);
  mapping_ = shared_memory{opened_};
}

GANGWAY_INLINE bool region_memory::is_opened_by(const shared_memory_ticket& theirs) const {
  return theirs.device == ticket_.device && theirs.inode == ticket_.inode;
}

GANGWAY_INLINE bool region_memory::hold_in(std::uint64_t generation) const {
  auto current = byte_range(F_RDLCK, generation, 1);
  auto earlier = byte_range(F_UNLCK, 0, generation);
  return ::fcntl(ticket_.file, F_OFD_SETLK, &current) == 0 && ::fcntl(ticket_.file, F_OFD_SETLK, &earlier) == 0;
}

GANGWAY_INLINE bool region_memory::is_held_before(std::uint64_t generation) const {
  auto earlier = byte_range(F_WRLCK, 0, generation);
  return ::fcntl(ticket_.file, F_OFD_GETLK, &earlier) != 0 || earlier.l_type != F_UNLCK;
}

GANGWAY_INLINE void region_memory::close_file() {
  opened_ = {};
  mapping_.close_file();
}

}  // namespace gangway::detail
