// The keyed primitives as a C++ programmer writes them.
#pragma once

#include <stddef.h>

#include <vector>

enum class Peer { PlainLoop, OpenMp, ParallelStl };

using Ints = std::vector<int>;
using Floats = std::vector<float>;

// The outputs are long enough already. The two that return a number give that of the runs.

/// The standard library has no histogram, and no reduction by key.
void histogramBy(Peer peer, const Ints& keys, Ints& counts);
size_t reduceByKeyBy(Peer peer, const Ints& keys, const Floats& values, Ints& runKeys,
                     Floats& totals);
size_t uniqueBy(Peer peer, const Ints& keys, Ints& runKeys);
void lowerBoundBy(Peer peer, const Ints& sorted, const Ints& queries, Ints& positions);
