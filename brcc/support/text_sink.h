// Diagnostics as a terminal shows them.
#pragma once

#include "support/diagnostics.h"

namespace brcc {

/// Prints `x.br:7:3: error[B0204]: ...`, the source line and a caret. Colour is used if the stream
/// has it enabled.
class TextSink final : public DiagnosticSink {
public:
  explicit TextSink(llvm::raw_ostream& out) : out_(out) {}

  void receive(const Message& message) override;

private:
  void quote(llvm::StringRef text, Location where);

  llvm::raw_ostream& out_;
};

}  // namespace brcc
