#include <brook/brt.hpp>

struct Body {
  float3 position;
  double mass;
};

void make(const brook::iter& k, brook::stream body);
void heading(const char* text);

namespace {

void describe(const brook::StreamInterface* stream) {
  if (!stream) {
    std::cout << "empty\n";
    return;
  }
  for (unsigned axis = 0; axis < stream->getDimension(); ++axis)
    std::cout << stream->getExtents()[axis] << ' ';
  std::cout << "of";
  for (unsigned field = 0; field < stream->getFieldCount(); ++field)
    std::cout << ' ' << stream->getIndexedFieldType(field);
  std::cout << '\n';
}

template <class Action>
void refused(Action action) {
  try {
    action();
  } catch (const brook::error& error) {
    std::cout << error.what() << '\n';
  }
}

}  // namespace

int main() {
  using namespace brook;
  const long long start = microseconds();
  const std::string device = deviceName();
  initialize("dx9", nullptr);
  createRuntime(false);
  std::cout << "same device: " << (device == deviceName()) << '\n';

  heading("element types");
  const StreamType fields[] = {__BRTFLOAT3, __BRTDOUBLE, __BRTNONE};
  const stream listed(fields, 2, -1);
  const stream opaque(getStreamType((Body*)0), size_t{2}, -1);
  make(iter(__BRTFLOAT, 2, -1, 1.0f, 3.0f, -1), listed);
  make(iter(__BRTFLOAT, 2, -1, -1.0f, 1.0f, -1), opaque);
  streamPrint(listed);
  Body bodies[2];
  opaque.write(bodies);
  std::cout << bodies[0].mass << ' ' << bodies[1].mass << '\n';

  heading("interface");
  const stream volume(getStreamType((fixed4*)0), 2, 3, 4, -1);
  describe(listed);
  describe(volume);
  describe(volume.domain(1, 3));
  describe(stream());
  describe(*sentinelStream(2));
  float sentinel = 0;
  sentinelStream(2)->write(&sentinel);
  std::cout << isinf_float(sentinel) << finite_float(sentinel) << isnan_float(sentinel) << '\n';

  heading("errors");
  refused([&] { stream(fields, 2, 3); });
  refused([&] { stream(fields, -2, -1); });
  refused([&] { stream(fields + 2, 2, -1); });
  refused([] { iter(__BRTFLOAT2, 2, 2, -1, 0.0f, 1.0f, -1); });
  refused([] { stream()->getDimension(); });
  refused([] { initialize("glide"); });

  heading("devices");
  initialize(runtimeTargets()[0]);
  std::cout << deviceName() << '\n';
  finalize();
  std::cout << "same device: " << (device == deviceName()) << '\n';
  std::cout << "time passed: " << (microseconds() > start) << '\n';
}
