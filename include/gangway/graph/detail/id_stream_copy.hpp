#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include <gangway/core/detail/descriptor.hpp>
#include <gangway/core/detail/memory_file.hpp>
#include <gangway/core/detail/output_file.hpp>
#include <gangway/core/detail/text.hpp>

namespace gangway::detail {

/// Takes in a stream of IDs, which can be read just once and by one process, so that all on this host can read it.
class id_stream_copy {
 public:
  static constexpr std::uint64_t limit_bytes = std::uint64_t{1} << 30;

  /// Whether `path` is `-`, a pipe, or a name such as `/dev/stdin` that means something else in each process.
  static bool is_needed_for(const std::filesystem::path& path) {
    std::error_code left_to_the_reader;
    return path == "-" || path == "/dev/stdin" || path.parent_path() == "/dev/fd" ||
           path.parent_path() == "/proc/self/fd" || is_other(path, left_to_the_reader);
  }

  static std::string name_for(const std::filesystem::path& path) { return path == "-" ? "stdin" : path.string(); }

  explicit id_stream_copy(const std::filesystem::path& stream) : name_{name_for(stream)} {
    const auto input = stream == "-" ? descriptor{::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)} : open_to_read(stream);
    std::uint64_t total = 0;
    for_each_block(input, name_, [&](std::string_view block) {
      total += block.size();
      if (total > limit_bytes) {
        fail(errc::bad_input, "{} is over a stream's limit of 1 GiB; pass the IDs as a file", name_);
      }
      if (!write_all(copy_.get(), block)) fail_system("cannot keep a copy of {}", name_);
    });
  }

  /// Good while this object lives.
  std::string path() const { return copy_.path(); }

 private:
  std::string name_;
  memory_file copy_{"gangway-ids", ""};
};

}  // namespace gangway::detail
