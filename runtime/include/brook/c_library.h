/* The standard library for C. docs/library.md describes each function under its C++ name.
 *
 * A result goes to a stream of the right type and shape, or to a handle from brook_stream_empty. */
#ifndef BROOK_C_LIBRARY_H
#define BROOK_C_LIBRARY_H

#include "brook/c.h"

#ifdef __cplusplus
extern "C" {
#endif

/** An `end_bit` of INT32_MAX is the width of the key. */
typedef struct {
  bool descending;
  int begin_bit;
  int end_bit;
} brook_order;

BROOK_API bool brook_sort(const brook_stream* keys, brook_stream* sorted, brook_order order);
BROOK_API bool brook_sort_pairs(const brook_stream* keys, const brook_stream* values,
                                brook_stream* sorted_keys, brook_stream* sorted_values,
                                brook_order order);
BROOK_API bool brook_argsort(const brook_stream* keys, brook_stream* positions, brook_order order);
BROOK_API bool brook_sort_rows(const brook_stream* rows, const brook_stream* lengths,
                               brook_stream* sorted);

/** `range` has room for two elements: the least, and then the greatest. */
BROOK_API bool brook_min_max(const brook_stream* values, void* range);
BROOK_API bool brook_scan(const brook_stream* values, brook_stream* sums);
BROOK_API bool brook_exclusive_scan(const brook_stream* values, brook_stream* sums);
BROOK_API bool brook_compact(const brook_stream* values, const brook_stream* keep,
                             brook_stream* kept);

/** `value` is one element. */
BROOK_API bool brook_fill(const brook_stream* target, const void* value);
BROOK_API bool brook_histogram(const brook_stream* keys, const brook_stream* counts);
BROOK_API bool brook_unique(const brook_stream* keys, brook_stream* run_keys);
BROOK_API bool brook_reduce_by_key(const brook_stream* keys, const brook_stream* values,
                                   brook_stream* run_keys, brook_stream* totals);
BROOK_API bool brook_lower_bound(const brook_stream* sorted, const brook_stream* queries,
                                 brook_stream* positions);
BROOK_API bool brook_upper_bound(const brook_stream* sorted, const brook_stream* queries,
                                 brook_stream* positions);
BROOK_API bool brook_argmin(const brook_stream* values, size_t* position);
BROOK_API bool brook_argmax(const brook_stream* values, size_t* position);

BROOK_API bool brook_cluster_sets(const brook_stream* sets, const brook_stream* lengths,
                                  int capacity, brook_stream* clusters, brook_stream* sizes,
                                  brook_stream* assignment);
/** `iterations` holds the most that may run, and gets the number that did. */
BROOK_API bool brook_kmeans(const brook_stream* points, const brook_stream* centers,
                            brook_stream* labels, int* iterations);
BROOK_API bool brook_kmeans_plus_plus(const brook_stream* points, const brook_stream* centers,
                                      uint64_t seed);

#ifdef __cplusplus
}
#endif

#endif
