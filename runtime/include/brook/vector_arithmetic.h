// Arithmetic on vectors for host code, as kernels have it. <brook/math.h> includes this.
//
// All are templates, so a program's own function for the same vectors is preferred.
#ifndef BROOK_VECTOR_ARITHMETIC_H
#define BROOK_VECTOR_ARITHMETIC_H

#include <cmath>
#include <type_traits>

#include "brook/vector_types.h"

namespace brook::detail {

/// A number counts as a vector of width 1. Any other type has no members here.
template <class T, bool = std::is_arithmetic_v<T>>
struct Components {};
template <class T>
struct Components<T, true> {
  using Scalar = T;
  static constexpr int kWidth = 1;
};

template <class Scalar, int Width>
struct VectorOf {};

#define BROOK_VECTOR(Name, T, Width)     \
  template <>                            \
  struct Components<Name##Width> {       \
    using Scalar = T;                    \
    static constexpr int kWidth = Width; \
  };                                     \
  template <>                            \
  struct VectorOf<T, Width> {            \
    using Type = Name##Width;            \
  };
#define BROOK_VECTORS(Name, T) \
  BROOK_VECTOR(Name, T, 2) BROOK_VECTOR(Name, T, 3) BROOK_VECTOR(Name, T, 4)
BROOK_VECTORS(char, signed char)
BROOK_VECTORS(uchar, unsigned char)
BROOK_VECTORS(short, short)
BROOK_VECTORS(ushort, unsigned short)
BROOK_VECTORS(int, int)
BROOK_VECTORS(uint, unsigned int)
BROOK_VECTORS(long, long)
BROOK_VECTORS(ulong, unsigned long)
BROOK_VECTORS(float, float)
BROOK_VECTORS(double, double)
#undef BROOK_VECTORS
#undef BROOK_VECTOR

template <int Width>
struct VectorOf<long long, Width> : VectorOf<long, Width> {};
template <int Width>
struct VectorOf<unsigned long long, Width> : VectorOf<unsigned long, Width> {};

template <class T>
using ScalarOf = typename Components<T>::Scalar;

/// In a kernel `0.5` is a float, so a lone double counts as one beside any vector but one of
/// doubles.
template <class T>
using Operand = std::conditional_t<std::is_floating_point_v<T>, float, ScalarOf<T>>;

/// The type of `a + b`. There is none unless one is a vector, and the other a number or as wide.
template <class A, class B, int M = Components<A>::kWidth, int N = Components<B>::kWidth>
using Mixed = typename VectorOf<decltype(Operand<A>() + Operand<B>()),
                                M == 1 ? N : (N == 1 || N == M ? M : 0)>::Type;

/// `V` itself, if it is a vector of floats or doubles.
template <class V>
using RealVector =
    std::enable_if_t<std::is_floating_point_v<ScalarOf<V>> && (Components<V>::kWidth > 1), V>;

template <int Index, class T>
constexpr auto component(T value) {
  if constexpr (Components<T>::kWidth == 1) {
    return value;
  } else if constexpr (Index < 2) {
    return Index == 0 ? value.x : value.y;
  } else if constexpr (Index == 2) {
    return value.z;
  } else {
    return value.w;
  }
}

template <class Result, int... Index, class A, class B, class Operation>
constexpr Result combine(A a, B b, Operation operation) {
  using Scalar = ScalarOf<Result>;
  if constexpr (sizeof...(Index) < Components<Result>::kWidth) {
    return combine<Result, Index..., sizeof...(Index)>(a, b, operation);
  } else {
    return Result(operation(static_cast<Scalar>(component<Index>(a)),
                            static_cast<Scalar>(component<Index>(b)))...);
  }
}

}  // namespace brook::detail

#define BROOK_OPERATOR(op)                                                                   \
  template <class A, class B, class Result = brook::detail::Mixed<A, B>>                     \
  constexpr Result operator op(A a, B b) {                                                   \
    return brook::detail::combine<Result>(a, b, [](auto x, auto y) { return x op y; });      \
  }                                                                                          \
  template <class A, class B, class Result = brook::detail::Mixed<A, B>,                     \
            class = std::enable_if_t<!std::is_arithmetic_v<A>>>                              \
  constexpr A& operator op##=(A & a, B b) {                                                  \
    return a = brook::detail::combine<A>(Result(a op b), 0, [](auto x, auto) { return x; }); \
  }
BROOK_OPERATOR(+)
BROOK_OPERATOR(-)
BROOK_OPERATOR(*)
BROOK_OPERATOR(/)
BROOK_OPERATOR(%)
BROOK_OPERATOR(&)
BROOK_OPERATOR(|)
BROOK_OPERATOR(^)
BROOK_OPERATOR(<<)
BROOK_OPERATOR(>>)
#undef BROOK_OPERATOR

template <class V, class Result = brook::detail::Mixed<V, V>>
constexpr Result operator-(V v) {
  return brook::detail::combine<Result>(v, 0, [](auto x, auto) { return -x; });
}

template <class A, class B, class Products = brook::detail::Mixed<A, B>>
constexpr auto dot(A a, B b) {
  const Products products = a * b;
  auto sum = products.x + products.y;
  if constexpr (brook::detail::Components<Products>::kWidth > 2) sum += products.z;
  if constexpr (brook::detail::Components<Products>::kWidth > 3) sum += products.w;
  return sum;
}

template <class A, class B, class Result = brook::detail::Mixed<A, B>,
          class = std::enable_if_t<brook::detail::Components<Result>::kWidth == 3>>
constexpr Result cross(A a, B b) {
  return Result(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

/// It overflows or underflows only if its result does.
template <class V, class = brook::detail::RealVector<V>>
brook::detail::ScalarOf<V> length(V v) {
  using Scalar = brook::detail::ScalarOf<V>;
  const Scalar squares = dot(v, v);
  if (std::isnormal(squares)) return std::sqrt(squares);
  Scalar result = std::hypot(v.x, v.y);
  if constexpr (brook::detail::Components<V>::kWidth > 2) result = std::hypot(result, v.z);
  if constexpr (brook::detail::Components<V>::kWidth > 3) result = std::hypot(result, v.w);
  return result;
}

template <class V, class = brook::detail::RealVector<V>>
brook::detail::ScalarOf<V> distance(V a, V b) {
  return length(a - b);
}

template <class V, class = brook::detail::RealVector<V>>
V normalize(V v) {
  return v / length(v);
}

#endif
