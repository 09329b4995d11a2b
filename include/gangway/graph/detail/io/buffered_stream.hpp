#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/memory_file.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/core/detail/random.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/graph/detail/io/input_file.hpp>
#include <gangway/graph/detail/io/input_stream.hpp>
#include <gangway/group/detail/collectives/broadcast_string.hpp>
#include <gangway/group/run_collectively.hpp>

namespace gangway::detail {

/// Holds a stream, which can be read just once and by one process, as a file that all on this host can read.
/// Those on other hosts make copies of their own, a piece at a time.
class stream_copy {
 public:
  static constexpr std::uint64_t limit_bytes = std::uint64_t{1} << 30;

  /// What other processes need to know of a copy.
  struct label {
    std::array<unsigned char, 8> tag = random_bytes<8>();
    int process = 0;
    int file = 0;
    std::uint64_t pieces = 0;

    std::string name() const { return fmt::format("gangway-stream-{}", to_hex(tag)); }

    /// Nothing on another host, where the same numbers may well lead to some other file.
    std::optional<std::string> path_from_here() const;
  };

  stream_copy() = default;

  explicit stream_copy(const std::filesystem::path& stream);

  void append(std::string_view bytes);

  /// Both are good while this object lives.
  std::string path() const { return copy_.path(); }
  label describe() const { return {unique_.tag, ::getpid(), copy_.get().get(), pieces_in(bytes_, piece_bytes)}; }

  std::string piece(std::uint64_t number) const;

 private:
  static constexpr std::uint64_t piece_bytes = 4 << 20;

  label unique_;
  memory_file copy_{unique_.name().c_str(), ""};
  std::uint64_t bytes_ = 0;
};

/// Collective. The path by which this member reads rank 0's `copy`, if rank 0 has one. Members on other hosts fill
/// theirs.
std::optional<std::string> share_from_rank_0(process_group& group, std::optional<stream_copy>& copy);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/io/buffered_stream.ipp>
#endif
