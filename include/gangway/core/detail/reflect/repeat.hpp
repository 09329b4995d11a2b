// C++20 cannot expand a pack into names or into empty braces, so looking into an aggregate takes one definition for
// each number of members. These macros write them. A number is given as its eights and its units.
#pragma once

// clang-format off
#define GANGWAY_UNITS_0(each, prefix)
#define GANGWAY_UNITS_1(each, prefix) each(prefix##0)
#define GANGWAY_UNITS_2(each, prefix) GANGWAY_UNITS_1(each, prefix) each(prefix##1)
#define GANGWAY_UNITS_3(each, prefix) GANGWAY_UNITS_2(each, prefix) each(prefix##2)
#define GANGWAY_UNITS_4(each, prefix) GANGWAY_UNITS_3(each, prefix) each(prefix##3)
#define GANGWAY_UNITS_5(each, prefix) GANGWAY_UNITS_4(each, prefix) each(prefix##4)
#define GANGWAY_UNITS_6(each, prefix) GANGWAY_UNITS_5(each, prefix) each(prefix##5)
#define GANGWAY_UNITS_7(each, prefix) GANGWAY_UNITS_6(each, prefix) each(prefix##6)
#define GANGWAY_UNITS_8(each, prefix) GANGWAY_UNITS_7(each, prefix) each(prefix##7)

#define GANGWAY_EIGHTS_0(each)
#define GANGWAY_EIGHTS_1(each) GANGWAY_UNITS_8(each, a)
#define GANGWAY_EIGHTS_2(each) GANGWAY_EIGHTS_1(each) GANGWAY_UNITS_8(each, b)
#define GANGWAY_EIGHTS_3(each) GANGWAY_EIGHTS_2(each) GANGWAY_UNITS_8(each, c)
#define GANGWAY_EIGHTS_4(each) GANGWAY_EIGHTS_3(each) GANGWAY_UNITS_8(each, d)
#define GANGWAY_EIGHTS_5(each) GANGWAY_EIGHTS_4(each) GANGWAY_UNITS_8(each, e)
#define GANGWAY_EIGHTS_6(each) GANGWAY_EIGHTS_5(each) GANGWAY_UNITS_8(each, f)
#define GANGWAY_EIGHTS_7(each) GANGWAY_EIGHTS_6(each) GANGWAY_UNITS_8(each, g)
#define GANGWAY_EIGHTS_8(each) GANGWAY_EIGHTS_7(each) GANGWAY_UNITS_8(each, h)

/// Expands `each(name)` that many times, with distinct names.
#define GANGWAY_REPEAT(each, eights, units) GANGWAY_EIGHTS_##eights(each) GANGWAY_UNITS_##units(each, z)

/// These expand `define(eights, units)` for each number from 0.
#define GANGWAY_ROW(define, eights) \
  define(eights, 0) define(eights, 1) define(eights, 2) define(eights, 3) \
  define(eights, 4) define(eights, 5) define(eights, 6) define(eights, 7)
#define GANGWAY_BELOW_32(define) \
  GANGWAY_ROW(define, 0) GANGWAY_ROW(define, 1) GANGWAY_ROW(define, 2) GANGWAY_ROW(define, 3)
#define GANGWAY_BELOW_64(define) \
  GANGWAY_BELOW_32(define) GANGWAY_ROW(define, 4) GANGWAY_ROW(define, 5) GANGWAY_ROW(define, 6) GANGWAY_ROW(define, 7)
// clang-format on
