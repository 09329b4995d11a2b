#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/net/detail/http/client.hpp>

namespace gangway::detail {

/// The API server, as a pod reaches it with its service account.
class kubernetes_api {
 public:
  explicit kubernetes_api(std::filesystem::path account)
      : http{"the Kubernetes API", {.authority = account / "ca.crt"}}, account_{std::move(account)} {}

  /// A GET in the pod's namespace. `group` is like `api/v1`, and `rest` like `pods?limit=5`.
  http_request request(std::string_view group, std::string_view rest) const;

  http_client http;

 private:
  static std::string server();

  /// Read each time, since the kubelet replaces the token before it expires.
  std::string account_file(const char* name) const;

  std::filesystem::path account_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/detail/kubernetes_api.ipp>
#endif
