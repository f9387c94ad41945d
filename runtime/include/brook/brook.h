// The name by which Brook+ programs include the whole runtime, with its names made global.
#ifndef BROOK_BROOK_H
#define BROOK_BROOK_H

#include "brook/Device.h"
#include "brook/Stream.h"

using namespace brook;  // NOLINT(google-global-names-in-headers): as Brook+ programs expect.

#endif
