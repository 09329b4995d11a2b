#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/discovery/detail/arbiter.hpp>
#include <gangway/discovery/detail/kubernetes_api.hpp>
#include <gangway/discovery/kubernetes_options.hpp>
#include <gangway/net/detail/http/response.hpp>

namespace gangway::detail {

/// A Lease object, with the record in an annotation. The API server expires nothing: as in Kubernetes' own client, a
/// pod counts the lease's duration from when it saw the last write, so no two clocks are compared.
class kubernetes_arbiter final : public arbiter {
 public:
  kubernetes_arbiter(const discovery::kubernetes_options& options, std::string pod);

  std::string name() const override { return "the Lease " + name_; }
  duration lease() const override { return ttl_; }
  std::size_t max_record_bytes() const override { return 250'000; }  // All annotations together may have 256 KiB.

  lease_state read(deadline until, const std::stop_token& cancel) override;
  void await_change(deadline until, const std::stop_token& cancel) override;
  std::optional<lease_state> write(const lease_state& seen, const std::string& record, bool takes_lease, deadline until,
                                   const std::stop_token& cancel) override;
  std::optional<lease_state> renew(const lease_state& own, deadline until, const std::stop_token& cancel) override {
    return write(own, own.record, true, until, cancel);
  }

 private:
  static constexpr std::string_view group = "apis/coordination.k8s.io/v1";
  static constexpr std::string_view annotation = "gangway/record";

  /// Runs `call`, and adds the remedy to a refusal.
  template <class Call>
  auto explaining_refusal(Call call);

  void observe(std::optional<json_value> object);

  lease_state state() const;

  std::string object_text(const std::string& version, const std::string& record, bool takes_lease) const;

  kubernetes_api api_;
  const std::string name_, pod_;
  const std::chrono::seconds ttl_, watch_timeout_;
  std::optional<json_value> object_;
  clock::time_point held_until_;
  std::unique_ptr<http_response> watch_;
  deadline watch_deadline_ = clock::now();
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/detail/kubernetes_arbiter.ipp>
#endif
