// What the host side of the standard library is built from. It is public because some of the
// library is instantiated in programs; they do not use it themselves.
//
// Every function has the same outline: check the arguments, see the inputs as dense streams of the
// type that its kernels want, compute into scratch streams, and commit those to the outputs. No
// output changes before that last step, so a failure leaves them all as they were.
#ifndef BROOK_STDLIB_SUPPORT_H
#define BROOK_STDLIB_SUPPORT_H

#include <stdint.h>

#include <initializer_list>

#include "brook/Stream.h"
#include "brook/memory.h"
#include "brook/stdlib/output.h"

namespace brook::stdlib {

/// Kernels index with `int`, and may step a tile past the end.
inline constexpr int kMostElements = 0x7F000000;

/// A parameter, as messages name it.
struct Name {
  const char* function;
  const char* parameter;
};

/// The number of elements. Throws for an empty handle, for too many, or for another type than
/// `required` if that is given. Also for a pending launchDomain, which the library cannot obey.
BROOK_API int checkedCount(Name name, const stream& input,
                           const abi::ElementType* required = nullptr);

using memory::reinterpret;
using memory::scratch;

template <class T, class... Extents>
Stream<T> reinterpret(const stream& source, Extents... extents) {
  return reinterpret(source, ElementTraits<T>::get(), Shape(extents...));
}

template <class T, class... Extents>
Stream<T> scratch(Extents... extents) {
  return scratch(ElementTraits<T>::get(), Shape(extents...));
}

/// An output that has been checked and is still to be written.
class BROOK_API Result {
public:
  /// `elements` is a whole scratch stream with the result's bytes, and is used up.
  struct Delivery {
    const Result& result;
    const stream& elements;
  };

  /// Throws if the output neither fits nor can be replaced.
  Result(Name name, Output output, const abi::ElementType* type, const Shape& shape);
  /// For a result with the type and the shape of `model`.
  Result(Name name, Output output, const stream& model)
      : Result(name, output, model.elementType(), model.shape()) {}

  /// Writes all the outputs, or none. Only a view needs a copy.
  static void commitTogether(std::initializer_list<Delivery> deliveries);
  void commit(const stream& elements) const { commitTogether({{*this, elements}}); }

private:
  Output output_;
  const abi::ElementType* type_;
  Shape shape_;
  bool fits_;
};

/// Whether kernels run with a work-item for each instance. Such a device wants many short
/// instances, and a CPU wants a few long ones.
inline bool isGpu() { return detail::usesGpuForm(); }

// The stub of a kernel whose name starts with `brook_` takes one of these as a last argument.

/// Each instance takes about this many operations, which brcc cannot know and a CPU needs to know
/// to divide the call among threads.
constexpr detail::CallOptions costing(uint64_t operations) { return {{}, operations}; }

/// Runs `columns` by `rows` instances, each of which loops over about `steps` elements.
constexpr detail::CallOptions over(int columns, int rows = 1, int64_t steps = 1) {
  constexpr uint64_t kCostOfAStep = 16;
  return {detail::LaunchRange::of(uint4(0), uint4(columns, rows, 1, 1)), steps * kCostOfAStep};
}

/// The same options, for a kernel whose instances walk chunks. They refer to `chunking`.
constexpr detail::CallOptions inChunks(detail::CallOptions options,
                                       const detail::Chunking& chunking) {
  options.chunking = &chunking;
  return options;
}

constexpr int divideUp(int value, int divisor) { return value / divisor + (value % divisor != 0); }

}  // namespace brook::stdlib

#endif
