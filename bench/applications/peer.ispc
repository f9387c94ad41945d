// The same algorithms as workloads.br, as an ISPC programmer would write them. Each call covers
// [begin, end).

export void sgemv(uniform float a[], uniform float x[], uniform float y[], uniform float r[],
                  uniform int side, uniform int begin, uniform int end) {
  for (uniform int row = begin; row < end; row++) {
    float sum = 0;
    foreach (i = 0 ... side) sum += a[row * side + i] * x[i];
    r[row] = 2 * reduce_add(sum) + 3 * y[row];
  }
}

export void butterfly(uniform float data[], uniform float twiddles[], uniform float result[],
                      uniform int length, uniform int span, uniform int begin, uniform int end) {
  for (uniform int row = begin; row < end; row++) {
    uniform float* uniform from = data + 2 * row * length;
    uniform float* uniform to = result + 2 * row * length;
    foreach (i = 0 ... length / 2) {
      int k = i & (span - 1);
      int at = 2 * (i - k) + k;
      float ex = from[2 * i], ey = from[2 * i + 1], ox = from[2 * i + length], oy = from[2 * i + length + 1];
      float wx = twiddles[2 * (span + k)], wy = twiddles[2 * (span + k) + 1];
      float tx = wx * ox - wy * oy, ty = wx * oy + wy * ox;
      to[2 * at] = ex + tx;
      to[2 * at + 1] = ey + ty;
      to[2 * (at + span)] = ex - tx;
      to[2 * (at + span) + 1] = ey - ty;
    }
  }
}

#define FLOW(there) ((image[2 * (there) + 1] - region) / \
                     (1 + 4 * (image[2 * (there)] - grey) * (image[2 * (there)] - grey)))
#define SEGMENT(at, left, right) {                                               \
    uniform float grey = image[2 * (at)], region = image[2 * (at) + 1];                         \
    next[2 * (at)] = grey;                                                          \
    next[2 * (at) + 1] = region + 0.2f * (FLOW(left) + FLOW(right) + FLOW(at + up) + FLOW(at + down)); }

static inline float flows(uniform float image[], uniform int first, float grey, float region) {
  float greyThere, regionThere;
  aos_to_soa2(image + 2 * first, &greyThere, &regionThere);
  return (regionThere - region) / (1 + 4 * (greyThere - grey) * (greyThere - grey));
}

export void segment(uniform float image[], uniform float next[], uniform int side,
                    uniform int begin, uniform int end) {
  for (uniform int y = begin; y < end; y++) {
    uniform int first = y * side;
    uniform int last = first + side - 1;
    uniform int up = y > 0 ? -side : 0, down = y < side - 1 ? side : 0;
    for (uniform int step = first + 1; step < last; step += programCount) {
      uniform int at = min(step, last - programCount);
      float grey, region;
      aos_to_soa2(image + 2 * at, &grey, &region);
      float inflow = flows(image, at - 1, grey, region) + flows(image, at + 1, grey, region) +
                     flows(image, at + up, grey, region) + flows(image, at + down, grey, region);
      soa_to_aos2(grey, region + 0.2f * inflow, next + 2 * at);
    }
    SEGMENT(first, first, first + 1)
    SEGMENT(last, last - 1, last)
  }
}

typedef float<3> Vector;

static inline float dot3(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline Vector unit(Vector v) { return v / sqrt(dot3(v, v)); }

export void trace(uniform float spheres[], uniform int count, uniform float image[], uniform int side,
                  uniform int begin, uniform int end) {
  for (uniform int y = begin; y < end; y++) {
    foreach (x = 0 ... side) {
      Vector from = {5.5f, 5.5f, -8}, along = {(float)x / side - 0.5f, (float)y / side - 0.5f, 1};
      along = unit(along);
      float weight = 1, light = 0;
      for (int bounce = 0; bounce < 3; bounce++) {
        float best = 1e9f;
        int hit = -1;
        for (uniform int i = 0; i < count; i++) {
          Vector centre = {spheres[4 * i], spheres[4 * i + 1], spheres[4 * i + 2]};
          Vector toCentre = centre - from;
          uniform float radius = 0.1f * spheres[4 * i + 3];
          float middle = dot3(toCentre, along);
          float inside = radius * radius - dot3(toCentre, toCentre) + middle * middle;
          if (inside > 0) {
            float t = middle - sqrt(inside);
            if (t > 0.01f && t < best) {
              best = t;
              hit = i;
            }
          }
        }
        if (hit < 0) break;
        from += best * along;
        Vector centre = {spheres[4 * hit], spheres[4 * hit + 1], spheres[4 * hit + 2]};
        Vector normal = unit(from - centre);
        light += weight * max(normal.y - normal.z, 0.0f);
        along -= 2 * dot3(along, normal) * normal;
        weight *= 0.5f;
      }
      image[y * side + x] = light;
    }
  }
}

#define RADIUS 7
#define BLUR(tap) {                                                                       \
    float sum = 0;                                                                        \
    for (uniform int k = -RADIUS; k <= RADIUS; k++) sum += weights[k + RADIUS] * image[tap]; \
    result[y * side + x] = sum; }

export void blurAcross(uniform float image[], uniform float weights[], uniform float result[],
                       uniform int side, uniform int begin, uniform int end) {
  for (uniform int y = begin; y < end; y++) {
    foreach (x = 0 ... RADIUS) BLUR(y * side + max(x + k, 0))
    foreach (x = RADIUS ... side - RADIUS) BLUR(y * side + x + k)
    foreach (x = side - RADIUS ... side) BLUR(y * side + min(x + k, side - 1))
  }
}

export void blurDown(uniform float image[], uniform float weights[], uniform float result[],
                     uniform int side, uniform int begin, uniform int end) {
  for (uniform int y = begin; y < end; y++) {
    foreach (x = 0 ... side) BLUR(clamp(y + k, 0, side - 1) * side + x)
  }
}

export void multiplySparse(uniform int starts[], uniform int columns[], uniform float values[],
                           uniform float x[], uniform float y[], uniform int begin, uniform int end) {
  foreach (row = begin ... end) {
    float sum = 0;
    for (int k = starts[row], last = starts[row + 1]; k < last; k++) sum += values[k] * x[columns[k]];
    y[row] = sum;
  }
}

static inline unsigned int turn(unsigned int v, uniform int by) { return v >> by | v << (32 - by); }

export void hash(uniform float digests[], uniform int begin, uniform int end) {
  foreach (at = begin ... end) {
    unsigned int w[64];
    for (uniform int i = 0; i < 16; i++) w[i] = at * (2 * i + 1);
    for (uniform int i = 16; i < 64; i++) {
      w[i] = w[i - 16] + (turn(w[i - 15], 7) ^ turn(w[i - 15], 18) ^ w[i - 15] >> 3) + w[i - 7] +
             (turn(w[i - 2], 17) ^ turn(w[i - 2], 19) ^ w[i - 2] >> 10);
    }
    unsigned int a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8;
    for (uniform unsigned int i = 0; i < 64; i++) {
      unsigned int t1 = h + (turn(e, 6) ^ turn(e, 11) ^ turn(e, 25)) + (e & f ^ ~e & g) + 0x428a2f98u * i + w[i];
      unsigned int t2 = (turn(a, 2) ^ turn(a, 13) ^ turn(a, 22)) + (a & b ^ a & c ^ b & c);
      h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
    }
    digests[at] = (int)((a ^ e) >> 8);
  }
}
