#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/placement/detail/model/node_resources.hpp>
#include <gangway/placement/detail/solver/assign_devices.hpp>

namespace gangway::detail::placing {

/// Numbered from 1, and never used again.
using holding_id = std::uint64_t;

/// One bundle's resources on its node.
struct holding {
  std::string node;
  unit_map amounts;
  device_map devices;
  stock undrawn;
  int leases = 0;
  bool is_kept = true;  ///< By its group. Otherwise it lasts only until its leases end.
};

/// What one worker has drawn from a holding.
struct lease {
  holding_id from = 0;
  unit_map amounts;
  device_map devices;
};

/// The nodes and all that is taken from them. Whatever a worker uses stays taken until its lease ends, so a device is
/// never handed out while a process may still be on it.
class estate {
 public:
  /// These two have one entry for each node, by position.
  const std::vector<stock>& free() const { return free_; }
  const std::vector<stock>& idle() const { return idle_; }

  /// These count up when the idle nodes change, and when anything may have come free.
  std::uint64_t layout() const { return layout_; }
  std::uint64_t windfalls() const { return windfalls_; }

  bool has(const std::string& name) const { return positions_.contains(name); }
  std::size_t position_of(const std::string& name) const { return positions_.at(name); }

  /// Among equally good nodes, the solver prefers the earlier position.
  void add(node host) { add(std::move(host), nodes_.size()); }
  void add(node host, std::size_t position);

  /// Its holdings go with it.
  void remove(const std::string& name);

  void set_closed(const std::string& name, bool is_closed);

  /// Changes how much a node has of a resource that is only counted.
  void resize(const std::string& name, const std::string& resource, units amount);

  holding_id hold(std::size_t node, const unit_map& amounts, device_map devices);

  /// Null once it has been returned, or lost with its node.
  const holding* find(holding_id id) const;

  void let_go(holding_id id);

  /// Nothing if the holding has not that much left.
  std::optional<lease> draw(holding_id id, const unit_map& amounts);

  void end(const lease& drawn);

  /// What will be free once the workers have left the holdings that nobody keeps.
  std::vector<stock> free_soon() const;

 private:
  void renumber_from(std::size_t first);

  void note_layout();

  void return_if_unused(std::map<holding_id, holding>::iterator entry);

  std::vector<std::unique_ptr<node>> nodes_;
  std::vector<stock> free_, idle_;
  std::unordered_map<std::string, std::size_t> positions_;
  std::map<holding_id, holding> holdings_;
  holding_id last_id_ = 0;
  std::uint64_t layout_ = 1, windfalls_ = 0;
};

}  // namespace gangway::detail::placing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/placement/detail/ledger/cluster_resources.ipp>
#endif
