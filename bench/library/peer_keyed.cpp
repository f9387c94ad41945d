#include "peer_keyed.h"

#include <omp.h>

#include <algorithm>
#include <execution>
#include <numeric>

namespace {

/// Gives each thread whole runs: calls `write(begin, end, firstRun)`, and returns their number.
size_t overRuns(const Ints& keys, auto write) {
  std::vector<size_t> before(omp_get_max_threads() + 1);
#pragma omp parallel
  {
    const int own = omp_get_thread_num();
    const auto startOf = [&](int thread) {
      size_t at = keys.size() * thread / omp_get_num_threads();
      while (at > 0 && at < keys.size() && keys[at] == keys[at - 1]) at++;
      return at;
    };
    const size_t begin = startOf(own), end = startOf(own + 1);
    unsigned runs = begin < end;
    for (size_t at = begin + 1; at < end; at++) runs += keys[at] != keys[at - 1];
    before[own + 1] = runs;
#pragma omp barrier
#pragma omp single
    std::partial_sum(before.begin(), before.end(), before.begin());
    write(begin, end, before[own]);
  }
  return before.back();
}

}  // namespace

void histogramBy(Peer peer, const Ints& keys, Ints& counts) {
  std::ranges::fill(counts, 0);
  int* totals = counts.data();
  const unsigned bins = counts.size();
  if (peer == Peer::PlainLoop) {
    for (const unsigned key : keys) {
      if (key < bins) totals[key]++;
    }
    return;
  }
#pragma omp parallel for reduction(+ : totals[ : bins])
  for (const unsigned key : keys) {
    if (key < bins) totals[key]++;
  }
}

size_t reduceByKeyBy(Peer peer, const Ints& keys, const Floats& values, Ints& runKeys,
                     Floats& totals) {
  const auto write = [&](size_t at, size_t end, size_t run) {
    for (; at < end; run++) {
      const int key = keys[at];
      float total = values[at++];
      for (; at < end && keys[at] == key; at++) total += values[at];
      runKeys[run] = key;
      totals[run] = total;
    }
    return run;
  };
  return peer == Peer::PlainLoop ? write(0, keys.size(), 0) : overRuns(keys, write);
}

size_t uniqueBy(Peer peer, const Ints& keys, Ints& runKeys) {
  const auto write = [&](size_t begin, size_t end, size_t run) -> size_t {
    return std::unique_copy(keys.begin() + begin, keys.begin() + end, runKeys.begin() + run) -
           runKeys.begin();
  };
  if (peer == Peer::ParallelStl) {
    return std::unique_copy(std::execution::par_unseq, keys.begin(), keys.end(), runKeys.begin()) -
           runKeys.begin();
  }
  return peer == Peer::PlainLoop ? write(0, keys.size(), 0) : overRuns(keys, write);
}

void lowerBoundBy(Peer peer, const Ints& sorted, const Ints& queries, Ints& positions) {
  const auto find = [&](int query) -> int {
    return std::lower_bound(sorted.begin(), sorted.end(), query) - sorted.begin();
  };
  if (peer == Peer::ParallelStl) {
    std::transform(std::execution::par, queries.begin(), queries.end(), positions.begin(), find);
    return;
  }
#pragma omp parallel for if (peer == Peer::OpenMp)
  for (size_t at = 0; at < queries.size(); at++) positions[at] = find(queries[at]);
}
