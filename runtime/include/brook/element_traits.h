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
  static const abi::ElementType* get() {
    static constexpr abi::ElementType kOpaque = {"struct", sizeof(T), 0, nullptr};
    return &kOpaque;
  }
};

template <class T>
struct ElementTraits<const T> : ElementTraits<T> {};

namespace detail {

BROOK_API const abi::ElementType* builtinType(abi::Scalar scalar, unsigned width);

template <abi::Scalar Kind, unsigned Width>
struct BuiltinTraits {
  static const abi::ElementType* get() { return builtinType(Kind, Width); }
};

}  // namespace detail

#define BROOK_ELEMENT(Type, Kind, Width) \
  template <>                            \
  struct ElementTraits<Type> : detail::BuiltinTraits<abi::Scalar::Kind, Width> {};
#define BROOK_ELEMENTS(Name, Kind) \
  BROOK_ELEMENT(Name, Kind, 1)     \
  BROOK_ELEMENT(Name##2, Kind, 2)  \
  BROOK_ELEMENT(Name##3, Kind, 3)  \
  BROOK_ELEMENT(Name##4, Kind, 4)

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
BROOK_ELEMENTS(fixed, Fixed)
BROOK_ELEMENTS(shortfixed, ShortFixed)
BROOK_ELEMENT(signed char, Char, 1)
BROOK_ELEMENT(long long, Long, 1)
BROOK_ELEMENT(unsigned long long, ULong, 1)

#undef BROOK_ELEMENT
#undef BROOK_ELEMENTS

}  // namespace brook

#endif
