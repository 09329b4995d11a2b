#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include <fcntl.h>
#include <sys/stat.h>

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/core/detail/text.hpp>

namespace gangway::detail {

/// One of several near-equal, consecutive parts of something.
struct piece {
  std::uint64_t index = 0;
  std::uint64_t of = 1;

  std::uint64_t begin_in(std::uint64_t total) const { return index * (total / of) + std::min(index, total % of); }
  std::uint64_t end_in(std::uint64_t total) const { return piece{index + 1, of}.begin_in(total); }
};

/// How many pieces of at most `limit` make `total`. Nothing is one piece, so that an empty file is looked at too.
inline std::uint64_t pieces_in(std::uint64_t total, std::uint64_t limit) {
  if (limit == 0) fail(errc::invalid_argument, "a piece of work cannot be 0 bytes long");
  return total == 0 ? 1 : (total - 1) / limit + 1;
}

/// A file of which each member reads some pieces. It is read rather than mapped, so that a file that shrinks is an
/// error and not a SIGBUS.
class input_file {
 public:
  explicit input_file(const std::filesystem::path& path) : input_file{path, path.string()} {}

  /// `name` is what messages call it.
  input_file(const std::filesystem::path& path, std::string name)
      : name_{std::move(name)},
        // Without O_NONBLOCK, opening a pipe would wait for a writer.
        file_{::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)} {
    struct stat facts{};
    if (!file_ || ::fstat(file_.get(), &facts) != 0) fail_to_read(name_);
    if (!S_ISREG(facts.st_mode)) fail(errc::bad_input, "cannot read {}: it is not a regular file", name_);
    size_ = facts.st_size;
  }

  const std::string& name() const { return name_; }
  std::uint64_t size() const { return size_; }

  /// Fills `buffer` from `offset` on, or as much of it as the file has bytes for.
  std::string_view read(std::uint64_t offset, std::span<char> buffer) const {
    const auto wanted = std::min<std::uint64_t>(buffer.size(), size_ - std::min(offset, size_));
    for (std::size_t done = 0; done < wanted;) {
      const auto count = ::pread(file_.get(), buffer.data() + done, wanted - done, static_cast<off_t>(offset + done));
      if (count == 0) fail(errc::bad_input, "{} shrank while it was being read", name_);
      if (count < 0 && errno != EINTR) fail_to_read(name_);
      if (count > 0) done += count;
    }
    return {buffer.data(), wanted};
  }

  /// `name:line` of the byte at `offset`. This reads all that comes before, so it is for errors only.
  std::string place_of(std::uint64_t offset) const {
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

 private:
  std::string name_;
  descriptor file_;
  std::uint64_t size_ = 0;
};

}  // namespace gangway::detail
