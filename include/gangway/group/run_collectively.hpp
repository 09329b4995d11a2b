#pragma once

#include <array>
#include <exception>
#include <new>
#include <optional>
#include <string>

#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/core/error.hpp>
#include <gangway/group/process_group.hpp>

namespace gangway {
namespace detail {

template <class Work>
std::optional<error> failure_of(Work& work) {
  try {
    work();
    return std::nullopt;
  } catch (const error& failure) {
    return failure;
  } catch (const std::bad_alloc&) {
    return error{errc::system, "out of memory"};
  } catch (const std::exception& failure) {
    return error{errc::bad_input, failure.what()};
  } catch (...) {
    return error{errc::bad_input, "an exception of unknown type"};
  }
}

inline void throw_first_failure(process_group& group, const std::optional<error>& failure) {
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

}  // namespace detail

/// Collective. Runs `work`, which must not use the group, on each member. If it throws anywhere, all throw the error of
/// the lowest such rank, so that nobody waits for a member that has given up. The group stays usable.
template <class Work>
void run_collectively(process_group& group, Work work) {
  detail::throw_first_failure(group, detail::failure_of(work));
}

}  // namespace gangway
