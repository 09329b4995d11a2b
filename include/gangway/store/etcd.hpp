#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/store/detail/etcd_client.hpp>
#include <gangway/store/detail/table.hpp>
#include <gangway/store/store.hpp>

namespace gangway::store {

/// A store in an etcd cluster. It needs the target `gangway::curl`.
class etcd {
 public:
  /// Under etcd's default limit on a request, of 1.5 MiB.
  static constexpr std::size_t longest_value = 1'500'000;

  /// Handles that give the same `name` share one store, whose keys stay in etcd until they are erased.
  etcd(const etcd_cluster& cluster, std::string_view name);

  void set(std::string_view key, std::string_view value);

  std::optional<std::string> get(std::string_view key, deadline until);

  std::int64_t add(std::string_view key, std::int64_t amount);

  std::string claim(std::string_view key, std::string_view value);

  bool erase(std::string_view key);

 private:
  using contents = std::optional<std::string>;

  static contents value_of(detail::etcd_entry entry);

  std::string path_of(std::string_view key, std::string_view value = {}) const;

  detail::json_value call(std::string_view method, std::string_view fields);

  /// Replaces a key's contents by `change` of them, exactly once, and gives what they were. A member may apply the
  /// transaction and die before it answers, so the transaction leaves a receipt, which its repetition finds.
  template <class Change>
  contents update(const std::string& path, Change change) {
    using detail::etcd_key, detail::etcd_put, detail::etcd_step, detail::only_etcd_entry;
    const deadline until{outage_timeout_};
    const std::string serial = std::to_string(++updates_);
    const std::string look = etcd_step("range", etcd_key(path)) + ',' + etcd_step("range", etcd_key(receipt_));
    for (detail::etcd_entry seen = only_etcd_entry(call("kv/range", etcd_key(path)));;) {
      contents before = value_of(seen);
      const contents after = change(before);
      if (after == before) return before;
      const std::string write =
          (after ? etcd_step("put", etcd_put(path, *after)) : etcd_step("delete_range", etcd_key(path))) + ',' +
          etcd_step("put", etcd_put(receipt_, serial, receipt_lease()));
      const auto reply = call("kv/txn", detail::etcd_if_unchanged(path, seen.written, write, look));
      if (detail::etcd_flag(reply, "succeeded")) return before;
      const auto answers = reply["responses"].items();
      if (only_etcd_entry(answers.at(1)["response_range"]).value == serial) return before;
      if (until.passed()) detail::fail(errc::timed_out, "others keep changing {} in etcd", detail::excerpt(path));
      seen = only_etcd_entry(answers.at(0)["response_range"]);
    }
  }

  /// A lease that will outlast a call, and then take the receipt away.
  std::int64_t receipt_lease();

  static constexpr std::chrono::hours longest_receipt{24};

  detail::etcd_client client_;
  duration outage_timeout_;
  std::string folder_;
  std::string receipt_ = folder_ + "receipts/" + detail::random_name();
  std::uint64_t updates_ = 0;
  std::int64_t lease_ = 0;
  deadline lease_good_until_ = clock::now();
};

}  // namespace gangway::store

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/store/etcd.ipp>
#endif
