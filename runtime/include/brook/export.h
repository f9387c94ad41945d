#ifndef BROOK_EXPORT_H
#define BROOK_EXPORT_H

/// Marks the interface of libbrook. Everything else in the library is hidden.
#define BROOK_API __attribute__((visibility("default")))

#endif
