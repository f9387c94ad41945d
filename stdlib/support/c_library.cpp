#include "brook/c_library.h"

#include "brook/c_support.h"
#include "brook/stdlib/functions.h"

using brook::detail::required;
using brook::detail::succeeds;

namespace {

const brook::stream& input(const brook_stream* given) { return required(given).handle; }

/// Only an empty handle is replaced, since a result for the caller's memory must arrive there.
brook::Output output(brook_stream* given) {
  if (input(given).isNull()) return given->handle;
  return input(given);
}

brook::SortOrder direction(brook_order order) {
  return order.descending ? brook::Descending : brook::Ascending;
}

}  // namespace

bool brook_sort(const brook_stream* keys, brook_stream* sorted, brook_order order) {
  return succeeds([&] {
    streamSort(input(keys), output(sorted), direction(order), order.begin_bit, order.end_bit);
  });
}

bool brook_sort_pairs(const brook_stream* keys, const brook_stream* values,
                      brook_stream* sortedKeys, brook_stream* sortedValues, brook_order order) {
  return succeeds([&] {
    streamSortPairs(input(keys), input(values), output(sortedKeys), output(sortedValues),
                    direction(order), order.begin_bit, order.end_bit);
  });
}

bool brook_argsort(const brook_stream* keys, brook_stream* positions, brook_order order) {
  return succeeds([&] {
    streamArgSort(input(keys), output(positions), direction(order), order.begin_bit, order.end_bit);
  });
}

bool brook_sort_rows(const brook_stream* rows, const brook_stream* lengths, brook_stream* sorted) {
  return succeeds([&] { streamSortRows(input(rows), input(lengths), output(sorted)); });
}

bool brook_min_max(const brook_stream* values, void* range) {
  return succeeds([&] {
    const brook::abi::ElementType* type = input(values).elementType();
    char* least = &required(static_cast<char*>(range));
    brook::stdlib::findMinMax(input(values), type, least, least + (type ? type->size : 0));
  });
}

bool brook_scan(const brook_stream* values, brook_stream* sums) {
  return succeeds([&] { streamScan(input(values), output(sums)); });
}

bool brook_exclusive_scan(const brook_stream* values, brook_stream* sums) {
  return succeeds([&] { streamExclusiveScan(input(values), output(sums)); });
}

bool brook_compact(const brook_stream* values, const brook_stream* keep, brook_stream* kept) {
  return succeeds([&] { streamCompact(input(values), input(keep), output(kept)); });
}

bool brook_fill(const brook_stream* target, const void* value) {
  return succeeds([&] {
    brook::stdlib::AnyElement element = required(static_cast<const char*>(value));
    element.type = &required(input(target).elementType());
    streamFill(input(target), element);
  });
}

bool brook_histogram(const brook_stream* keys, const brook_stream* counts) {
  return succeeds([&] { streamHistogram(input(keys), input(counts)); });
}

bool brook_unique(const brook_stream* keys, brook_stream* runKeys) {
  return succeeds([&] { streamUnique(input(keys), output(runKeys)); });
}

bool brook_reduce_by_key(const brook_stream* keys, const brook_stream* values,
                         brook_stream* runKeys, brook_stream* totals) {
  return succeeds(
      [&] { streamReduceByKey(input(keys), input(values), output(runKeys), output(totals)); });
}

bool brook_lower_bound(const brook_stream* sorted, const brook_stream* queries,
                       brook_stream* positions) {
  return succeeds([&] { streamLowerBound(input(sorted), input(queries), output(positions)); });
}

bool brook_upper_bound(const brook_stream* sorted, const brook_stream* queries,
                       brook_stream* positions) {
  return succeeds([&] { streamUpperBound(input(sorted), input(queries), output(positions)); });
}

bool brook_argmin(const brook_stream* values, size_t* position) {
  return succeeds([&] { required(position) = streamArgMin(input(values)); });
}

bool brook_argmax(const brook_stream* values, size_t* position) {
  return succeeds([&] { required(position) = streamArgMax(input(values)); });
}

bool brook_cluster_sets(const brook_stream* sets, const brook_stream* lengths, int capacity,
                        brook_stream* clusters, brook_stream* sizes, brook_stream* assignment) {
  return succeeds([&] {
    streamClusterSets(input(sets), input(lengths), capacity, output(clusters), output(sizes),
                      output(assignment));
  });
}

bool brook_kmeans(const brook_stream* points, const brook_stream* centers, brook_stream* labels,
                  int* iterations) {
  return succeeds([&] {
    int& count = required(iterations);
    count = streamKMeans(input(points), input(centers), output(labels), count);
  });
}

bool brook_kmeans_plus_plus(const brook_stream* points, const brook_stream* centers,
                            uint64_t seed) {
  return succeeds([&] { streamKMeansPlusPlus(input(points), input(centers), seed); });
}
