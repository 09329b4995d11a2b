// What the flags for etcd and Kubernetes mean.
#include <cstdlib>

#include <gangway/core/detail/fail.hpp>
#include <gangway/discovery/policy.hpp>
#ifdef GANGWAY_WITH_CURL
#include <gangway/discovery/etcd.hpp>
#include <gangway/discovery/kubernetes.hpp>
#endif

#include "engine_settings.hpp"

namespace cli {

namespace gw = gangway;

gw::any_discovery engine_settings::discovery([[maybe_unused]] std::optional<int> slots,
                                             [[maybe_unused]] const std::string& host_name) const {
#ifdef GANGWAY_WITH_CURL
  if (!etcd.empty()) {
    gw::discovery::etcd_options options{.slots = slots.value_or(1), .host = host_name};
    if (etcd_lease_seconds) options.lease = std::chrono::seconds{*etcd_lease_seconds};
    gw::etcd_cluster cluster{.endpoints = etcd, .tls = {etcd_ca, etcd_certificate, etcd_key}, .user = etcd_user};
    if (const char* password = std::getenv("ETCDCTL_PASSWORD")) cluster.password = password;
    return gw::discovery::etcd{cluster, etcd_job, options};
  }
  gw::discovery::kubernetes_options options{
      .service = kubernetes_service, .selector = kubernetes_pods, .slots = slots.value_or(1), .pod_name = host_name};
  if (kubernetes_port) options.port = static_cast<std::uint16_t>(*kubernetes_port);
  if (!kubernetes_account.empty()) options.account = kubernetes_account;
  return gw::discovery::kubernetes{options};
#else
  gw::detail::fail(gw::errc::unsupported, "etcd and Kubernetes need libcurl, which this command was built without");
#endif
}

}  // namespace cli
