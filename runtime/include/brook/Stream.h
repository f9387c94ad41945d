// The typed interface for C++ code.
#ifndef BROOK_STREAM_H
#define BROOK_STREAM_H

#include "brook/core.h"

namespace brook {

/// A `stream` whose element type was checked when it was bound. It adds no data.
template <class T>
class Stream : public stream {
public:
  Stream() = default;
  explicit Stream(const Shape& shape) : stream(ElementTraits<T>::get(), shape) {}
  Stream(const stream& untyped) : stream(untyped) {
    detail::requireElementType(*this, ElementTraits<T>::get());
  }
  Stream(const iter& values) : Stream(static_cast<stream>(values)) {}
  template <class Other>
  Stream(const Stream<Other>&) = delete;

  template <class... Bounds>
  Stream domain(Bounds... bounds) const {
    return stream::domain(bounds...);
  }
};

}  // namespace brook

#endif
