#pragma once

#include <gangway/core/detail/os/read_file.hpp>

namespace gangway::detail {

GANGWAY_INLINE void fail_to_read(const std::filesystem::path& file) {
  const int cause = errno;
  const bool exhausted = cause == EMFILE || cause == ENFILE || cause == ENOMEM;
  const errc otherwise = exhausted ? errc::system : errc::bad_input;
  fail(is_passing_io_error(cause) ? errc::io : otherwise, "cannot read {}: {}", input_name(file),
       describe_error({cause, std::system_category()}));
}

GANGWAY_INLINE descriptor open_to_read(const std::filesystem::path& file) {
  descriptor opened{file == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                : ::open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
  if (!opened) fail_to_read(file);
  return opened;
}

GANGWAY_INLINE std::string read_file(const std::filesystem::path& file, std::size_t limit_bytes, deadline until) {
  std::string bytes;
  const auto append = [&](std::string_view block) {
    if (block.size() > limit_bytes - bytes.size()) {
      fail(errc::bad_input, "{} is over the limit of {} bytes", input_name(file), limit_bytes);
    }
    bytes.append(block);
  };
  for_each_block(open_to_read(file), file, append, until);
  return bytes;
}

}  // namespace gangway::detail
