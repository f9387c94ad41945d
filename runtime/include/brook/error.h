#ifndef BROOK_ERROR_H
#define BROOK_ERROR_H

#include <exception>

#include "brook/export.h"

namespace brook {

/// What the runtime throws. If nothing catches it, the program prints it and exits with status 1.
class BROOK_API error : public std::exception {
public:
  explicit error(const char* message) noexcept;
  const char* what() const noexcept override;

private:
  // Held in place, so that exhausted memory can be reported too.
  char message_[1024];
};

}  // namespace brook

#endif
