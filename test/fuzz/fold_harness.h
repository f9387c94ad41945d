// The host side of a generated fold of terms: its streams, and the plain loop that it must match.
#ifndef BROOK_FUZZ_FOLD_HARNESS_H
#define BROOK_FUZZ_FOLD_HARNESS_H

#include <math.h>
#include <stddef.h>

#include "harness.h"

namespace plain {

// What a kernel's body needs, so that its text is C++ too.

template <class A, class B>
auto min(A a, B b) {
  return b < a ? b : a;
}
template <class A, class B>
auto max(A a, B b) {
  return a < b ? b : a;
}
template <class T>
auto abs(T value) {
  return value < 0 ? -value : value;
}

/// x first, as instance() has them.
inline int position[4];
inline int extents[4];

inline int4 instance() { return int4(position[0], position[1], position[2], position[3]); }

inline int extentOf(const brook::Shape& shape, unsigned axis) {
  return axis < shape.rank ? shape.extents[shape.rank - 1 - axis] : 1;
}

inline void startLoop(const brook::Shape& domain) {
  for (unsigned axis = 0; axis < 4; ++axis) {
    position[axis] = 0;
    extents[axis] = extentOf(domain, axis);
  }
}

/// Steps in row-major order. Returns false after the last element.
inline bool advance() {
  for (unsigned axis = 0; axis < 4; ++axis) {
    if (++position[axis] < extents[axis]) return true;
    position[axis] = 0;
  }
  return false;
}

/// A stream, and the elements that the plain loop gives it.
class Bytes {
public:
  Bytes(const brook::abi::ElementType* type, const brook::Shape& shape, bool isView)
      : stream(isView ? emptyView(type, shape) : brook::stream(type, shape)),
        shape_(shape),
        size_(type->size),
        count_(stream.elementCount()),
        expected_(new char[count_ * size_]()),
        found_(new char[count_ * size_]),
        hasTerm_(new bool[count_]()) {
    // An accumulator's old value must not matter.
    memset(found_, 0x55, count_ * size_);
    stream.read(found_);
  }
  Bytes(const Bytes&) = delete;
  Bytes& operator=(const Bytes&) = delete;
  ~Bytes() {
    delete[] expected_;
    delete[] found_;
    delete[] hasTerm_;
  }

  /// Sets one number of every element, where the loop starts from it.
  template <class Number>
  void start(size_t offset, Number value) {
    for (size_t i = 0; i < count_; ++i)
      memcpy(expected_ + i * size_ + offset, &value, sizeof value);
  }

  /// Whether the accumulator of the present tile has had a term, which it has from now on.
  bool takeTerm() {
    const bool hadTerm = hasTerm_[index()];
    hasTerm_[index()] = true;
    return hadTerm;
  }
  bool lacksTerms() const { return memchr(hasTerm_, 0, count_) != nullptr; }

  void fetch() { stream.write(found_); }

  /// Prints the first element in which this number is wrong.
  template <class Number>
  void compare(const char* name, size_t offset) const {
    for (size_t i = 0; i < count_; ++i) {
      Number found;
      Number expected;
      memcpy(&found, found_ + i * size_ + offset, sizeof found);
      memcpy(&expected, expected_ + i * size_ + offset, sizeof expected);
      if (found == expected) continue;
      printf("%s of element %zu is %.17g, not %.17g; ", name, i, double(found), double(expected));
      return;
    }
  }

  brook::stream stream;

protected:
  /// Resizing finds the element of an input, and the tile of an accumulator.
  size_t index() const {
    size_t index = 0;
    for (unsigned axis = 4; axis-- > 0;) {
      const size_t extent = extentOf(shape_, axis);
      index = index * extent + position[axis] * extent / extents[axis];
    }
    return index;
  }

  brook::Shape shape_;
  size_t size_;
  size_t count_;
  char* expected_;
  char* found_;
  bool* hasTerm_;
};

template <class T>
class Data : public Bytes {
public:
  Data(const brook::Shape& shape, bool isView)
      : Bytes(brook::ElementTraits<T>::get(), shape, isView) {}

  /// With whole numbers from `least` to 8, so that sums and products are exact.
  void fill(unsigned seed, int least) {
    for (size_t i = 0; i < count_; ++i) {
      seed = seed * 1664525 + 1013904223;
      elements()[i] = T(least + int(seed >> 16) % (9 - least));
    }
    stream.read(expected_);
  }

  T* elements() { return reinterpret_cast<T*>(expected_); }
  T& here() { return elements()[index()]; }
  /// For a reduction to a host variable.
  T& variable() { return *reinterpret_cast<T*>(found_); }
};

/// Runs the fold. Returns false if it failed, which it must if an operator lacks terms.
template <class Call>
bool succeeds(bool lacksTerms, Call call) {
  try {
    call();
  } catch (const brook::error& error) {
    if (!lacksTerms || !strstr(error.what(), "no term arrived")) printf("%s; ", error.what());
    return false;
  }
  if (lacksTerms) printf("an operator had no term, and no error said so; ");
  return !lacksTerms;
}

}  // namespace plain

#endif
