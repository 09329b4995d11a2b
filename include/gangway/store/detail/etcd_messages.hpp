#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <openssl/evp.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/json/reader.hpp>
#include <gangway/core/detail/random.hpp>
#include <gangway/core/secret.hpp>

// The JSON of etcd's gateway, where bytes are base64, numbers are strings, and what is zero or empty is left out.
namespace gangway::detail {

std::string to_base64(std::string_view bytes);

std::int64_t etcd_number(const json_value& message, std::string_view field);

bool etcd_flag(const json_value& message, std::string_view field);

inline std::int64_t etcd_revision(const json_value& reply) { return etcd_number(reply["header"], "revision"); }

struct etcd_entry {
  std::string key, value;
  std::int64_t written = 0;  ///< The revision of the latest write; to etcd, that of a missing key is 0.
};

std::vector<etcd_entry> etcd_entries(const json_value& range_reply);

/// The entry that a request for one key found, which is blank if there was none.
etcd_entry only_etcd_entry(const json_value& range_reply);

// These three give the fields of a request, without the braces.

inline std::string etcd_key(std::string_view key) { return fmt::format(R"("key":"{}")", to_base64(key)); }

/// The keys that start with `folder`, which ends in a slash.
std::string etcd_folder(std::string folder);

std::string etcd_put(std::string_view key, std::string_view value, std::int64_t lease = 0);

/// One step of a transaction: a `put`, `range` or `delete_range`.
std::string etcd_step(std::string_view kind, std::string_view fields);

/// The fields of a transaction that takes the steps `then` if `key` was last `written` at that revision.
std::string etcd_if_unchanged(std::string_view key, std::int64_t written, std::string_view then,
                              std::string_view otherwise = {});

/// For a key that no other client has.
inline std::string random_name() { return random_hex<8>(); }

/// Where the keys of one of our `kind` of things are. A slash would put one's keys among another's.
std::string etcd_folder_for(std::string_view kind, std::string_view name);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/store/detail/etcd_messages.ipp>
#endif
