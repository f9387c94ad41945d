// Spreads the ISPC peers over all cores.
#pragma once

#include <algorithm>

// Calls work(begin, end) over [0, count) in parallel chunks and adds up what it returns.
template <class Work>
static double inChunks(int count, int chunk, Work work) {
  double sum = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : sum)
  for (int begin = 0; begin < count; begin += chunk)
    sum += work(begin, std::min(count, begin + chunk));
  return sum;
}

#define PARALLEL(count, chunk, call) inChunks(count, chunk, [&](int b, int e) { return call, 0; })
