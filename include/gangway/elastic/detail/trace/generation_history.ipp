#pragma once

#include <gangway/elastic/detail/trace/generation_history.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE std::vector<generation_result> generation_history::on_event(const event& what, duration time) {
  std::vector<generation_result> closed;
  if (what.name == "generation_ready") {
    role_history& role = roles_[what.text("role")];
    const std::chrono::duration<double> lost{what.real("time_lost")};
    if (role.current) closed.push_back(close(role, time - std::chrono::round<duration>(lost), time));
    role.current = generation_result{.role = what.text("role"),
                                     .number = static_cast<std::uint64_t>(what.number("generation")),
                                     .size = static_cast<int>(what.number("size")),
                                     .first_commit = static_cast<std::uint64_t>(what.number("commit")),
                                     .began = time};
  } else if (what.name == "generation_revoked") {
    role_history& role = roles_[what.text("role")];
    if (role.current && !role.revoked) {
      role.revoked = time;
      role.current->cause = what.text("cause");
    }
  } else if (what.name == "job_finished") {
    elapsed_ = time;
    for (auto& [name, role] : roles_) {
      if (role.current) closed.push_back(close(role, role.revoked.value_or(time), time));
    }
  }
  return closed;
}

GANGWAY_INLINE void generation_history::add_to(job_result& result) const {
  result.generations.assign(closed_.begin(), closed_.end());
  std::ranges::sort(result.generations, {}, &generation_result::number);
  result.earlier_generations = omitted_;
  result.elapsed = elapsed_;
  for (const auto& [name, role] : roles_) result.time_lost = std::max(result.time_lost, role.time_lost);
}

GANGWAY_INLINE generation_result generation_history::close(role_history& role, duration worked_until, duration now) {
  generation_result ended = *std::exchange(role.current, std::nullopt);
  role.revoked.reset();
  ended.worked = std::max(worked_until - ended.began, duration{});
  ended.time_lost = now - ended.began - ended.worked;
  role.time_lost += ended.time_lost;
  if (closed_.size() == max_generations) {
    closed_.pop_front();
    ++omitted_;
  }
  return closed_.emplace_back(std::move(ended));
}

}  // namespace gangway::detail::control
