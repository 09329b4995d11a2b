#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/environment.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/discovery/detail/kubernetes_api.hpp>
#include <gangway/net/detail/host_and_port.hpp>

namespace gangway::detail {

GANGWAY_INLINE http_request kubernetes_api::request(std::string_view group, std::string_view rest) const {
  http_request made{.server = server(), .authorization = "Bearer " + account_file("token")};
  made.target = fmt::format("/{}/namespaces/{}/{}", group, url_escaped(account_file("namespace")), rest);
  return made;
}

GANGWAY_INLINE std::string kubernetes_api::server() {
  const auto host = variable("KUBERNETES_SERVICE_HOST");
  if (!host) fail(errc::bad_input, "KUBERNETES_SERVICE_HOST is not set, so this is not a Kubernetes pod");
  if (!is_host_name(*host))
    fail(errc::bad_input, "KUBERNETES_SERVICE_HOST is {}, which is not a host name", excerpt(*host));
  const auto port = static_cast<std::uint16_t>(number_variable("KUBERNETES_SERVICE_PORT", 1, 65535));
  return "https://" + join_address(*host, port);
}

GANGWAY_INLINE std::string kubernetes_api::account_file(const char* name) const {
  const auto file = account_ / name;
  std::string text{trim(without_byte_order_mark(read_file(file, 1 << 16), file.string()))};
  if (text.empty()) fail(errc::bad_input, "{} is empty", file.string());
  return text;
}

}  // namespace gangway::detail
