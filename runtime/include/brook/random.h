// Random numbers, for kernels and for C++. docs/language.md is their reference, and
// <brook/bilingual.h> says how one text serves both.
//
// The generator is Philox4x32-10 (Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy
// as 1, 2, 3", 2011). It computes each block of bits from its number, so instances share no state.
#ifndef BROOK_RANDOM_H
#define BROOK_RANDOM_H

#include "brook/bilingual.h"

namespace brook_random {

using std::cos;
using std::log;
using std::sin;
using std::sqrt;

/// All zeros, as in a new stream, is `randomSequence(0, 0)`.
struct Random {
  uint2 key;
  /// The number of the next block in x and y, and the sequence's id in z and w.
  uint4 counter;
  /// What is left of the latest block, from x on.
  uint4 words;
  uint wordsLeft;
  /// Normal numbers come in pairs.
  uint hasSpare;
  float spare;
};

/// Each half of a product is computed by itself, which spares vector units a shuffle.
BROOK_KERNEL uint4 philoxRound(uint4 block, uint2 key, uint round) {
  const uint first = 0xD2511F53U, second = 0xCD9E8D57U;
  const uint highX = uint(ulong(block.x) * first >> 32),
             highZ = uint(ulong(block.z) * second >> 32);
  return uint4(highZ ^ block.y ^ (key.x + round * 0x9E3779B9U), block.z * second,
               highX ^ block.w ^ (key.y + round * 0xBB67AE85U), block.x * first);
}

BROOK_KERNEL uint4 philox(uint4 counter, uint2 key) {
  for (uint round = 0; round < 10; round++) counter = philoxRound(counter, key, round);
  return counter;
}

BROOK_KERNEL Random randomSequence(ulong seed, ulong id) {
  Random r = {};
  r.key = uint2(uint(seed), uint(seed >> 32));
  r.counter = uint4(0, 0, uint(id), uint(id >> 32));
  return r;
}

BROOK_KERNEL uint randomBits(BROOK_OUT(Random, r)) {
  if (r.wordsLeft == 0) {
    r.words = philox(r.counter, r.key);
    r.wordsLeft = 4;
    r.counter.x++;
    r.counter.y += r.counter.x == 0;
  }
  const uint bits = r.words.x;
  r.words = uint4(r.words.y, r.words.z, r.words.w, 0);
  r.wordsLeft--;
  return bits;
}

/// A multiple of 2^-24 in [0, 1). Nothing rounds, so every device gives the same.
BROOK_KERNEL float uniform(BROOK_OUT(Random, r)) {
  return float(int(randomBits(r) >> 8)) * 0x1p-24F;
}

/// A multiple of 2^-53 in [0, 1), from two words.
BROOK_KERNEL double uniformDouble(BROOK_OUT(Random, r)) {
  const double high = int(randomBits(r) >> 6), low = int(randomBits(r) >> 5);
  return (high * 0x1p27 + low) * 0x1p-53;
}

/// Mean 0 and variance 1, by Box and Muller's transform. With 31 bits for the radius, the tails
/// reach to 6.6.
BROOK_KERNEL float normal(BROOK_OUT(Random, r)) {
  r.hasSpare = !r.hasSpare;
  if (!r.hasSpare) return r.spare;
  const float chance = (float(int(randomBits(r) >> 1)) + 0.5F) * 0x1p-31F;
  const float radius = sqrt(-2 * log(chance)), angle = 6.28318531F * (uniform(r) - 0.5F);
  r.spare = radius * sin(angle);
  return radius * cos(angle);
}

/// It keeps no spare, since a `Random` must not hold a double for devices that have none.
BROOK_KERNEL double normalDouble(BROOK_OUT(Random, r)) {
  const double radius = sqrt(-2 * log(1 - uniformDouble(r)));
  return radius * cos(6.283185307179586 * uniformDouble(r));
}

}  // namespace brook_random

using brook_random::philox;
using brook_random::Random;
using brook_random::randomSequence;

#endif
