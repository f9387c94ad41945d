/* The runtime for C, and for bindings to other languages. docs/c.md is its reference.
 *
 * Nothing here throws. A function that fails returns null or false, and brook_last_error says why.
 * Shapes, bounds and pitches have the slowest axis first, as declarations do. */
#ifndef BROOK_C_H
#define BROOK_C_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "brook/export.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The message of this thread's last failure. */
BROOK_API const char* brook_last_error(void);

/* Element types. They last as long as the process. */

typedef struct brook_type brook_type;

/** A scalar or a vector, by its name in kernels: "uchar", "float3". */
BROOK_API const brook_type* brook_type_number(const char* name);
/** A type that passes for any other of its size. */
BROOK_API const brook_type* brook_type_opaque(uint32_t size);
BROOK_API const char* brook_type_name(const brook_type* type);
BROOK_API uint32_t brook_type_size(const brook_type* type);

/* Streams. Each function that returns one makes a handle, which the caller must release. */

typedef struct brook_stream brook_stream;

enum { BROOK_MAX_RANK = 4 };

typedef struct {
  unsigned rank;
  int64_t extents[BROOK_MAX_RANK];
} brook_shape;

/** A handle to nothing yet, for a vout or for a result of the library. */
BROOK_API brook_stream* brook_stream_empty(void);
/** A stream of zeros. */
BROOK_API brook_stream* brook_stream_create(const brook_type* type, const brook_shape* shape);
/** A stream over the caller's memory. `pitches` has the bytes of a step on each axis but the last,
 * or is null if there are no gaps. brook_stream_finish brings the memory up to date. */
BROOK_API brook_stream* brook_stream_wrap(const brook_type* type, const brook_shape* shape,
                                          const void* data, const size_t* pitches, bool writable);
/** Evenly spaced values. `type` is float to float4, and each bound is one such value. */
BROOK_API brook_stream* brook_stream_iterate(const brook_type* type, const brook_shape* shape,
                                             const void* low, const void* high);
/** The view [low, high), with a bound for each axis. */
BROOK_API brook_stream* brook_stream_view(const brook_stream* stream, const int64_t* low,
                                          const int64_t* high);
/** The first bytes of a stream under another type and shape. Only a view may need a copy. */
BROOK_API brook_stream* brook_stream_reinterpret(const brook_stream* stream, const brook_type* type,
                                                 const brook_shape* shape);
BROOK_API void brook_stream_release(brook_stream* stream);

/** Of rank 0 for an empty handle. */
BROOK_API brook_shape brook_stream_shape(const brook_stream* stream);
/** Null for an empty handle. */
BROOK_API const brook_type* brook_stream_type(const brook_stream* stream);
/** The number of elements, less the padding of a vout. */
BROOK_API size_t brook_stream_count(const brook_stream* stream);

/** As streamRead and streamWrite. `size` must be the bytes of all the elements. */
BROOK_API bool brook_stream_read(const brook_stream* stream, const void* source, size_t size);
BROOK_API bool brook_stream_write(const brook_stream* stream, void* destination, size_t size);
BROOK_API bool brook_stream_assign(const brook_stream* to, const brook_stream* from);
BROOK_API bool brook_stream_finish(const brook_stream* stream);

/* Modules, which `brcc module` writes. What one gives out lasts until it is closed. */

typedef struct brook_module brook_module;

typedef enum {
  BROOK_CONSTANT,
  BROOK_INPUT,
  BROOK_ITERATOR,
  BROOK_OUTPUT,
  BROOK_GATHER,
  BROOK_SCATTER,
  BROOK_VOUT,
  BROOK_ACCUMULATOR
} brook_role;

typedef struct {
  const char* name;
  brook_role role;
  /** The number of brackets of a gather or a scatter. */
  unsigned rank;
  const brook_type* type;
} brook_parameter;

typedef struct {
  const char* name;
  size_t parameter_count;
  const brook_parameter* parameters;
  /** For the runtime. */
  const void* code;
} brook_kernel;

/** `path` is as for dlopen, and so the module must come from a source that is trusted. */
BROOK_API brook_module* brook_module_open(const char* path);
/** Deferred calls run first. Streams outlive the module. */
BROOK_API void brook_module_close(brook_module* module);
BROOK_API const brook_kernel* brook_module_kernels(const brook_module* module, size_t* count);
BROOK_API const brook_kernel* brook_module_find(const brook_module* module, const char* name);
/** JSON with the members of structs, the templates, and the files that were read. */
BROOK_API const char* brook_module_description(const brook_module* module);

/* Calls. */

/** A constant has a value, an accumulator either member, and all else a stream. */
typedef struct {
  brook_stream* stream;
  void* value;
} brook_argument;

/** The instances [offset, offset + size). */
typedef struct {
  unsigned rank;
  uint32_t offset[BROOK_MAX_RANK];
  uint32_t size[BROOK_MAX_RANK];
} brook_range;

/** Takes an argument for each parameter, and rebinds those of vouts. `range` may be null. */
BROOK_API bool brook_call(const brook_kernel* kernel, const brook_argument* arguments,
                          const brook_range* range);

/** Calls `extern "C" void NAME(void* const*)` in a module that has host code. It gets a pointer for
 * each argument: to a brook::stream, or else the value. */
BROOK_API bool brook_module_run(const brook_module* module, const char* name,
                                const brook_argument* arguments, size_t count);

/* The device. These do as their namesakes in <brook/control.h>. */

BROOK_API bool brook_finish(void);
BROOK_API const char* brook_device_name(void);
BROOK_API bool brook_set_cpu_threads(unsigned count);
/** If the ranks cannot be started, both give 0. */
BROOK_API int brook_rank(void);
BROOK_API int brook_rank_count(void);
/** Chooses the default device, as BRT_RUNTIME does. Streams move when they are used. */
BROOK_API bool brook_set_device(const char* name);

#ifdef __cplusplus
}
#endif

#endif
