// What the tests of the standard library share. A test exits with 1 at its first failure.
#pragma once

#include <brook/stdlib.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <vector>

inline char situation[200];

/// Describes what is being tested, for the message of a failure.
#define GIVEN(...) snprintf(situation, sizeof situation, __VA_ARGS__)

#define EXPECT(...) expect(__VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__)

inline void expect(bool holds, const char* text, const char* file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: failed on %s, given %s: %s\n", file, line, brook::deviceName(), situation,
          text);
  exit(1);
}

/// Expects a brook::error whose message holds `word`.
#define EXPECT_REFUSAL(word, ...)                                         \
  try {                                                                   \
    __VA_ARGS__;                                                          \
    expect(false, "no error from " #__VA_ARGS__, __FILE__, __LINE__);     \
  } catch (const brook::error& error) {                                   \
    expect(strstr(error.what(), word), error.what(), __FILE__, __LINE__); \
  }

/// Oclgrind interprets kernels, so it gets only small inputs.
inline bool isSimulated() { return strstr(brook::deviceName(), "Oclgrind"); }

/// Only the native device needs no compiler at run time, so it gets the most inputs and the
/// largest.
inline bool isNative() { return strcmp(brook::deviceName(), "cpu") == 0; }

/// Sizes around the widths of lanes, groups, tiles and chunks.
inline std::vector<int> testSizes() {
  if (isSimulated()) return {0, 1, 17, 300};
  if (!isNative()) return {0, 1, 257, 2049, 70001};
  return {0,  1,   2,   3,   7,   8,   9,    15,   16,   17,    31,    33,    63,    64,
          65, 127, 129, 255, 256, 257, 2047, 2048, 2049, 16383, 16385, 65536, 65537, 140001};
}

/// A size at which a float no longer holds every index.
constexpr int kHuge = (1 << 24) + 3;

/// SplitMix64, from a fixed seed.
inline uint64_t randomBits() {
  static uint64_t state = 2004;
  uint64_t bits = state += 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

inline int randomBelow(int limit) { return static_cast<int>(randomBits() % limit); }

/// Elements with random bytes.
template <class T>
std::vector<T> randomElements(int count) {
  std::vector<T> elements(count);
  auto* bytes = reinterpret_cast<unsigned char*>(elements.data());
  for (size_t at = 0, size = count * sizeof(T); at < size; at += 8) {
    const uint64_t bits = randomBits();
    memcpy(bytes + at, &bits, size - at < 8 ? size - at : 8);
  }
  return elements;
}

template <class T>
brook::stream upload(const std::vector<T>& elements, const brook::Shape& shape) {
  const brook::stream result(brook::ElementTraits<T>::get(), shape);
  streamRead(result, elements.data());
  return result;
}

template <class T>
brook::stream upload(const std::vector<T>& elements) {
  return upload(elements, {elements.size()});
}

template <class T>
std::vector<T> download(const brook::stream& source) {
  std::vector<T> elements(source.elementCount());
  streamWrite(source, elements.data());
  return elements;
}

/// Compares bits, so it tells the zeros apart and takes a NaN as itself.
template <class T>
bool holds(const brook::stream& actual, const std::vector<T>& expected) {
  if (actual.isNull() || actual.elementType()->size != sizeof(T)) return false;
  const std::vector<T> elements = download<T>(actual);
  return elements.size() == expected.size() &&
         (expected.empty() ||
          memcmp(elements.data(), expected.data(), expected.size() * sizeof(T)) == 0);
}
