#pragma once

#include <array>
#include <cerrno>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include <sys/stat.h>
#include <unistd.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/core/detail/sha256.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/elastic/detail/state/checkpoint_folder.hpp>

namespace gangway::detail {

inline constexpr std::string_view checkpoint_prefix = "commit-";

struct checkpoint_header {
  std::array<char, 8> magic{'G', 'A', 'N', 'G', 'W', 'A', 'Y', 'S'};
  std::uint32_t format = 1;
  std::uint32_t version = 0;
  std::uint64_t number = 0;
  std::uint64_t bytes = 0;

  std::string_view text() const { return {reinterpret_cast<const char*>(this), sizeof *this}; }
};
static_assert(sizeof(checkpoint_header) == 32);

inline std::string checkpoint_name(std::uint64_t number) {
  return fmt::format("{}{:012}.checkpoint", checkpoint_prefix, number);
}

[[noreturn]] inline void fail_damaged_checkpoint(const std::filesystem::path& file, std::string_view cause) {
  fail(errc::bad_input, "{} is damaged: {}. Move it away to resume from the checkpoint before it, or from the start",
       file.string(), cause);
}

inline void read_checkpoint_part(const descriptor& file, const std::filesystem::path& path, void* to,
                                 std::size_t count) {
  for (std::size_t filled = 0; filled < count;) {
    const auto got = ::read(file.get(), static_cast<char*>(to) + filled, count - filled);
    if (got == 0) fail_damaged_checkpoint(path, "it is truncated");
    if (got < 0 && errno != EINTR) fail_to_read(path);
    if (got > 0) filled += static_cast<std::size_t>(got);
  }
}

GANGWAY_INLINE std::filesystem::path checkpoint_folder::file_of(std::uint64_t number) const {
  return folder_ / checkpoint_name(number);
}

GANGWAY_INLINE void checkpoint_folder::prepare() const {
  std::error_code problem;
  create_directories(folder_, problem);
  if (!problem && ::access(folder_.c_str(), W_OK | X_OK) != 0) problem = {errno, std::system_category()};
  if (problem) fail(errc::bad_input, "cannot keep checkpoints in {}: {}", folder_.string(), problem.message());
}

GANGWAY_INLINE std::set<std::uint64_t> checkpoint_folder::numbers() const {
  std::set<std::uint64_t> found;
  std::error_code problem;
  for (std::filesystem::directory_iterator at{folder_, problem}, end; at != end; at.increment(problem)) {
    const std::string name = at->path().filename();
    const auto number = parse_integer<std::uint64_t>(at->path().stem().string().erase(0, checkpoint_prefix.size()));
    if (number && name == checkpoint_name(*number)) found.insert(*number);
  }
  if (problem && problem != std::errc::no_such_file_or_directory) {
    fail(errc::bad_input, "cannot list the checkpoints in {}: {}", folder_.string(), describe_error(problem));
  }
  return found;
}

GANGWAY_INLINE void checkpoint_folder::write(const saved_state& saved) const {
  const checkpoint_header header{.version = saved.version, .number = saved.number, .bytes = saved.bytes.size()};
  prepare();
  atomic_file file{file_of(saved.number)};
  file.write(header.text());
  file.write(text_of(saved.bytes));
  const digest checksum = sha256({header.text(), text_of(saved.bytes)});
  file.write(text_of(std::as_bytes(std::span{checksum})));
  file.commit();
  if (::fsync(open_to_read(folder_).get()) != 0 && errno != EINVAL) fail_system("cannot flush {}", folder_.string());
  auto older = numbers();
  older.erase(older.lower_bound(saved.number), older.end());
  for (; older.size() > 1; older.erase(older.begin())) ::unlink(file_of(*older.begin()).c_str());
}

GANGWAY_INLINE saved_state checkpoint_folder::read(std::uint64_t number) const {
  const auto path = file_of(number);
  const descriptor file = open_to_read(path);
  struct stat status{};
  if (::fstat(file.get(), &status) != 0) fail_to_read(path);
  const auto size = static_cast<std::uint64_t>(status.st_size);
  checkpoint_header header;
  read_checkpoint_part(file, path, &header, sizeof header);
  if (header.magic != checkpoint_header{}.magic) fail_damaged_checkpoint(path, "it does not start with GANGWAYS");
  if (header.format != checkpoint_header{}.format) {
    fail(errc::unsupported, "{} is in checkpoint format {}, which needs a newer Gangway", path.string(), header.format);
  }
  digest checksum{};
  if (header.bytes > size || sizeof header + header.bytes + sizeof checksum != size) {
    fail_damaged_checkpoint(path, "its length is wrong");
  }
  saved_state saved{header.number, header.version, std::vector<std::byte>(header.bytes)};
  read_checkpoint_part(file, path, saved.bytes.data(), saved.bytes.size());
  read_checkpoint_part(file, path, &checksum, sizeof checksum);
  if (checksum != sha256({header.text(), text_of(saved.bytes)})) fail_damaged_checkpoint(path, "its checksum is wrong");
  if (header.number != number) fail_damaged_checkpoint(path, "it holds another commit than its name says");
  return saved;
}

}  // namespace gangway::detail
