#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/detail/state/checkpoint_folder.hpp>

namespace gangway::detail {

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
    const auto number = parse_integer<std::uint64_t>(at->path().stem().string().erase(0, prefix.size()));
    if (number && name == name_of(*number)) found.insert(*number);
  }
  if (problem && problem != std::errc::no_such_file_or_directory) {
    fail(errc::bad_input, "cannot list the checkpoints in {}: {}", folder_.string(), explained(problem));
  }
  return found;
}

GANGWAY_INLINE void checkpoint_folder::write(const saved_state& saved) const {
  const header head{.version = saved.version, .number = saved.number, .bytes = saved.bytes.size()};
  prepare();
  atomic_file file{file_of(saved.number)};
  file.write(text_of(std::as_bytes(std::span{&head, 1})));
  file.write(text_of(saved.bytes));
  const digest sum = digest_of(head, saved.bytes);
  file.write(text_of(std::as_bytes(std::span{sum})));
  file.commit();
  if (::fsync(open_to_read(folder_).get()) != 0 && errno != EINVAL) fail_system("cannot flush {}", folder_.string());
  auto older = numbers();
  older.erase(older.lower_bound(saved.number), older.end());
  for (; older.size() > 1; older.erase(older.begin())) ::unlink(file_of(*older.begin()).c_str());
}

GANGWAY_INLINE saved_state checkpoint_folder::read(std::uint64_t number) const {
  const auto path = file_of(number);
  std::ifstream file{path, std::ios::binary | std::ios::ate};
  if (!file) fail_to_read(path);
  const auto size = static_cast<std::uint64_t>(file.tellg());
  const auto fill = [&](auto span) {
    if (!file.read(reinterpret_cast<char*>(span.data()), span.size_bytes())) damaged(path, "it is cut short");
  };
  header head;
  file.seekg(0);
  fill(std::span{&head, 1});
  if (head.magic != header{}.magic) damaged(path, "it does not start as a checkpoint does");
  if (head.format != header{}.format) {
    fail(errc::unsupported, "{} is in checkpoint format {}, which needs a newer Gangway", path.string(), head.format);
  }
  digest stored{};
  if (head.bytes > size || sizeof head + head.bytes + sizeof stored != size) damaged(path, "its length is wrong");
  saved_state saved{head.number, head.version, std::vector<std::byte>(head.bytes)};
  fill(std::span{saved.bytes});
  fill(std::span{stored});
  if (stored != digest_of(head, saved.bytes)) damaged(path, "its checksum is wrong");
  if (head.number != number) damaged(path, "its name is another commit's");
  return saved;
}

GANGWAY_INLINE digest checkpoint_folder::digest_of(const header& head, std::span<const std::byte> bytes) {
  return sha256({text_of(std::as_bytes(std::span{&head, 1})), text_of(bytes)});
}

GANGWAY_INLINE void checkpoint_folder::damaged(const std::filesystem::path& file, std::string_view cause) {
  fail(errc::bad_input, "{} is damaged: {}. Move it away to resume from the checkpoint before it, or from the start",
       file.string(), cause);
}

}  // namespace gangway::detail
