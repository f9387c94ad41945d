// What stands before all other code. See Note [Snippets] in codegen/snippets.h.

//! prelude
#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#if defined(cl_khr_int64_base_atomics) && defined(cl_khr_int64_extended_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#define BROOK_LONG_ATOMICS
#endif

// A driver's compiler predefines these types. Native code is compiled without them.

//! unsigned_types
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

//! vector_type
typedef $scalar $vector __attribute__((ext_vector_type($lanes)));

//! as_type
#define as_$vector(x) __builtin_astype((x), $vector)

// The program of a chain holds the sources of several modules, and a device that lacks an extension
// still has to build the kernels that do without it.
//! guard
#if !defined(BROOK_HAS_$digest)$needs
#define BROOK_HAS_$digest
$definition
#endif
