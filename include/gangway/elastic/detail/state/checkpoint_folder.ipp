#pragma once

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <exception>
#include <system_error>
#include <utility>

#include <unistd.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/core/detail/random.hpp>
#include <gangway/core/detail/sha256.hpp>
#include <gangway/elastic/detail/shards/shard_files.hpp>
#include <gangway/elastic/detail/shards/shard_store.hpp>
#include <gangway/elastic/detail/state/checkpoint_folder.hpp>
#include <gangway/elastic/detail/state/checkpoint_format.hpp>
#include <gangway/elastic/detail/state/checkpoint_listing.hpp>
#include <gangway/elastic/detail/state/folder_lock.hpp>
#include <gangway/elastic/detail/state/writer_election.hpp>

namespace gangway::detail {

/// Cuts a text that is too long for a header short, and ends it in its hash.
inline std::string fit_to_header(std::string text) {
  if (text.size() <= longest_checkpoint_text) return text;
  return fmt::format("{:.1000}...{}", text, to_hex(sha256({text})));
}

/// Returns the `type_trace` of loading.
inline std::uint64_t load_stored_value(saved_state& stored, const load_function& load) {
  try {
    return load_value(stored, load);
  } catch (const std::exception&) {
    if (stored.format != value_format::first) throw;
    // Format 1 does not say which compiler built its writer.
    stored.format = value_format::first_padded;
    try {
      return load_value(stored, load);
    } catch (const std::exception&) {  // Ignored: the first error is the likelier one.
    }
    throw;
  }
}

GANGWAY_INLINE checkpoint_folder::checkpoint_folder(checkpoint_options options, std::string signature,
                                                    std::string layout)
    : options_{std::move(options)},
      signature_{fit_to_header(std::move(signature))},
      layout_{fit_to_header(std::move(layout))} {}

GANGWAY_INLINE void checkpoint_folder::prepare() const {
  std::error_code problem;
  create_directories(path(), problem);
  if (!problem && ::access(path().c_str(), W_OK | X_OK) != 0) problem = {errno, std::system_category()};
  if (problem) fail(errc::bad_input, "cannot keep checkpoints in {}: {}", path().string(), problem.message());
  for (const auto& file : list_checkpoints(path()).others) atomic_file::delete_if_abandoned(file);
}

GANGWAY_INLINE std::optional<checkpoint_file> checkpoint_folder::newest(
    const std::optional<checkpoint_rank>& below) const {
  checkpoint_listing listing = list_checkpoints(path());
  std::erase_if(listing.readable, [&](const auto& each) { return below && each.header.rank >= *below; });
  std::optional<checkpoint_file> found;
  if (!listing.readable.empty()) found = {listing.readable.front().path, listing.readable.front().header.rank};
  // A job that starts elsewhere needs none of the old files.
  if (chooses_start()) return found;
  for (const auto& [number, cause] : listing.unreadable) {
    if (!found || number >= found->rank.number || cause.code() == errc::unsupported) throw error{cause};
  }
  return found;
}

GANGWAY_INLINE std::optional<checkpoint_file> checkpoint_folder::first(
    const std::optional<checkpoint_rank>& below) const {
  if (options_.resume == resume_mode::never) return std::nullopt;
  if (options_.resume_from.empty()) return newest(below);
  const auto file = named_file();
  if (::access(file.c_str(), F_OK) != 0 && errno == ENOENT) return std::nullopt;
  const checkpoint_rank rank = read_checkpoint_header(file).rank;
  return below && rank >= *below ? std::nullopt : std::optional{checkpoint_file{file, rank}};
}

GANGWAY_INLINE void checkpoint_folder::require_start(bool found) const {
  if (found) return;
  if (!options_.resume_from.empty()) {
    fail(errc::bad_input, "cannot resume from {}: no member has that file", named_file().string());
  }
  if (options_.resume == resume_mode::required) {
    fail(errc::bad_input, "the job must resume, but no member has a checkpoint in {}; is it the right folder?",
         path().string());
  }
}

GANGWAY_INLINE std::filesystem::path checkpoint_folder::named_file() const {
  return options_.resume_from.has_parent_path() ? options_.resume_from : path() / options_.resume_from;
}

GANGWAY_INLINE saved_state checkpoint_folder::resume(const checkpoint_file& file, const load_function& load,
                                                     const save_function& save) const {
  auto [header, value] = read_checkpoint(file.path);
  require_same_state(file.path, header);
  std::uint64_t types_loaded = 0;
  try {
    types_loaded = load_stored_value(value, load);
  } catch (const std::exception& cause) {
    fail(errc::bad_input, "{} does not match this program's state: {}", file.path.string(), cause.what());
  }
  save_value(value, options_.version, save);
  // Either is proof enough: a `load` hook may read other types than `save` writes, or drop some of what it reads.
  const bool same_types = header.hook_types == types_loaded || header.hook_types == value.hook_types;
  if (header.format > 1 && header.version == options_.version && !same_types) {
    fail(errc::bad_input,
         "{} is a checkpoint of another type: its hooks saved other types than this program's do. Give each state its "
         "own folder, or raise `version` if the layout has changed",
         file.path.string());
  }
  return std::move(value);
}

GANGWAY_INLINE void checkpoint_folder::require_same_state(const std::filesystem::path& file,
                                                          const checkpoint_header& header) const {
  if (header.version > options_.version) {
    fail(errc::unsupported, "{} holds version {} of the state, but this program supports only up to {}", file.string(),
         header.version, options_.version);
  }
  if (header.layout != layout_) {
    fail(errc::bad_input, "{} is a checkpoint with {}, but this state has {}; give each its own folder", file.string(),
         header.layout.empty() ? "no shards" : header.layout, has_shards() ? layout_ : "no shards");
  }
  if (header.format == 1) return;
  if (header.identity != options_.identity) {
    fail(errc::bad_input, R"({} is a checkpoint of "{}", but this state's identity is "{}"; give each its own folder)",
         file.string(), header.identity, options_.identity);
  }
  if (header.version == options_.version && header.signature != signature_) {
    fail(errc::bad_input,
         "{} is a checkpoint of another type: it holds {}, but this state is {}. Give each state its own folder, or "
         "raise `version` if the layout has changed",
         file.string(), header.signature, signature_);
  }
}

GANGWAY_INLINE bool checkpoint_folder::may_delete(const std::filesystem::path& file, const checkpoint_header& header,
                                                  const checkpoint_header& own) const {
  std::error_code problem;
  if (!options_.resume_from.empty() && equivalent(file, named_file(), problem)) return false;
  if (header.layout != own.layout) return false;
  // This run began without that file's host, so the file may be the only copy of more work than this run has done.
  if (header.rank.run != own.rank.run && header.rank.number > own.rank.number && !chooses_start()) return false;
  if (header.version > own.version || (header.format > 1 && header.identity != own.identity)) return false;
  // Where the header cannot tell, only loading the folder's newest file has shown that its files are of this state.
  if (header.format == 1 || header.version < own.version) return !chooses_start();
  if (header.signature != own.signature) return false;
  return header.hook_types == own.hook_types || header.rank.run == own.rank.run || !chooses_start();
}

GANGWAY_INLINE checkpoint_header checkpoint_folder::header_for(const saved_state& saved,
                                                               const checkpoint_rank& rank) const {
  return {.format = has_shards() ? checkpoint_header::format_with_shards : checkpoint_header{}.format,
          .version = saved.version,
          .rank = rank,
          .value_bytes = saved.bytes.size(),
          .hook_types = saved.hook_types,
          .signature = signature_,
          .identity = options_.identity,
          .layout = layout_};
}

GANGWAY_INLINE void checkpoint_folder::write(const saved_state& saved, const checkpoint_rank& rank) const {
  prepare();
  const descriptor folder = open_to_read(path());
  wait_for_other_writers(folder, saved.bytes.size());
  const checkpoint_listing listing = list_checkpoints(path());
  const checkpoint_header header = header_for(saved, rank);
  if (!is_covered(listing, rank)) write_file(saved, header, listing);
  flush_folder(folder, path());
  if (!has_shards()) delete_old_files(header);
}

GANGWAY_INLINE void checkpoint_folder::write(const saved_state& saved, const checkpoint_rank& rank,
                                             const shard_snapshot& shards) const {
  if (shards.held().empty()) return;
  prepare();
  const bool has_all = write_shards(path(), rank, options_.version, shards);
  write(saved, rank);
  if (has_all) on_complete(rank);
}

GANGWAY_INLINE void checkpoint_folder::on_complete(const checkpoint_rank& rank) const {
  mark_complete(shard_folder_of(path(), rank));
  const checkpoint_listing listing = list_checkpoints(path());
  const auto own = std::ranges::find(listing.readable, rank, [](const auto& each) { return each.header.rank; });
  if (own == listing.readable.end()) return;
  int kept = 1;
  for (const auto& [file, header] : std::ranges::subrange{own + 1, listing.readable.end()}) {
    if (!may_delete(file, header, own->header)) continue;
    if (!is_marked_complete(shard_folder_of(path(), header.rank)) || ++kept > options_.keep) ::unlink(file.c_str());
  }
  for (const auto& other : listing.others) {
    const auto manifest = std::filesystem::path{other}.replace_extension(own->path.extension());
    const auto named =
        other.extension() == shard_folder_extension ? rank_in_checkpoint_name(manifest.filename()) : std::nullopt;
    std::error_code problem;
    if (named && *named < rank && !exists(manifest, problem) && !problem) remove_all(other, problem);
  }
}

GANGWAY_INLINE bool checkpoint_folder::is_required(const checkpoint_file& manifest) const {
  require_same_state(manifest.path, read_checkpoint_header(manifest.path));
  return !options_.resume_from.empty() || is_marked_complete(shard_folder_of(path(), manifest.rank));
}

GANGWAY_INLINE shard_files checkpoint_folder::find_shards(const checkpoint_rank& rank) const {
  shard_files found;
  found.add(shard_folder_of(path(), rank), rank);
  if (!options_.resume_from.empty()) found.add(named_file().replace_extension(shard_folder_extension), rank);
  return found;
}

GANGWAY_INLINE bool checkpoint_folder::is_covered(const checkpoint_listing& listing,
                                                  const checkpoint_rank& rank) const {
  if (listing.readable.empty()) return false;
  const auto& [file, header] = listing.readable.front();
  if (header.rank.run > rank.run) {
    fail(errc::invalid_argument,
         "cannot write a checkpoint beside {}, which is of a run that began later; give each job and each state its "
         "own folder",
         file.string());
  }
  // A later commit's shards may never be complete.
  if (has_shards()) return std::ranges::any_of(listing.readable, [&](auto& each) { return each.header.rank == rank; });
  return header.rank >= rank;
}

GANGWAY_INLINE void checkpoint_folder::write_file(const saved_state& saved, const checkpoint_header& header,
                                                  const checkpoint_listing& listing) const {
  const checkpoint_rank& rank = header.rank;
  std::filesystem::path name = path() / checkpoint_name(rank.number);
  const auto is_replaceable = [&](const auto& old) {
    return old.path == name && may_delete(old.path, old.header, header);
  };
  if (has_shards() || (::access(name.c_str(), F_OK) == 0 && !std::ranges::any_of(listing.readable, is_replaceable))) {
    name = path() / long_checkpoint_name(rank);
  }
  atomic_file file{name};
  write_checkpoint(file, header, saved.bytes);
  // This writer may have been frozen and evicted since it listed the folder, so it looks again before it replaces.
  if (!file.commit_if_absent() && !is_covered(list_checkpoints(path()), rank)) file.commit();
}

GANGWAY_INLINE void checkpoint_folder::delete_old_files(const checkpoint_header& written) const {
  const checkpoint_listing listing = list_checkpoints(path());
  int kept = 0;
  for (const auto& [file, header] : listing.readable) {
    if (may_delete(file, header, written) && ++kept > options_.keep && header.rank < written.rank)
      ::unlink(file.c_str());
  }
  for (const auto& file : listing.others) {
    writer_election::delete_if_older(file, written.rank.run, written.rank.generation);
  }
}

GANGWAY_INLINE checkpoint_options validated(checkpoint_options options) {
  if (options.keep < 1)
    fail(errc::invalid_argument, "checkpoint_options::keep must be at least 1, not {}", options.keep);
  if (options.identity.size() > longest_checkpoint_text) {
    fail(errc::invalid_argument, "checkpoint_options::identity has {} bytes, but the limit is {}; use a hash of it",
         options.identity.size(), longest_checkpoint_text);
  }
  if (options.folder.empty() && (options.resume == resume_mode::required || !options.resume_from.empty())) {
    fail(errc::invalid_argument, "a state that must resume needs checkpoint_options::folder");
  }
  if (options.resume == resume_mode::never && !options.resume_from.empty()) {
    fail(errc::invalid_argument, "checkpoint_options::resume_from is {}, but resume is `never`; choose one",
         options.resume_from.string());
  }
  return options;
}

GANGWAY_INLINE std::uint64_t next_run(std::uint64_t newest_seen) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::max(newest_seen + 1, static_cast<std::uint64_t>(now / std::chrono::microseconds{1}));
}

}  // namespace gangway::detail
