// Atomics, each of which returns the old value. See Note [Snippets] in codegen/snippets.h.

// OpenCL's built-ins, for native code.

//! native_atomic
$scalar $name($space $scalar* cell, $scalar a) {
  return __atomic_$operation(cell, a, __ATOMIC_RELAXED);
}

//! native_compare_exchange
$scalar $name($space $scalar* cell, $scalar a, $scalar b) {
  return __sync_val_compare_and_swap(cell, a, b);
}

// `$fresh` is the new value, from `old` and the operands.

//! private_atomic
$scalar $name(private $scalar* cell, $parameters) {
  $scalar old = *cell;
  *cell = $fresh;
  return old;
}

// OpenCL has no atomics for floats or narrow integers, so they swap the word that holds them.
//! atomic_in_word
$scalar $name($space $scalar* cell, $parameters) {
  uint skipped = (uint)((ulong)cell % sizeof($word)), shift = 8 * skipped;
  $space $word* word = ($space $word*)(($space uchar*)cell - skipped);
  for ($word seen = $atomic_or(word, ($word)0);;) {
    $scalar old = as_$scalar(($unsigned)(seen >> shift)), fresh = $fresh;
    $word wanted = (seen & ~(($word)${ones}u << shift)) | ($word)as_$unsigned(fresh) << shift;
    $word found = wanted == seen ? seen : $compare_exchange(word, seen, wanted);
    if (found == seen) return old;
    seen = found;
  }
}

//! atomic_lanes
$vector $name(const $space $scalar* first, ulong stride, $offsets offsets, int$lanes mask,
    $vector a) {
  union { $offsets whole; $offset at[$lanes]; } offsets_lanes = {offsets};
  union { $vector whole; $scalar at[$lanes]; } a_lanes = {a};
  $updates
  return a_lanes.whole;
}

//! compare_exchange_lanes
$vector $name(const $space $scalar* first, ulong stride, $offsets offsets, int$lanes mask,
    $vector a, $vector b) {
  union { $offsets whole; $offset at[$lanes]; } offsets_lanes = {offsets};
  union { $vector whole; $scalar at[$lanes]; } a_lanes = {a};
  union { $vector whole; $scalar at[$lanes]; } b_lanes = {b};
  $updates
  return a_lanes.whole;
}
