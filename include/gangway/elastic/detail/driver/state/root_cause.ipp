#pragma once

#include <algorithm>
#include <chrono>
#include <csignal>
#include <map>
#include <string_view>

#include <gangway/core/detail/counted.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/elastic/detail/driver/state/driver_state.hpp>
#include <gangway/elastic/detail/driver/state/root_cause.hpp>

namespace gangway::detail::control {

/// Whether it printed an exception shortly before it ended. An earlier one was probably handled.
inline bool ends_in_exception(const worker_record& worker) {
  constexpr duration longest_exit = std::chrono::seconds{30};
  const bool was_killed = worker.status && worker.status->signal != 0 && worker.status->signal != SIGABRT;
  if (worker.output.exception().empty()) return false;
  if (was_killed || !worker.status) return worker.output.exception() == worker.output.last_line();
  return worker.departed_at - worker.output.exception_at() < longest_exit;
}

/// The one line that says most about how it ended.
inline std::string key_line(const worker_record& worker) {
  if (worker.recorded_error.empty())
    return ends_in_exception(worker) ? worker.output.exception() : worker.output.last_line();
  output_tail recorded;
  recorded.add({}, true, worker.recorded_error);
  return recorded.exception().empty() ? recorded.last_line() : recorded.exception();
}

GANGWAY_INLINE std::string last_words(const worker_record& worker) {
  constexpr std::size_t most_lines = 16;
  const bool is_recorded = !worker.recorded_error.empty();
  std::vector<std::string> lines =
      is_recorded ? last_visible_lines(worker.recorded_error, most_lines) : worker.output.last_lines(most_lines);
  if (lines.empty()) return "";
  std::string text = is_recorded ? "\n  its traceback:" : "\n  its last lines:";
  if (const std::string key = key_line(worker); std::ranges::count(lines, key) == 0)
    text += "\n    " + key + "\n    ...";
  for (const std::string& line : lines) text += "\n    " + line;
  return text;
}

GANGWAY_INLINE bool blames_peer(const worker_record& worker) {
  const bool has_own_error = !worker.recorded_error.empty() ||
                             (worker.status && (worker.status->signal == 0 || worker.status->signal == SIGABRT));
  if (!has_own_error && !ends_in_exception(worker)) return false;
  const std::string text = lower_case(key_line(worker));
  for (const char* phrase :
       {"closed by peer", "reset by peer", "broken pipe", "connection refused", "timed out waiting",
        "operation timeout", "remote process exit", "distnetworkerror", "diststoreerror"}) {
    if (text.find(phrase) != std::string::npos) return true;
  }
  return false;
}

GANGWAY_INLINE void root_cause_search::add(const worker_record& worker,
                                           std::optional<clock::time_point> host_last_heard) {
  if (!worker.failed_or_lost() && (worker.ending != fate::dismissed || worker.pid == 0)) return;
  // What a rank says after it was told to stop is no cause.
  const auto is_in_time = [&](clock::time_point at) { return worker.failed_or_lost() || at < worker.departed_at; };
  const bool has_recorded = !worker.recorded_error.empty() && is_in_time(worker.error_recorded_at);
  const bool has_printed = ends_in_exception(worker) && is_in_time(worker.output.exception_at());
  const bool is_lost_with_host = host_last_heard && !worker.status;

  suspect found{.kind = evidence::failed, .at = is_lost_with_host ? *host_last_heard : worker.departed_at};
  if (has_printed) found.at = std::min(found.at, worker.output.exception_at());
  if (has_recorded) found.at = std::min(found.at, worker.error_recorded_at);
  std::string what = describe_departure(worker);
  if (worker.ending == fate::dismissed && is_lost_with_host) {
    what = worker.name() + " was lost with its host";
  } else if (worker.ending == fate::dismissed && (has_recorded || has_printed)) {
    what = worker.name() + " raised an exception, and was stopped before it had exited";
    if (!has_recorded) found.kind = evidence::printed_exception;
  } else if (worker.ending == fate::dismissed) {
    what = worker.name() + " was still running";
    found = {.kind = evidence::none, .at = worker.output.last_at().value_or(worker.scheduled_at)};
  }
  if (found.kind != evidence::none && blames_peer(worker)) found.kind = evidence::blames_peer;

  constexpr std::string_view alias = "on localhost)";
  if (const auto at = what.find(alias); at != std::string::npos && !machine_.empty())
    what.replace(at, alias.size(), "on " + machine_ + ')');
  const bool is_program_error = worker.ending == fate::failed || has_recorded || has_printed;
  found.report = {{errc::job_failed, what, worker.rank},
                  worker.scheduled_at,
                  is_program_error,
                  key_line(worker),
                  last_words(worker)};
  suspects_.push_back(std::move(found));
}

GANGWAY_INLINE std::optional<failure_report> root_cause_search::take() {
  constexpr std::size_t most_others = 3;
  const std::vector<suspect> all = std::exchange(suspects_, {});
  std::multimap<std::pair<evidence, clock::time_point>, const suspect*> ranked;
  for (const suspect& each : all) ranked.emplace(std::pair{each.kind, each.at}, &each);
  if (ranked.empty() || ranked.begin()->second->kind == evidence::none) return std::nullopt;
  const suspect& first = *ranked.extract(ranked.begin()).mapped();
  failure_report report = first.report;

  // If every rank that failed was waiting for a peer, the cause is likely among those that did not fail.
  const bool suspects_hang =
      first.kind == evidence::blames_peer && !ranked.empty() && ranked.rbegin()->second->kind == evidence::none;
  std::size_t others = 0;
  for (const auto& [order, each] : ranked) {
    if ((each->kind == evidence::none) != suspects_hang || ++others > most_others) continue;
    report.details += fmt::format(
        "\n  {}: {}", suspects_hang ? "it may have been waiting for a rank that hung" : "then", each->report.summary());
  }
  if (others > most_others)
    report.details += fmt::format("\n  and {}", counted(static_cast<std::int64_t>(others - most_others), "other rank"));
  return report;
}

}  // namespace gangway::detail::control
