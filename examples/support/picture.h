// Saves a stream as a PNG file.
#pragma once

#include <brook/Stream.h>

// Static, so that the compiler drops the other formats before it optimises them.
#define STB_IMAGE_WRITE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb/stb_image_write.h>
#pragma GCC diagnostic pop

/// Kernels see a fixed3 as three fractions. It stores a byte for each, as a PNG does.
static inline void savePicture(const char* path, const brook::Stream<fixed3>& picture) {
  const int height = picture.shape()[0], width = picture.shape()[1];
  if (!stbi_write_png(path, width, height, 3, picture.toVector().data(), 3 * width)) {
    perror(path);
    exit(1);
  }
  printf("Wrote %s.\n", path);
}
