#pragma once

#include <gangway/core/detail/os/this_process.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/discovery/detail/etcd_arbiter.hpp>
#include <gangway/discovery/detail/etcd_registration.hpp>
#include <gangway/discovery/etcd.hpp>
#include <gangway/net/detail/host_and_port.hpp>

namespace gangway::detail {

inline std::string etcd_hosts_prefix(const std::string& job_prefix) { return job_prefix + "hosts/"; }

inline host parse_etcd_host(const etcd_entry& entry, std::string_view prefix) {
  const std::string_view identity = std::string_view{entry.key}.substr(prefix.size());
  const std::string_view name = identity.substr(0, identity.find('/'));
  const auto slots = parse_integer<int>(trim(entry.value));
  if (!is_host_name(name) || !slots || *slots < 0) {
    fail(errc::bad_input, "the etcd key {:?} should name a host and hold its number of slots, but holds {}", entry.key,
         excerpt(entry.value));
  }
  return {std::string{name}, *slots};
}

}  // namespace gangway::detail

namespace gangway::discovery {

GANGWAY_INLINE etcd::etcd(const etcd_cluster& cluster, std::string_view job, const etcd_options& options)
    : cluster_{cluster},
      client_{std::make_unique<detail::etcd_client>(cluster)},
      prefix_{detail::etcd_prefix_for("job", job)},
      self_{options.host.empty() ? detail::own_host_name() : options.host, options.slots},
      lease_{std::chrono::ceil<std::chrono::seconds>(options.lease)} {
  detail::check_hosts({self_});
  if (lease_ < std::chrono::seconds{2} || lease_ > std::chrono::hours{1}) {
    detail::fail(errc::invalid_argument, "the etcd lease should be from 2 to 3600 s, but is {}", lease_.count());
  }
}

GANGWAY_INLINE etcd::etcd(etcd&& other) noexcept = default;
GANGWAY_INLINE etcd& etcd::operator=(etcd&& other) noexcept = default;
GANGWAY_INLINE etcd::~etcd() = default;

GANGWAY_INLINE host_list etcd::discover(deadline until, const std::stop_token& cancel) {
  const std::string prefix = detail::etcd_hosts_prefix(prefix_);
  auto entries = detail::etcd_entries(client_->call("kv/range", detail::etcd_prefix_range(prefix), until, cancel));
  if (!registration_ || !registration_->is_recovering(entries)) known_.clear();
  // A host that restarted has two keys until its old lease expires. The newer key wins.
  std::ranges::sort(entries, {}, &detail::etcd_entry::mod_revision);
  for (const auto& entry : entries) {
    const host found = detail::parse_etcd_host(entry, prefix);
    known_[detail::lower_case(found.name)] = found;
  }
  host_list hosts;
  hosts.reserve(known_.size());
  for (const auto& [name, each] : known_) hosts.push_back(each);
  return hosts;
}

GANGWAY_INLINE rendezvous_entry etcd::enter(deadline until) {
  registration_ =
      std::make_unique<detail::etcd_registration>(cluster_, detail::etcd_hosts_prefix(prefix_), self_, lease_, until);
  return {.self = self_, .arbiter = std::make_shared<detail::etcd_arbiter>(cluster_, prefix_, self_.name, lease_)};
}

}  // namespace gangway::discovery
