#ifndef BROOK_EXPORT_H
#define BROOK_EXPORT_H

/// Marks the interface of libbrook. Everything else in the library is hidden.
#define BROOK_API __attribute__((visibility("default")))

/// Marks what each shared library must have a copy of. The loader would otherwise merge the copies
/// by name, and could then never unload the library.
#define BROOK_LOCAL __attribute__((visibility("hidden")))

#define BROOK_INLINE __attribute__((always_inline)) inline

#endif
