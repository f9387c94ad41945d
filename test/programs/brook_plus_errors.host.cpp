#include "brook_plus_errors.h"

#include <brook/VectorDataType.h>
#include <brook/brook.h>

#include <thread>

static Stream<int> line(unsigned length) { return Stream<int>(1, &length); }

static void report(const char* label, const Stream<int>& subject) {
  static const char* const kNames[] = {"none",   "declaration", "read",  "write",
                                       "kernel", "domain",      "assign"};
  printf("%s: %s\n", label, kNames[subject.error()]);
}

template <class Action>
static void expectThrow(Action action) {
  try {
    action();
    printf("nothing was thrown\n");
  } catch (const error& failure) {
    printf("thrown: %s\n", failure.what());
  }
}

static void declarations() {
  unsigned extents[5] = {1, 1, 1, 1, 1};
  Stream<int> unmade(5, extents);
  report("rank 5", unmade);
  report("asked again", unmade);
  unmade.read(extents);
  unmade.write(extents);
  report("first of two", unmade);
  fill(1, unmade);
  report("as an output", unmade);
  printf("%s", unmade.errorLog());
  report("null extents", Stream<int>(1, nullptr));
}

static void flow() {
  Stream<int> first = line(4), second = line(4), third = line(4);
  fill(7, second);
  fill(1, first.domain(2, 5));
  twice(first, second);
  third.assign(&second);
  expectThrow([&] { second.toVector(); });
  expectThrow([&] { twice(first, Stream<int>(Shape{4})); });
  report("parent of a bad view", first);
  report("its result", second);
  report("a copy of that", third);
  int values[4];
  second.write(values, "async");
  printf("the failed call left %d\n", values[0]);

  second.domain(0, 2).write(nullptr);
  report("through a view", second);
  twice(second, third);
  report("once cleared", third);

  int sum = -1;
  Stream<int> empty = line(0);
  total(empty, sum);
  report("reduction to a variable", empty);

  fill.domainSize(uint4(9, 1, 1, 1));
  fill(3, first);
  report("range too long", first);
  fill(3, first);
  total(first, sum);
  printf("the next call is whole: %d\n", sum);
}

static void devices() {
  unsigned all = 0, count = 0;
  const Device* every = getDevices("all", &all);
  const Device* cpu = getDevices("cpu", &count);
  printf("%u %s\n", count, cpu->getType());
  printf("unknown kind: %s\n", getDevices("tpu", &count) || count ? "found" : "none");
  printf("cal: %s\n", getDevices("cal", &count) && count ? "found" : "none");

  const char* mine = deviceName();
  Stream<int> values = line(4);
  fill(1, values);
  bool isChosen = true;
  for (const Device* device : {every, every + all - 1}) {
    std::thread([&] {
      const Device* old = useDevices(device, 1, &count);
      isChosen &= !strcmp(deviceName(), device->name());
      twice(values, values);
      useDevices(old, count, nullptr);
      isChosen &= !strcmp(deviceName(), mine);
      useDevices(device, 1, nullptr);
    }).join();
  }
  printf("chosen %d, for those threads only %d, result %d\n", isChosen, !strcmp(deviceName(), mine),
         values.toVector()[3]);
}

int main() {
  declarations();
  flow();
  devices();
}
