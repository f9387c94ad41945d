// The loads and stores of a step that crosses the edge of a stream, or the end of a row. See
// Note [Snippets] in codegen/snippets.h.
//
// Its lanes are not consecutive, but most often they lie within one register's worth of memory:
// they repeat the element at a border, mirror it, or cycle through a short table. Then one load and
// one permutation fetch them. Likewise a store is consecutive but for the lanes that are off.
//
// Such a load may take in numbers beyond the last that a lane wants, and even beyond the buffer. It
// stays in the page of one that is wanted, so it cannot fault.

// The lanes are cut into windows, each with as many as one instruction permutes.
//! gather_near
$vector $name(const $space $scalar* first, ulong stride, $offsets offsets) {
  $orders
  if ($tests)
    return ($vector)(
      $windows);
  return $gather(first, stride, offsets);
}

//! window_order
$offset least$i = __builtin_reduce_min($own_offsets);
$offsets order$i = $own_offsets - least$i;

//! window_test
$all(__builtin_convertvector(order$i < $lanes, int$lanes)) &&
    (ulong)(first + least$i) % $page <= $last_start

//! window
__builtin_shufflevector($loaded, __builtin_convertvector(order$i, $unsigned))

//! gather_table
$vector $name(const $space $scalar* first, ulong stride, $offsets offsets) {
  if ((ulong)first % $page > $last_start ||
      !$all(__builtin_convertvector(offsets < $length, int$lanes)))
    return $gather_near(first, stride, offsets);
  $scalar$length table = $loaded;
  return ($vector)($parts);
}

//! table_part
__builtin_shufflevector(table, __builtin_convertvector($own_offsets, $unsigned))

// A window may take two registers here. Lanes that close leave no page out between them, so only the
// last can reach into another.
//! gather_steadily
$vector $name(const $space $scalar* first, ulong stride, $offsets offsets) {
  $orders
  $offset reach = $unions;
  $offset most = __builtin_reduce_max(offsets);
  bool isClose = (reach < 2 * $length) & (most - __builtin_reduce_min(offsets) < $page / 8);
  if (__builtin_expect((ulong)(first + most) % $page >= (isClose ? $last_start : 0), 0))
    return $gather(first, stride, offsets);
  if (reach < $length)
    return ($vector)(
      $narrow);
  return ($vector)(
    $wide);
}

//! either_register
__builtin_convertvector(order$i < $lanes, $signed)
  ? $low
  : $high

// LLVM would take a shuffle by variable lanes apart, and hoist its pieces.

//! permuted_words
as_$vector(__builtin_ia32_permvarsi256(as_int8($loaded), as_int8(order$i)))

//! permuted_bytes
as_$vector(__builtin_ia32_pshufb128(as_char16($loaded),
    as_char16(__builtin_convertvector(order$i, $unsigned)$spread)))

//! scatter_near
void $name(const $space $scalar* first, ulong stride, $offsets offsets, int$lanes mask, $vector a) {
  if ($all(~mask | __builtin_convertvector(offsets - offsets.s0 == $steps, int$lanes) &
                   __builtin_convertvector(offsets >= offsets.s0, int$lanes))) {
    $stores
  } else {
    $scatter(first, stride, offsets, mask, a);
  }
}

// These store the lanes of `$value` that are on in `$mask`. The built-ins know `long long`, which in
// OpenCL C has 128 bits, so `$vector` has pairs of words in its place.

//! masked_store_avx2
__builtin_ia32_maskstored$width(($vector*)(ulong)(first + offsets.s0 + $lane),
    as_$vector(__builtin_convertvector($mask, $signed)), as_$vector($value));

//! masked_store_avx512
__builtin_ia32_storedqu${mode}i${width}_mask(($target*)(ulong)(first + offsets.s0 + $lane),
    as_$vector($value),
    __builtin_ia32_cvt${unit}2mask$width(as_$vector(__builtin_convertvector($mask, $signed))));
