// BrookGPU's functions on streams with holes. Programs include <brook/stdlib.h>.
#ifndef BROOK_STDLIB_HOLES_H
#define BROOK_STDLIB_HOLES_H

#include "brook/core.h"

namespace brook::stdlib {

// `width` is the number of components that an old name spells out, or 0 to take any.

BROOK_API int finiteValueProduced(unsigned width, const stream& values);
BROOK_API void combineStreams(unsigned width, const stream* const* streams, unsigned num,
                              unsigned rows, unsigned cols, stream* result);
BROOK_API float shiftValues(unsigned width, const stream& list, stream* result, int rows, int cols,
                            int sign);
BROOK_API unsigned voutCombine(unsigned width, const stream& left, float leftHoles,
                               unsigned leftRows, const stream& right, float rightHoles,
                               unsigned rightRows, unsigned cols, stream* result);
BROOK_API unsigned totalCombineVout(unsigned width, const stream& a, unsigned aRows,
                                    const stream& b, unsigned bRows, unsigned cols, stream* result);

/// Stands for `cols` where a 1D name has none, or ignores it.
inline constexpr unsigned kNoColumns = ~0U;

// Note [Yielding names]
// Old programs often define these functions themselves. Each parameter below needs a conversion,
// so a program's own function is an overload and the better match, whatever its exact signature.

template <class T>
struct Yielding {
  Yielding(T given) : value(given) {}
  operator T() const { return value; }
  T value;
};

struct YieldingStream {
  YieldingStream(const stream& given) : value(given) {}
  YieldingStream(const iter& given) : value(given) {}
  operator const stream&() const { return value; }
  stream value;
};

}  // namespace brook::stdlib

// BROOK_PARAMETER and BROOK_STREAM spell the parameters, and BROOK_LINKAGE precedes each function.
// libbrook expands these again with plain types, for programs that declare them by hand.

#define BROOK_HOLES_BY_RANK(suffix, width, columns)                                           \
  BROOK_LINKAGE int finiteValueProduced##suffix(BROOK_STREAM values) {                        \
    return ::brook::stdlib::finiteValueProduced(width, values);                               \
  }                                                                                           \
  BROOK_LINKAGE void combineStreams##suffix(                                                  \
      BROOK_PARAMETER(::brook::stream**) streams, BROOK_PARAMETER(unsigned) num,              \
      BROOK_PARAMETER(unsigned) rows, [[maybe_unused]] BROOK_PARAMETER(unsigned) cols,        \
      BROOK_PARAMETER(::brook::stream*) result) {                                             \
    ::brook::stdlib::combineStreams(width, streams, num, rows, columns, result);              \
  }                                                                                           \
  BROOK_LINKAGE float shiftValues##suffix(                                                    \
      BROOK_STREAM list, BROOK_PARAMETER(::brook::stream*) result, BROOK_PARAMETER(int) rows, \
      BROOK_PARAMETER(int) cols, BROOK_PARAMETER(int) sign) {                                 \
    return ::brook::stdlib::shiftValues(width, list, result, rows, cols, sign);               \
  }

#define BROOK_JOINS(suffix, width, columns, ...)                                                   \
  BROOK_LINKAGE unsigned voutCombine##suffix(                                                      \
      BROOK_STREAM left, BROOK_PARAMETER(float) leftHoles, BROOK_PARAMETER(unsigned) leftRows,     \
      BROOK_STREAM right, BROOK_PARAMETER(float) rightHoles, BROOK_PARAMETER(unsigned) rightRows,  \
      __VA_ARGS__) {                                                                               \
    return ::brook::stdlib::voutCombine(width, left, leftHoles, leftRows, right, rightHoles,       \
                                        rightRows, columns, result);                               \
  }                                                                                                \
  BROOK_LINKAGE unsigned totalCombineVout##suffix(BROOK_STREAM a, BROOK_PARAMETER(unsigned) aRows, \
                                                  BROOK_STREAM b, BROOK_PARAMETER(unsigned) bRows, \
                                                  __VA_ARGS__) {                                   \
    return ::brook::stdlib::totalCombineVout(width, a, aRows, b, bRows, columns, result);          \
  }

#define BROOK_HOLES(type, width)                                    \
  BROOK_HOLES_BY_RANK(type, width, cols)                            \
  BROOK_HOLES_BY_RANK(1d##type, width, ::brook::stdlib::kNoColumns) \
  BROOK_JOINS(type, width, cols, BROOK_PARAMETER(unsigned) cols,    \
              BROOK_PARAMETER(::brook::stream*) result)             \
  BROOK_JOINS(type##1d, width, ::brook::stdlib::kNoColumns,         \
              BROOK_PARAMETER(::brook::stream*) result)

#define BROOK_ALL_HOLES  \
  BROOK_HOLES(, 0)       \
  BROOK_HOLES(float, 1)  \
  BROOK_HOLES(float2, 2) \
  BROOK_HOLES(float3, 3) \
  BROOK_HOLES(float4, 4)

#define BROOK_LINKAGE inline
#define BROOK_PARAMETER(T) ::brook::stdlib::Yielding<T>
#define BROOK_STREAM ::brook::stdlib::YieldingStream
BROOK_ALL_HOLES
#undef BROOK_LINKAGE
#undef BROOK_PARAMETER
#undef BROOK_STREAM

#endif
