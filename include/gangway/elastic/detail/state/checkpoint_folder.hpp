#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/checkpoint_options.hpp>
#include <gangway/elastic/detail/state/checkpoint_rank.hpp>
#include <gangway/elastic/detail/state/saved_state.hpp>

namespace gangway::detail {

struct checkpoint_header;
struct checkpoint_listing;
class shard_files;
class shard_snapshot;

struct checkpoint_file {
  std::filesystem::path path;
  checkpoint_rank rank;
};

/// The checkpoints of one state in one folder. Any number of processes may use the folder at once.
class checkpoint_folder {
 public:
  /// `signature` describes the state's type, and `layout` its shards, if it has any.
  checkpoint_folder(checkpoint_options options, std::string signature, std::string layout = {});

  bool has_shards() const { return !layout_.empty(); }

  const std::filesystem::path& path() const { return options_.folder; }

  /// Creates the folder and checks that it is writable, so that a job fails at its start, not at its first checkpoint.
  void prepare() const;

  /// Whether the options start a job afresh or from a named file, whatever the newest checkpoint is.
  bool chooses_start() const { return options_.resume == resume_mode::never || !options_.resume_from.empty(); }

  /// Throws if a file that might be newer is damaged.
  std::optional<checkpoint_file> newest(const std::optional<checkpoint_rank>& below = {}) const;

  /// The checkpoint here that the options say a job starts from.
  std::optional<checkpoint_file> first(const std::optional<checkpoint_rank>& below = {}) const;

  /// Throws if no member has `found` a checkpoint to start from, though the options insist on one.
  void require_start(bool found) const;

  /// Loads the value from `file`, and returns it saved in this program's format and version. Throws if the file is
  /// damaged or is of something else.
  saved_state resume(const checkpoint_file& file, const load_function& load, const save_function& save) const;

  /// Returns once this commit, or a later one of its run, is durable here. Deletes the checkpoints beyond `keep`.
  void write(const saved_state& saved, const checkpoint_rank& rank) const;

  // With shards.

  /// Returns once this member's shards of the commit, and then its manifest, are durable here.
  void write(const saved_state& saved, const checkpoint_rank& rank, const shard_snapshot& shards) const;

  /// Every shard of the commit has been written, here or elsewhere. Deletes the checkpoints beyond `keep`, and older
  /// ones that are not known to be complete.
  void on_complete(const checkpoint_rank& rank) const;

  /// Whether a job may not pass over the checkpoint. Throws if it is of something else.
  bool is_required(const checkpoint_file& manifest) const;

  shard_files find_shards(const checkpoint_rank& rank) const;

 private:
  checkpoint_header header_for(const saved_state& saved, const checkpoint_rank& rank) const;
  std::filesystem::path named_file() const;
  void require_same_state(const std::filesystem::path& file, const checkpoint_header& header) const;

  /// Whether a file is a checkpoint of the same state as `own`, and not the one that the job was told to start from.
  bool may_delete(const std::filesystem::path& file, const checkpoint_header& header,
                  const checkpoint_header& own) const;

  /// Whether `rank` needs no writing. Throws if a later run has the folder.
  bool is_covered(const checkpoint_listing& listing, const checkpoint_rank& rank) const;

  void write_file(const saved_state& saved, const checkpoint_header& header, const checkpoint_listing& listing) const;
  void delete_old_files(const checkpoint_header& written) const;

  checkpoint_options options_;
  std::string signature_, layout_;
};

/// Throws `errc::invalid_argument` for options that can never work.
checkpoint_options validated(checkpoint_options options);

/// Numbers a run above `newest_seen`. It follows the clock, so that it also beats the runs in folders out of sight.
std::uint64_t next_run(std::uint64_t newest_seen);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/state/checkpoint_folder.ipp>
#endif
