#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/io/buffered_stream.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::optional<std::string> stream_copy::label::path_from_here() const {
  const std::string path = fmt::format("/proc/{}/fd/{}", process, file);
  std::error_code not_here;
  const bool is_it = std::filesystem::read_symlink(path, not_here).string().starts_with("/memfd:" + name());
  return is_it ? std::optional{path} : std::nullopt;
}

GANGWAY_INLINE stream_copy::stream_copy(const std::filesystem::path& stream) {
  const std::string name = input_name(stream);
  for_each_block(open_stream(stream), name, [&](std::string_view block) {
    if (bytes_ + block.size() > limit_bytes) {
      fail(errc::bad_input, "{} is over a stream's limit of 1 GiB; pass it as a file", name);
    }
    append(block);
  });
}

GANGWAY_INLINE void stream_copy::append(std::string_view bytes) {
  if (!write_all(copy_.get().get(), bytes)) fail_system("cannot keep a copy of a stream");
  bytes_ += bytes.size();
}

GANGWAY_INLINE std::string stream_copy::piece(std::uint64_t number) const {
  std::vector<char> room(piece_bytes);
  return std::string{input_file{path()}.read(number * piece_bytes, room)};
}

GANGWAY_INLINE std::optional<std::string> share_from_rank_0(process_group& group, std::optional<stream_copy>& copy) {
  std::array original{copy ? copy->describe() : stream_copy::label{}};
  group.broadcast(original, 0);
  if (original[0].pieces == 0) return std::nullopt;
  auto path = original[0].path_from_here();
  std::array any_lacks_it{path ? 0 : 1};
  group.allreduce(any_lacks_it, max);
  if (any_lacks_it[0] == 0) return path;

  for (std::uint64_t number = 0; number < original[0].pieces; ++number) {
    std::string piece = group.rank() == 0 ? copy->piece(number) : "";
    broadcast_string(group, piece, 0);
    run_collectively(group, [&] {
      if (!path) (copy ? *copy : copy.emplace()).append(piece);
    });
  }
  return path ? *path : copy->path();
}

}  // namespace gangway::detail
