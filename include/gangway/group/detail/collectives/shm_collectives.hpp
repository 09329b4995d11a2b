#pragma once

#include <algorithm>

#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/group/detail/collectives/arguments.hpp>
#include <gangway/group/detail/collectives/broadcast.hpp>
#include <gangway/group/detail/collectives/circulant.hpp>

/// How a collective comes to work in a group's commons, instead of sending messages.
namespace gangway::detail::collectives {

/// The memory that `open` creates or maps, or none if the host refuses it.
template <class Open>
shared_memory memory_or_none(Open open) {
  try {
    return open();
  } catch (const error&) {
    return {};
  }
}

/// Maps the shared region on all members, or else on none. Member 0 creates it, and the others open it through /proc.
inline task map_commons(team crew) {
  commons& place = crew.place();
  shared_memory memory;
  if (crew.me() == 0)
    memory = memory_or_none([&] { return shared_memory{"gangway-collectives", place.memory_size()}; });
  shared_memory_ticket ticket = memory.file() ? memory.ticket() : shared_memory_ticket{};
  const bytes message = crew.scratch_copy(object_bytes(ticket));
  co_await broadcast_down_tree(crew, message, 0);
  ticket = wire_reader{text_of(message)}.take<shared_memory_ticket>();
  if (crew.me() != 0) memory = memory_or_none([&] { return shared_memory{ticket}; });

  const blocks<std::byte> mapped{crew.scratch(crew.size()), 1, crew.size()};
  mapped.all[crew.me()] = std::byte{memory.size() == place.memory_size()};
  co_await spread_blocks(crew, mapped);
  place.move_into(std::ranges::count(mapped.all, std::byte{0}) == 0 ? std::move(memory) : shared_memory{});
}

inline task in_commons_later(team crew, arguments given, algorithm in_memory, algorithm by_messages) {
  co_await crew.settled();
  if (!crew.place().was_tried()) co_await map_commons(crew);
  if (!crew.place().is_mapped()) crew.leave_commons();
  task rest = (crew.place().is_mapped() ? in_memory : by_messages)(crew, given);
  co_await crew.settled();
  if (rest.handle()) co_await rest;
}

/// Runs `in_memory` in this call's turn, which it must end. Where the host refuses the memory, runs its plain twin.
inline task in_commons(const team& crew, const arguments& given, algorithm in_memory, algorithm by_messages) {
  return crew.enter_commons() ? in_memory(crew, given) : in_commons_later(crew, given, in_memory, by_messages);
}

template <class Read>
task read_notes_later(team crew, Read read) {
  read(crew);
  crew.leave_commons();
  co_return;
}

/// A call of one meeting. If the others come at once, it is over without the cost of a coroutine.
template <class Read>
task swap_notes(const team& crew, const_bytes note, Read read) {
  crew.show_note(note);
  if (!crew.settled().await_ready()) return read_notes_later(crew, read);
  read(crew);
  crew.leave_commons();
  return {};
}

}  // namespace gangway::detail::collectives
