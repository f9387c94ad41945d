// Hand-written kernels, so that the runtime is tested without the compiler. Elements are uint
// unless a comment says otherwise.
#ifndef BROOK_TEST_RUNTIME_KERNELS_H
#define BROOK_TEST_RUNTIME_KERNELS_H

#include <gtest/gtest.h>

#include <random>
#include <string_view>
#include <vector>

#include "brook/core.h"

namespace brook::test {

using Values = std::vector<uint>;

/// o = base + x + 100 * y + 10000 * z + 1000000 * w
void ramp(uint base, const stream& o);
/// o = 3 * a + b + bias
void blend(uint bias, const stream& a, const stream& b, const stream& o);
/// low = a & 0xFFFF, high = a >> 16
void split(const stream& a, const stream& low, const stream& high);
/// o += a where a is odd
void addOdd(const stream& a, const stream& o);
/// o = g[max(last - x, 0)], in the same row
void mirror(const stream& g, const stream& o);
/// s[last - x] = x + 1, dropped if that lies outside
void scatterBackwards(const stream& s);
/// o = x / 4, in groups of 4
void groupIndex(const stream& o);
/// o = i, for floats
void take(const iter& i, const stream& o);
/// Pushes a, a % 3 times.
void repeat(const stream& a, stream& pushed);
/// Pushes each float whose lowest bit is 0.
void keepEven(const stream& a, stream& pushed);

/// An affine map modulo 2^16, with its factor in the high half: exact, and does not commute.
uint composed(uint first, uint second);
void compose(const stream& maps, const stream& result);
uint compose(const stream& maps);
/// Of floats.
float sum(const stream& a);

/// On the cpu device, calls `action` on whichever thread runs each task. It writes nothing.
void visitTasks(void (*action)(), const stream& s);
/// o = 1 / a, for floats
void invert(const stream& a, const stream& o);

/// Kernels that the runtime must refuse.
void callFromAnotherVersion();
void callWithBrokenSource(const stream& o);

inline bool onCpu() { return std::string_view(deviceName()) == "cpu"; }

/// Usable as maps: their factors are odd.
inline Values randomValues(size_t count, unsigned seed = 1) {
  std::mt19937 random(seed);
  Values values(count);
  for (uint& value : values) value = random() | 0x10000;
  return values;
}

template <class T>
stream streamOf(const Shape& shape, const std::vector<T>& values) {
  stream result(ElementTraits<T>::get(), shape);
  streamRead(result, values.data());
  return result;
}

template <class T = uint>
std::vector<T> valuesOf(const stream& source) {
  std::vector<T> values(source.elementCount());
  streamWrite(source, values.data());
  return values;
}

/// The message of the brook::error that `action` throws.
std::string errorOf(auto action) {
  try {
    action();
  } catch (const error& thrown) {
    return thrown.what();
  }
  return "no error";
}

#define EXPECT_ERROR(statement, part) \
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, part, ::brook::test::errorOf([&] { statement; }))

}  // namespace brook::test

#endif
