#pragma once

#include <gangway/core/detail/text.hpp>
#include <gangway/placement/detail/tpu/slice_finder.hpp>
#include <gangway/placement/detail/tpu/slice_shape.hpp>

namespace gangway::detail::placing {

GANGWAY_INLINE slice_finder::slice_finder(const std::vector<node_resources>& nodes, const slice_layout& layout,
                                          const validated_request& request)
    : nodes_{nodes}, layout_{layout}, request_{request} {
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    const node& host = *nodes[at].info;
    const std::string name = label(host, "gangway/tpu-slice-name");
    const auto worker = parse_integer<int>(label(host, "gangway/tpu-worker-id"));
    if (!name.empty() && worker && matches_layout(host)) slices_[name].emplace(*worker, at);
  }
}

GANGWAY_INLINE solution slice_finder::solve(std::span<const std::size_t> bundles) const {
  const auto size = static_cast<std::size_t>(layout_.bundles_per_slice());
  const std::size_t wanted = bundles.size() / size;
  solution found;
  std::string first_reason;
  for (const auto& [name, hosts] : slices_) {
    const std::size_t filled = found.placements.size();
    if (filled == bundles.size()) break;
    const std::string reason = place_on_slice(hosts, bundles.subspan(filled, size), found.placements);
    if (reason.empty()) continue;
    found.placements.resize(filled);
    if (first_reason.empty()) first_reason = fmt::format("; in slice {}, {}", name, reason);
  }
  if (found.placements.size() == bundles.size()) return found;
  return {placement_outcome::never,
          fmt::format("bundle {} lacks a whole {} slice of {}: the nodes have {} of the {} needed{}",
                      bundles[found.placements.size()], layout_.pod_type(), layout_.topology(),
                      found.placements.size() / size, wanted, first_reason)};
}

GANGWAY_INLINE std::string slice_finder::label(const node& host, const std::string& key) {
  const auto found = host.labels.find(key);
  return found == host.labels.end() ? "" : found->second;
}

GANGWAY_INLINE bool slice_finder::matches_layout(const node& host) const {
  const std::string type = label(host, "gangway/tpu-pod-type");
  const std::string topology = lower_case(label(host, "gangway/tpu-topology"));
  const std::size_t dash = std::min(type.rfind('-'), type.size());
  const tpu_generation* kind = find_generation(type.substr(0, dash));
  return kind != nullptr && std::string{kind->name} + type.substr(dash) == layout_.pod_type() &&
         (topology.empty() || topology == layout_.topology());
}

GANGWAY_INLINE std::string slice_finder::place_on_slice(const hosts_by_worker& hosts,
                                                        std::span<const std::size_t> bundles,
                                                        std::vector<bundle_placement>& out) const {
  const std::size_t per_host = bundles.size() / layout_.hosts_per_slice();
  for (int worker = 0; worker < layout_.hosts_per_slice(); ++worker) {
    const auto host = hosts.find(worker);
    if (host == hosts.end()) return fmt::format("worker {} is missing", worker);
    solution here = placing::solve({nodes_[host->second]}, request_, bundles.subspan(worker * per_host, per_host));
    if (!here.placed()) return fmt::format("on worker {}, {}", worker, here.reason);
    for (bundle_placement& each : here.placements) out.push_back({each.bundle, host->second, std::move(each.devices)});
  }
  return {};
}

}  // namespace gangway::detail::placing
