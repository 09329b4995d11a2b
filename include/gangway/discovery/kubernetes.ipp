#pragma once

#include <gangway/core/detail/backoff.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/discovery/detail/kubernetes_arbiter.hpp>
#include <gangway/discovery/detail/kubernetes_informer.hpp>
#include <gangway/discovery/kubernetes.hpp>
#include <gangway/net/detail/host_and_port.hpp>
#include <gangway/net/detail/interfaces.hpp>

namespace gangway::discovery {

GANGWAY_INLINE kubernetes::kubernetes(const kubernetes_options& options)
    : options_{options}, informer_{std::make_unique<detail::kubernetes_informer>(options)} {
  const auto require = [](bool holds, std::string_view need) {
    if (!holds) detail::fail(errc::invalid_argument, "Kubernetes discovery needs {}", need);
  };
  require(options.service.empty() != detail::trim(options.selector).empty(), "either a service or a selector");
  require(options.service.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos,
          "a service name of lower-case letters, digits and dashes, not " + detail::excerpt(options.service));
  require(options.slots >= 0 && options.slots <= detail::max_slots, "a number of slots from 0 to 1048576");
  require(options.lease > std::chrono::seconds{1} && options.lease <= std::chrono::hours{1},
          "a lease from 2 to 3600 s");
  require(options.page_size > 0 && options.watch_timeout.count() > 0, "a page size and a watch timeout above 0");
}

GANGWAY_INLINE kubernetes::kubernetes(kubernetes&& other) noexcept = default;
GANGWAY_INLINE kubernetes& kubernetes::operator=(kubernetes&& other) noexcept = default;
GANGWAY_INLINE kubernetes::~kubernetes() = default;

GANGWAY_INLINE host_list kubernetes::discover(deadline until, const std::stop_token& cancel) {
  host_list hosts;
  for (const detail::pod& each : informer_->pods(until, cancel)) hosts.push_back(as_host(each));
  return hosts;
}

GANGWAY_INLINE rendezvous_entry kubernetes::enter(deadline until) {
  until = std::min<deadline>(until, options_.enter_timeout);
  // A container can start before the API server knows its pod's address, so wait until it is listed.
  while (true) {
    const auto pods = detail::retry(until, [&] { return informer_->pods(until, {}); });
    if (const auto self = find_self(pods)) {
      return {.self = as_host(*self),
              .port = options_.port,
              .instance = self->uid,
              .arbiter = std::make_shared<detail::kubernetes_arbiter>(options_, self->name)};
    }
    informer_->wait_for_event(until);
    if (until.passed()) fail_enter_timeout(pods.size());
  }
}

GANGWAY_INLINE host kubernetes::as_host(const detail::pod& pod) const {
  return {pod.name, pod.slots.value_or(options_.slots)};
}

GANGWAY_INLINE std::optional<detail::pod> kubernetes::find_self(const std::vector<detail::pod>& pods) const {
  std::set<std::optional<asio::ip::address>> own;
  for (const auto& each : detail::own_addresses()) own.emplace(each.address);
  const auto is_own = [&](const std::string& address) { return own.contains(detail::parse_ip_address(address)); };
  const auto is_self = [&](const detail::pod& each) {
    return options_.pod_name.empty() ? std::ranges::any_of(each.addresses, is_own) : each.name == options_.pod_name;
  };
  if (std::ranges::count_if(pods, is_self) > 1) {
    detail::fail(errc::bad_input,
                 "several pods have this host's address; pass each pod's metadata.name as --host-name or pod_name");
  }
  const auto found = std::ranges::find_if(pods, is_self);
  return found == pods.end() ? std::nullopt : std::optional{*found};
}

GANGWAY_INLINE void kubernetes::fail_enter_timeout(std::size_t listed) const {
  const std::string source = options_.service.empty() ? "the selector " + detail::excerpt(options_.selector)
                                                      : "the service " + options_.service;
  detail::fail(errc::timed_out, "none of the {} live pods of {} {}", listed, source,
               options_.pod_name.empty() ? "has an address of this host" : "is named " + options_.pod_name);
}

}  // namespace gangway::discovery
