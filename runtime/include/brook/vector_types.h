// The element types that host code shares with kernels.
//
// They are packed, so a float3 takes 12 bytes. They are global structs and not aliases of a
// template, because programs declare them, and prototypes that use them, by hand.
#ifndef BROOK_VECTOR_TYPES_H
#define BROOK_VECTOR_TYPES_H

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

// Kernels see these as a fraction of the largest value. The host sees the stored integer.
#define BROOK_FIXED_POINT(Name, T)             \
  struct Name {                                \
    T x;                                       \
    Name() = default;                          \
    constexpr Name(T stored) : x(stored) {}    \
    constexpr operator T() const { return x; } \
  };

// A global `fixed` would clash with std::fixed, so only <brook/fixed.h> makes it one.
namespace brook::fixed_point {
BROOK_FIXED_POINT(fixed, unsigned char)
}
BROOK_FIXED_POINT(shortfixed, unsigned short)

// The constructors are templates so that a brace list may hold doubles, as it may in C.
#define BROOK_VECTORS(Name, T)                                                      \
  struct Name##2 {                                                                  \
    T x, y;                                                                         \
    Name##2() = default;                                                            \
    constexpr Name##2(T all) : x(all), y(all) {}                                    \
    template <class X, class Y>                                                     \
    constexpr Name##2(X x_, Y y_) : x(static_cast<T>(x_)), y(static_cast<T>(y_)) {} \
  };                                                                                \
  struct Name##3 {                                                                  \
    T x, y, z;                                                                      \
    Name##3() = default;                                                            \
    constexpr Name##3(T all) : x(all), y(all), z(all) {}                            \
    template <class X, class Y, class Z>                                            \
    constexpr Name##3(X x_, Y y_, Z z_)                                             \
        : x(static_cast<T>(x_)), y(static_cast<T>(y_)), z(static_cast<T>(z_)) {}    \
  };                                                                                \
  struct Name##4 {                                                                  \
    T x, y, z, w;                                                                   \
    Name##4() = default;                                                            \
    constexpr Name##4(T all) : x(all), y(all), z(all), w(all) {}                    \
    template <class X, class Y, class Z, class W>                                   \
    constexpr Name##4(X x_, Y y_, Z z_, W w_)                                       \
        : x(static_cast<T>(x_)),                                                    \
          y(static_cast<T>(y_)),                                                    \
          z(static_cast<T>(z_)),                                                    \
          w(static_cast<T>(w_)) {}                                                  \
  };

BROOK_VECTORS(bool, bool)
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
BROOK_VECTORS(fixed, unsigned char)
BROOK_VECTORS(shortfixed, unsigned short)

#undef BROOK_FIXED_POINT
#undef BROOK_VECTORS

#endif
