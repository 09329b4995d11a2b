#pragma once

#include <array>
#include <cerrno>
#include <functional>
#include <span>
#include <system_error>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/hash.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/elastic/detail/shards/shard_files.hpp>
#include <gangway/elastic/detail/shards/shard_store.hpp>
#include <gangway/elastic/detail/state/checkpoint_format.hpp>
#include <gangway/elastic/detail/state/checkpoint_listing.hpp>
#include <gangway/elastic/detail/state/folder_lock.hpp>

namespace gangway::detail {

struct part_entry {
  std::uint64_t shard, offset, bytes, hash;
};

struct part_trailer {
  static constexpr std::array<char, 8> expected_magic{'G', 'A', 'N', 'G', 'W', 'A', 'Y', 'P'};

  std::array<char, 8> magic = expected_magic;
  std::uint32_t format = 1;
  std::uint32_t version = 0;
  checkpoint_rank rank;
  std::uint64_t entries = 0;
  std::uint64_t checksum = 0;

  std::uint64_t checksum_with(std::span<const part_entry> index) const {
    const auto fields = std::as_bytes(std::span{this, 1}).first(sizeof *this - sizeof checksum);
    return hash_bytes(fields, hash_bytes(std::as_bytes(index)));
  }
};

/// Returns false if the file ends first.
inline bool read_part_at(const descriptor& input, const std::filesystem::path& file, std::uint64_t offset,
                         std::span<std::byte> into) {
  while (!into.empty()) {
    const auto got = ::pread(input.get(), into.data(), into.size(), static_cast<off_t>(offset));
    if (got == 0) return false;
    if (got < 0 && errno != EINTR) fail_to_read(file);
    if (got < 0) continue;
    into = into.subspan(got);
    offset += got;
  }
  return true;
}

/// Writes one member's shards of one commit.
class part_writer {
 public:
  /// `read` returns false to give the commit up.
  using reader = std::function<bool(int shard, shard_image& into)>;

  part_writer(const std::filesystem::path& folder, const checkpoint_rank& rank, std::uint32_t version, reader read)
      : folder_{shard_folder_of(folder, rank)}, trailer_{.version = version, .rank = rank}, read_{std::move(read)} {}

  /// Returns how many shards the folder then has.
  int write(const shard_snapshot& shards) {
    make_folder(folder_);
    const descriptor folder = open_to_read(folder_);
    for (const auto& file : list_checkpoints(folder_).others) atomic_file::delete_if_abandoned(file);
    // Members that share the folder write their own shards side by side, and then find that no copy needs writing.
    ::flock(folder.get(), LOCK_SH | LOCK_NB);
    const std::uint64_t bytes = write_absent(shards.owned());
    ::flock(folder.get(), LOCK_UN);
    wait_for_other_writers(folder, bytes);
    ::flock(folder.get(), LOCK_UN);
    write_absent(shards.held());
    flush_folder(folder, folder_);
    return present().count();
  }

 private:
  shard_files present() const {
    shard_files found;
    found.add(folder_, trailer_.rank);
    return found;
  }

  /// Returns the bytes written.
  std::uint64_t write_absent(std::vector<int> shards) {
    std::erase_if(shards, [found = present()](int shard) { return found.contains(shard); });
    if (shards.empty()) return 0;
    atomic_file file{folder_ / fmt::format("part-{:016x}", hash_bytes(std::as_bytes(std::span{shards})))};
    std::vector<part_entry> index;
    std::uint64_t offset = 0;
    shard_image image;
    for (const int shard : shards) {
      if (!read_(shard, image)) return 0;
      index.push_back({static_cast<std::uint64_t>(shard), offset, image.size(), hash_bytes(image)});
      file.write(text_of(image));
      offset += image.size();
    }
    trailer_.entries = index.size();
    trailer_.checksum = trailer_.checksum_with(index);
    file.write(text_of(std::as_bytes(std::span{index})));
    file.write(text_of(std::as_bytes(std::span{&trailer_, 1})));
    file.commit();
    return offset;
  }

  std::filesystem::path folder_;
  part_trailer trailer_;
  reader read_;
};

GANGWAY_INLINE void shard_files::add(const std::filesystem::path& folder, const checkpoint_rank& rank) {
  for (const auto& file : list_checkpoints(folder).others) {
    if (file.filename().string().starts_with("part-")) add_part(file, rank);
  }
}

GANGWAY_INLINE void shard_files::add_part(const std::filesystem::path& file, const checkpoint_rank& rank) {
  const descriptor input{::open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
  if (!input && errno == ENOENT) return;
  if (!input) fail_to_read(file);
  part_trailer trailer;
  const off_t end = ::lseek(input.get(), -static_cast<off_t>(sizeof trailer), SEEK_END);
  if (end < 0 || !read_part_at(input, file, end, std::as_writable_bytes(std::span{&trailer, 1}))) return;
  if (trailer.magic != part_trailer::expected_magic || trailer.format != 1 || trailer.rank != rank) return;
  if (trailer.entries > end / sizeof(part_entry)) return;
  std::vector<part_entry> index(trailer.entries);
  const std::uint64_t start = end - index.size() * sizeof(part_entry);
  if (!read_part_at(input, file, start, std::as_writable_bytes(std::span{index}))) return;
  if (trailer.checksum != trailer.checksum_with(index)) return;
  for (const auto& [shard, offset, bytes, hash] : index) {
    if (bytes <= start && offset <= start - bytes)
      places_.try_emplace(static_cast<int>(shard), place{files_.size(), trailer.version, offset, bytes, hash});
  }
  files_.push_back(file);
}

GANGWAY_INLINE std::uint32_t shard_files::read(int shard, shard_image& into) const {
  const place& found = places_.at(shard);
  const std::filesystem::path& file = files_[found.file];
  resize_to_overwrite(into, found.bytes);
  if (!read_part_at(open_to_read(file), file, found.offset, into) || hash_bytes(into) != found.hash) {
    fail(errc::bad_input, "{} is damaged: the checksum of shard {} is wrong. Move it away to resume from another copy",
         file.string(), shard);
  }
  return found.version;
}

GANGWAY_INLINE std::filesystem::path shard_folder_of(const std::filesystem::path& folder, const checkpoint_rank& rank) {
  return (folder / long_checkpoint_name(rank)).replace_extension(shard_folder_extension);
}

GANGWAY_INLINE bool write_shards(const std::filesystem::path& folder, const checkpoint_rank& rank,
                                 std::uint32_t version, const shard_snapshot& shards) {
  const auto read = [&](int shard, shard_image& into) {
    shards.read(shard, into);
    return true;
  };
  const int present = part_writer{folder, rank, version, read}.write(shards);
  // If the job ends in the middle of a commit, the members that have adopted it can save no other.
  if (const commit_id next = shards.staged()) {
    const auto read_next = [&](int shard, shard_image& into) { return shards.read_staged(next, shard, into); };
    part_writer{folder, {rank.run, next.epoch, next.number}, version, read_next}.write(shards);
  }
  return present == shards.total();
}

GANGWAY_INLINE bool is_marked_complete(const std::filesystem::path& shard_folder) {
  return ::access((shard_folder / "complete").c_str(), F_OK) == 0;
}

GANGWAY_INLINE void mark_complete(const std::filesystem::path& shard_folder) {
  // Without the mark, older checkpoints only stay longer.
  const descriptor made{::open((shard_folder / "complete").c_str(), O_CREAT | O_WRONLY | O_CLOEXEC, 0666)};
}

}  // namespace gangway::detail
