#pragma once

#include <algorithm>
#include <memory>
#include <utility>

#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/group/detail/collectives/barrier.hpp>
#include <gangway/group/detail/collectives/blocks.hpp>
#include <gangway/group/detail/collectives/broadcast.hpp>
#include <gangway/group/detail/collectives/circulant.hpp>

namespace gangway::detail::collectives {

/// Null if the host refuses the memory.
template <class Source>
std::shared_ptr<region_memory> memory_or_none(const Source& size_or_ticket) {
  try {
    return std::make_shared<region_memory>(size_or_ticket);
  } catch (const error&) {
    return nullptr;
  }
}

/// Member 0's choice: the memory of an earlier generation if that is safe and large enough, and otherwise new memory.
inline std::shared_ptr<region_memory> choose_memory(const shared_region& region, std::shared_ptr<region_memory> last) {
  if (last && last->size() >= region.memory_size() && !last->is_held_before(region.kept()->generation)) return last;
  return memory_or_none(region.size_to_create());
}

/// Maps the shared region on all members, or else on none. Member 0 offers it, and the others open it through /proc,
/// unless they have it already.
inline task map_shared_region(collective_context ctx) {
  constexpr std::byte unmapped{0}, mapped{1}, held{2};
  shared_region& region = ctx.region();
  kept_region* const kept = region.kept();
  std::shared_ptr<region_memory> memory;
  if (kept != nullptr) {
    // If this call fails, a member may still open the memory later, so it is put back only at the end.
    memory = std::exchange(kept->memory, nullptr);
    if (memory && !memory->hold_in(kept->generation)) memory = nullptr;
    co_await barrier_by_dissemination(ctx);
  }
  if (ctx.me() == 0) memory = choose_memory(region, std::move(memory));
  shared_memory_ticket ticket = memory ? memory->ticket() : shared_memory_ticket{};
  const bytes message = ctx.scratch_copy(object_bytes(ticket));
  co_await broadcast_down_tree(ctx, message, 0);
  ticket = wire_reader{text_of(message)}.take<shared_memory_ticket>();
  if (!memory || !memory->is_opened_by(ticket)) memory = memory_or_none(ticket);

  const blocks<std::byte> outcomes{ctx.scratch(ctx.size()), 1, ctx.size()};
  outcomes.all[ctx.me()] = unmapped;
  if (memory && memory->size() >= region.memory_size()) {
    region.clear_own_slots(*memory);
    outcomes.all[ctx.me()] = kept != nullptr && memory->hold_in(kept->generation) ? held : mapped;
  }
  co_await allgather_blocks(ctx, outcomes);
  const std::byte worst = std::ranges::min(outcomes.all);
  if (worst == held) kept->memory = memory;
  if (worst == mapped) memory->close_file();
  region.set_memory(worst == unmapped ? nullptr : std::move(memory));
}

}  // namespace gangway::detail::collectives
