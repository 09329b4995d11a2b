#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/io/input_file.hpp>

namespace gangway::detail {

GANGWAY_INLINE input_file::input_file(const std::filesystem::path& path, std::string name)
    : name_{std::move(name)},
      // Without O_NONBLOCK, opening a pipe would wait for a writer.
      file_{::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)} {
  struct stat status{};
  if (!file_ || ::fstat(file_.get(), &status) != 0) fail_to_read(name_);
  if (!S_ISREG(status.st_mode)) fail(errc::bad_input, "cannot read {}: it is not a regular file", name_);
  size_ = status.st_size;
}

GANGWAY_INLINE std::string_view input_file::read(std::uint64_t offset, std::span<char> buffer) const {
  const auto wanted = std::min<std::uint64_t>(buffer.size(), size_ - std::min(offset, size_));
  for (std::size_t done = 0; done < wanted;) {
    const auto count = ::pread(file_.get(), buffer.data() + done, wanted - done, static_cast<off_t>(offset + done));
    if (count == 0) fail(errc::bad_input, "{} shrank while it was being read", name_);
    if (count < 0 && errno != EINTR) fail_to_read(name_);
    if (count > 0) done += count;
  }
  return {buffer.data(), wanted};
}

GANGWAY_INLINE std::string input_file::location_of(std::uint64_t offset) const {
  std::vector<char> buffer(std::size_t{1} << 16);
  std::uint64_t line = 1;
  char previous = 0;
  for (std::uint64_t at = 0; at < offset; at += buffer.size()) {
    for (const char byte : read(at, buffer).substr(0, offset - at)) {
      line += byte == '\r' || (byte == '\n' && previous != '\r');
      previous = byte;
    }
  }
  return fmt::format("{}:{}", name_, line);
}

}  // namespace gangway::detail
