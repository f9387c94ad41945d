// The functions that are compiled into libbrook. Programs include <brook/stdlib.h>.
//
// They go by the element type at run time, read streams of any rank in row-major order, and throw
// brook::error for a bad argument before they write anything.
#ifndef BROOK_STDLIB_FUNCTIONS_H
#define BROOK_STDLIB_FUNCTIONS_H

#include <stddef.h>
#include <stdint.h>

#include "brook/Stream.h"
#include "brook/stdlib/holes.h"
#include "brook/stdlib/keyed.h"
#include "brook/stdlib/output.h"

namespace brook {

enum SortOrder { Ascending, Descending };
enum SortMethod { AutoSort, BitonicSort, MergeSort };

/// As `endBit`, the width of the key.
inline constexpr int kAllBits = INT32_MAX;

template <class T>
struct MinMax {
  T min;
  T max;
};

namespace stdlib {
BROOK_API void findMinMax(const stream& values, const abi::ElementType* type, void* min, void* max);
}  // namespace stdlib
}  // namespace brook

/// A stable radix sort by the bits [beginBit, endBit) of each key, once mapped to unsigned order.
BROOK_API void streamSort(const brook::stream& keys, brook::Output sorted,
                          brook::SortOrder order = brook::Ascending, int beginBit = 0,
                          int endBit = brook::kAllBits);

/// The same, and each value moves with its key.
BROOK_API void streamSortPairs(const brook::stream& keys, const brook::stream& values,
                               brook::Output sortedKeys, brook::Output sortedValues,
                               brook::SortOrder order = brook::Ascending, int beginBit = 0,
                               int endBit = brook::kAllBits);

/// For each place in the sorted order, the position that its key comes from.
BROOK_API void streamArgSort(const brook::stream& keys, brook::Output positions,
                             brook::SortOrder order = brook::Ascending, int beginBit = 0,
                             int endBit = brook::kAllBits);

/// Sorts the first `lengths[i]` cells of row i, and copies the others.
BROOK_API void streamSortRows(const brook::stream& rows, const brook::stream& lengths,
                              brook::Output sorted, brook::SortMethod method = brook::AutoSort);

/// 0 for 0, else the smaller of `limit` and the least power of two >= `value`, at most 2^31.
constexpr unsigned limitPow2AndClamp(unsigned value, unsigned limit) {
  unsigned power = value != 0;
  while (power < value && power < 1U << 31) power *= 2;
  return power < limit ? power : limit;
}

/// The least and the greatest element, by component. Skips NaN, and counts -0 below +0.
template <class T>
brook::MinMax<T> streamMinMax(const brook::Stream<T>& values) {
  brook::MinMax<T> range;
  brook::stdlib::findMinMax(values, brook::ElementTraits<T>::get(), &range.min, &range.max);
  return range;
}

/// Prefix sums, with and without each element itself.
BROOK_API void streamScan(const brook::stream& in, brook::Output result);
BROOK_API void streamExclusiveScan(const brook::stream& in, brook::Output result);

/// The values whose flag is not 0, in order, as a 1D stream. Returns how many there are.
BROOK_API size_t streamCompact(const brook::stream& values, const brook::stream& keep,
                               brook::Output kept);

/// Packs sets of labels into few clusters of at most `capacity` labels, and returns their number.
BROOK_API int streamClusterSets(const brook::stream& sets, const brook::stream& lengths,
                                int capacity, brook::Output clusters, brook::Output sizes,
                                brook::Output assignment);

/// Lloyd's algorithm from the given centers, which it updates. Returns how often it assigned
/// labels.
BROOK_API int streamKMeans(const brook::stream& points, const brook::stream& centers,
                           brook::Output labels, int maxIterations);

/// Fills `centers` with points chosen by k-means++.
BROOK_API void streamKMeansPlusPlus(const brook::stream& points, const brook::stream& centers,
                                    uint64_t seed);

#endif
