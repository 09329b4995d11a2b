#pragma once

#include <gangway/cluster/detail/rendezvous_file.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/text.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::optional<notice> notice::parse(std::string_view text) {
  const auto words = words_of(text);
  const auto port = words.size() < 2 ? std::nullopt : parse_integer<std::uint16_t>(words[1]);
  if (!port || !std::all_of(words.begin() + 2, words.end(), parse_ip_address)) return std::nullopt;
  return notice{std::string{words[0]}, *port, {words.begin() + 2, words.end()}};
}

GANGWAY_INLINE notice_board::notice_board(const launcher_env& place, const std::string& host, deadline until)
    : name_{std::string{prefix} + short_digest(place.launch)}, until_{until} {
  if (place.way == meeting_by::agent_store) {
    agent_store_.emplace(store::no_secret, host, place.port, until);
  } else {
    folder_ = std::filesystem::absolute(secret::file_from_environment()).parent_path();
  }
}

GANGWAY_INLINE notice_board::~notice_board() {
  try {
    if (posted_) agent_store_ ? agent_store_->erase(name_) : std::filesystem::remove(folder_ / name_);
  } catch (const std::exception&) {  // Ignored: a stale notice misleads nobody.
  }
}

GANGWAY_INLINE void notice_board::post(const notice& where) {
  if (agent_store_) {
    agent_store_->set(name_, where.text());
  } else {
    remove_abandoned_files();
    write_file(folder_ / name_, where.text());
  }
  posted_ = true;
}

GANGWAY_INLINE std::optional<notice> notice_board::read() {
  if (agent_store_) return notice::parse(agent_store_->get(name_, duration::zero()).value_or(""));
  // NFS remembers for up to a minute that a file was missing, unless its folder is opened again.
  const descriptor refreshed{::open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  try {
    return notice::parse(read_file(folder_ / name_, 1 << 16, until_));
  } catch (const error&) {
    return std::nullopt;
  }
}

GANGWAY_INLINE void notice_board::remove_abandoned_files() const {
  const auto long_ago = std::filesystem::file_time_type::clock::now() - std::chrono::days{1};
  std::error_code ignored;
  for (const auto& file : std::filesystem::directory_iterator{folder_, ignored}) {
    if (file.path().filename().string().starts_with(prefix) && file.last_write_time(ignored) < long_ago && !ignored) {
      std::filesystem::remove(file, ignored);
    }
  }
}

}  // namespace gangway::detail
