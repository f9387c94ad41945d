// The protocol's framing: each message is a header with its length, and then JSON.
#pragma once

#include <llvm/Support/JSON.h>

#include <optional>
#include <string>

namespace brcc::lsp {

/// Cuts the bytes that arrive on a descriptor into messages.
class MessageReader {
public:
  explicit MessageReader(int descriptor) : descriptor_(descriptor) {}

  int descriptor() const { return descriptor_; }
  /// Reads what is there, and waits if nothing is. False at the end of the input.
  bool fill();
  /// The body of the next message, if all of it has come. After an error, nothing says where the
  /// next message starts.
  llvm::Expected<std::optional<std::string>> take();

private:
  int descriptor_;
  std::string pending_;
};

void writeMessage(llvm::json::Object message, llvm::raw_ostream& out);

/// Appends what one `read` gives. False at the end of the input, or after an error.
bool readSome(int descriptor, std::string& bytes);

}  // namespace brcc::lsp
