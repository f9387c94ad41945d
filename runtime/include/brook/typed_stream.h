// The class template behind <brook/Stream.h>, which is the header for programs to include.
//
// Every generated file needs the class, and should not pay for parsing <vector>.
#ifndef BROOK_TYPED_STREAM_H
#define BROOK_TYPED_STREAM_H

#include "brook/core.h"

namespace brook {
namespace detail {

/// Declared only, to name the elements of a pointer without their `const`.
template <class T>
T pointeeOf(const T*);

/// The element type of a std::vector, std::array, std::span or the like. Other types have none.
template <class Range>
using ElementOf = decltype(static_cast<void>(static_cast<Range*>(nullptr)->size()),
                           detail::pointeeOf(static_cast<Range*>(nullptr)->data()));

template <class A, class B>
inline constexpr bool kIsSame = false;
template <class T>
inline constexpr bool kIsSame<T, T> = true;

/// A stream that records its errors. `extents` has x first.
BROOK_API stream createRecording(const abi::ElementType* type, unsigned rank,
                                 const unsigned* extents);

}  // namespace detail

/// A `stream` whose element type was checked when it was bound. It adds no data.
template <class T>
class Stream : public stream {
  static_assert(__is_trivially_copyable(T), "a stream's elements must be trivially copyable");

public:
  Stream() = default;

  /// A new stream of zeros.
  explicit Stream(const Shape& shape) : stream(type(), shape) {}
  /// A new stream that holds a copy of `values`, in row-major order.
  template <class Range, class = detail::ElementOf<const Range>>
  Stream(const Shape& shape, const Range& values) : Stream(shape) {
    read(values);
  }
  template <class Range, class = detail::ElementOf<const Range>>
  explicit Stream(const Range& values) : Stream(Shape(values.size()), values) {}

  /// Brook+'s form: `extents[0]` is the width, and the stream records errors instead of throwing.
  Stream(unsigned short rank, const unsigned* extents)
      : stream(detail::createRecording(type(), rank, extents)) {}

  /// Shares the elements, and throws if they have another type.
  Stream(const stream& untyped) : stream(untyped) { detail::requireElementType(*this, type()); }
  Stream(const iter& values) : Stream(static_cast<stream>(values)) {}
  template <class Other>
  Stream(const Stream<Other>&) = delete;

  /// A stream over the caller's memory, whose rows start `rowBytes` apart unless that is 0. The
  /// stream has the memory from each call that uses it until `finish` or the end of its last
  /// handle.
  static Stream wrap(T* data, const Shape& shape, size_t rowBytes = 0) {
    return wrapRows(type(), data, shape, rowBytes, accessTo(data));
  }
  /// One that cannot be written.
  template <class = void>
  static Stream wrap(const T* data, const Shape& shape, size_t rowBytes = 0) {
    return wrapRows(type(), data, shape, rowBytes, accessTo(data));
  }
  template <class Element, class Count, class = detail::IfInteger<Count>>
  static Stream wrap(Element* data, Count count) {
    return wrap(data, Shape(count));
  }
  /// The same for a container, which must be long enough.
  template <class Range, class Element = detail::ElementOf<Range>>
  static Stream wrap(Range& values, const Shape& shape, size_t rowBytes = 0) {
    static_assert(detail::kIsSame<Element, T>, "the container and the stream differ in type");
    return wrapRows(type(), values.data(), shape, rowBytes, accessTo(values.data()),
                    values.size() * sizeof(T));
  }
  template <class Range, class = detail::ElementOf<Range>>
  static Stream wrap(Range& values) {
    return wrap(values, Shape(values.size()));
  }

  using stream::read;
  using stream::write;

  /// Copies a container into the stream. Their lengths must be equal.
  template <class Range, class Element = detail::ElementOf<const Range>>
  void read(const Range& source) const {
    static_assert(detail::kIsSame<Element, T>, "the container and the stream differ in type");
    detail::readChecked(*this, type(), source.data(), source.size());
  }

  /// Copies the stream into a container. Their lengths must be equal.
  template <class Range, class Element = detail::ElementOf<Range>>
  void write(Range& destination) const {
    static_assert(detail::kIsSame<Element, T>, "the container and the stream differ in type");
    detail::writeChecked(*this, type(), destination.data(), destination.size());
  }
  /// For a temporary std::span.
  template <class Range, class = detail::ElementOf<const Range>>
  void write(const Range&& destination) const {
    write(destination);
  }

  /// The elements in row-major order, as a std::vector<T>. <brook/Stream.h> defines it.
  auto toVector() const;

  using stream::assign;
  template <class Other>
  void assign(const Stream<Other>& source) const {
    static_assert(detail::kIsSame<Other, T>, "the two streams differ in type");
    stream::assign(source);
  }

  template <class... Bounds>
  Stream domain(Bounds... bounds) const {
    return stream::domain(bounds...);
  }

  Stream localPart() const { return stream::localPart(); }

  Stream reshape(const Shape& shape) const { return stream::reshape(shape); }
  template <class Count, class = detail::IfInteger<Count>>
  Stream reshape(Count count) const {
    return stream::reshape(count);
  }

private:
  static Access accessTo(const void*) { return Access::ReadOnly; }
  static Access accessTo(void*) { return Access::ReadWrite; }

  static const abi::ElementType* type() { return ElementTraits<T>::get(); }
};

template <class Range>
Stream(const Range&) -> Stream<detail::ElementOf<const Range>>;
template <class Range>
Stream(const Shape&, const Range&) -> Stream<detail::ElementOf<const Range>>;

}  // namespace brook

#endif
