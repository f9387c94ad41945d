// Square matrices, which hold rows. See precision.h.
//
// Nothing here has a loop, so every index is a constant, and a matrix can live in registers. One
// number makes that multiple of the identity. The inverse of a singular matrix is not finite.

struct BROOK_SIZED(2x2) {
  Vec2 row[2];

  BROOK_SIZED(2x2)() = default;
  constexpr BROOK_SIZED(2x2)(Vec2 r0, Vec2 r1) : row{r0, r1} {}
  constexpr BROOK_SIZED(2x2)(Real m00, Real m01, Real m10, Real m11)
      : row{Vec2(m00, m01), Vec2(m10, m11)} {}
  explicit constexpr BROOK_SIZED(2x2)(Real d) : row{Vec2(d, 0), Vec2(0, d)} {}
};
using Mat2 = BROOK_SIZED(2x2);

BROOK_KERNEL Mat2 operator+(Mat2 a, Mat2 b) {
  return Mat2(a.row[0] + b.row[0], a.row[1] + b.row[1]);
}
BROOK_KERNEL Mat2 operator-(Mat2 a, Mat2 b) {
  return Mat2(a.row[0] - b.row[0], a.row[1] - b.row[1]);
}
BROOK_KERNEL Mat2 operator-(Mat2 m) { return Mat2(-m.row[0], -m.row[1]); }
BROOK_KERNEL Mat2 operator*(Mat2 m, Real s) { return Mat2(m.row[0] * s, m.row[1] * s); }
BROOK_KERNEL Mat2 operator*(Real s, Mat2 m) { return m * s; }
BROOK_KERNEL Mat2 operator/(Mat2 m, Real s) { return Mat2(m.row[0] / s, m.row[1] / s); }
BROOK_KERNEL Vec2 operator*(Mat2 m, Vec2 v) { return Vec2(dot(m.row[0], v), dot(m.row[1], v)); }
BROOK_KERNEL Vec2 operator*(Vec2 v, Mat2 m) { return v.x * m.row[0] + v.y * m.row[1]; }
BROOK_KERNEL Mat2 operator*(Mat2 a, Mat2 b) { return Mat2(a.row[0] * b, a.row[1] * b); }
BROOK_KERNEL Mat2 transpose(Mat2 m) {
  const Vec2 a = m.row[0], b = m.row[1];
  return Mat2(Vec2(a.x, b.x), Vec2(a.y, b.y));
}
BROOK_KERNEL Real determinant(Mat2 m) { return m.row[0].x * m.row[1].y - m.row[0].y * m.row[1].x; }
BROOK_KERNEL Mat2 inverse(Mat2 m) {
  return Mat2(m.row[1].y, -m.row[0].y, -m.row[1].x, m.row[0].x) * (1 / determinant(m));
}

struct BROOK_SIZED(3x3) {
  Vec3 row[3];

  BROOK_SIZED(3x3)() = default;
  constexpr BROOK_SIZED(3x3)(Vec3 r0, Vec3 r1, Vec3 r2) : row{r0, r1, r2} {}
  constexpr BROOK_SIZED(3x3)(Real m00, Real m01, Real m02, Real m10, Real m11, Real m12, Real m20,
                             Real m21, Real m22)
      : row{Vec3(m00, m01, m02), Vec3(m10, m11, m12), Vec3(m20, m21, m22)} {}
  explicit constexpr BROOK_SIZED(3x3)(Real d) : row{Vec3(d, 0, 0), Vec3(0, d, 0), Vec3(0, 0, d)} {}
};
using Mat3 = BROOK_SIZED(3x3);

BROOK_KERNEL Mat3 operator+(Mat3 a, Mat3 b) {
  return Mat3(a.row[0] + b.row[0], a.row[1] + b.row[1], a.row[2] + b.row[2]);
}
BROOK_KERNEL Mat3 operator-(Mat3 a, Mat3 b) {
  return Mat3(a.row[0] - b.row[0], a.row[1] - b.row[1], a.row[2] - b.row[2]);
}
BROOK_KERNEL Mat3 operator-(Mat3 m) { return Mat3(-m.row[0], -m.row[1], -m.row[2]); }
BROOK_KERNEL Mat3 operator*(Mat3 m, Real s) {
  return Mat3(m.row[0] * s, m.row[1] * s, m.row[2] * s);
}
BROOK_KERNEL Mat3 operator*(Real s, Mat3 m) { return m * s; }
BROOK_KERNEL Mat3 operator/(Mat3 m, Real s) {
  return Mat3(m.row[0] / s, m.row[1] / s, m.row[2] / s);
}
BROOK_KERNEL Vec3 operator*(Mat3 m, Vec3 v) {
  return Vec3(dot(m.row[0], v), dot(m.row[1], v), dot(m.row[2], v));
}
BROOK_KERNEL Vec3 operator*(Vec3 v, Mat3 m) {
  return v.x * m.row[0] + v.y * m.row[1] + v.z * m.row[2];
}
BROOK_KERNEL Mat3 operator*(Mat3 a, Mat3 b) {
  return Mat3(a.row[0] * b, a.row[1] * b, a.row[2] * b);
}
BROOK_KERNEL Mat3 transpose(Mat3 m) {
  const Vec3 a = m.row[0], b = m.row[1], c = m.row[2];
  return Mat3(Vec3(a.x, b.x, c.x), Vec3(a.y, b.y, c.y), Vec3(a.z, b.z, c.z));
}
BROOK_KERNEL Real determinant(Mat3 m) { return dot(m.row[0], cross(m.row[1], m.row[2])); }
BROOK_KERNEL Mat3 inverse(Mat3 m) {
  const Vec3 a = m.row[0], b = m.row[1], c = m.row[2];
  return transpose(Mat3(cross(b, c), cross(c, a), cross(a, b))) * (1 / determinant(m));
}

struct BROOK_SIZED(4x4) {
  Vec4 row[4];

  BROOK_SIZED(4x4)() = default;
  constexpr BROOK_SIZED(4x4)(Vec4 r0, Vec4 r1, Vec4 r2, Vec4 r3) : row{r0, r1, r2, r3} {}
  constexpr BROOK_SIZED(4x4)(Real m00, Real m01, Real m02, Real m03, Real m10, Real m11, Real m12,
                             Real m13, Real m20, Real m21, Real m22, Real m23, Real m30, Real m31,
                             Real m32, Real m33)
      : row{Vec4(m00, m01, m02, m03), Vec4(m10, m11, m12, m13), Vec4(m20, m21, m22, m23),
            Vec4(m30, m31, m32, m33)} {}
  explicit constexpr BROOK_SIZED(4x4)(Real d)
      : row{Vec4(d, 0, 0, 0), Vec4(0, d, 0, 0), Vec4(0, 0, d, 0), Vec4(0, 0, 0, d)} {}
};
using Mat4 = BROOK_SIZED(4x4);

BROOK_KERNEL Mat4 operator+(Mat4 a, Mat4 b) {
  return Mat4(a.row[0] + b.row[0], a.row[1] + b.row[1], a.row[2] + b.row[2], a.row[3] + b.row[3]);
}
BROOK_KERNEL Mat4 operator-(Mat4 a, Mat4 b) {
  return Mat4(a.row[0] - b.row[0], a.row[1] - b.row[1], a.row[2] - b.row[2], a.row[3] - b.row[3]);
}
BROOK_KERNEL Mat4 operator-(Mat4 m) { return Mat4(-m.row[0], -m.row[1], -m.row[2], -m.row[3]); }
BROOK_KERNEL Mat4 operator*(Mat4 m, Real s) {
  return Mat4(m.row[0] * s, m.row[1] * s, m.row[2] * s, m.row[3] * s);
}
BROOK_KERNEL Mat4 operator*(Real s, Mat4 m) { return m * s; }
BROOK_KERNEL Mat4 operator/(Mat4 m, Real s) {
  return Mat4(m.row[0] / s, m.row[1] / s, m.row[2] / s, m.row[3] / s);
}
BROOK_KERNEL Vec4 operator*(Mat4 m, Vec4 v) {
  return Vec4(dot(m.row[0], v), dot(m.row[1], v), dot(m.row[2], v), dot(m.row[3], v));
}
BROOK_KERNEL Vec4 operator*(Vec4 v, Mat4 m) {
  return v.x * m.row[0] + v.y * m.row[1] + v.z * m.row[2] + v.w * m.row[3];
}
BROOK_KERNEL Mat4 operator*(Mat4 a, Mat4 b) {
  return Mat4(a.row[0] * b, a.row[1] * b, a.row[2] * b, a.row[3] * b);
}
BROOK_KERNEL Mat4 transpose(Mat4 m) {
  const Vec4 a = m.row[0], b = m.row[1], c = m.row[2], d = m.row[3];
  return Mat4(Vec4(a.x, b.x, c.x, d.x), Vec4(a.y, b.y, c.y, d.y), Vec4(a.z, b.z, c.z, d.z),
              Vec4(a.w, b.w, c.w, d.w));
}

/// The cross product of four dimensions: its dot product with v is the determinant of v, a, b, c.
/// Calls that share b and c share their six minors.
BROOK_KERNEL Vec4 cofactors(Vec4 a, Vec4 b, Vec4 c) {
  const Real xy = b.x * c.y - b.y * c.x, xz = b.x * c.z - b.z * c.x, xw = b.x * c.w - b.w * c.x;
  const Real yz = b.y * c.z - b.z * c.y, yw = b.y * c.w - b.w * c.y, zw = b.z * c.w - b.w * c.z;
  return Vec4(a.y * zw - a.z * yw + a.w * yz, a.z * xw - a.x * zw - a.w * xz,
              a.x * yw - a.y * xw + a.w * xy, a.y * xz - a.x * yz - a.z * xy);
}
BROOK_KERNEL Real determinant(Mat4 m) {
  return dot(m.row[0], cofactors(m.row[1], m.row[2], m.row[3]));
}
BROOK_KERNEL Mat4 inverse(Mat4 m) {
  const Vec4 a = m.row[0], b = m.row[1], c = m.row[2], d = m.row[3];
  return transpose(Mat4(cofactors(b, c, d), -cofactors(a, c, d), cofactors(d, a, b),
                        -cofactors(c, a, b))) *
         (1 / determinant(m));
}
