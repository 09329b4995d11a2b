// Moves a serialized commit between members.
#pragma once

#include <array>
#include <cstdint>

#include <gangway/elastic/detail/state/saved_state.hpp>
#include <gangway/group/process_group.hpp>

namespace gangway::detail {

/// All of a `saved_state` but its bytes, which follow it.
using commit_header = std::array<std::uint64_t, 6>;

inline commit_header header_of(const saved_state& commit) {
  return {
      commit.bytes.size(), commit.hash, commit.hook_types, commit.version, static_cast<std::uint64_t>(commit.format),
      commit.has_unordered};
}

inline void prepare_for(const commit_header& header, saved_state& commit) {
  const auto [size, hash, hook_types, version, format, has_unordered] = header;
  commit.bytes.resize(size);
  commit.hash = hash;
  commit.hook_types = hook_types;
  commit.version = static_cast<std::uint32_t>(version);
  commit.format = static_cast<value_format>(format);
  commit.has_unordered = has_unordered != 0;
}

inline void send_commit(process_group& group, int to, const saved_state& commit) {
  group.send(to, header_of(commit), library_tag(0));
  group.send(to, commit.bytes, library_tag(0));
}

inline void receive_commit(process_group& group, int from, saved_state& commit) {
  commit_header header{};
  group.receive(from, header, library_tag(0));
  prepare_for(header, commit);
  group.receive(from, commit.bytes, library_tag(0));
}

inline void broadcast_commit(process_group& group, int root, saved_state& commit) {
  commit_header header = header_of(commit);
  group.broadcast(header, root);
  prepare_for(header, commit);
  group.broadcast(commit.bytes, root);
}

}  // namespace gangway::detail
