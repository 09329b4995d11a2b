#pragma once

#include <gangway/core/detail/backoff.hpp>
#include <gangway/discovery/detail/kubernetes_informer.hpp>

namespace gangway::detail {

GANGWAY_INLINE kubernetes_informer::kubernetes_informer(const discovery::kubernetes_options& options)
    : options_{options}, api_{options.account} {}

GANGWAY_INLINE std::vector<pod> kubernetes_informer::pods(deadline until, const std::stop_token& cancel) {
  apply_events(clock::now(), until, cancel);
  if (resource_version_.empty()) list(until, cancel);
  if (!watch_) start_watch(until, cancel);
  return merged();
}

GANGWAY_INLINE http_request kubernetes_informer::request(const std::string& query) const {
  const auto selector = reads_slices() ? "kubernetes.io/service-name=" + options_.service : options_.selector;
  const auto rest = fmt::format("?labelSelector={}&{}", url_escaped(selector), query);
  return reads_slices() ? api_.request("apis/discovery.k8s.io/v1", "endpointslices" + rest)
                        : api_.request("api/v1", "pods" + rest);
}

GANGWAY_INLINE void kubernetes_informer::update_object(const json_value& object) {
  objects_[object["metadata"]["name"].text()] = reads_slices() ? pods_in_slice(object) : pods_in_pod(object);
}

GANGWAY_INLINE void kubernetes_informer::list(deadline until, const std::stop_token& cancel) {
  for (std::string next; resource_version_.empty();) {
    if (next.empty()) objects_.clear();
    try {
      const auto query = fmt::format("limit={}&continue={}", options_.page_size, url_escaped(next));
      const json_value page = api_.http.fetch(request(query), until, cancel);
      for (const json_value& object : items_at(page, {"items"})) update_object(object);
      next = text_at(page, {"metadata", "continue"});
      if (next.empty()) resource_version_ = page["metadata"]["resourceVersion"].text();
    } catch (const error& failure) {
      if (failure.code() != errc::out_of_range || next.empty()) throw;
      next.clear();  // The continue token has expired, so start again from the first page.
    }
  }
}

GANGWAY_INLINE void kubernetes_informer::start_watch(deadline until, const std::stop_token& cancel) {
  std::string from = std::exchange(resource_version_, {});  // If this fails, the next call lists again.
  // With jitter, or pods that started together would renew their watches together for as long as they run.
  const auto length = std::chrono::ceil<std::chrono::seconds>(jittered(options_.watch_timeout));
  const auto query = fmt::format("watch=true&allowWatchBookmarks=true&resourceVersion={}&timeoutSeconds={}",
                                 url_escaped(from), length.count());
  watch_ = api_.http.open(request(query), until, cancel);
  watch_deadline_ = length + std::chrono::seconds{5};
  resource_version_ = std::move(from);
}

GANGWAY_INLINE void kubernetes_informer::apply_events(deadline first_by, deadline until,
                                                      const std::stop_token& cancel) {
  if (!watch_) return;
  try {
    if (watch_deadline_.passed()) return invalidate();
    while (const auto line = watch_->next_line(std::exchange(first_by, clock::now()), cancel)) {
      if (!apply(json_value::parse(*line, "an event from Kubernetes"))) return invalidate();
      if (until.passed()) return;
    }
    if (watch_->ended()) watch_.reset();
  } catch (const error&) {
    invalidate();  // The next list either recovers or reports the cause.
  }
}

GANGWAY_INLINE bool kubernetes_informer::apply(const json_value& event) {
  const std::string type = event["type"].text();
  const json_value object = event["object"];
  if (type == "ERROR") return false;
  if (type == "ADDED" || type == "MODIFIED") update_object(object);
  if (type == "DELETED") objects_.erase(object["metadata"]["name"].text());
  resource_version_ = object["metadata"]["resourceVersion"].text();
  return true;
}

GANGWAY_INLINE void kubernetes_informer::invalidate() {
  watch_.reset();
  resource_version_.clear();
}

GANGWAY_INLINE std::vector<pod> kubernetes_informer::merged() const {
  std::map<std::pair<std::string, std::string>, pod> by_identity;
  for (const auto& [name, copies] : objects_) {
    for (const pod& copy : copies) {
      pod& known = by_identity.try_emplace({copy.name, copy.uid}, copy).first->second;
      known.terminating = known.terminating || copy.terminating;
      for (const std::string& address : copy.addresses) {
        if (!std::ranges::count(known.addresses, address)) known.addresses.push_back(address);
      }
    }
  }
  std::vector<pod> live;
  for (auto& [identity, each] : by_identity) {
    // One slice may still list a pod when another has its successor of the same name. A name is listed only once.
    const bool is_repeat = !live.empty() && live.back().name == each.name;
    if (!each.terminating && !each.addresses.empty() && !is_repeat) live.push_back(std::move(each));
  }
  const auto sort_key = [](const pod& each) {
    return std::tuple{!each.index, each.index, std::string_view{each.name}};
  };
  std::ranges::sort(live, {}, sort_key);
  return live;
}

}  // namespace gangway::detail
