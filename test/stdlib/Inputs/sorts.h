// The radix sorts and streamSortRows.
#pragma once

#include "scans.h"

template <class K>
void checkRadixSort(const std::vector<K>& keys, brook::SortOrder order, int beginBit = 0,
                    int endBit = 8 * sizeof(K)) {
  GIVEN("%zu keys of %s, order %d, bits [%d, %d)", keys.size(),
        brook::ElementTraits<K>::get()->name, order, beginBit, endBit);
  const std::vector<int> expected = sortedPositions(keys, order, beginBit, endBit);
  stream data = upload(keys), positions;
  streamArgSort(data, positions, order, beginBit, endBit);
  EXPECT(holds(positions, expected));
  streamSort(data, data, order, beginBit, endBit);
  EXPECT(holds(data, picked(keys, expected)));
}

template <class K>
void checkKeyType() {
  const std::vector<K> keys = awkwardKeys<K>(isSimulated() ? 40 : 2500);
  const int bits = 8 * sizeof(K);
  checkRadixSort(keys, brook::Descending, bits - 3, bits);
  if (isSimulated()) return;
  checkRadixSort(keys, brook::Ascending);
  checkRadixSort(keys, brook::Descending);
  checkRadixSort(keys, brook::Ascending, 1, bits - 2);
}

template <class V>
void checkPairs(int count) {
  GIVEN("%d values of %zu bytes", count, sizeof(V));
  const std::vector<uchar> keys = awkwardKeys<uchar>(2 * count);
  const std::vector<V> values = randomElements<V>(2 * count);
  const std::vector<int> expected = sortedPositions(keys, brook::Descending);
  stream data = upload(keys, {2, count}), payload = upload(values), sortedKeys;
  streamSortPairs(data, payload, sortedKeys, payload, brook::Descending);
  EXPECT(sortedKeys.shape() == data.shape() && holds(sortedKeys, picked(keys, expected)));
  EXPECT(holds(payload, picked(values, expected)) && holds(data, keys));
}

/// Enough keys for a CPU to sort them in buckets. See Note [Buckets].
inline void testBuckets() {
  constexpr int kCount = (1 << 18) + 3;
  const auto floats = [](float low, float high) {
    std::vector<float> keys(kCount);
    for (float& key : keys)
      key = low + (high - low) * static_cast<float>(randomBelow(1 << 24)) / (1 << 24);
    return keys;
  };
  // Zeros of both signs, among tiny numbers that share their bucket.
  std::vector<float> zeros = floats(-1, 1);
  for (int at = 0; at < 900; at++) zeros[at * 200] = (at % 2 ? 1.0f : -1.0f) * (at % 3) * 1e-42f;
  checkRadixSort(zeros, brook::Descending);
  if (!isNative()) return;
  checkRadixSort(zeros, brook::Ascending, 5, 32);
  checkRadixSort(zeros, brook::Ascending, 0, 31);
  checkRadixSort(floats(-3, -2), brook::Ascending);
  for (float& key : zeros) key = -fabsf(key);
  checkRadixSort(zeros, brook::Ascending);
  checkRadixSort(randomElements<double>(kCount), brook::Ascending);
  checkRadixSort(randomElements<int>(kCount - 4), brook::Descending);
  checkRadixSort(randomElements<long>(kCount - 3), brook::Descending, 7, 41);

  // Common leading bits leave no pass, one, or buckets; then one bucket holds nearly all.
  for (const int limit : {1, 1 << 11, 1 << 12, 1 << 23}) {
    std::vector<int> keys(kCount);
    for (int& key : keys) key = ~randomBelow(limit);
    checkRadixSort(keys, brook::Ascending);
    keys[77] = 1;
    if (limit == 1 << 12) checkRadixSort(keys, brook::Ascending);
  }
}

inline void testRadixSorts() {
  if (isSimulated()) {
    checkRadixSort(awkwardKeys<float>(17), brook::Ascending);
    checkRadixSort(awkwardKeys<uchar>(2100), brook::Ascending);
  } else {
    for (const int size : testSizes()) checkRadixSort(awkwardKeys<float>(size), brook::Ascending);
    std::vector<int> ramp(70000);
    std::iota(ramp.begin(), ramp.end(), -100);
    checkRadixSort(ramp, brook::Ascending);
    checkRadixSort(ramp, brook::Descending);
    checkKeyType<signed char>();
    checkKeyType<ushort>();
    checkKeyType<int>();
    checkKeyType<uint>();
    checkKeyType<long>();
    checkKeyType<ulong>();
    checkKeyType<float>();
    testBuckets();
  }
  checkKeyType<short>();
  checkKeyType<double>();
  checkRadixSort(awkwardKeys<long>(30), brook::Descending, 64, 64);
  for (const int count : {0, isSimulated() ? 9 : 1500}) {
    checkPairs<float>(count);
    checkPairs<Odd>(count);
    if (!isSimulated()) checkPairs<double2>(count);
  }

  GIVEN("a view");
  const stream grid = upload<uchar>({9, 8, 7, 6, 5, 4}, {2, 3});
  const stream view = grid.domain(int2(1, 0), int2(3, 2));
  streamSort(view, view);
  EXPECT(holds<uchar>(grid, {9, 4, 5, 6, 7, 8}));
  GIVEN("outputs that are each other's inputs, in one stream");
  const stream both = upload<int>({0, 0, 0, 30, -10, 20, 1, 2, 3}, {3, 3});
  const auto row = [&](int y) { return both.domain(int2(0, y), int2(3, y + 1)); };
  streamSortPairs(row(1), row(2), row(2), row(1));
  EXPECT(holds<int>(both, {0, 0, 0, 2, 3, 1, -10, 20, 30}));
  GIVEN("values that are gathered, in a view");
  const stream wide = upload<long>({1, 2, 3, 4, 5}), narrow = upload<int>({9, 3, 2, 1, 0});
  streamSortPairs(narrow.domain(1, 4), wide.domain(0, 3), narrow.domain(1, 4), wide.domain(1, 4));
  EXPECT(holds<int>(narrow, {9, 1, 2, 3, 0}) && holds<long>(wide, {1, 3, 2, 1, 5}));
  stream sorted;
  EXPECT_REFUSAL("'endBit'", streamSort(grid, sorted, brook::Ascending, 0, 9));
  EXPECT_REFUSAL("'beginBit'", streamSort(grid, sorted, brook::Ascending, 5, 4));
  EXPECT_REFUSAL("'keys'", streamSort(stream::create<float2>(3), sorted));
  EXPECT_REFUSAL("'values'", streamSortPairs(grid, view, sorted, sorted));
  EXPECT(sorted.isNull());

  if (!isNative()) return;
  GIVEN("a huge stream");
  std::vector<int> shuffled(kHuge), ramp(kHuge);
  std::iota(ramp.begin(), ramp.end(), 0);
  for (const int at : ramp) shuffled[at] = at * 1000003L % kHuge;
  streamSort(upload(shuffled), sorted);
  EXPECT(holds(sorted, ramp));
}

template <class K>
void checkRowSort(int capacity, const std::vector<int>& lengths) {
  const std::vector<K> cells = awkwardKeys<K>(lengths.size() * capacity);
  std::vector<K> expected = cells;
  for (size_t row = 0; row < lengths.size(); row++) {
    const auto first = expected.begin() + row * capacity;
    std::stable_sort(first, first + lengths[row], precedes<K>);
  }
  for (const brook::SortMethod method : {brook::AutoSort, brook::BitonicSort, brook::MergeSort}) {
    if (isSimulated() && method != brook::BitonicSort &&
        (method == brook::AutoSort || capacity > 512))
      continue;
    GIVEN("rows of %d %s, method %d", capacity, brook::ElementTraits<K>::get()->name, method);
    stream rows = upload(cells, {lengths.size(), capacity});
    streamSortRows(rows, upload(lengths), rows, method);
    EXPECT(holds(rows, expected));
  }
}

inline std::vector<int> everyLength(int capacity) {
  if (isSimulated()) return {capacity / 3, capacity};
  std::vector<int> lengths(capacity + 1);
  std::iota(lengths.begin(), lengths.end(), 0);
  return lengths;
}

inline void testRowSorts() {
  for (const int capacity : {0, 1, 2, 5, 64, 100, 128, 512, 513}) {
    if (isSimulated() && capacity > 100) break;
    checkRowSort<float>(capacity, everyLength(capacity));
  }
  checkRowSort<float>(8, {});
  checkRowSort<int>(isSimulated() ? 515 : 5000, {0, 77, 515});
  checkRowSort<double>(9, everyLength(9));
  if (!isSimulated()) {
    checkRowSort<signed char>(33, everyLength(33));
    checkRowSort<ushort>(33, everyLength(33));
    checkRowSort<uint>(33, everyLength(33));
    checkRowSort<long>(33, everyLength(33));
    checkRowSort<double>(600, {600, 599});
    checkRowSort<ushort>(600, {600, 599});
    checkRowSort<signed char>(600, {600, 599});
  }

  const stream rows = stream::create<int>(3, 4);
  stream sorted;
  EXPECT_REFUSAL("row 1 the length 5", streamSortRows(rows, upload<int>({4, 5, -1}), sorted));
  EXPECT_REFUSAL("row 2 the length -1", streamSortRows(rows, upload<int>({4, 0, -1}), sorted));
  EXPECT_REFUSAL("'lengths'", streamSortRows(rows, upload<int>({4, 0}), sorted));
  static_assert(limitPow2AndClamp(0, 8) == 0 && limitPow2AndClamp(1, 8) == 1);
  static_assert(limitPow2AndClamp(5, 7) == 7 && limitPow2AndClamp(~0U, ~0U) == 1U << 31);
}

/// The pool holds two spare copies of the data after the first sort, and that must do for the
/// others.
inline void testScratchMemory() {
  if (!isNative()) return;
  constexpr int kRows = 100;
  constexpr int kColumns = 3001;
  const std::vector<float> keys = randomElements<float>(kRows * kColumns);
  const std::vector<float> sorted = picked(keys, sortedPositions(keys));
  const stream whole = upload(keys, {kRows, kColumns});
  const stream taller = stream::create<float>(2 * kRows, kColumns);
  const stream wider = stream::create<float>(kRows, 2 * kColumns);
  const stream withoutGaps = taller.domain(int2(0, 7), int2(kColumns, 7 + kRows));
  const stream withGaps = wider.domain(int2(7, 0), int2(7 + kColumns, kRows));
  const stream lengths = upload(std::vector<int>(kRows, kColumns));
  streamRead(withoutGaps, keys.data());
  streamRead(withGaps, keys.data());
  streamSortRows(whole.domain(int2(0, 0), int2(1, kRows)), upload(std::vector<int>(kRows)),
                 stream::create<float>(kRows, 1));
  streamSort(whole, whole);

  const auto expectNoAllocation = [](const char* name, auto work) {
    GIVEN("%s", name);
    const uint64_t before = brook::counters().allocations;
    work();
    EXPECT(brook::counters().allocations == before);
  };
  expectNoAllocation("a view without gaps", [&] { streamSort(withoutGaps, withoutGaps); });
  EXPECT(holds(withoutGaps, sorted));
  expectNoAllocation("an input with gaps", [&] { streamSort(withGaps, whole); });
  EXPECT(holds(whole, sorted));
  expectNoAllocation("long rows", [&] { streamSortRows(whole, lengths, whole); });
  expectNoAllocation("long rows in a view",
                     [&] { streamSortRows(withoutGaps, lengths, withoutGaps); });
  EXPECT(holds(whole, sorted) && holds(withoutGaps, sorted));
  EXPECT(holds(taller.domain(int2(0, 6), int2(kColumns, 7)), std::vector<float>(kColumns)));
}
