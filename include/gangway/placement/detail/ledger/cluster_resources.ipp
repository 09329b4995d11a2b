#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/placement/detail/ledger/cluster_resources.hpp>

namespace gangway::detail::placing {

GANGWAY_INLINE void estate::add(node host, std::size_t position) {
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

GANGWAY_INLINE void estate::remove(const std::string& name) {
  const auto at = static_cast<std::ptrdiff_t>(positions_.extract(name).mapped());
  std::erase_if(holdings_, [&](const auto& entry) { return entry.second.node == name; });
  free_.erase(free_.begin() + at);
  idle_.erase(idle_.begin() + at);
  nodes_.erase(nodes_.begin() + at);
  renumber_from(at);
  note_layout();
}

GANGWAY_INLINE void estate::set_closed(const std::string& name, bool is_closed) {
  const std::size_t at = position_of(name);
  if (std::exchange(free_[at].is_closed, is_closed) != is_closed) note_layout();
  idle_[at].is_closed = is_closed;
}

GANGWAY_INLINE void estate::resize(const std::string& name, const std::string& resource, units amount) {
  const std::size_t at = position_of(name);
  const unit_map growth{{resource, amount - idle_[at].find(resource)->free}};
  if (growth.begin()->second == 0) return;
  free_[at].give_back(growth, {});
  idle_[at].give_back(growth, {});
  note_layout();
}

GANGWAY_INLINE holding_id estate::hold(std::size_t node, const unit_map& amounts, device_map devices) {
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

GANGWAY_INLINE const holding* estate::find(holding_id id) const {
  const auto found = holdings_.find(id);
  return found == holdings_.end() ? nullptr : &found->second;
}

GANGWAY_INLINE void estate::let_go(holding_id id) {
  const auto found = holdings_.find(id);
  if (found == holdings_.end()) return;
  found->second.is_kept = false;
  return_if_unused(found);
}

GANGWAY_INLINE std::optional<lease> estate::draw(holding_id id, const unit_map& amounts) {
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

GANGWAY_INLINE void estate::end(const lease& drawn) {
  const auto found = holdings_.find(drawn.from);
  if (found == holdings_.end()) return;
  found->second.undrawn.give_back(drawn.amounts, drawn.devices);
  --found->second.leases;
  return_if_unused(found);
}

GANGWAY_INLINE std::vector<stock> estate::free_soon() const {
  std::vector<stock> view = free_;
  for (const auto& [id, each] : holdings_) {
    if (!each.is_kept) view[position_of(each.node)].give_back(each.amounts, each.devices);
  }
  return view;
}

GANGWAY_INLINE void estate::renumber_from(std::size_t first) {
  for (std::size_t at = first; at < nodes_.size(); ++at) positions_[nodes_[at]->name] = at;
}

GANGWAY_INLINE void estate::note_layout() {
  ++layout_;
  ++windfalls_;
}

GANGWAY_INLINE void estate::return_if_unused(std::map<holding_id, holding>::iterator entry) {
  const holding& held = entry->second;
  if (held.is_kept || held.leases > 0) return;
  free_[position_of(held.node)].give_back(held.amounts, held.devices);
  holdings_.erase(entry);
  ++windfalls_;
}

}  // namespace gangway::detail::placing
