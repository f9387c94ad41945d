// What the C++ that brcc writes refers to. Programs do not use this header themselves.
#ifndef BROOK_GENERATED_H
#define BROOK_GENERATED_H

// For `for (int n : {1, 2})`, which programs write without including anything.
#include <initializer_list>

#include "brook/call.h"
#include "brook/compat/entry.h"
#include "brook/core.h"
#include "brook/typed_stream.h"

namespace brook {

/// A host template's parameter of this type takes the name of a kernel or of a reduce function.
/// `Kernel` can then be the argument of a kernel template.
template <class Kernel>
struct KernelArgument {};

}  // namespace brook

namespace brook::detail {

/// `float s<>` becomes a `Declared<float>`. To C++ that is a plain handle, but brcc can read the
/// declared element type back from the way the type is spelt.
template <class T>
using Declared = stream;
template <class T>
using DeclaredIter = iter;

template <class T>
struct Identity {
  using Type = T;
};

/// A `T` that takes no part in deduction.
template <class T>
using Exactly = typename Identity<T>::Type;

template <bool>
struct Enabled {};
template <>
struct Enabled<true> : Identity<void> {};

template <bool>
struct VoidIf {};
template <>
struct VoidIf<true> : Identity<void> {};

template <class T>
inline constexpr bool kIsStream = __is_base_of(stream, T);

/// `void`, but no type at all if one of these is a stream.
template <class... T>
using UnlessStream = typename VoidIf<!(kIsStream<T> || ...)>::Type;

/// The accumulator of the reduce function `Op`, for elements of type `T`.
template <class Op, class T>
struct ResultOf : Identity<T> {};

template <class...>
inline constexpr bool kNever = false;

// brcc wraps these around the arguments of templates, so that C++ deduces from the declared types.
// Stream<T> adds no data, and the elements are checked when a kernel is called.

template <class T>
Stream<T>& typed(stream& handle) {
  return static_cast<Stream<T>&>(handle);
}
template <class T>
const Stream<T>& typed(const stream& handle) {
  return static_cast<const Stream<T>&>(handle);
}
template <class T>
Stream<T> typed(const iter& values) {
  return values;
}
template <class T>
Stream<T>* typed(stream* handle) {
  return static_cast<Stream<T>*>(handle);
}
template <class T>
const Stream<T>* typed(const stream* handle) {
  return static_cast<const Stream<T>*>(handle);
}

// `float s[3]<n>` gives each of the three handles a stream of its own. The call initialises a
// spare pointer, since a declaration has no other room for it.

#define BROOK_SPARE_NAME(name) brook_spare_##name

template <class T, class... Extents>
void createEach(stream& handle, Extents... extents) {
  handle = stream::create<T>(extents...);
}
template <class T, class Element, size_t Count, class... Extents>
decltype(nullptr) createEach(Element (&handles)[Count], Extents... extents) {
  for (Element& handle : handles) createEach<T>(handle, extents...);
  return nullptr;
}

/// Notices when the files of a program or library mean different kernels by one symbol.
template <abi::Digest Name, class Signature>
class BROOK_LOCAL SharedName {
public:
  static bool claim(abi::Digest kernel) {
    isAmbiguous_ |= first_ != 0 && first_ != kernel;
    first_ = kernel;
    return true;
  }

  static const abi::Kernel& unique(const abi::Kernel& kernel) {
    if (isAmbiguous_) refuseAmbiguousName(kernel.name);
    return kernel;
  }

private:
  static inline abi::Digest first_ = 0;
  static inline bool isAmbiguous_ = false;
};

/// What the kernel objects of `x.h` share. Ranges have x first.
template <class Object, abi::Digest Id>
class KernelObject {
public:
  /// The same kernel, for calls over this range.
  Object over(uint4 offset, uint4 size) const {
    Object ranged{};
    ranged.range_ = LaunchRange::of(offset, size);
    return ranged;
  }

  /// These set the range of this thread's next call of the kernel.
  static void domainOffset(uint4 offset) { setObjectOffset(Id, offset); }
  static void domainSize(uint4 size) { setObjectSize(Id, size); }

protected:
  CallOptions takeOptions() const {
    const LaunchRange pending = takeObjectRange(Id);
    return {range_.isGiven() ? range_ : pending};
  }

private:
  LaunchRange range_;
};

/// The argument for an input or a gather of floats. An untyped stream may have another width.
template <class T>
class Source {
public:
  Source(const stream& untyped) : target_(&untyped) {}
  Source(const Stream<T>& values) : target_(&values) {}
  template <class Other>
  Source(const Stream<Other>&) = delete;
  /// For an iterator, or a program's own class that converts to a stream.
  template <class Other, class = decltype(Stream<T>() = *static_cast<const Other*>(nullptr)),
            class = typename Enabled<!__is_base_of(stream, Other)>::Type>
  Source(const Other& other) : target_(&converted_) {
    converted_ = other;
  }
  Source(const Source&) = delete;

  /// Generated code passes the address of each parameter, and the runtime needs the stream's.
  const stream* operator&() const { return target_; }

private:
  Stream<T> converted_;
  const stream* target_;
};

/// The argument for a gather such as `float table[32]`: a stream, or host data that is copied.
template <class T, size_t... Extents>
struct Table : Stream<T> {
  Table(const Stream<T>& values) : Stream<T>(values) {}
  Table(const stream& values) : Stream<T>(values) {}
  Table(const T* values) : Stream<T>(stream::create<T>(Extents...)) { stream::read(values); }
  template <class Range, class = ElementOf<const Range>>
  Table(const Range& values) : Stream<T>(Shape(Extents...), values) {}
  template <class Row, size_t Length>
  Table(const Row (*rows)[Length]) : Table(static_cast<const Row*>(*rows)) {}
  template <class Other>
  Table(const Stream<Other>&) = delete;
};

/// The argument for a `vout`: a variable, typed or not, that the call rebinds.
template <class T>
struct Rebound {
  Rebound(stream& variable) : target(variable) {}
  template <class Other>
  Rebound(Stream<Other>& variable) : target(variable) {
    static_assert(kIsSame<Other, T>, "the stream and the vout differ in type");
  }

  /// Generated code passes the address of each parameter, and the runtime needs the variable's.
  stream* operator&() const { return &target; }

  stream& target;
};

}  // namespace brook::detail

#endif
