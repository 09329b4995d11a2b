#pragma once

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include <sys/stat.h>
#include <unistd.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/hash.hpp>
#include <gangway/core/detail/sha256.hpp>
#include <gangway/graph/detail/io/input_stream.hpp>
#include <gangway/graph/detail/job/input_watch.hpp>
#include <gangway/group/run_collectively.hpp>

namespace gangway::detail {

/// The inode, size and modification time. Nothing unless it is a regular file.
inline std::optional<std::array<std::int64_t, 4>> status_of_input(const std::filesystem::path& file) {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0) {
    if (is_passing_io_error(errno)) fail_to_read(file);
    return std::nullopt;
  }
  if (!S_ISREG(status.st_mode)) return std::nullopt;
  return std::array<std::int64_t, 4>{static_cast<std::int64_t>(status.st_ino), status.st_size, status.st_mtim.tv_sec,
                                     status.st_mtim.tv_nsec};
}

GANGWAY_INLINE void input_watch::add(const std::filesystem::path& file) {
  if (files_.contains(file) || is_stream(file)) return;
  if (const auto status = status_of_input(file)) files_.emplace(file, *status);
}

GANGWAY_INLINE void input_watch::check() {
  const auto start = clock::now();
  for (const auto& [file, first] : files_) {
    if (status_of_input(file) == first) continue;
    fail(errc::mismatch, "{} changed while the job ran; run it again once nothing writes to its input", file.string());
  }
  const auto end = clock::now();
  next_check_ = end + 100 * (end - start);
}

GANGWAY_INLINE void input_watch::check_if_due() {
  if (next_check_.passed()) check();
}

struct file_sample {
  std::int64_t bytes = -1;  ///< Negative for a stream or a missing file, which its reader deals with.
  std::array<std::int64_t, 2> modified{};
  std::uint64_t hash = 0;
};

/// Hashes `blocks` blocks at even distances, from the first byte to the last.
inline file_sample sample_of(const std::filesystem::path& file, std::int64_t blocks) {
  constexpr std::int64_t block_bytes = 512;
  const auto status = is_stream(file) ? std::nullopt : status_of_input(file);
  if (!status) return {};
  file_sample sample{.bytes = (*status)[1], .modified = {(*status)[2], (*status)[3]}};
  const descriptor input = open_to_read(file);
  const std::int64_t last = std::max<std::int64_t>(0, sample.bytes - block_bytes);
  blocks = std::min(blocks, 2 + last / block_bytes);
  std::string content(blocks * block_bytes, '\0');
  for (std::int64_t block = 0; block < blocks; ++block) {
    ::lseek(input.get(), block + 1 == blocks ? last : last / (blocks - 1) * block, SEEK_SET);
    if (::read(input.get(), &content[block * block_bytes], block_bytes) < 0) fail_to_read(file);
  }
  std::memcpy(&sample.hash, sha256({content}).data(), sizeof sample.hash);
  return sample;
}

/// A worker hashes each version of a file once, however often its job regroups. The hash depends on the blocks, so they
/// have a fixed size, which those of `for_each_block` do not.
inline std::uint64_t hash_of_whole(const std::filesystem::path& file) {
  thread_local std::map<std::pair<std::filesystem::path, decltype(status_of_input(file))>, std::uint64_t> known;
  const std::pair version{file, status_of_input(file)};
  if (const auto found = known.find(version); found != known.end()) return found->second;
  std::ifstream input{file, std::ios::binary};
  std::string block(std::size_t{256} << 10, '\0');
  std::uint64_t hash = 0;
  while (input.read(block.data(), std::ssize(block)).gcount() > 0)
    hash = hash_bytes(std::as_bytes(std::span{block}.first(input.gcount())), hash);
  if (!input.eof()) fail_to_read(file);
  return known[version] = hash;
}

GANGWAY_INLINE std::string text_of_rank_0(process_group& group, std::string text) {
  std::size_t size = text.size();
  group.broadcast(size, 0);
  text.resize(size);
  group.broadcast(text, 0);
  return text;
}

GANGWAY_INLINE void require_same_arguments(process_group& group, std::string_view arguments) {
  const std::string first = text_of_rank_0(group, std::string{arguments});
  run_collectively(group, [&] {
    if (arguments == first) return;
    fail(errc::mismatch,
         "the workers of one job need the same arguments, but rank 0 has [{}], and rank {} has [{}]. To run a job of "
         "its own in each process of a launcher, give the command -n",
         first, group.rank(), arguments);
  });
}

GANGWAY_INLINE void require_same_files(process_group& group, std::span<const std::filesystem::path> files) {
  require_same_arguments(group, fmt::format("{} input files", files.size()));
  const auto blocks = std::clamp<std::int64_t>(512 / (std::ssize(files) + 1), 2, 64);
  std::vector<file_sample> own;
  run_collectively(group, [&] {
    for (const auto& file : files) own.push_back(sample_of(file, blocks));
  });
  std::vector<file_sample> first;
  const auto compare = [&] {
    first = own;
    group.broadcast(first, 0);
    run_collectively(group, [&] {
      for (std::size_t at = 0; at < files.size(); ++at) {
        if (own[at].bytes < 0 || first[at].bytes < 0) continue;
        if (own[at].bytes == first[at].bytes && own[at].hash == first[at].hash) continue;
        fail(errc::mismatch, "the workers see different files: {} has {} on rank {} than on rank 0", files[at].string(),
             own[at].bytes == first[at].bytes ? "other content" : "another size", group.rank());
      }
    });
  };
  compare();

  std::vector<std::uint8_t> are_copies(files.size());
  for (std::size_t at = 0; at < files.size(); ++at)
    are_copies[at] = own[at].bytes >= 0 && first[at].bytes >= 0 && own[at].modified != first[at].modified ? 1 : 0;
  group.allreduce(are_copies, max);
  if (std::ranges::count(are_copies, 1) == 0) return;
  run_collectively(group, [&] {
    for (std::size_t at = 0; at < files.size(); ++at) {
      if (are_copies[at] != 0 && own[at].bytes >= 0) own[at].hash = hash_of_whole(files[at]);
    }
  });
  compare();
}

}  // namespace gangway::detail
