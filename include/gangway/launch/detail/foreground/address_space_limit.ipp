#pragma once

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <string>
#include <system_error>

#include <malloc.h>
#include <sys/resource.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/launch/detail/foreground/address_space_limit.hpp>

namespace gangway::detail {

GANGWAY_INLINE void name_address_space_limit() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY || std::get_new_handler() != nullptr)
    return;
#ifdef M_ARENA_MAX
  // glibc reserves 64 MiB for each thread's arena, which would leave a small limit no room for the threads' stacks.
  if (limit.rlim_cur < rlim_t{1} << 30) ::mallopt(M_ARENA_MAX, 1);
#endif
  static const std::string message = describe_error(std::make_error_code(std::errc::not_enough_memory));
  struct out_of_address_space : std::bad_alloc {
    const char* what() const noexcept override { return message.c_str(); }
  };
  std::set_new_handler([] { throw out_of_address_space{}; });
  static const std::terminate_handler previous = std::get_terminate();
  std::set_terminate([] {
    try {
      if (const auto thrown = std::current_exception()) std::rethrow_exception(thrown);
    } catch (const std::bad_alloc&) {
      std::fprintf(stderr, "gangway: %s\n", message.c_str());
      std::_Exit(1);
    } catch (...) {  // Ignored: the previous handler reports it.
    }
    previous();
  });
}

}  // namespace gangway::detail
