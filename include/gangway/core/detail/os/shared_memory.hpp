#pragma once

#include <bit>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/secret.hpp>

namespace gangway::detail {

/// Shared memory counts as a file, and a process that makes one larger than `ulimit -f` is killed.
inline bool within_file_limit(std::size_t size) {
  rlimit limit{};
  return ::getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur;
}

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

  static host_memory make(std::size_t size) {
    host_memory made;
    if (!within_file_limit(size)) return made;
    made.token_ = std::bit_cast<std::uint64_t>(random_bytes<8>());
    made.file_ = descriptor{::memfd_create(name_for(made.token_).c_str(), MFD_CLOEXEC)};
    if (::ftruncate(made.file_.get(), static_cast<off_t>(size)) == 0) made.map(made.file_, size);
    return made;
  }

  static host_memory find(const ticket& given, std::size_t size) {
    // In another container, or by now, those numbers may mean some other file. It is opened only once its name fits.
    const std::string theirs = fmt::format("/proc/{}/fd/{}", given.pid, given.descriptor);
    const descriptor pinned{::open(theirs.c_str(), O_PATH | O_CLOEXEC)};
    const std::string ours = fmt::format("/proc/self/fd/{}", pinned.get());
    std::error_code missing;
    host_memory found;
    if (std::filesystem::read_symlink(ours, missing) == fmt::format("/memfd:{} (deleted)", name_for(given.token))) {
      found.map(descriptor{::open(ours.c_str(), O_RDWR | O_CLOEXEC)}, size);
    }
    return found;
  }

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

  void map(const descriptor& file, std::size_t size) {
    void* const start = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
    if (start != MAP_FAILED) start_ = {static_cast<std::byte*>(start), unmap{size}};
  }

  descriptor file_;
  std::uint64_t token_ = 0;
  std::unique_ptr<std::byte, unmap> start_{nullptr, unmap{0}};
};

}  // namespace gangway::detail
