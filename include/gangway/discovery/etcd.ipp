#pragma once

#include <gangway/discovery/etcd.hpp>

namespace gangway::discovery {

GANGWAY_INLINE etcd::etcd(const etcd_cluster& cluster, std::string_view job, const etcd_options& options)
    : cluster_{cluster},
      client_{cluster},
      keys_{detail::etcd_folder_for("job", job)},
      self_{options.host.empty() ? detail::own_host_name() : options.host, options.slots},
      lease_{std::chrono::ceil<std::chrono::seconds>(options.lease)} {
  detail::check_hosts({self_});
  if (lease_ < std::chrono::seconds{2} || lease_ > std::chrono::hours{1}) {
    detail::fail(errc::invalid_argument, "a lease in etcd should be from 2 to 3600 s, but is {}", lease_.count());
  }
}

GANGWAY_INLINE host_list etcd::discover(deadline until, const std::stop_token& cancel) {
  auto entries = detail::etcd_entries(client_.call("kv/range", detail::etcd_folder(keys_.folder), until, cancel));
  if (registration_ && registration_->was_deposed()) return {};
  if (!registration_ || !registration_->was_cut_off(entries)) known_.clear();
  // A host that died and came back is there twice for a while, and its later word counts.
  std::ranges::sort(entries, {}, &detail::etcd_entry::written);
  for (const auto& entry : entries) {
    if (entry.key == keys_.seat && registration_ && registration_->is_deposed_by(entry)) return {};
    if (!entry.key.starts_with(keys_.hosts)) continue;
    const host found = host_in(entry);
    known_[detail::lower_case(found.name)] = found;
  }
  host_list hosts;
  hosts.reserve(known_.size());
  for (const auto& [name, each] : known_) hosts.push_back(each);
  return hosts;
}

GANGWAY_INLINE rendezvous_entry etcd::enter(deadline until) {
  registration_ = std::make_unique<detail::etcd_registration>(cluster_, keys_, self_, lease_);
  return {.self = self_, .drives = registration_->enter(until), .expects_driver = true};
}

GANGWAY_INLINE void etcd::announce(const std::vector<std::string>& addresses, deadline until) {
  if (!registration_) detail::fail(errc::invalid_argument, "a host must enter before it announces");
  registration_->announce(addresses, until);
}

GANGWAY_INLINE std::vector<std::string> etcd::find_driver(deadline until) {
  const auto seat = detail::only_etcd_entry(client_.call("kv/range", detail::etcd_key(keys_.seat), until, {}));
  const auto words = detail::words_of(seat.value);
  return {words.begin() + (words.empty() ? 0 : 1), words.end()};
}

GANGWAY_INLINE host etcd::host_in(const detail::etcd_entry& entry) const {
  const std::string_view identity = std::string_view{entry.key}.substr(keys_.hosts.size());
  const std::string_view name = identity.substr(0, identity.find('/'));
  const auto slots = detail::parse_integer<int>(detail::trim(entry.value));
  if (!detail::is_host_name(name) || !slots || *slots < 0) {
    detail::fail(errc::bad_input, "etcd's key {:?} should name a host and hold its number of slots, but holds {}",
                 entry.key, detail::excerpt(entry.value));
  }
  return {std::string{name}, *slots};
}

}  // namespace gangway::discovery
