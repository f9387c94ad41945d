#ifndef BROOK_COMPAT_ERROR_CODES_H
#define BROOK_COMPAT_ERROR_CODES_H

namespace brook {

/// What a stream that records its errors reports. The names and their order are Brook+'s.
enum BRerror : int {
  BR_NO_ERROR,
  BR_ERROR_DECLARATION,
  BR_ERROR_READ,
  BR_ERROR_WRITE,
  BR_ERROR_KERNEL,
  BR_ERROR_DOMAIN,
  BR_ERROR_ASSIGN,
  BR_ERROR_INVALID_PARAMATER,
  BR_ERROR_NOT_SUPPORTED,
  BR_ERROR_WARNING,
};

}  // namespace brook

#endif
