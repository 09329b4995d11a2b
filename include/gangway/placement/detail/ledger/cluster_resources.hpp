#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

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
  void add(node host, std::size_t position) {
    auto added = std::make_unique<node>(std::move(host));
    const stock full = stock::of(*added);
    if (has(added->name)) fail(errc::invalid_argument, "there is a node named {} already", excerpt(added->name));
    const auto at = static_cast<std::ptrdiff_t>(position);
    nodes_.insert(nodes_.begin() + at, std::move(added));
    free_.insert(free_.begin() + at, full);
    idle_.insert(idle_.begin() + at, full);
    renumber_from(position);
    note_layout();
  }

  /// Its holdings go with it.
  void remove(const std::string& name) {
    const auto at = static_cast<std::ptrdiff_t>(positions_.extract(name).mapped());
    std::erase_if(holdings_, [&](const auto& entry) { return entry.second.node == name; });
    free_.erase(free_.begin() + at);
    idle_.erase(idle_.begin() + at);
    nodes_.erase(nodes_.begin() + at);
    renumber_from(at);
    note_layout();
  }

  void set_closed(const std::string& name, bool is_closed) {
    const std::size_t at = position_of(name);
    if (std::exchange(free_[at].is_closed, is_closed) != is_closed) note_layout();
    idle_[at].is_closed = is_closed;
  }

  /// Changes how much a node has of a resource that is only counted.
  void resize(const std::string& name, const std::string& resource, units amount) {
    const std::size_t at = position_of(name);
    const unit_map growth{{resource, amount - idle_[at].find(resource)->free}};
    if (growth.begin()->second == 0) return;
    free_[at].give_back(growth, {});
    idle_[at].give_back(growth, {});
    note_layout();
  }

  holding_id hold(std::size_t node, const unit_map& amounts, device_map devices) {
    free_[node].take(amounts, devices);
    stock undrawn{idle_[node].about};
    for (const pool& each : idle_[node].pools) {
      if (!amounts.contains(each.name)) continue;
      undrawn.pools.push_back({each.name, 0, std::vector<units>(each.devices.size()), each.is_whole});
    }
    undrawn.give_back(amounts, devices);
    holdings_.emplace(++last_id_, holding{nodes_[node]->name, amounts, std::move(devices), std::move(undrawn)});
    return last_id_;
  }

  /// Null once it has been returned, or lost with its node.
  const holding* find(holding_id id) const {
    const auto found = holdings_.find(id);
    return found == holdings_.end() ? nullptr : &found->second;
  }

  void let_go(holding_id id) {
    const auto found = holdings_.find(id);
    if (found == holdings_.end()) return;
    found->second.is_kept = false;
    return_if_unused(found);
  }

  /// Nothing if the holding has not that much left.
  std::optional<lease> draw(holding_id id, const unit_map& amounts) {
    holding& source = holdings_.at(id);
    lease drawn{id, amounts};
    for (const auto& [name, amount] : amounts) {
      const pool* from = source.undrawn.find(name);
      if (from == nullptr || from->free < amount) return std::nullopt;
      if (from->devices.empty()) continue;
      effort none;
      const auto dealt = deal_devices(*from, {amount}, none);
      if (!dealt) return std::nullopt;
      drawn.devices[name] = dealt->front();
    }
    source.undrawn.take(amounts, drawn.devices);
    ++source.leases;
    return drawn;
  }

  void end(const lease& drawn) {
    const auto found = holdings_.find(drawn.from);
    if (found == holdings_.end()) return;
    found->second.undrawn.give_back(drawn.amounts, drawn.devices);
    --found->second.leases;
    return_if_unused(found);
  }

  /// What will be free once the workers have left the holdings that nobody keeps.
  std::vector<stock> free_soon() const {
    std::vector<stock> view = free_;
    for (const auto& [id, each] : holdings_) {
      if (!each.is_kept) view[position_of(each.node)].give_back(each.amounts, each.devices);
    }
    return view;
  }

 private:
  void renumber_from(std::size_t first) {
    for (std::size_t at = first; at < nodes_.size(); ++at) positions_[nodes_[at]->name] = at;
  }

  void note_layout() {
    ++layout_;
    ++windfalls_;
  }

  void return_if_unused(std::map<holding_id, holding>::iterator entry) {
    const holding& held = entry->second;
    if (held.is_kept || held.leases > 0) return;
    free_[position_of(held.node)].give_back(held.amounts, held.devices);
    holdings_.erase(entry);
    ++windfalls_;
  }

  std::vector<std::unique_ptr<node>> nodes_;
  std::vector<stock> free_, idle_;
  std::unordered_map<std::string, std::size_t> positions_;
  std::map<holding_id, holding> holdings_;
  holding_id last_id_ = 0;
  std::uint64_t layout_ = 1, windfalls_ = 0;
};

}  // namespace gangway::detail::placing
