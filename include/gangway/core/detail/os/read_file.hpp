#pragma once

#include <array>
#include <chrono>
#include <filesystem>
#include <string>
#include <string_view>

#include <fcntl.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor.hpp>

namespace gangway::detail {

/// The file's name in messages. `-` is the standard input.
inline std::string input_name(const std::filesystem::path& file) { return file == "-" ? "stdin" : file.string(); }

/// Whether an `errno` comes from the storage, and not from the request.
inline bool is_passing_io_error(int cause) { return cause == EIO || cause == ESTALE || cause == ETIMEDOUT; }

/// Throws for the system call that just failed on an input file, with the description of `errno`.
[[noreturn]] void fail_to_read(const std::filesystem::path& file);

/// Opens in non-blocking mode, since opening a named pipe would otherwise wait for a writer with no deadline.
descriptor open_to_read(const std::filesystem::path& file);

/// Reads a file or pipe to its end, and calls `take` with each block as a `string_view`.
template <class Take>
void for_each_block(const descriptor& input, const std::filesystem::path& name, Take take,
                    deadline until = clock::time_point::max()) {
  std::array<char, 16384> block;
  while (wait_for_any({input.get()}, until)) {
    const auto count = ::read(input.get(), block.data(), block.size());
    if (count == 0) return;
    if (count > 0) take(std::string_view{block.data(), static_cast<std::size_t>(count)});
    if (count < 0 && errno != EINTR && errno != EAGAIN) fail_to_read(name);
  }
  fail(errc::timed_out, "cannot read {}: timed out waiting for its writer to finish", input_name(name));
}

/// Reads a whole file or pipe. More than `limit_bytes` is an error.
std::string read_file(const std::filesystem::path& file, std::size_t limit_bytes = std::size_t{256} << 20,
                      deadline until = std::chrono::minutes{1});

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/detail/os/read_file.ipp>
#endif
