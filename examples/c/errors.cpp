#include <exception>
#include <optional>

#include <gangway/elastic/roster_change.hpp>

#include "errors.hpp"

namespace {

static_assert(GANGWAY_INVALID_ARGUMENT == static_cast<int>(gangway::errc::invalid_argument));
static_assert(GANGWAY_IO == static_cast<int>(gangway::errc::io));

// Holding the exception keeps its text alive, with no copy that could fail.
thread_local std::exception_ptr last_exception;
thread_local const char* last_message = "";
thread_local int last_rank = -1;

}  // namespace

gangway_status c_api::record_exception() noexcept {
  last_exception = std::current_exception();
  last_rank = -1;
  try {
    throw;
  } catch (const gangway::roster_change&) {
    last_message = "the job's members are changing";
    return GANGWAY_ROSTER_CHANGE;
  } catch (const gangway::error& thrown) {
    last_message = thrown.what();
    last_rank = thrown.rank().value_or(-1);
    return static_cast<gangway_status>(thrown.code());
  } catch (const std::exception& thrown) {
    last_message = thrown.what();
  } catch (...) {
    last_message = "an exception that is not a std::exception";
  }
  return GANGWAY_SYSTEM;
}

const char* gangway_error_message() { return last_message; }

int gangway_error_rank() { return last_rank; }
