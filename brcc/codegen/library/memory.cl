// Wide loads and stores, gathers and scatters. See Note [Snippets] in codegen/snippets.h.
//
// `first` points to a field of the first element, and `stride` is in bytes.

// A table holds its numbers' bits, since an infinity has no literal that may initialise one.
//! table
static constant $scalar $name[] = {$numbers};

// OpenCL's built-ins, for native code.

//! load_vector
$vector vload$lanes(int unused, const $space $scalar* first) {
  typedef $vector packed __attribute__((aligned(1)));
  return *(const $space packed*)first;
}

//! store_vector
void vstore$lanes($vector a, int unused, $space $scalar* first) {
  typedef $vector packed __attribute__((aligned(1)));
  *($space packed*)first = a;
}

// The empty asm keeps LLVM from merging the tests, which would slow the plain store.
//! stream
void $name($vector a, global $scalar* first, uint bypasses) {
  if (bypasses) {
    __asm__ volatile("");
    $attempts
  }
  $plain_store;
}

// The empty asm keeps LLVM from merging these with the plain store, which would drop the hint.
//! stream_attempt
if ((ulong)first % sizeof($vector) == 0) {
  $stores
  __asm__ volatile("");
  return;
}

//! stream_piece
__builtin_nontemporal_store($piece, (global $vector*)(first + $lane));

//! lane_address
($space $scalar*)(($space uchar*)first + (ulong)$offset * stride)

//! gather
$vector $name(const $space $scalar* first, ulong stride, $offsets offsets) {
  return ($vector)(
    $elements);
}

//! out_of_line
void brook_shared_$digest($parameters) {
  $statements
}

// Walks the set bits of `mask`, in order. A test of each lane would be mispredicted half the time.
//! for_each_active_lane
uint$lanes bits$lanes = as_uint$lanes(mask) & $weights;
$halvings
for (; bits1 != 0; bits1 &= bits1 - 1) {
  uint i = $popcount(~bits1 & (bits1 - 1));
  $statement;
}

//! scatter
void $name(const $space $scalar* first, ulong stride, $offsets offsets, int$lanes mask, $vector a) {
  union { $offsets whole; $offset at[$lanes]; } offsets_lanes = {offsets};
  union { $vector whole; $scalar at[$lanes]; } a_lanes = {a};
  $stores
}

//! store_packed
void brook_${verb}_packed_${space}_$vector($space $scalar* next, int$lanes mask, $vector a) {
  union { $vector whole; $scalar at[$lanes]; } a_lanes = {a};
  $stores
}

// AVX2 packs eight lanes by a permutation from a table, and then stores as many as were on.
//! store_packed_by_eights
void brook_${verb}_packed_${space}_$vector($space $scalar* next, int$lanes mask, $vector a) {
  #ifdef __AVX2__
  uint bits;
  int8 order, packed;
  $eights
  #else
  union { $vector whole; $scalar at[$lanes]; } a_lanes = {a};
  $stores
  #endif
}

//! store_packed_eight
bits = __builtin_ia32_movmskps256(as_float8(mask$half));
order = (int8)(as_int(brook_packings[bits])) << (int8)(28, 24, 20, 16, 12, 8, 4, 0);
packed = __builtin_ia32_permvarsi256(as_int8(a$half), order >> 28);
$store;
next += __builtin_popcount(bits);

//! packings
#ifdef __AVX2__
static constant uint brook_packings[] = {$numbers};
#endif
