// Filling, histograms, runs of keys, searches and positions, against the C++ standard library.
#pragma once

#include <brook/half.h>
#include <brook/memory.h>

#include <array>
#include <utility>

#include "keys.h"

using brook::stream;

/// Around the 64 marks of a word, the chunks of runs and of histograms, and 16 such chunks.
inline std::vector<int> keyedSizes() {
  if (isSimulated()) return {0, 1, 65, 1030};
  if (!isNative()) return {0, 1, 63, 64, 65, 1025, 16384, 16385, 131073};
  return {0,     1,     2,     7,      8,      9,      15,     16,     17,
          31,    32,    33,    63,     64,     65,     255,    257,    16383,
          16384, 16385, 32769, 131071, 131072, 131073, 262144, 262145, 278529};
}

/// Awkward keys, in runs of `meanLength` on average.
template <class K>
std::vector<K> keysInRuns(int count, int meanLength) {
  std::vector<K> keys = awkwardKeys<K>(count);
  for (int at = 1; at < count; at++) {
    if (randomBelow(meanLength) != 0) keys[at] = keys[at - 1];
  }
  return keys;
}

template <class T>
void checkFill() {
  GIVEN("elements of %zu bytes", sizeof(T));
  std::vector<T> expected = randomElements<T>(3 * 41);
  const T value = randomElements<T>(1)[0];
  const stream table = upload(expected, {3, 41});
  streamFill(table.domain(int2(2, 1), int2(39, 3)), value);
  for (const int row : {1, 2}) std::fill_n(&expected[41 * row + 2], 37, value);
  EXPECT(holds(table, expected));
  streamFill(table, value);
  EXPECT(holds(table, std::vector<T>(3 * 41, value)));
  streamFill(table.domain(0, 0), value);
}

inline void testFill() {
  checkFill<uchar>();
  checkFill<short>();
  checkFill<uchar3>();
  checkFill<float>();
  checkFill<double>();
  checkFill<int3>();
  checkFill<float4>();
  checkFill<std::array<int, 7>>();

  GIVEN("numbers that are converted");
  const auto filled = [](stream target, auto value) { return streamFill(target, value), target; };
  enum { kEmpty = -1 };
  EXPECT(holds<float2>(filled(stream::create<float2>(1), kEmpty), {float2(-1)}));
  EXPECT(holds<uchar>(filled(stream::create<uchar>(1), 300.5), {255}));
  EXPECT(holds<half>(filled(stream::create<half>(1), 0.25), {0.25f}));
  using Pair = std::array<int, 2>;
  EXPECT(holds<Pair>(filled(upload<Pair>({{1, 2}}), 0), {{0, 0}}));
  EXPECT_REFUSAL("'value'", streamFill(stream::create<Pair>(1), 1));
  EXPECT_REFUSAL("'value'", streamFill(stream::create<float>(1), float2(1, 2)));
  EXPECT_REFUSAL("'s'", streamFill(stream(), 1));
}

template <class K>
void checkHistogram(int count, int bins) {
  GIVEN("%d keys of %s in %d bins", count, brook::ElementTraits<K>::get()->name, bins);
  std::vector<K> keys = awkwardKeys<K>(count);
  std::vector<int> expected(bins);
  for (K& key : keys) {
    if (randomBelow(4) != 0) key = randomBelow(bins + 4) - 2;
    if (std::cmp_greater_equal(key, 0) && std::cmp_less(key, bins)) expected[key]++;
  }
  const stream counts = upload(randomElements<int>(bins));
  streamHistogram(upload(keys), counts);
  EXPECT(holds(counts, expected));
}

inline void testHistograms() {
  for (const int size : keyedSizes()) checkHistogram<int>(size, 100);
  for (const int bins : {0, 1, 257, 2063, 2064, 70000}) {
    if (isSimulated() && bins != 2064) continue;
    checkHistogram<int>(3001, bins);
    checkHistogram<signed char>(501, bins);
    checkHistogram<ushort>(501, bins);
    checkHistogram<long>(501, bins);
  }
  const stream both = upload<int>({3, 3, 0, 7}, {2, 2});
  streamHistogram(both, both);
  EXPECT(holds<int>(both, {1, 0, 0, 2}));
  EXPECT_REFUSAL("'keys'", streamHistogram(stream::create<float>(3), both));
  EXPECT_REFUSAL("'counts'", streamHistogram(both, stream::create<float>(3)));
}

/// The values are rows of `Width` small whole numbers, so that every sum is exact.
template <class K, class V, int Width = 1>
void checkRuns(int count, int meanLength) {
  GIVEN("%d keys of %s in runs of %d", count, brook::ElementTraits<K>::get()->name, meanLength);
  const std::vector<K> keys = keysInRuns<K>(count, meanLength);
  std::vector<K> firsts;
  std::unique_copy(keys.begin(), keys.end(), std::back_inserter(firsts));
  std::vector<V> values(count * Width), sums;
  for (int at = 0; at < count; at++) {
    if (at == 0 || keys[at] != keys[at - 1]) sums.resize(sums.size() + Width);
    for (int part = 0; part < Width; part++)
      sums[sums.size() - Width + part] += values[at * Width + part] = randomBelow(19) - 9;
  }
  const stream data(
      brook::detail::builtinType(brook::ElementTraits<V>::get()->fields->scalar, Width), {count});
  data.read(values.data());
  stream runKeys = upload(keys), totals;
  EXPECT(streamReduceByKey(runKeys, data, runKeys, totals) == firsts.size());
  EXPECT(holds(runKeys, firsts) && totals.elementType() == data.elementType());
  EXPECT(holds(brook::memory::reinterpret(totals, brook::ElementTraits<V>::get(), {sums.size()}),
               sums));
  runKeys = {};
  EXPECT(streamUnique(upload(keys), runKeys) == firsts.size() && holds(runKeys, firsts));
}

inline void testRuns() {
  for (const int size : keyedSizes()) {
    for (const int meanLength : {1, 3, 40, 20000, 1 << 30}) {
      if (!isSimulated() || meanLength == 3 || size > 500) checkRuns<int, float>(size, meanLength);
    }
  }
  const int size = isSimulated() ? 70 : 40000;
  checkRuns<float, int, 3>(size, 5);
  checkRuns<double, double>(size, 5);
  checkRuns<uchar, long>(size, 500);
  checkRuns<short, uchar, 4>(size, 5);

  GIVEN("runs that end where chunks do");
  std::vector<int> steps(isSimulated() ? 3 * 64 : 3 * 16384);
  for (size_t at = 0; at < steps.size(); at++) steps[at] = 3 * at / steps.size();
  stream keys, totals;
  EXPECT(streamReduceByKey(upload(steps), upload(steps), keys, totals) == 3);
  const int length = steps.size() / 3;
  EXPECT(holds<int>(totals, {0, length, 2 * length}));
  EXPECT_REFUSAL("'values'", streamReduceByKey(keys, upload(steps), keys, totals));
  EXPECT_REFUSAL("'keys'", streamUnique(stream::create<int2>(3), keys));
  EXPECT_REFUSAL("'totals'", streamReduceByKey(keys, keys, keys, totals.domain(0, 2)));
}

template <class K>
void checkSearches(int count) {
  GIVEN("%d keys of %s", count, brook::ElementTraits<K>::get()->name);
  std::vector<K> keys = keysInRuns<K>(count, 2), queries = awkwardKeys<K>(isSimulated() ? 20 : 300);
  const auto isNan = [](K key) { return key != key; };
  const auto skipping = [&](auto less) {
    return [=](K a, K b) { return !isNan(a) && (isNan(b) || less(a, b)); };
  };
  const auto positionBy = [&](auto less) -> size_t {
    const auto found = std::min_element(keys.begin(), keys.end(), skipping(less));
    return found == keys.end() || isNan(*found) ? count : found - keys.begin();
  };
  EXPECT(streamArgMin(upload(keys)) == positionBy(std::less<K>()));
  EXPECT(streamArgMax(upload(keys)) == positionBy(std::greater<K>()));

  std::erase_if(keys, isNan);
  std::sort(keys.begin(), keys.end());
  for (size_t at = 0; !keys.empty() && at < queries.size(); at += 2)
    queries[at] = keys[randomBelow(keys.size())];
  std::vector<int> lower, upper;
  for (const K query : queries) {
    lower.push_back(std::lower_bound(keys.begin(), keys.end(), query) - keys.begin());
    upper.push_back(std::upper_bound(keys.begin(), keys.end(), query) - keys.begin());
  }
  const stream asked = upload(queries, {2, queries.size() / 2});
  stream positions;
  streamLowerBound(upload(keys), asked, positions);
  EXPECT(holds(positions, lower) && positions.shape() == asked.shape());
  streamUpperBound(upload(keys), asked, positions);
  EXPECT(holds(positions, upper));
}

inline void testSearches() {
  for (const int size : keyedSizes()) checkSearches<float>(size);
  checkSearches<int>(99);
  checkSearches<uint>(99);
  checkSearches<signed char>(99);
  checkSearches<ushort>(99);
  checkSearches<long>(99);
  checkSearches<double>(99);

  GIVEN("zeros and NaNs");
  EXPECT(streamArgMin(upload<float>({NAN, 0.0f, -0.0f})) == 1);
  EXPECT(streamArgMax(upload<float>({NAN, NAN})) == 2);
  stream keys = upload<half>({2, 0.0f, NAN, -0.0f, -INFINITY, -NAN}), positions;
  EXPECT(streamArgMin(keys) == 4 && streamArgMax(keys) == 0);
  streamSort(keys, keys);
  EXPECT(holds<half>(keys, {-NAN, -INFINITY, 0.0f, -0.0f, 2, NAN}));
  streamUpperBound(keys, upload<half>({-0.0f, INFINITY}), positions);
  EXPECT(holds<int>(positions, {4, 5}) && streamUnique(keys, keys) == 5);
  EXPECT_REFUSAL("'queries'", streamLowerBound(keys, positions, positions));
}
