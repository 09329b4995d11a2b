// The transports, for separate compilation without CMake. Include this and <gangway/src.hpp> in one source file.
#pragma once

#ifndef GANGWAY_SEPARATE_COMPILATION
#error "<gangway/transport/src.hpp> needs GANGWAY_SEPARATE_COMPILATION, defined for every source file of the program"
#endif

#include <gangway/transport/automatic.ipp>
#include <gangway/transport/inproc.ipp>
#include <gangway/transport/shm.ipp>
#include <gangway/transport/tcp.ipp>
