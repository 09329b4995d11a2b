#pragma once

#include <gangway/discovery/detail/kubernetes_mirror.hpp>

namespace gangway::detail {

GANGWAY_INLINE kubernetes_mirror::kubernetes_mirror(const discovery::kubernetes_options& options)
    : options_{options}, http_{"the Kubernetes API", {.authority = options.account / "ca.crt"}} {}

GANGWAY_INLINE std::vector<pod> kubernetes_mirror::pods(deadline until, const std::stop_token& cancel) {
  follow(clock::now(), until, cancel);
  if (version_.empty()) list(until, cancel);
  if (!watch_) start_watch(until, cancel);
  return merged();
}

GANGWAY_INLINE std::string kubernetes_mirror::server() {
  const auto host = variable("KUBERNETES_SERVICE_HOST");
  if (!host) fail(errc::bad_input, "KUBERNETES_SERVICE_HOST is not set, so this is not a Kubernetes pod");
  if (!is_host_name(*host)) fail(errc::bad_input, "KUBERNETES_SERVICE_HOST is {}, which is no host", excerpt(*host));
  const auto port = static_cast<std::uint16_t>(number_variable("KUBERNETES_SERVICE_PORT", 1, 65535));
  return "https://" + join_address(*host, port);
}

GANGWAY_INLINE std::string kubernetes_mirror::account_file(const char* name) const {
  const auto file = options_.account / name;
  std::string text{trim(without_byte_order_mark(read_file(file, 1 << 16), file.string()))};
  if (text.empty()) fail(errc::bad_input, "{} is empty", file.string());
  return text;
}

GANGWAY_INLINE http_request kubernetes_mirror::request(const std::string& query) const {
  http_request made{.server = server(), .authorization = "Bearer " + account_file("token")};
  const std::string space = url_escaped(account_file("namespace"));
  made.target = reads_slices() ? fmt::format("/apis/discovery.k8s.io/v1/namespaces/{}/endpointslices", space)
                               : fmt::format("/api/v1/namespaces/{}/pods", space);
  const auto selector = reads_slices() ? "kubernetes.io/service-name=" + options_.service : options_.selector;
  made.target += fmt::format("?labelSelector={}&{}", url_escaped(selector), query);
  return made;
}

GANGWAY_INLINE void kubernetes_mirror::record(const json_value& object) {
  objects_[object["metadata"]["name"].text()] = reads_slices() ? pods_in_slice(object) : pods_in_pod(object);
}

GANGWAY_INLINE void kubernetes_mirror::list(deadline until, const std::stop_token& cancel) {
  for (std::string next; version_.empty();) {
    if (next.empty()) objects_.clear();
    try {
      const auto query = fmt::format("limit={}&continue={}", options_.page_size, url_escaped(next));
      const json_value page = http_.fetch(request(query), until, cancel);
      for (const json_value& object : items_at(page, {"items"})) record(object);
      next = text_at(page, {"metadata", "continue"});
      if (next.empty()) version_ = page["metadata"]["resourceVersion"].text();
    } catch (const error& failure) {
      if (failure.code() != errc::out_of_range || next.empty()) throw;
      next.clear();  // The token has expired, and later pages would not fit the earlier ones.
    }
  }
}

GANGWAY_INLINE void kubernetes_mirror::start_watch(deadline until, const std::stop_token& cancel) {
  std::string from = std::exchange(version_, {});  // so that a failure leads to a list
  const auto query = fmt::format("watch=true&allowWatchBookmarks=true&resourceVersion={}&timeoutSeconds={}",
                                 url_escaped(from), watch_length().count());
  watch_ = http_.open(request(query), until, cancel);
  watch_overdue_ = watch_length() + std::chrono::seconds{5};
  version_ = std::move(from);
}

GANGWAY_INLINE void kubernetes_mirror::follow(deadline first_by, deadline until, const std::stop_token& cancel) {
  if (!watch_) return;
  try {
    if (watch_overdue_.passed()) return forget();
    while (const auto line = watch_->next_line(std::exchange(first_by, clock::now()), cancel)) {
      if (!apply(json_value::parse(*line, "an event from Kubernetes"))) return forget();
      if (until.passed()) return;
    }
    if (watch_->ended()) watch_.reset();
  } catch (const error&) {
    forget();  // Listing cures it, or tells the cause.
  }
}

GANGWAY_INLINE bool kubernetes_mirror::apply(const json_value& event) {
  const std::string type = event["type"].text();
  const json_value object = event["object"];
  if (type == "ERROR") return false;
  if (type == "ADDED" || type == "MODIFIED") record(object);
  if (type == "DELETED") objects_.erase(object["metadata"]["name"].text());
  version_ = object["metadata"]["resourceVersion"].text();
  return true;
}

GANGWAY_INLINE void kubernetes_mirror::forget() {
  watch_.reset();
  version_.clear();
}

GANGWAY_INLINE std::vector<pod> kubernetes_mirror::merged() const {
  std::map<std::string, pod> by_name;
  for (const auto& [name, mentions] : objects_) {
    for (const pod& mention : mentions) {
      pod& known = by_name.try_emplace(mention.name, mention).first->second;
      known.ending = known.ending || mention.ending;
      for (const std::string& address : mention.addresses) {
        if (!std::ranges::count(known.addresses, address)) known.addresses.push_back(address);
      }
    }
  }
  std::vector<pod> live;
  for (auto& [name, each] : by_name) {
    if (!each.ending && !each.addresses.empty()) live.push_back(std::move(each));
  }
  const auto place = [](const pod& each) { return std::tuple{!each.index, each.index, std::string_view{each.name}}; };
  std::ranges::sort(live, {}, place);
  return live;
}

}  // namespace gangway::detail
