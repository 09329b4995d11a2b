#pragma once

#include <gangway/core/detail/serialize/wire.hpp>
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

  wire_writer report;
  if (first[0] == group.rank()) report.put(failure->code()).put(failure->what());
  ragged<char> reports;
  group.allgather_uneven(report.bytes(), reports);
  wire_reader reader{{reports.values.data(), reports.values.size()}};
  const auto code = reader.take<errc>();
  throw error{code, std::string{reader.take_text()}, first[0]};
}

}  // namespace gangway::detail
