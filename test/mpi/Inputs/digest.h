// A short stand-in for all the bits of a stream.
#include <brook/Stream.h>

inline unsigned digestOf(const brook::stream& values) {
  std::vector<unsigned char> bytes(values.elementCount() * values.elementType()->size);
  values.write(static_cast<void*>(bytes.data()));
  unsigned digest = 0;
  for (const unsigned char byte : bytes) digest = (digest ^ byte) * 16777619U + 1;
  return digest;
}
