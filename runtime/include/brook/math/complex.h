// Complex numbers, laid out as std::complex is. See precision.h.
struct BROOK_COMPLEX {
  Real re, im;

  BROOK_COMPLEX() = default;
  constexpr BROOK_COMPLEX(Real real, Real imaginary = 0) : re(real), im(imaginary) {}
};
using Complex = BROOK_COMPLEX;

BROOK_KERNEL Complex operator-(Complex z) { return Complex(-z.re, -z.im); }
BROOK_KERNEL Complex operator+(Complex a, Complex b) { return Complex(a.re + b.re, a.im + b.im); }
BROOK_KERNEL Complex operator+(Complex a, Real b) { return Complex(a.re + b, a.im); }
BROOK_KERNEL Complex operator+(Real a, Complex b) { return Complex(a + b.re, b.im); }
BROOK_KERNEL Complex operator-(Complex a, Complex b) { return Complex(a.re - b.re, a.im - b.im); }
BROOK_KERNEL Complex operator-(Complex a, Real b) { return Complex(a.re - b, a.im); }
BROOK_KERNEL Complex operator-(Real a, Complex b) { return Complex(a - b.re, -b.im); }
BROOK_KERNEL Complex operator*(Complex a, Real b) { return Complex(a.re * b, a.im * b); }
BROOK_KERNEL Complex operator*(Real a, Complex b) { return Complex(a * b.re, a * b.im); }
BROOK_KERNEL Complex operator/(Complex a, Real b) { return Complex(a.re / b, a.im / b); }

BROOK_KERNEL Complex operator*(Complex a, Complex b) {
  return Complex(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

BROOK_KERNEL bool operator==(Complex a, Complex b) { return a.re == b.re && a.im == b.im; }
BROOK_KERNEL bool operator!=(Complex a, Complex b) { return !(a == b); }

BROOK_KERNEL Complex conj(Complex z) { return Complex(z.re, -z.im); }

/// The divisor is scaled first, since its square may be out of range where the quotient is not.
BROOK_KERNEL Complex operator/(Complex a, Complex b) {
  const Complex scaled = conj(b) / fmax(fabs(b.re), fabs(b.im));
  return a * scaled / (b * scaled).re;
}

BROOK_KERNEL Real abs(Complex z) { return length(Vec2(z.re, z.im)); }
BROOK_KERNEL Real arg(Complex z) { return atan2(z.im, z.re); }
/// The square of `abs`, as in C++.
BROOK_KERNEL Real norm(Complex z) { return z.re * z.re + z.im * z.im; }

BROOK_KERNEL Complex exp(Complex z) { return exp(z.re) * Complex(cos(z.im), sin(z.im)); }
BROOK_KERNEL Complex log(Complex z) { return Complex(log(abs(z)), arg(z)); }

/// The root with `re >= 0`. Its greater part is a sum, so nothing cancels.
BROOK_KERNEL Complex sqrt(Complex z) {
  const Real greater = sqrt(abs(z) / 2 + fabs(z.re) / 2);
  const Real lesser = greater == 0 ? 0 : z.im / (2 * greater);
  // The reciprocal tells -0 from 0.
  const bool isBelow = z.im < 0 || 1 / z.im < 0;
  return z.re >= 0 ? Complex(greater, lesser) : Complex(fabs(lesser), isBelow ? -greater : greater);
}
