#include "lsp/transport.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <array>

namespace brcc::lsp {
namespace {

constexpr size_t kLongestHeader = size_t{64} << 10U;
constexpr size_t kLongestBody = size_t{256} << 20U;

}  // namespace

bool readSome(int descriptor, std::string& bytes) {
  std::array<char, size_t{64} << 10U> buffer;
  const size_t count =
      llvm::expectedToStdOptional(llvm::sys::fs::readNativeFile(descriptor, buffer)).value_or(0);
  bytes.append(buffer.data(), count);
  return count != 0;
}

bool MessageReader::fill() { return readSome(descriptor_, pending_); }

llvm::Expected<std::optional<std::string>> MessageReader::take() {
  llvm::StringRef rest = llvm::StringRef(pending_).ltrim("\r\n");
  std::optional<size_t> length;
  while (true) {
    if (!rest.contains('\n')) {
      if (pending_.size() <= kLongestHeader) return std::nullopt;
      return llvm::createStringError("a header does not end");
    }
    llvm::StringRef line;
    std::tie(line, rest) = rest.split('\n');
    if (line.trim().empty()) break;
    size_t number = 0;
    if (line.consume_front_insensitive("Content-Length:") && !line.trim().getAsInteger(10, number))
      length = number;
  }
  if (!length) return llvm::createStringError("a header has no Content-Length");
  if (*length > kLongestBody) return llvm::createStringError("a message has more than 256 MiB");
  if (rest.size() < *length) return std::nullopt;
  std::string body = rest.take_front(*length).str();
  pending_.erase(0, pending_.size() - rest.size() + *length);
  return body;
}

void writeMessage(llvm::json::Object message, llvm::raw_ostream& out) {
  message["jsonrpc"] = "2.0";
  std::string body;
  llvm::raw_string_ostream(body) << llvm::json::Value(std::move(message));
  out << "Content-Length: " << body.size() << "\r\n\r\n" << body;
  out.flush();
}

}  // namespace brcc::lsp
