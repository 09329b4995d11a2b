#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/shared_memory.hpp>
#include <gangway/core/detail/random.hpp>

namespace gangway::detail {

/// How another process finds a `buffered_stream`.
struct stream_handle {
  std::array<unsigned char, 8> tag = random_bytes<8>();
  int pid = 0;
  int fd = 0;
  std::uint64_t blocks = 0;

  std::string memfd_name() const;

  /// Its path under /proc. Nothing on another host, where the same numbers may name an unrelated file.
  std::optional<std::string> local_path() const;
};

/// The contents of a stream, which only one process can read and only once, in a memfd that any process on this host
/// can open. Processes on other hosts build their own copy, block by block.
class buffered_stream {
 public:
  buffered_stream() = default;

  /// Reads `stream` to its end.
  explicit buffered_stream(const std::filesystem::path& stream);

  void append(std::string_view bytes);

  /// Both are valid while this object lives.
  std::string path() const { return file_.path(); }
  stream_handle handle() const;

  std::string read_block(std::uint64_t number) const;

 private:
  static constexpr std::uint64_t max_bytes = std::uint64_t{1} << 30;
  static constexpr std::uint64_t block_bytes = 4 << 20;

  stream_handle identity_;  ///< Only its tag is set.
  shared_memory file_{identity_.memfd_name().c_str(), ""};
  std::uint64_t bytes_ = 0;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/io/buffered_stream.ipp>
#endif
