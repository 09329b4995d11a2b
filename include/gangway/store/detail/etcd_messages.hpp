#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/base64.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/json/reader.hpp>
#include <gangway/core/detail/random.hpp>

// Builds and parses the JSON of etcd's gateway: bytes are base64, numbers are strings, and default values are omitted.
namespace gangway::detail {

std::int64_t etcd_number(const json_value& message, std::string_view field);

bool etcd_flag(const json_value& message, std::string_view field);

inline std::int64_t etcd_revision(const json_value& reply) { return etcd_number(reply["header"], "revision"); }

struct etcd_entry {
  std::string key, value;
  std::int64_t mod_revision = 0;  ///< The revision of the latest write, or 0 if the key is missing.
  std::int64_t lease = 0;
};

std::vector<etcd_entry> etcd_entries(const json_value& range_reply);

/// The result of a range request for one key; a default entry if the key is missing.
etcd_entry only_etcd_entry(const json_value& range_reply);

// These three return the fields of a request, without the braces.

inline std::string etcd_key(std::string_view key) { return fmt::format(R"("key":"{}")", to_base64(key)); }

/// The keys that start with `prefix`, which ends in a slash.
std::string etcd_prefix_range(std::string prefix);

std::string etcd_put(std::string_view key, std::string_view value, std::int64_t lease = 0);

/// One operation of a transaction: a `put`, `range` or `delete_range`.
std::string etcd_op(std::string_view kind, std::string_view fields);

/// The fields of a transaction that runs `then` if `key` still has that `mod_revision`, and else `otherwise`.
std::string etcd_if_unchanged(std::string_view key, std::int64_t mod_revision, std::string_view then,
                              std::string_view otherwise = {});

/// A random suffix that makes a key unique to this client.
inline std::string etcd_unique_id() { return random_hex<8>(); }

/// The key prefix of a job or store, as `kind` says. A slash in `name` is refused, since it would nest one in another.
std::string etcd_prefix_for(std::string_view kind, std::string_view name);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/store/detail/etcd_messages.ipp>
#endif
