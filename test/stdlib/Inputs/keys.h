// Keys that are hard to sort, and the order that they must come in.
#pragma once

#include <algorithm>
#include <limits>
#include <numeric>
#include <tuple>
#include <type_traits>

#include "check.h"

/// Random bits, with many ties, extremes, zeros of both signs, infinities and NaNs among them.
template <class K>
std::vector<K> awkwardKeys(int count) {
  using Limits = std::numeric_limits<K>;
  std::vector<K> specials = {0, 1, K(-1), Limits::max(), Limits::lowest()};
  if constexpr (std::is_floating_point_v<K>) {
    specials.insert(specials.end(),
                    {K(-0.0), Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN(),
                     -Limits::quiet_NaN(), Limits::denorm_min()});
  }
  std::vector<K> keys = randomElements<K>(count);
  for (K& key : keys) {
    if (randomBelow(3) == 0) key = specials[randomBelow(specials.size())];
  }
  return keys;
}

/// The key in unsigned order, with -0 as +0.
template <class K>
uint64_t rankOf(K key) {
  const uint64_t sign = uint64_t{1} << (8 * sizeof(K) - 1);
  uint64_t bits = 0;
  if (key != 0) memcpy(&bits, &key, sizeof key);
  if (std::is_floating_point_v<K> && (bits & sign)) return ~bits & (sign - 1);
  return std::is_signed_v<K> ? bits ^ sign : bits;
}

template <class K>
bool precedes(K a, K b) {
  return rankOf(a) < rankOf(b);
}

/// The positions in stable order of the bits [beginBit, endBit).
template <class K>
std::vector<int> sortedPositions(const std::vector<K>& keys,
                                 brook::SortOrder order = brook::Ascending, int beginBit = 0,
                                 int endBit = 8 * sizeof(K)) {
  std::vector<std::pair<uint64_t, int>> entries;
  for (const K key : keys) {
    const uint64_t rank = order == brook::Ascending ? rankOf(key) : ~rankOf(key);
    const uint64_t field =
        beginBit == endBit ? 0 : rank << (64 - endBit) >> (64 - endBit + beginBit);
    entries.emplace_back(field, entries.size());
  }
  std::sort(entries.begin(), entries.end());
  std::vector<int> positions;
  for (const auto& entry : entries) positions.push_back(entry.second);
  return positions;
}

template <class T>
std::vector<T> picked(const std::vector<T>& items, const std::vector<int>& positions) {
  std::vector<T> result;
  for (const int position : positions) result.push_back(items[position]);
  return result;
}
