// streamMinMax, the prefix sums and streamCompact.
#pragma once

#include <brook/fixed.h>

#include "keys.h"

using brook::Shape;
using brook::stream;

/// T has `Width` components of type K.
template <class K, class T = K>
void checkMinMax(const stream& values) {
  constexpr int kWidth = sizeof(T) / sizeof(K);
  using Limits = std::numeric_limits<K>;
  K expected[2][kWidth];
  std::fill_n(expected[0], kWidth, Limits::has_infinity ? Limits::infinity() : Limits::max());
  std::fill_n(expected[1], kWidth, Limits::has_infinity ? -Limits::infinity() : Limits::lowest());
  const auto isBelow = [](K a, K b) {
    return a < b || (a == b && __builtin_signbit(double(a)) && !__builtin_signbit(double(b)));
  };
  std::vector<K> scalars(values.elementCount() * kWidth);
  streamWrite(values, scalars.data());
  for (size_t at = 0; at < scalars.size(); at++) {
    if (isBelow(scalars[at], expected[0][at % kWidth])) expected[0][at % kWidth] = scalars[at];
    if (isBelow(expected[1][at % kWidth], scalars[at])) expected[1][at % kWidth] = scalars[at];
  }
  const brook::MinMax<T> range = streamMinMax<T>(values);
  EXPECT(memcmp(&range, expected, sizeof range) == 0);
}

template <class K, class T = K>
void checkMinMaxOfRandom(int count) {
  GIVEN("%d elements of %s", count, brook::ElementTraits<T>::get()->name);
  checkMinMax<K, T>(upload(randomElements<T>(count)));
}

inline void testMinMax() {
  for (const int size : testSizes()) {
    checkMinMaxOfRandom<float>(size);
    checkMinMaxOfRandom<short, short3>(size);
  }
  for (const int size : {0, 41}) {
    checkMinMaxOfRandom<signed char>(size);
    checkMinMaxOfRandom<uchar, uchar4>(size);
    checkMinMaxOfRandom<ushort>(size);
    checkMinMaxOfRandom<int, int2>(size);
    checkMinMaxOfRandom<uint>(size);
    checkMinMaxOfRandom<long>(size);
    checkMinMaxOfRandom<ulong>(size);
    checkMinMaxOfRandom<float, float3>(size);
    checkMinMaxOfRandom<double, double2>(size);
  }
  GIVEN("special values");
  checkMinMax<float>(upload(awkwardKeys<float>(50)));
  checkMinMax<float>(upload<float>({NAN, -NAN}));
  checkMinMax<float>(upload<float>({0.0f, -0.0f, 0.0f}));
  checkMinMax<float>(upload<float>({-7, -300, -9}));

  for (const Shape& shape : {Shape{1, 1, 1}, Shape{3, 5, 7}, Shape{65, 1, 1}}) {
    const int count = shape[0] * shape[1] * shape[2];
    for (int at = 0; at < count; at += isSimulated() ? 64 : 1) {
      GIVEN("an extreme at %d of %d", at, count);
      std::vector<float> values(count, 300);
      values[at] = at % 2 ? 257 : 999;
      checkMinMax<float>(upload(values, shape));
    }
  }
  // One extreme in each run of rows, and in the short row at the end.
  for (int at = 0; at < 70003 && !isSimulated(); at += 5000) {
    GIVEN("an extreme at %d of 70003", at);
    std::vector<float> values(70003, 300);
    values[at + 2] = 999;
    checkMinMax<float>(upload(values));
  }
  GIVEN("a view");
  const stream volume = upload(randomElements<short>(5 * 6 * 7), {5, 6, 7});
  checkMinMax<short>(volume.domain(int3(1, 1, 1), int3(4, 3, 3)));
  checkMinMax<short>(volume.domain(int3(0, 0, 1), int3(7, 6, 4)));
  if (isNative()) checkMinMaxOfRandom<uint>(kHuge);
  EXPECT_REFUSAL("'s'", streamMinMax<float>(stream()));
}

/// Floats are small whole numbers, so that every grouping gives the same sum.
template <class K, class T = K>
void checkSums(int count) {
  constexpr int kWidth = sizeof(T) / sizeof(K);
  GIVEN("%d elements of %s", count, brook::ElementTraits<T>::get()->name);
  std::vector<K> values = randomElements<K>(count * kWidth);
  if (std::is_floating_point_v<K>)
    std::generate(values.begin(), values.end(), [] { return randomBelow(9) - 4; });
  std::vector<K> inclusive = values, exclusive(values.size()), actual(values.size());
  for (size_t at = kWidth; at < values.size(); at++) {
    exclusive[at] = inclusive[at - kWidth];
    inclusive[at] += exclusive[at];
  }
  stream in = stream::create<T>(count), result;
  streamRead(in, values.data());
  streamScan(in, result);
  streamWrite(result, actual.data());
  EXPECT(result.shape() == in.shape() && actual == inclusive);
  streamExclusiveScan(in, in);
  streamWrite(in, actual.data());
  EXPECT(actual == exclusive);
}

inline void testOutputRules() {
  GIVEN("outputs of every kind");
  const stream in = upload<int>({1, 2, 3, 4}, {2, 2});
  stream fitting = stream::create<int>(2, 2), other = stream::create<float>(2, 2);
  const stream fittingAlias = fitting, otherAlias = other;
  streamScan(in, fitting);
  streamScan(in, other);
  EXPECT(holds<int>(fittingAlias, {1, 3, 6, 10}) && holds<int>(other, {1, 3, 6, 10}));
  EXPECT(holds<float>(otherAlias, {0, 0, 0, 0}) && holds<int>(in, {1, 2, 3, 4}));

  const stream grid = upload<int>({1, 2, 3, 4, 5, 6}, {2, 3});
  streamScan(grid.domain(int2(0, 0), int2(2, 2)), grid.domain(int2(1, 0), int2(3, 2)));
  EXPECT(holds<int>(grid, {1, 1, 3, 4, 7, 12}));
  stream narrow = grid.domain(int2(0, 0), int2(1, 2));
  EXPECT_REFUSAL("'result' is a view", streamScan(in, narrow));
  EXPECT_REFUSAL("'in'", streamScan(stream(), fitting));
  brook::Stream<double> typed;
  EXPECT_REFUSAL("'result' is a Stream<double>", streamScan(in, typed));
  brook::launchDomain(uint4(0), uint4(1));
  EXPECT_REFUSAL("launchDomain", streamScan(in, fitting));
  EXPECT_REFUSAL("'in'", streamScan(stream::create<fixed>(2), fitting));
  EXPECT(holds<int>(fitting, {1, 3, 6, 10}));

  streamScan(brook::iter::create<float>({4}, 0, 4), other);
  EXPECT(holds<float>(other, {0, 1, 3, 6}));
}

inline void testScans() {
  for (const int size : testSizes()) checkSums<uint>(size);
  const int size = isSimulated() ? 35 : 33000;
  checkSums<float>(size);
  checkSums<float, float3>(size);
  checkSums<double>(size);
  checkSums<uchar, char2>(size);
  checkSums<ushort, short>(size);
  checkSums<ulong, long>(size);
  if (isNative()) checkSums<uint, int>(kHuge);
  testOutputRules();
}

struct Odd {
  char bytes[7];
};

template <class T>
void checkCompaction(const std::vector<T>& values, int percentKept) {
  GIVEN("%zu elements of %zu bytes, %d%% kept", values.size(), sizeof(T), percentKept);
  std::vector<int> flags;
  std::vector<T> expected;
  for (const T& value : values) {
    flags.push_back(randomBelow(100) < percentKept ? -256 : 0);
    if (flags.back()) expected.push_back(value);
  }
  stream data = upload(values, {1, values.size()});
  EXPECT(streamCompact(data, upload(flags), data) == expected.size());
  EXPECT(data.shape() == Shape{expected.size()} && holds(data, expected));
}

inline void testCompaction() {
  for (const int size : testSizes()) checkCompaction(awkwardKeys<float>(size), 50);
  for (const int percent : {0, 50, 100}) {
    checkCompaction(awkwardKeys<float>(20), percent);
    checkCompaction(randomElements<float3>(20), percent);
    checkCompaction(randomElements<Odd>(20), percent);
  }
  checkCompaction<Odd>({}, 50);
  if (isNative()) checkCompaction(randomElements<uint>(kHuge), 100);
  stream kept;
  EXPECT_REFUSAL("'keep'", streamCompact(stream::create<int>(3), stream::create<int>(4), kept));
  EXPECT_REFUSAL("'keep'", streamCompact(stream::create<int>(3), stream::create<float>(3), kept));
}
