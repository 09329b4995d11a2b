#pragma once

#include <algorithm>

#include <fcntl.h>
#include <fmt/ranges.h>

#include <gangway/cluster/detail/store_locator.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/core/detail/random.hpp>
#include <gangway/core/detail/sha256.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/net/detail/address.hpp>
#include <gangway/net/detail/interfaces.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::string short_digest(std::string_view text) { return to_hex(sha256({text})).substr(0, 16); }

GANGWAY_INLINE std::string store_location::to_string() const {
  return fmt::format("{} {} {}\n", machine, port, fmt::join(addresses, " "));
}

GANGWAY_INLINE std::optional<store_location> store_location::parse(std::string_view text) {
  const auto words = words_of(text);
  const auto port = words.size() < 2 ? std::nullopt : parse_integer<std::uint16_t>(words[1]);
  if (!port || !std::all_of(words.begin() + 2, words.end(), parse_ip_address)) return std::nullopt;
  return store_location{std::string{words[0]}, *port, {words.begin() + 2, words.end()}};
}

GANGWAY_INLINE store_locator::store_locator(const launcher_env& env, const std::string& host, deadline until)
    : name_{std::string{prefix} + short_digest(env.launch_id)}, until_{until} {
  if (env.method == rendezvous_method::torchrun_store) {
    torchrun_store_.emplace(store::no_secret, host, env.port, until);
  } else {
    folder_ = std::filesystem::absolute(secret::file_from_environment()).parent_path();
  }
}

GANGWAY_INLINE store_locator::~store_locator() {
  try {
    if (has_published_) torchrun_store_ ? torchrun_store_->erase(name_) : std::filesystem::remove(folder_ / name_);
  } catch (const std::exception&) {  // Ignored: a stale location is harmless.
  }
}

GANGWAY_INLINE void store_locator::publish(const store_location& location) {
  if (torchrun_store_) {
    torchrun_store_->set(name_, location.to_string());
  } else {
    remove_abandoned_files();
    write_file(folder_ / name_, location.to_string());
  }
  has_published_ = true;
}

GANGWAY_INLINE std::optional<store_location> store_locator::look_up() {
  if (torchrun_store_) return store_location::parse(torchrun_store_->get(name_, duration::zero()).value_or(""));
  // NFS caches a missing file for up to a minute. Opening the folder refreshes that cache.
  const descriptor refreshed{::open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  try {
    return store_location::parse(read_file(folder_ / name_, 1 << 16, until_));
  } catch (const error&) {
    return std::nullopt;
  }
}

GANGWAY_INLINE void store_locator::remove_abandoned_files() const {
  const auto cutoff = std::filesystem::file_time_type::clock::now() - std::chrono::days{1};
  std::error_code ignored;
  for (const auto& file : std::filesystem::directory_iterator{folder_, ignored}) {
    if (file.path().filename().string().starts_with(prefix) && file.last_write_time(ignored) < cutoff && !ignored) {
      std::filesystem::remove(file, ignored);
    }
  }
}

}  // namespace gangway::detail
