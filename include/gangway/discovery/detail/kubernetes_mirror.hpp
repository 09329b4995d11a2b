#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <gangway/core/detail/os/environment.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/discovery/detail/kubernetes_pods.hpp>
#include <gangway/discovery/kubernetes_options.hpp>
#include <gangway/net/detail/http/client.hpp>

namespace gangway::detail {

/// A copy of what the API server says about a job's pods. It lists once and then watches; whatever goes wrong with the
/// watch, it lists again. It has no thread: events wait in the socket until it is next asked.
class kubernetes_mirror {
 public:
  explicit kubernetes_mirror(const discovery::kubernetes_options& options)
      : options_{options}, http_{"the Kubernetes API", {.authority = options.account / "ca.crt"}} {}

  /// The pods that have an address and are not ending, by index and then by name.
  std::vector<pod> pods(deadline until, const std::stop_token& cancel) {
    follow(clock::now(), until, cancel);
    if (version_.empty()) list(until, cancel);
    if (!watch_) start_watch(until, cancel);
    return merged();
  }

  /// Returns when `pods` may have something new to say, or at the deadline.
  void await_news(deadline until) { follow(std::min(until, watch_overdue_), until, {}); }

 private:
  std::chrono::seconds watch_length() const { return std::chrono::ceil<std::chrono::seconds>(options_.watch_timeout); }

  static std::string server() {
    const auto host = variable("KUBERNETES_SERVICE_HOST");
    if (!host) fail(errc::bad_input, "KUBERNETES_SERVICE_HOST is not set, so this is not a Kubernetes pod");
    if (!is_host_name(*host)) fail(errc::bad_input, "KUBERNETES_SERVICE_HOST is {}, which is no host", excerpt(*host));
    const auto port = static_cast<std::uint16_t>(number_variable("KUBERNETES_SERVICE_PORT", 1, 65535));
    return "https://" + join_address(*host, port);
  }

  /// Read each time, since the kubelet replaces the token before it expires.
  std::string account_file(const char* name) const {
    const auto file = options_.account / name;
    std::string text{trim(without_byte_order_mark(read_file(file, 1 << 16), file.string()))};
    if (text.empty()) fail(errc::bad_input, "{} is empty", file.string());
    return text;
  }

  bool reads_slices() const { return !options_.service.empty(); }

  http_request request(const std::string& query) const {
    http_request made{.server = server(), .authorization = "Bearer " + account_file("token")};
    const std::string space = url_escaped(account_file("namespace"));
    made.target = reads_slices() ? fmt::format("/apis/discovery.k8s.io/v1/namespaces/{}/endpointslices", space)
                                 : fmt::format("/api/v1/namespaces/{}/pods", space);
    const auto selector = reads_slices() ? "kubernetes.io/service-name=" + options_.service : options_.selector;
    made.target += fmt::format("?labelSelector={}&{}", url_escaped(selector), query);
    return made;
  }

  void record(const json_value& object) {
    objects_[object["metadata"]["name"].text()] = reads_slices() ? pods_in_slice(object) : pods_in_pod(object);
  }

  void list(deadline until, const std::stop_token& cancel) {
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

  void start_watch(deadline until, const std::stop_token& cancel) {
    std::string from = std::exchange(version_, {});  // so that a failure leads to a list
    const auto query = fmt::format("watch=true&allowWatchBookmarks=true&resourceVersion={}&timeoutSeconds={}",
                                   url_escaped(from), watch_length().count());
    watch_ = http_.open(request(query), until, cancel);
    watch_overdue_ = watch_length() + std::chrono::seconds{5};
    version_ = std::move(from);
  }

  /// Applies the events that have come, waiting for the first until `first_by`.
  void follow(deadline first_by, deadline until, const std::stop_token& cancel) {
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

  /// False for an error, which is how a watch says that its version has expired.
  bool apply(const json_value& event) {
    const std::string type = event["type"].text();
    const json_value object = event["object"];
    if (type == "ERROR") return false;
    if (type == "ADDED" || type == "MODIFIED") record(object);
    if (type == "DELETED") objects_.erase(object["metadata"]["name"].text());
    version_ = object["metadata"]["resourceVersion"].text();
    return true;
  }

  void forget() {
    watch_.reset();
    version_.clear();
  }

  /// A pod is in one slice for each family of addresses, and in more while the slices are being rearranged.
  std::vector<pod> merged() const {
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

  discovery::kubernetes_options options_;
  http_client http_;
  std::map<std::string, std::vector<pod>> objects_;
  std::string version_;  ///< Of `objects_`; empty if they are not to be trusted.
  std::unique_ptr<http_response> watch_;
  deadline watch_overdue_ = clock::now();
};

}  // namespace gangway::detail
