// Arithmetic. See Note [Snippets] in codegen/snippets.h.

// OpenCL's built-ins, for native code.

//! convert
$result convert_$result($vector a) {
  return __builtin_convertvector(a, $result);
}

//! elementwise
$vector $name($parameters) {
  return __builtin_elementwise_$operation($arguments);
}

// `$value` has one of the three expressions below for each lane.
//! lane_by_lane
$vector $name($parameters) {
  return $value;
}

// Clang has no built-in for vectors, but LLVM knows this idiom, and takes its own best way.
//! popcount_lanes
$vector popcount($vector a) {
  $unsigned pairs = as_$unsigned(a) - (as_$unsigned(a) >> 1 & $ones / 3);
  $unsigned nibbles = (pairs & $ones / 5) + (pairs >> 2 & $ones / 5);
  $unsigned bytes = (nibbles + (nibbles >> 4)) & $ones / 17;
  return as_$vector(bytes * ($ones / 255) >> ($bits - 8));
}

//! popcount
($scalar)__builtin_popcount$suffix($a)

//! clz
($scalar)($a ? __builtin_clz$suffix($a) : $bits)

//! mulhi
($scalar)(($wide)$a * $b >> $bits)

// These are in libbrook. See Note [Vector math] in brook/abi.h.
//! math_declaration
__attribute__((visibility("default"))) void $symbol($scalar* result, $pointers, uint count);

//! math
$vector $name($parameters) {
  $vector result;
  $symbol(($scalar*)&result, $addresses, $lanes);
  return result;
}

// In PoCL 3.1, one huge angle in a vector spoils the results of the other lanes.
//! math_by_lanes
$vector brook_${name}_$vector($vector a) {
  union { $vector whole; $scalar at[$lanes]; } a_lanes = {a};
  #pragma nounroll
  for (int i = 0; i < $lanes; ++i) a_lanes.at[i] = $name(a_lanes.at[i]);
  return a_lanes.whole;
}

// Positions.

// Most inputs are not resized, so only the test is inlined.
//! resize
$vector brook_resize_$vector($vector at, uint input, uint output) {
  return __builtin_expect(input == output, 1) ? at : $rescale(at, input, output);
}

//! rescale
uint brook_rescale_uint(uint at, uint input, uint output) {
  if (input == 1) return (uint)(0);
  return (uint)((ulong)at * input / output);
}

//! rescale_lanes
$vector brook_rescale_$vector($vector at, uint input, uint output) {
  if (input == 1) return ($vector)(0);
  $quickly
  union { $vector whole; uint at[$lanes]; } at_lanes = {at};
  #pragma nounroll
  for (int i = 0; i < $lanes; ++i)
    at_lanes.at[i] = (uint)((ulong)at_lanes.at[i] * input / output);
  return at_lanes.whole;
}

// Most ratios are powers of two. Otherwise, below this size a product is exact, and the half carries
// it past the reciprocal's error.
//! rescale_quickly
int shift = __builtin_clz(input | 1) - __builtin_clz(output | 1);
if (shift >= 0 ? input << shift == output : output << -shift == input)
  return shift >= 0 ? at >> shift : at << -shift;
if ((input | output) < 1u << 24) {
  double$lanes product = __builtin_convertvector(as_int$lanes(at), double$lanes) * (double)input;
  return as_$vector(__builtin_convertvector((product + 0.5) * (1.0 / output), int$lanes));
}

//! wrap
$vector brook_wrap_$vector($vector at, uint reciprocal, uint step, uint jump) {
  if (__builtin_expect(reciprocal == 0, 1)) return at;
  return at * step + (at * reciprocal >> $shift) * jump;
}

// Across lanes.

// `any` and `all`. LLVM does not reliably find x86's instruction for these, and a masked loop tests
// in every turn.
//! quantifier
bool brook_$name$lanes($vector a) {
  #if defined(__AVX512F__) || !defined(__SSE__)
  return $portable;
  #elif defined(__AVX__)
  return $with_avx;
  #else
  return $with_sse;
  #endif
}

//! sum
$scalar brook_sum_$vector($vector a) {
  $unsigned sum$lanes = as_$unsigned(a);
  $halvings
  return as_$scalar(sum1);
}

// Combines the halves of the variable NAME$whole into NAME$lanes.
//! halving
$vector $name$lanes = $name$whole.lo $operator $name$whole.hi;

//! prefix_sum
$vector brook_prefix_sum_$vector($vector a) {
  $unsigned sum = as_$unsigned(a);
  $additions
  return as_$vector(sum);
}
