// Maps a C++ type to the description that the runtime checks calls against.
#ifndef BROOK_ELEMENT_TRAITS_H
#define BROOK_ELEMENT_TRAITS_H

#include "brook/abi.h"
#include "brook/export.h"
#include "brook/vector_types.h"

namespace brook {

/// Generated code specialises this for the structs that kernels use. Any other type is known by its
/// size alone.
template <class T>
struct ElementTraits {
  BROOK_LOCAL static const abi::ElementType* get() {
    static constexpr abi::ElementType kOpaque = {"struct", sizeof(T), 0, nullptr};
    return &kOpaque;
  }
};

template <class T>
struct ElementTraits<const T> : ElementTraits<T> {};

namespace detail {

BROOK_API const abi::ElementType* builtinType(abi::Scalar scalar, unsigned width);

/// Types match by structure, whatever their names, and by size alone if either is opaque.
inline bool matches(const abi::ElementType& a, const abi::ElementType& b) {
  if (a.size != b.size) return false;
  if (a.fieldCount != b.fieldCount) return a.fieldCount == 0 || b.fieldCount == 0;
  for (uint32_t index = 0; index < a.fieldCount; ++index) {
    const abi::Field& x = a.fields[index];
    const abi::Field& y = b.fields[index];
    if (x.scalar != y.scalar || x.width != y.width || x.offset != y.offset) return false;
  }
  return true;
}

/// The description of a scalar or a vector, or of an array's, and null for any other type.
template <class T>
struct NumberTraits {
  static const abi::ElementType* get() { return nullptr; }
};
template <class T, unsigned long Length>
struct NumberTraits<T[Length]> : NumberTraits<T> {};

template <abi::Scalar Kind, unsigned Width>
struct BuiltinTraits {
  static const abi::ElementType* get() { return builtinType(Kind, Width); }
};

}  // namespace detail

#define BROOK_ELEMENT(Type, Kind, Width)                                           \
  template <>                                                                      \
  struct ElementTraits<Type> : detail::BuiltinTraits<abi::Scalar::Kind, Width> {}; \
  template <>                                                                      \
  struct detail::NumberTraits<Type> : ElementTraits<Type> {};
#define BROOK_VECTORS(Name, Kind) \
  BROOK_ELEMENT(Name##2, Kind, 2) \
  BROOK_ELEMENT(Name##3, Kind, 3) \
  BROOK_ELEMENT(Name##4, Kind, 4)
#define BROOK_ELEMENTS(Name, Kind) BROOK_ELEMENT(Name, Kind, 1) BROOK_VECTORS(Name, Kind)

BROOK_ELEMENTS(bool, Bool)
BROOK_ELEMENTS(char, Char)
BROOK_ELEMENTS(uchar, UChar)
BROOK_ELEMENTS(short, Short)
BROOK_ELEMENTS(ushort, UShort)
BROOK_ELEMENTS(int, Int)
BROOK_ELEMENTS(uint, UInt)
BROOK_ELEMENTS(long, Long)
BROOK_ELEMENTS(ulong, ULong)
BROOK_ELEMENTS(float, Float)
BROOK_ELEMENTS(double, Double)
BROOK_ELEMENT(fixed_point::fixed, Fixed, 1)
BROOK_VECTORS(fixed, Fixed)
BROOK_ELEMENTS(shortfixed, ShortFixed)
BROOK_ELEMENT(signed char, Char, 1)
BROOK_ELEMENT(long long, Long, 1)
BROOK_ELEMENT(unsigned long long, ULong, 1)

#undef BROOK_ELEMENT
#undef BROOK_ELEMENTS
#undef BROOK_VECTORS

}  // namespace brook

#endif
