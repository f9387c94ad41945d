// Quaternions, with the real part last. One of length 1 is a rotation. See precision.h.
struct BROOK_QUAT {
  Real x, y, z, w;

  BROOK_QUAT() = default;
  constexpr BROOK_QUAT(Real i, Real j, Real k, Real real) : x(i), y(j), z(k), w(real) {}
  constexpr BROOK_QUAT(Vec3 v, Real real) : x(v.x), y(v.y), z(v.z), w(real) {}
};
using Quat = BROOK_QUAT;

/// A right-handed turn, in radians, about an axis of length 1.
BROOK_KERNEL Quat quatFromAxisAngle(Vec3 axis, Real angle) {
  return Quat(axis * sin(angle / 2), cos(angle / 2));
}

BROOK_KERNEL Quat operator+(Quat a, Quat b) {
  return Quat(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w);
}
BROOK_KERNEL Quat operator-(Quat a, Quat b) {
  return Quat(a.x - b.x, a.y - b.y, a.z - b.z, a.w - b.w);
}
BROOK_KERNEL Quat operator-(Quat q) { return Quat(-q.x, -q.y, -q.z, -q.w); }
BROOK_KERNEL Quat operator*(Quat q, Real s) { return Quat(q.x * s, q.y * s, q.z * s, q.w * s); }
BROOK_KERNEL Quat operator*(Real s, Quat q) { return q * s; }
BROOK_KERNEL Quat operator/(Quat q, Real s) { return Quat(q.x / s, q.y / s, q.z / s, q.w / s); }

/// As rotations, b and then a.
BROOK_KERNEL Quat operator*(Quat a, Quat b) {
  return Quat(
      a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
      a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z);
}

BROOK_KERNEL Real dot(Quat a, Quat b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
BROOK_KERNEL Real length(Quat q) { return length(Vec4(q.x, q.y, q.z, q.w)); }
BROOK_KERNEL Quat normalize(Quat q) { return q / length(q); }
BROOK_KERNEL Quat conj(Quat q) { return Quat(-q.x, -q.y, -q.z, q.w); }
BROOK_KERNEL Quat inverse(Quat q) { return conj(q) / dot(q, q); }

BROOK_KERNEL Vec3 rotate(Quat q, Vec3 v) {
  const Vec3 axis = Vec3(q.x, q.y, q.z), twice = 2 * cross(axis, v);
  return v + q.w * twice + cross(axis, twice);
}
BROOK_KERNEL Vec3 operator*(Quat q, Vec3 v) { return rotate(q, v); }

/// The matrix that rotates a column vector as `q` does.
BROOK_KERNEL Mat3 toMatrix(Quat q) {
  const Real x = 2 * q.x, y = 2 * q.y, z = 2 * q.z;
  return Mat3(Vec3(1 - y * q.y - z * q.z, x * q.y - z * q.w, x * q.z + y * q.w),
              Vec3(x * q.y + z * q.w, 1 - x * q.x - z * q.z, y * q.z - x * q.w),
              Vec3(x * q.z - y * q.w, y * q.z + x * q.w, 1 - x * q.x - y * q.y));
}

/// From rotation a at 0 to b at 1, at a steady speed and the short way round.
BROOK_KERNEL Quat slerp(Quat a, Quat b, Real t) {
  if (dot(a, b) < 0) b = -b;
  // Unlike the arc cosine of the dot product, this is accurate for small angles.
  const Real angle = 2 * atan2(length(a - b), length(a + b));
  if (angle == 0) return a;
  return (sin((1 - t) * angle) * a + sin(t * angle) * b) / sin(angle);
}
