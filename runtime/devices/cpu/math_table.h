#ifndef BROOK_DEVICES_CPU_MATH_TABLE_H
#define BROOK_DEVICES_CPU_MATH_TABLE_H

#include <cstdint>

namespace brook::detail {

/// The vector math of one instruction-set level, for one type. See Note [Vector math].
template <class T>
struct MathFunctions {
// NOLINTBEGIN(bugprone-macro-parentheses): each declares a name.
#define BROOK_UNARY(name, accuracy) void (*name)(T*, const T*, uint32_t);
#define BROOK_BINARY(name, accuracy) void (*name)(T*, const T*, const T*, uint32_t);
// NOLINTEND(bugprone-macro-parentheses)
#include "devices/cpu/math_functions.def"
  void (*fmod)(T*, const T*, const T*, uint32_t);
  void (*fma)(T*, const T*, const T*, const T*, uint32_t);
};

struct MathTable {
  MathFunctions<float> f32;
  MathFunctions<double> f64;
};

/// math_level.cpp is compiled once for each.
extern const MathTable kMathLevel0, kMathLevel1, kMathLevel2;

}  // namespace brook::detail

#endif
