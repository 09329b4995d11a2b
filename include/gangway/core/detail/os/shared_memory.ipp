#pragma once

#include <gangway/core/detail/os/shared_memory.hpp>
#include <gangway/core/detail/random.hpp>

namespace gangway::detail {

GANGWAY_INLINE bool within_file_limit(std::size_t size) {
  rlimit limit{};
  return ::getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur;
}

GANGWAY_INLINE host_memory host_memory::make(std::size_t size) {
  host_memory made;
  if (!within_file_limit(size)) return made;
  made.token_ = std::bit_cast<std::uint64_t>(random_bytes<8>());
  made.file_ = descriptor{::memfd_create(name_for(made.token_).c_str(), MFD_CLOEXEC)};
  if (::ftruncate(made.file_.get(), static_cast<off_t>(size)) == 0) made.map(made.file_, size);
  return made;
}

GANGWAY_INLINE host_memory host_memory::find(const ticket& given, std::size_t size) {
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

GANGWAY_INLINE void host_memory::map(const descriptor& file, std::size_t size) {
  void* const start = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (start != MAP_FAILED) start_ = {static_cast<std::byte*>(start), unmap{size}};
}

}  // namespace gangway::detail
