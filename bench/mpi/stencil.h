// What the two versions of the stencil share.
#ifndef BENCH_MPI_STENCIL_H
#define BENCH_MPI_STENCIL_H

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

#include "../timing.h"

inline constexpr int kSide = 4096;
inline constexpr int kRounds = 6;
inline constexpr int kSteps = 20;

inline float initialValue(long y, long x) { return static_cast<float>((x * 7 + y * 13) % 101); }

/// In milliseconds, over the fastest round.
template <class Step>
double bestStepTime(Step step) {
  double best = INFINITY;
  for (int round = 0; round < kRounds; ++round) {
    const double start = now_ms();
    for (int done = 0; done < kSteps; ++done) step();
    best = std::min(best, (now_ms() - start) / kSteps);
  }
  return best;
}

/// Of the low bits, and exact, so those of the slabs add up to that of the grid.
inline double checksumOf(const float* values, size_t count) {
  double sum = 0;
  for (size_t at = 0; at < count; ++at) {
    uint16_t bits = 0;
    std::memcpy(&bits, values + at, sizeof bits);
    sum += bits;
  }
  return sum;
}

#endif
