#pragma once

#include <cerrno>
#include <utility>

#include <sys/stat.h>
#include <unistd.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/core/detail/sha256.hpp>
#include <gangway/elastic/detail/state/checkpoint_format.hpp>

namespace gangway::detail {

inline constexpr std::string_view checkpoint_magic = "GANGWAYS";

/// Reads a checkpoint from its start, and keeps the header's bytes for the checksums.
class checkpoint_input {
 public:
  explicit checkpoint_input(const std::filesystem::path& path) : path_{path}, file_{open_to_read(path)} {}

  checkpoint_header read_header() {
    wire_reader start{read_header_part(32)};
    if (start.take_bytes(checkpoint_magic.size()) != checkpoint_magic) {
      fail_damaged_checkpoint(path_, "it does not start with GANGWAYS");
    }
    checkpoint_header header;
    header.format = start.take<std::uint32_t>();
    header.version = start.take<std::uint32_t>();
    header.rank.number = start.take<std::uint64_t>();
    header.value_bytes = start.take<std::uint64_t>();
    if (header.format == 0) fail_damaged_checkpoint(path_, "its format is 0");
    if (header.format > checkpoint_header::format_with_shards) {
      fail(errc::unsupported, "{} is in checkpoint format {}, which needs a newer Gangway", path_.string(),
           header.format);
    }
    if (header.format > 1) read_rest_of(header);
    return header;
  }

  std::vector<std::byte> read_value(std::uint64_t count) {
    struct stat status{};
    if (::fstat(file_.get(), &status) != 0) fail_to_read(path_);
    const auto size = static_cast<std::uint64_t>(status.st_size);
    if (count > size || header_.size() + count + sizeof(digest) != size) {
      fail_damaged_checkpoint(path_, "its length is wrong");
    }
    std::vector<std::byte> value(count);
    digest checksum{};
    read(value.data(), value.size());
    read(checksum.data(), checksum.size());
    if (checksum != sha256({header_, text_of(value)})) fail_damaged_checkpoint(path_, "its checksum is wrong");
    return value;
  }

 private:
  void read_rest_of(checkpoint_header& header) {
    wire_reader fields{read_header_part(32)};
    header.rank.run = fields.take<std::uint64_t>();
    header.rank.generation = fields.take<std::uint64_t>();
    header.hook_types = fields.take<std::uint64_t>();
    const std::size_t signature_bytes = fields.take<std::uint32_t>();
    const std::size_t identity_bytes = fields.take<std::uint32_t>();
    header.signature = read_text(signature_bytes);
    header.identity = read_text(identity_bytes);
    if (header.format == checkpoint_header::format_with_shards)
      header.layout = read_text(wire_reader{read_header_part(4)}.take<std::uint32_t>());
    const digest checksum = sha256({header_});
    if (wire_reader{read_header_part(sizeof checksum)}.take<digest>() != checksum) {
      fail_damaged_checkpoint(path_, "the checksum of its header is wrong");
    }
  }

  std::string_view read_text(std::size_t count) {
    if (count > longest_checkpoint_text) fail_damaged_checkpoint(path_, "its header is too long");
    return read_header_part(count);
  }

  /// The result is valid until the next call.
  std::string_view read_header_part(std::size_t count) {
    const std::size_t start = header_.size();
    header_.resize(start + count);
    read(header_.data() + start, count);
    return std::string_view{header_}.substr(start);
  }

  void read(void* to, std::size_t count) const {
    for (std::size_t filled = 0; filled < count;) {
      const auto got = ::read(file_.get(), static_cast<char*>(to) + filled, count - filled);
      if (got == 0) fail_damaged_checkpoint(path_, "it is truncated");
      if (got < 0 && errno != EINTR) fail_to_read(path_);
      if (got > 0) filled += static_cast<std::size_t>(got);
    }
  }

  std::filesystem::path path_;
  descriptor file_;
  std::string header_;
};

GANGWAY_INLINE checkpoint_header read_checkpoint_header(const std::filesystem::path& file) {
  return checkpoint_input{file}.read_header();
}

GANGWAY_INLINE checkpoint_contents read_checkpoint(const std::filesystem::path& file) {
  checkpoint_input input{file};
  checkpoint_contents contents;
  contents.header = input.read_header();
  contents.value.version = contents.header.version;
  contents.value.format = contents.header.format == 1 ? value_format::first : value_format::current;
  contents.value.hook_types = contents.header.hook_types;
  contents.value.bytes = input.read_value(contents.header.value_bytes);
  return contents;
}

GANGWAY_INLINE void write_checkpoint(atomic_file& file, const checkpoint_header& header,
                                     std::span<const std::byte> value) {
  wire_writer out;
  out.put_bytes(checkpoint_magic.data(), checkpoint_magic.size());
  out.put(header.format).put(header.version).put(header.rank.number).put(header.value_bytes);
  out.put(header.rank.run).put(header.rank.generation).put(header.hook_types);
  out.put(static_cast<std::uint32_t>(header.signature.size())).put(static_cast<std::uint32_t>(header.identity.size()));
  out.put_bytes(header.signature.data(), header.signature.size());
  out.put_bytes(header.identity.data(), header.identity.size());
  if (header.format == checkpoint_header::format_with_shards)
    out.put(static_cast<std::uint32_t>(header.layout.size())).put_bytes(header.layout.data(), header.layout.size());
  out.put(sha256({out.bytes()}));
  file.write(out.bytes());
  file.write(text_of(value));
  file.write(wire_writer{}.put(sha256({out.bytes(), text_of(value)})).bytes());
}

GANGWAY_INLINE void fail_damaged_checkpoint(const std::filesystem::path& file, std::string_view cause) {
  fail(errc::bad_input, "{} is damaged: {}. Move it away to resume from the checkpoint before it, or from the start",
       file.string(), cause);
}

}  // namespace gangway::detail
