#pragma once

#include <utility>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/store/detail/etcd_messages.hpp>

namespace gangway::detail {

inline std::string etcd_bytes(const json_value& message, std::string_view field) {
  const auto found = message.find(field);
  if (!found) return {};
  auto bytes = from_base64(found->text());
  if (!bytes) found->reject("should be base64");
  return *std::move(bytes);
}

GANGWAY_INLINE std::int64_t etcd_number(const json_value& message, std::string_view field) {
  const auto found = message.find(field);
  if (!found) return 0;
  const auto number = parse_integer<std::int64_t>(found->text());
  if (!number) found->reject("should hold a whole number");
  return *number;
}

GANGWAY_INLINE bool etcd_flag(const json_value& message, std::string_view field) {
  const auto found = message.find(field);
  return found && found->boolean();
}

GANGWAY_INLINE std::vector<etcd_entry> etcd_entries(const json_value& range_reply) {
  std::vector<etcd_entry> entries;
  if (const auto found = range_reply.find("kvs")) {
    for (const json_value& each : found->items()) {
      entries.push_back({etcd_bytes(each, "key"), etcd_bytes(each, "value"), etcd_number(each, "mod_revision"),
                         etcd_number(each, "lease")});
    }
  }
  return entries;
}

GANGWAY_INLINE etcd_entry only_etcd_entry(const json_value& range_reply) {
  auto entries = etcd_entries(range_reply);
  return entries.empty() ? etcd_entry{} : std::move(entries.front());
}

GANGWAY_INLINE std::string etcd_prefix_range(std::string prefix) {
  const std::string first = etcd_key(prefix);
  ++prefix.back();
  return fmt::format(R"({},"range_end":"{}")", first, to_base64(prefix));
}

GANGWAY_INLINE std::string etcd_put(std::string_view key, std::string_view value, std::int64_t lease) {
  return fmt::format(R"({},"value":"{}","lease":"{}")", etcd_key(key), to_base64(value), lease);
}

GANGWAY_INLINE std::string etcd_op(std::string_view kind, std::string_view fields) {
  return fmt::format(R"({{"request_{}":{{{}}}}})", kind, fields);
}

GANGWAY_INLINE std::string etcd_if_unchanged(std::string_view key, std::int64_t mod_revision, std::string_view then,
                                             std::string_view otherwise) {
  return fmt::format(
      R"("compare":[{{{},"target":"MOD","result":"EQUAL","mod_revision":"{}"}}],"success":[{}],"failure":[{}])",
      etcd_key(key), mod_revision, then, otherwise);
}

GANGWAY_INLINE std::string etcd_prefix_for(std::string_view kind, std::string_view name) {
  if (name.empty() || name.size() > 255 || name.find('/') != std::string_view::npos) {
    fail(errc::invalid_argument, "an etcd {} name should have 1 to 255 bytes and no slash, but is {}", kind,
         excerpt(name));
  }
  return fmt::format("gangway/v1/{}s/{}/", kind, name);
}

}  // namespace gangway::detail
