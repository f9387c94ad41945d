// What the GPU form uses of OpenCL C, in CUDA. compile.py rewrites the little that macros cannot.
#pragma once

#define cl_khr_fp64 1
#define get_global_id(axis) BROOK_GLOBAL_ID_##axis
#define BROOK_GLOBAL_ID_0 (blockIdx.x * blockDim.x + threadIdx.x)
#define BROOK_GLOBAL_ID_1 (blockIdx.y * blockDim.y + threadIdx.y)
#define BROOK_GLOBAL_ID_2 (blockIdx.z * blockDim.z + threadIdx.z)
#define barrier(fences) __syncthreads()
#define popcount(x) (sizeof(x) == 8 ? __popcll(x) : __popc(x))
#define clz(x) (sizeof(x) == 8 ? __clzll(x) : __clz(x))
#define atomic_add atomicAdd
#define atomic_min atomicMin
#define atomic_max atomicMax
#define atomic_and atomicAnd
#define atomic_or atomicOr
#define atomic_xchg atomicExch
#define atomic_cmpxchg atomicCAS

/// The kernels go in here, where these types hide CUDA's.
namespace opencl {

using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned int;
using ulong = unsigned long;

#define BROOK_TYPES(T)                                                                            \
  struct alignas(2 * sizeof(T)) T##2 { T s0, s1; };                                               \
  struct alignas(4 * sizeof(T)) T##4 { T s0, s1, s2, s3; };                                       \
  struct alignas(16) T##16 { T s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, sa, sb, sc, sd, se, sf; }; \
  struct alignas(8 * sizeof(T)) T##8 { T s0, s1, s2, s3, s4, s5, s6, s7; };                       \
  template <class From>                                                                           \
  __device__ T as_##T(From from) {                                                                \
    T to;                                                                                         \
    memcpy(&to, &from, sizeof to);                                                                \
    return to;                                                                                    \
  }

BROOK_TYPES(char)
BROOK_TYPES(uchar)
BROOK_TYPES(short)
BROOK_TYPES(ushort)
BROOK_TYPES(int)
BROOK_TYPES(uint)
BROOK_TYPES(long)
BROOK_TYPES(ulong)
BROOK_TYPES(float)
BROOK_TYPES(double)

}  // namespace opencl
