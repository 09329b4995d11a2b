#pragma once

#include <gangway/core/detail/text.hpp>
#include <gangway/elastic/detail/driver/services/join_service.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE host_desk::host_desk(registry& job, staffing& staff, std::string own_host)
    : job_{job}, staff_{staff}, own_host_{lower_case(own_host)} {}

GANGWAY_INLINE void host_desk::discovered(const host_list& found) {
  listed_ = found;
  publish();
}

GANGWAY_INLINE std::optional<wire_error> host_desk::admit(connection_id link, const join_request& offer) {
  const std::string name = lower_case(offer.name);
  const auto is_same = [&](const host& each) { return lower_case(each.name) == name; };
  if (links_.contains(name) || (own_host_.empty() ? std::ranges::any_of(listed_, is_same) : name == own_host_)) {
    return wire_error{errc::mismatch, fmt::format("the job has a host named {} already", offer.name)};
  }
  links_[name] = link;
  joined_[link] = {{offer.name, offer.slots}, job_.now};
  job_.record("host_joined", {{"host", offer.name}, {"slots", offer.slots}});
  publish();
  return std::nullopt;
}

GANGWAY_INLINE void host_desk::receive(connection_id link, const message& what) {
  const auto found = joined_.find(link);
  if (found == joined_.end()) return;
  found->second.heard = job_.now;
  if (const auto* news = std::get_if<agent_ended>(&what)) lose(news->agent, news->how);
  if (std::holds_alternative<leaving>(what) && !std::exchange(found->second.is_leaving, true)) publish();
}

GANGWAY_INLINE void host_desk::closed(connection_id link) {
  const auto gone = joined_.extract(link);
  if (!gone) return;
  links_.erase(lower_case(gone.mapped().offer.name));
  job_.record("host_left", {{"host", gone.mapped().offer.name}});
  lose(gone.mapped().agent, "died or was cut off");
  publish();
}

GANGWAY_INLINE void host_desk::tick(bool beat) {
  std::vector<connection_id> over;
  for (const auto& [link, each] : joined_) {
    // That is no success, or Kubernetes would not replace a pod that it has evicted.
    const bool is_released = each.is_leaving && each.agent == 0;
    if (is_released) job_.tell(link, goodbye{wire_error{errc::revoked, "this host has left the job"}});
    if (is_released || job_.now - each.heard >= job_.options.heartbeat_timeout) over.push_back(link);
    if (beat) job_.tell(link, heartbeat{});
  }
  for (const connection_id link : over) {
    job_.effects.emplace_back(close_connection{link});
    closed(link);
  }
}

GANGWAY_INLINE void host_desk::divert(effect& order) {
  if (const auto* start = std::get_if<start_agent>(&order)) {
    const auto found = links_.find(lower_case(start->host));
    if (found == links_.end()) return;
    joined_.at(found->second).agent = start->agent;
    agents_[start->agent] = found->second;
    order = send{found->second, *start};
  } else if (const auto* stop = std::get_if<stop_agent>(&order)) {
    const auto link = agents_.extract(stop->agent);
    if (!link || !joined_.contains(link.mapped())) return;
    joined_.at(link.mapped()).agent = 0;
    order = send{link.mapped(), *stop};
  }
}

GANGWAY_INLINE void host_desk::conclude(const std::optional<wire_error>& failure) {
  for (const auto& [link, each] : joined_) job_.tell(link, goodbye{failure});
}

GANGWAY_INLINE void host_desk::lose(agent_id agent, const std::string& why) {
  if (host_record* host = staff_.hosts.of(agent)) staff_.lose_agent(*host, why);
}

GANGWAY_INLINE bool host_desk::is_usable(const host& listed) const {
  const std::string name = lower_case(listed.name);
  const auto found = links_.find(name);
  if (own_host_.empty()) return found == links_.end();  // Otherwise it counts as it has offered itself.
  return name == own_host_ || (found != links_.end() && !joined_.at(found->second).is_leaving);
}

GANGWAY_INLINE void host_desk::publish() {
  host_list usable = listed_;
  std::erase_if(usable, [this](const host& each) { return !is_usable(each); });
  for (const auto& [link, each] : joined_) {
    if (own_host_.empty() && !each.is_leaving) usable.push_back(each.offer);
  }
  try {
    staff_.hosts.discovered(usable);
  } catch (const error& too_many) {
    job_.stop(wire_error::of(too_many));
  }
}

}  // namespace gangway::detail::control
