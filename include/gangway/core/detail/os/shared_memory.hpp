#pragma once

#include <bit>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/secret.hpp>

namespace gangway::detail {

/// Shared memory counts as a file, and a process that makes one larger than `ulimit -f` is killed.
bool within_file_limit(std::size_t size);

/// Zeroed memory that one process makes and others on its host map, by way of /proc. It has no name in any folder, so
/// it goes when they do. Where the host does not allow that, it is simply not there.
class host_memory {
 public:
  /// How the others find it.
  struct ticket {
    std::int32_t pid = 0;
    std::int32_t descriptor = -1;
    std::uint64_t token = 0;
  };

  host_memory() = default;

  static host_memory make(std::size_t size);

  static host_memory find(const ticket& given, std::size_t size);

  /// Null if it is not there.
  std::byte* get() const { return start_.get(); }

  /// From its maker, until `stop_offering`.
  ticket offer() const { return {::getpid(), start_ ? file_.get() : -1, token_}; }
  void stop_offering() { file_ = {}; }

 private:
  struct unmap {
    std::size_t size;
    void operator()(std::byte* start) const { ::munmap(start, size); }
  };

  static std::string name_for(std::uint64_t token) { return fmt::format("gangway-commons-{:016x}", token); }

  void map(const descriptor& file, std::size_t size);

  descriptor file_;
  std::uint64_t token_ = 0;
  std::unique_ptr<std::byte, unmap> start_{nullptr, unmap{0}};
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/detail/os/shared_memory.ipp>
#endif
