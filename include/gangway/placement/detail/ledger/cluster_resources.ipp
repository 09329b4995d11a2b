#pragma once

#include <algorithm>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/placement/detail/ledger/cluster_resources.hpp>
#include <gangway/placement/detail/solver/assign_devices.hpp>

namespace gangway::detail::placing {

GANGWAY_INLINE void cluster_resources::add(node host, std::size_t position) {
  auto added = std::make_unique<node>(std::move(host));
  const node_resources full = node_resources::of(*added);
  if (has(added->name)) fail(errc::invalid_argument, "a node named {} already exists", excerpt(added->name));
  const auto at = static_cast<std::ptrdiff_t>(position);
  nodes_.insert(nodes_.begin() + at, std::move(added));
  free_.insert(free_.begin() + at, full);
  idle_.insert(idle_.begin() + at, full);
  renumber_from(position);
  on_nodes_changed();
}

GANGWAY_INLINE void cluster_resources::remove(const std::string& name) {
  const auto at = static_cast<std::ptrdiff_t>(positions_.extract(name).mapped());
  std::erase_if(bundles_, [&](const auto& entry) { return entry.second.node == name; });
  free_.erase(free_.begin() + at);
  idle_.erase(idle_.begin() + at);
  nodes_.erase(nodes_.begin() + at);
  renumber_from(at);
  on_nodes_changed();
}

GANGWAY_INLINE void cluster_resources::set_closed(const std::string& name, bool is_closed) {
  const std::size_t at = position_of(name);
  if (std::exchange(free_[at].is_closed, is_closed) != is_closed) on_nodes_changed();
  idle_[at].is_closed = is_closed;
}

GANGWAY_INLINE void cluster_resources::resize(const std::string& name, const std::string& resource, units amount) {
  const std::size_t at = position_of(name);
  const unit_map growth{{resource, amount - idle_[at].find(resource)->free}};
  if (growth.begin()->second == 0) return;
  free_[at].give_back(growth, {});
  idle_[at].give_back(growth, {});
  on_nodes_changed();
}

GANGWAY_INLINE void cluster_resources::restrict_devices(const std::string& name, const device_map& withheld,
                                                        device_map contended) {
  const std::size_t at = position_of(name);
  free_[at].contended = std::move(contended);
  for (const pool& each : idle_[at].pools) {
    for (int index = 0; index < std::ssize(each.devices); ++index) {
      const bool is_withheld = withheld.contains(each.name) && std::ranges::count(withheld.at(each.name), index) > 0;
      if (is_withheld == (each.devices[index] == 0)) continue;
      const unit_map change{{each.name, is_withheld ? -one : one}};
      free_[at].give_back(change, {{each.name, {index}}});
      idle_[at].give_back(change, {{each.name, {index}}});
      on_nodes_changed();
    }
  }
}

GANGWAY_INLINE reserved_bundle_id cluster_resources::reserve(std::size_t node, const unit_map& amounts,
                                                             device_map devices) {
  free_[node].take(amounts, devices);
  node_resources unleased{idle_[node].info};
  for (const pool& each : idle_[node].pools) {
    if (!amounts.contains(each.name)) continue;
    unleased.pools.push_back({each.name, 0, std::vector<units>(each.devices.size()), each.is_whole});
  }
  unleased.give_back(amounts, devices);
  bundles_.emplace(++last_id_, reserved_bundle{nodes_[node]->name, amounts, std::move(devices), std::move(unleased)});
  return last_id_;
}

GANGWAY_INLINE const reserved_bundle* cluster_resources::find(reserved_bundle_id id) const {
  const auto found = bundles_.find(id);
  return found == bundles_.end() ? nullptr : &found->second;
}

GANGWAY_INLINE void cluster_resources::release(reserved_bundle_id id) {
  const auto found = bundles_.find(id);
  if (found == bundles_.end()) return;
  found->second.is_owned = false;
  free_if_unused(found);
}

GANGWAY_INLINE std::optional<lease> cluster_resources::acquire_lease(reserved_bundle_id id, const unit_map& amounts) {
  reserved_bundle& source = bundles_.at(id);
  lease leased{id, amounts};
  for (const auto& [name, amount] : amounts) {
    const pool* from = source.unleased.find(name);
    if (from == nullptr || from->free < amount) return std::nullopt;
    if (from->devices.empty()) continue;
    search_budget none;
    const auto assigned = assign_devices(*from, {amount}, none);
    if (!assigned) return std::nullopt;
    leased.devices[name] = assigned->front();
  }
  source.unleased.take(amounts, leased.devices);
  ++source.leases;
  return leased;
}

GANGWAY_INLINE std::optional<lease> cluster_resources::restore_lease(lease wanted) {
  reserved_bundle& source = bundles_.at(wanted.from);
  node_resources left = source.unleased;
  left.take(wanted.amounts, wanted.devices);
  const auto is_overdrawn = [](const pool& each) {
    return each.free < 0 || std::ranges::any_of(each.devices, [](units part) { return part < 0; });
  };
  if (std::ranges::any_of(left.pools, is_overdrawn)) return std::nullopt;
  source.unleased = std::move(left);
  ++source.leases;
  return wanted;
}

GANGWAY_INLINE void cluster_resources::end_lease(const lease& ended) {
  const auto found = bundles_.find(ended.from);
  if (found == bundles_.end()) return;
  found->second.unleased.give_back(ended.amounts, ended.devices);
  --found->second.leases;
  free_if_unused(found);
}

GANGWAY_INLINE std::vector<node_resources> cluster_resources::free_soon() const {
  std::vector<node_resources> view = free_;
  for (const auto& [id, each] : bundles_) {
    if (!each.is_owned) view[position_of(each.node)].give_back(each.amounts, each.devices);
  }
  return view;
}

GANGWAY_INLINE void cluster_resources::renumber_from(std::size_t first) {
  for (std::size_t at = first; at < nodes_.size(); ++at) positions_[nodes_[at]->name] = at;
}

GANGWAY_INLINE void cluster_resources::on_nodes_changed() {
  ++nodes_version_;
  ++capacity_version_;
}

GANGWAY_INLINE void cluster_resources::free_if_unused(std::map<reserved_bundle_id, reserved_bundle>::iterator entry) {
  const reserved_bundle& held = entry->second;
  if (held.is_owned || held.leases > 0) return;
  free_[position_of(held.node)].give_back(held.amounts, held.devices);
  bundles_.erase(entry);
  ++capacity_version_;
}

}  // namespace gangway::detail::placing
