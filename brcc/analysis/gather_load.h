// How much of a widened function is gathers, which cost a load for each lane on every level.
#pragma once

#include "ir/ir.h"

namespace brcc::analysis {

/// The fields that a function may gather inline. The code of more would not stay in a processor's
/// cache of decoded instructions anyway.
inline constexpr size_t kMostInlineFields = 32;

/// Whether it is a gather that loads and inserts each lane where it stands.
bool isPlainGather(const ir::Instruction& each);

/// Whether it gathers more fields than that, and they are at least half of its cost. Such a
/// function is slow to compile, and gains little from more lanes or wider registers.
bool isMostlyGathers(const ir::Function& function);

/// Whether most of its cost is moving the numbers of large elements lane by lane. Without lanes,
/// those lie side by side. See Note [Large aggregates].
bool isMostlyLargeElements(const ir::Function& function);

}  // namespace brcc::analysis
