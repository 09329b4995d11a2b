#pragma once

#include <gangway/core/detail/counted.hpp>
#include <gangway/elastic/summary.hpp>

namespace gangway::detail {

/// Formats a duration, such as "0.042 s", "12.5 s" or "3 h 07 min".
inline std::string readable_duration(duration length) {
  const double seconds = in_seconds(length);
  const auto minutes = static_cast<std::int64_t>(seconds / 60);
  if (minutes >= 60) return fmt::format("{} h {:02} min", minutes / 60, minutes % 60);
  return fmt::format("{:.{}f} s", seconds, seconds < 10 ? 3 : 1);
}

inline std::string summary_line(const generation_result& each, bool names_role) {
  std::string line = fmt::format("generation {}{}: {} for {}", each.number, names_role ? " of " + each.role : "",
                                 counted(each.size, "worker"), readable_duration(each.worked));
  if (each.first_commit > 0) line += fmt::format(" from commit {}", each.first_commit);
  if (each.time_lost == duration{}) return line;
  return line + fmt::format(", then {} lost: {}", readable_duration(each.time_lost),
                            each.cause.empty() ? "the members changed at a commit" : each.cause);
}

/// Formats the last 10 entries, one line each. `unlisted` counts earlier entries that are not in `lines`.
inline std::string last_lines(std::vector<std::string> lines, std::int64_t unlisted, std::string_view noun) {
  const std::size_t shown = std::min<std::size_t>(lines.size(), 10);
  unlisted += static_cast<std::int64_t>(lines.size() - shown);
  std::string text = unlisted > 0 ? fmt::format("  ({} not shown)\n", counted(unlisted, noun)) : "";
  for (std::string& line : std::span{lines}.last(shown)) {
    std::ranges::replace(line, '\n', ' ');
    text.append("  ").append(line).append("\n");
  }
  return text;
}

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE std::string summary(const job_result& result) {
  if (!result.was_driver) return "";
  const auto has_other_role = [&](const generation_result& each) { return each.role != result.generations[0].role; };
  const bool names_roles = std::ranges::any_of(result.generations, has_other_role);
  std::vector<std::string> generations, losses;
  for (const generation_result& each : result.generations) {
    generations.push_back(detail::summary_line(each, names_roles));
  }
  for (const worker_result& each : result.workers) {
    if (each.ending == fate::lost) losses.push_back("lost: " + each.cause);
    if (each.ending == fate::failed) losses.push_back("failed: " + each.cause);
  }
  const double share = detail::in_seconds(result.time_lost) / std::max(detail::in_seconds(result.elapsed), 1e-9);
  const std::string headline =
      fmt::format("the job {} after {}: {}, {}{} lost or failed, {} ({:.1f}%) lost to regrouping\n",
                  result.failure ? "failed" : "finished", detail::readable_duration(result.elapsed),
                  detail::counted(std::ssize(generations) + result.earlier_generations, "generation"),
                  result.earlier_workers > 0 ? "at least " : "", detail::counted(std::ssize(losses), "worker"),
                  detail::readable_duration(result.time_lost), 100 * share);
  return headline + detail::last_lines(generations, result.earlier_generations, "earlier generation") +
         detail::last_lines(losses, 0, "earlier worker");
}

}  // namespace gangway
