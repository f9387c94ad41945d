// Converts between floats and the bits of IEEE binary16, as brook/binary16.h does on the host.
//
// Both ways are integer arithmetic, and meet no subnormal float. So they need no extension, and
// give the same bits on every device.
#pragma once

#include "ir/builder.h"

namespace brcc::lower {

/// Takes a u16.
const ir::Value* fromHalf(ir::Builder& b, const ir::Value* stored);
/// Gives a u16. Rounds to the nearest, and ties to even.
const ir::Value* toHalf(ir::Builder& b, const ir::Value* value);

}  // namespace brcc::lower
