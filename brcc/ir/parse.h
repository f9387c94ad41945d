// Reads back what print.h writes, so that a pass can be tested alone.
#pragma once

#include <llvm/Support/Error.h>

#include <memory>

#include "ir/ir.h"

namespace brcc::ir {

// Note [The IR as text]
// A function is its form, its name, its declarations and its instructions, one to a line:
//
//   cpu @scale group(8, 1, 1) block(96) {
//     buffer @in (f32, u8 at 8) stride 12 readonly
//     table @weights[2] (f32) readonly = 0.25:f32, 0.75
//     argument $gain: f32 at 88
//     %x: u32 = position.x
//     %i: u64 = convert %x
//     %a: f32 = load @in.0 %i
//     %sum: f32 = loop 0:f32 as (%s: f32) {
//       %isDone: bool = lt $gain, %s
//       break_if %isDone, %s
//       %next: f32 = add %s, %a
//       yield %next
//     }
//   }
//
// A field follows the one before it, and an element ends with its last field, unless `at` and
// `stride` say otherwise. The runtime passes the buffers in order, but for those marked `unpassed`.
// An access that names no fields takes all. A constant has the type of the operand before it, or
// bool, unless a type follows it. A float in hexadecimal is its bits. `//` starts a comment.

struct ParsedFunction {
  std::string form;
  std::unique_ptr<Context> context;
  Function function;
};

/// Makes exactly the instructions of the text, with nothing folded or shared, and does not verify
/// them. An error reads "7:3: what is wrong".
llvm::Expected<std::vector<ParsedFunction>> parse(llvm::StringRef text);

}  // namespace brcc::ir
