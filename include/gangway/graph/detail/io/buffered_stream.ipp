#pragma once

#include <vector>

#include <unistd.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/graph/detail/io/buffered_stream.hpp>
#include <gangway/graph/detail/io/input_file.hpp>
#include <gangway/graph/detail/io/input_stream.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::string stream_handle::memfd_name() const { return fmt::format("gangway-stream-{}", to_hex(tag)); }

GANGWAY_INLINE std::optional<std::string> stream_handle::local_path() const {
  const std::string path = fmt::format("/proc/{}/fd/{}", pid, fd);
  std::error_code ignored;
  const bool matches = std::filesystem::read_symlink(path, ignored).string().starts_with("/memfd:" + memfd_name());
  return matches ? std::optional{path} : std::nullopt;
}

GANGWAY_INLINE buffered_stream::buffered_stream(const std::filesystem::path& stream) {
  const std::string name = input_name(stream);
  for_each_block(open_stream(stream), name, [&](std::string_view block) {
    if (bytes_ + block.size() > max_bytes) {
      fail(errc::bad_input, "{} is over the limit of 1 GiB for a stream; pass it as a file", name);
    }
    append(block);
  });
}

GANGWAY_INLINE void buffered_stream::append(std::string_view bytes) {
  if (!write_all(file_.file().get(), bytes)) fail_system("cannot buffer a stream in memory");
  bytes_ += bytes.size();
}

GANGWAY_INLINE stream_handle buffered_stream::handle() const {
  return {identity_.tag, ::getpid(), file_.file().get(), count_splits(bytes_, block_bytes)};
}

GANGWAY_INLINE std::string buffered_stream::read_block(std::uint64_t number) const {
  std::vector<char> buffer(block_bytes);
  return std::string{input_file{path()}.read(number * block_bytes, buffer)};
}

}  // namespace gangway::detail
