#pragma once

#include <algorithm>
#include <array>
#include <ctime>
#include <span>
#include <utility>

#include <fmt/format.h>

#include <gangway/core/detail/backoff.hpp>
#include <gangway/core/detail/json/writer.hpp>
#include <gangway/core/detail/sha256.hpp>
#include <gangway/discovery/detail/kubernetes_arbiter.hpp>
#include <gangway/discovery/detail/kubernetes_pods.hpp>

namespace gangway::detail {

/// A selector may hold letters that a name may not.
inline std::string lease_name_for(const discovery::kubernetes_options& options) {
  if (!options.service.empty()) return "gangway-" + options.service;
  const digest hash = sha256({trim(options.selector)});
  return "gangway-" + to_hex(std::span{hash}.first(8));
}

inline std::string kubernetes_time_now() {
  const auto now = std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now().time_since_epoch());
  const std::time_t seconds = now.count() / 1'000'000;
  std::tm parts{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%T", ::gmtime_r(&seconds, &parts));
  return fmt::format("{}.{:06}Z", text.data(), now.count() % 1'000'000);
}

template <class Call>
auto kubernetes_arbiter::explaining_refusal(Call call) {
  try {
    return call();
  } catch (const error& failure) {
    watch_.reset();
    if (std::string_view{failure.what()}.find("answered 403") == std::string_view::npos) throw;
    fail(errc::unauthorized,
         "{}. The pods elect their driver with a Lease, so add this rule to their Role: {{apiGroups: "
         "[coordination.k8s.io], resources: [leases], verbs: [get, watch, create, update]}}",
         failure.what());
  }
}

GANGWAY_INLINE kubernetes_arbiter::kubernetes_arbiter(const discovery::kubernetes_options& options, std::string pod)
    : api_{options.account},
      name_{lease_name_for(options)},
      pod_{std::move(pod)},
      ttl_{std::chrono::ceil<std::chrono::seconds>(options.lease)},
      watch_timeout_{std::chrono::ceil<std::chrono::seconds>(options.watch_timeout)} {}

GANGWAY_INLINE lease_state kubernetes_arbiter::read(deadline until, const std::stop_token& cancel) {
  // A server that hangs looks like a holder that does not renew, so only a reply can show that the lease is free.
  if (watch_ && clock::now() < held_until_) return state();
  watch_.reset();
  try {
    observe(explaining_refusal([&] { return api_.http.fetch(api_.request(group, "leases/" + name_), until, cancel); }));
  } catch (const error& failure) {
    if (failure.code() != errc::out_of_range) throw;
    observe(std::nullopt);
  }
  return state();
}

GANGWAY_INLINE void kubernetes_arbiter::await_change(deadline until, const std::stop_token& cancel) {
  if (clock::now() < held_until_) until = std::min<deadline>(until, held_until_);
  explaining_refusal([&] {
    if (!watch_) {
      const auto length = std::chrono::ceil<std::chrono::seconds>(jittered(watch_timeout_));
      const auto query =
          fmt::format("leases?watch=true&fieldSelector=metadata.name%3D{}&resourceVersion={}&timeoutSeconds={}", name_,
                      url_escaped(state().version), length.count());
      watch_ = api_.http.open(api_.request(group, query), std::max<deadline>(until, duration{ttl_} / 3), cancel);
      watch_deadline_ = length + std::chrono::seconds{5};
    }
    while (const auto line = watch_->next_line(std::exchange(until, clock::now()), cancel)) {
      const json_value event = json_value::parse(*line, "an event from Kubernetes");
      const std::string type = event["type"].text();
      if (type != "ADDED" && type != "MODIFIED") {
        sleep_until(jittered(std::chrono::milliseconds{200}), cancel);  // An error may come again at once.
        return watch_.reset();
      }
      observe(event["object"]);
    }
    if (watch_->ended() || watch_deadline_.passed()) watch_.reset();
  });
}

GANGWAY_INLINE std::optional<lease_state> kubernetes_arbiter::write(const lease_state& seen, const std::string& record,
                                                                    bool takes_lease, deadline until,
                                                                    const std::stop_token& cancel) {
  watch_.reset();
  const bool exists = !seen.version.empty();
  http_request request = api_.request(group, exists ? "leases/" + name_ : "leases");
  request.json = object_text(seen.version, record, takes_lease);
  request.is_put = exists;
  try {
    observe(explaining_refusal([&] { return api_.http.fetch(request, until, cancel); }));
    return state();
  } catch (const error& failure) {
    if (failure.code() == errc::mismatch || (exists && failure.code() == errc::out_of_range)) return std::nullopt;
    throw;
  }
}

GANGWAY_INLINE void kubernetes_arbiter::observe(std::optional<json_value> object) {
  const std::string earlier_version = state().version;
  object_ = std::move(object);
  if (state().version == earlier_version) return;
  held_until_ = clock::now();
  if (!object_ || text_at(*object_, {"spec", "holderIdentity"}).empty()) return;
  const auto seconds = field_at(*object_, {"spec", "leaseDurationSeconds"});
  held_until_ += seconds ? std::chrono::seconds{std::min<std::int64_t>(seconds->integer(), 3600)} : ttl_;
}

GANGWAY_INLINE lease_state kubernetes_arbiter::state() const {
  if (!object_) return {};
  return {text_at(*object_, {"metadata", "annotations", annotation}),
          text_at(*object_, {"metadata", "resourceVersion"}), clock::now() < held_until_};
}

GANGWAY_INLINE std::string kubernetes_arbiter::object_text(const std::string& version, const std::string& record,
                                                           bool takes_lease) const {
  json_object metadata, annotations, spec;
  metadata.add("name", name_);
  if (!version.empty()) metadata.add("resourceVersion", version);
  if (object_) {  // Keep what others have set, such as the labels from a manifest.
    for (const std::string_view key : {"labels", "ownerReferences", "finalizers"}) {
      if (const auto kept = field_at(*object_, {"metadata", key})) metadata.add(key, json_text{kept->dump()});
    }
    if (const auto others = field_at(*object_, {"metadata", "annotations"})) {
      for (const auto& [key, value] : others->members()) {
        if (key != annotation) annotations.add(key, value.text());
      }
    }
  }
  metadata.add("annotations", annotations.add(annotation, record));
  spec.add("leaseDurationSeconds", ttl_.count()).add("renewTime", kubernetes_time_now());
  if (takes_lease) spec.add("holderIdentity", pod_);
  json_object lease;
  return lease.add("apiVersion", "coordination.k8s.io/v1")
      .add("kind", "Lease")
      .add("metadata", metadata)
      .add("spec", spec)
      .json;
}

}  // namespace gangway::detail
