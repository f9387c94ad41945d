// The standard library, as a .br file sees it: brcc searches this folder first. It adds the parts
// that are instantiated with a program's own types and kernels.
#ifndef BROOK_STDLIB_FOR_KERNELS_H
#define BROOK_STDLIB_FOR_KERNELS_H

#include <brook/stdlib/functions.h>

#include "stdlib/merge_sort.br"
#include "stdlib/reduce_by_key.br"
#include "stdlib/scan.br"
#include "stdlib/sort_by.br"
#include "stdlib/sort_list.br"

/// Declared again here, so that brcc deduces T from a stream's declared type.
template <typename T>
brook::MinMax<T> streamMinMax(const brook::Stream<T>& values);

#endif
