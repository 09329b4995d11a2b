#pragma once

#include <gangway/core/detail/json/writer.hpp>
#include <gangway/elastic/detail/trace/job_trace.hpp>
#include <gangway/group/detail/api/call_signature.hpp>
#include <gangway/group/detail/progress/trace_buffer.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE job_trace::job_trace(const std::filesystem::path& path, std::uint64_t max_bytes)
    : file_{path}, max_bytes_{max_bytes}, events_{file_.add_row("events", {})} {
  file_.name_group(events_, "driver");
}

GANGWAY_INLINE void job_trace::add(const event& what, duration time, bool is_from_worker) {
  mark_if_full(time);
  if (is_from_worker && is_full()) return file_.flush();
  json_object details;
  for (const auto& field : what.fields) {
    std::visit([&](const auto& held) { details.add(field.first, held); }, field.second);
  }
  file_.add_mark(events_, what.name, time, details);
  file_.flush();
}

GANGWAY_INLINE void job_trace::add(const generation_result& ended) {
  auto& row = roles_[ended.role];
  if (row.number == 0) row = file_.add_row("generations of " + ended.role, events_);
  const duration stopped = ended.began + ended.worked;
  file_.add_coarse_slice(row, fmt::format("generation {}", ended.number), ended.began, stopped,
                         json_object{}.add("size", ended.size).add("commit", ended.first_commit));
  if (ended.time_lost > duration{}) {
    file_.add_coarse_slice(row, "time lost", stopped, stopped + ended.time_lost,
                           json_object{}.add("cause", ended.cause));
  }
  file_.flush();
}

GANGWAY_INLINE void job_trace::add(std::uint64_t sender, const trace_report& report) {
  worker_rows& worker = workers_[sender];
  if (worker.stages.number == 0) worker.stages = file_.add_row("stages", {});
  if (std::exchange(worker.name, report.worker) != report.worker) file_.name_group(worker.stages, worker.name);
  const trace_extract& extract = report.extract;
  mark_if_full(extract.taken);
  draw(worker, extract.finished, false);
  worker.unfinished = extract.unfinished;
  if (extract.omitted > 0 && !is_full()) {
    file_.add_mark(worker.stages, "calls omitted", extract.taken, json_object{}.add("count", extract.omitted));
  }
  file_.flush();
}

GANGWAY_INLINE void job_trace::on_disconnected(std::uint64_t sender) {
  const auto gone = workers_.extract(sender);
  if (!gone) return;
  draw(gone.mapped(), gone.mapped().unfinished, true);
  file_.flush();
}

GANGWAY_INLINE void job_trace::close() {
  while (!workers_.empty()) on_disconnected(workers_.begin()->first);
  file_.close();
}

GANGWAY_INLINE void job_trace::mark_if_full(duration time) {
  if (!is_full() || std::exchange(has_marked_full_, true)) return;
  file_.add_mark(events_, "trace is full", time, json_object{}.add("bytes", max_bytes_));
}

GANGWAY_INLINE json_object job_trace::details_of(const call_span& span) {
  json_object details;
  details.add("call", describe(span.call)).add("generation", span.generation);
  details.add(span.call.collective() ? "number" : "tag", span.tag);
  if (span.context != 0) details.add("subgroup", span.context);
  if (span.failed) details.add("failed", true);
  return details;
}

GANGWAY_INLINE void job_trace::draw(worker_rows& worker, const spans& all, bool unfinished) {
  const auto marked = [&](json_object details) { return unfinished ? details.add("unfinished", true) : details; };
  for (const stage_span& each : all.stages) {
    file_.add_coarse_slice(worker.stages, each.name, each.begin, each.end, marked({}));
  }
  if (is_full() && !unfinished) return;
  for (const call_span& each : all.calls) {
    while (worker.lanes.size() <= each.lane) worker.lanes.push_back(file_.add_row("calls", worker.stages));
    file_.add_slice(worker.lanes[each.lane], name_of(each.call.kind), each.begin, each.end, marked(details_of(each)));
  }
}

}  // namespace gangway::detail::control
