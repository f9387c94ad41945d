// Which elements of a stream the instances of a call read. See Note [Footprints].
#ifndef BROOK_CALL_FOOTPRINT_H
#define BROOK_CALL_FOOTPRINT_H

#include "call/call.h"
#include "device/reach.h"

namespace brook::detail {

/// Of an input or a gather, once the domain is chosen. It stores the views in the call's block.
Footprint footprintOf(Call& call, const Operand& reader);

/// Gives a kernel that is checked the footprints to verify. Its views have been stored.
void storeFootprints(Call& call);

}  // namespace brook::detail

#endif
