// The host side of a generated program. Streams travel as hexadecimal bytes.
#ifndef BROOK_FUZZ_HARNESS_H
#define BROOK_FUZZ_HARNESS_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <brook/brook.hpp>
#include <initializer_list>
#include <type_traits>

#include "conditions.h"

inline brook::stream filled(brook::stream stream, const char* hex) {
  const auto digit = [](char c) { return c <= '9' ? c - '0' : c - 'a' + 10; };
  const size_t size = strlen(hex) / 2;
  auto* bytes = new unsigned char[size];
  for (size_t i = 0; i < size; ++i) bytes[i] = digit(hex[2 * i]) * 16 + digit(hex[2 * i + 1]);
  stream.read(bytes);
  delete[] bytes;
  return stream;
}

template <class T>
brook::stream makeStream(brook::Shape shape, const char* hex) {
  return filled(brook::stream(brook::ElementTraits<T>::get(), shape), hex);
}

/// The middle of a larger stream, so that rows are apart and the first element is not aligned.
inline brook::stream emptyView(const brook::abi::ElementType* type, brook::Shape shape) {
  int64_t low[brook::abi::kMaxRank];
  int64_t high[brook::abi::kMaxRank];
  for (unsigned axis = 0; axis < shape.rank; ++axis) {
    int64_t& extent = shape.extents[shape.rank - 1 - axis];
    low[axis] = 1;
    high[axis] = 1 + extent;
    extent += 3;
  }
  return brook::stream(type, shape).domain(shape.rank, low, high);
}

template <class T>
brook::stream makeView(brook::Shape shape, const char* hex) {
  return filled(emptyView(brook::ElementTraits<T>::get(), shape), hex);
}

/// Leaves out the padding of a vout.
inline void printBytes(const brook::stream& stream, size_t elementSize) {
  auto* bytes = new unsigned char[stream.elementCount() * elementSize];
  stream.write(bytes);
  const size_t size = streamCount(stream) * elementSize;
  for (size_t i = 0; i < size; ++i) printf("%02x", bytes[i]);
  putchar(',');
  delete[] bytes;
}

inline void takeThreads(unsigned count) {
  if (usesThreads()) brook::setCpuThreads(count);
}

/// Each line is flushed, so a crash is the fault of the first kernel without one.
inline void launchFrom(size_t first, std::initializer_list<void (*)()> launchers) {
  for (size_t i = first; i < launchers.size(); ++i) {
    dirtyTheStack();
    launchers.begin()[i]();
    putchar('\n');
    fflush(stdout);
  }
}

#endif
