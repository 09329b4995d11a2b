#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/store/detail/store_changes.hpp>
#include <gangway/store/detail/table.hpp>

namespace gangway::detail {

/// The contents of a store as they were at one version, without its transient keys.
struct store_copy {
  store_table table;
  store_version version;
};

struct replication_options {
  std::uint64_t epoch = 0;
  duration mirror_timeout{};  ///< A mirror that takes longer to confirm a change is dropped.
  /// Asks to save a new floor beside the lease. Answer with `on_floor_saved`, and not from within this call.
  std::function<void(store_version)> save_floor;
};

/// The driver's side of mirroring a store, with no I/O and no clock. It decides what to send to each mirror, and when
/// a change is durable, so that a reply may show it.
///
/// A change is durable once every host that may take over has it. A host may if its copy is no older than the floor,
/// which the arbiter keeps. So every mirror that is in step must confirm the change, and if any has dropped out, the
/// floor must first rise above its copy. Only the holder of the lease can raise it, so a driver that was replaced makes
/// nothing durable.
class store_replication {
 public:
  using mirror_id = const void*;

  /// `table` holds the copy that this driver starts from, and must outlive this object.
  store_replication(const store_table& table, store_version inherited, replication_options options,
                    clock::time_point now);

  void on_changed(std::string_view key);

  /// A mirror has applied all that it was sent, and asks for more. `has` is the version of its last complete copy.
  void on_request(mirror_id id, store_version has, std::function<void(const store_changes&)> send);

  void on_disconnected(mirror_id id);

  void on_floor_saved(store_version floor) { floor_ = floor.serial; }

  /// Sends changes to the mirrors that wait, and returns the serial number up to which changes are durable. The floor
  /// is raised only if something `is_awaited`.
  std::uint64_t advance(clock::time_point now, bool is_awaited);

  store_version head() const { return {options_.epoch, head_}; }

 private:
  static constexpr std::size_t batch_bytes = 4 << 20;

  /// How long a successor waits for a first mirror. If it went on alone and then died, no host could take over.
  static constexpr duration first_mirror_wait = std::chrono::milliseconds{500};

  struct mirror {
    std::function<void(const store_changes&)> send;  ///< Set while it waits.
    std::uint64_t sent = 0, confirmed = 0;
    bool starts_over = true, is_filling = false;
    bool is_in_step = false;  ///< It has been sent a complete copy.
    clock::time_point sent_at;
  };

  void send_to(mirror& waiting, clock::time_point now);

  /// Forgets the erased keys that every mirror has been told of.
  void prune();

  const store_table& table_;
  const store_version inherited_;
  const replication_options options_;
  const clock::time_point alone_from_;

  std::map<std::uint64_t, std::string> keys_by_serial_;  ///< Each key once, at its latest change.
  std::map<std::string, std::uint64_t, std::less<>> serials_;
  std::deque<std::uint64_t> erasures_;
  std::map<mirror_id, mirror> mirrors_;

  std::uint64_t head_ = 0, inherited_keys_ = 0, durable_ = 0;
  std::uint64_t floor_ = 0, requested_floor_ = 0;
  std::uint64_t first_missed_ = 0;  ///< No host that is out of step has this change, or a later one.
  bool has_pruned_ = false;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/store/detail/replication.ipp>
#endif
