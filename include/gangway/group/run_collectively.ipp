#pragma once

#include <tuple>

#include <gangway/core/detail/serialize/message_format.hpp>
#include <gangway/group/run_collectively.hpp>

namespace gangway::detail {

/// Runs the work, and converts whatever it throws to an `error`.
inline std::optional<error> error_thrown_by(void (*run)(void*), void* work) {
  try {
    run(work);
    return std::nullopt;
  } catch (const error& failure) {
    return failure;
  } catch (const std::bad_alloc&) {
    return error{errc::system, "out of memory"};
  } catch (const std::exception& failure) {
    return error{errc::bad_input, failure.what()};
  } catch (...) {
    return error{errc::bad_input, "the work threw an exception of unknown type"};
  }
}

GANGWAY_INLINE void run_and_share_failure(process_group& group, void (*run)(void*), void* work) {
  const std::optional<error> failure = error_thrown_by(run, work);
  std::array first{failure ? group.rank() : group.size()};
  group.allreduce(first, min);
  if (first[0] == group.size()) return;

  using report = std::tuple<errc, std::string>;
  const std::string ours = first[0] == group.rank() ? serialize(report{failure->code(), failure->what()}) : "";
  ragged<char> gathered;
  group.allgather_uneven(ours, gathered);
  const auto [code, message] = deserialize<report>({gathered.values.data(), gathered.values.size()});
  throw error{code, message, first[0]};
}

}  // namespace gangway::detail
