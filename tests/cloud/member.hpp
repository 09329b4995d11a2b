#pragma once

#include <gangway/store/etcd.hpp>

/// Joins a group through the store, and returns the sum of its members' ranks.
int sum_of_ranks(gangway::store::etcd& store, int rank, int size);
