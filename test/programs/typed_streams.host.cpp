#include <array>
#include <span>

#include "typed_streams.h"

using brook::Shape;
using brook::Stream;

brook::stream declaredCopy(brook::stream source);

static_assert(sizeof(Stream<float>) == sizeof(brook::stream));

template <class T>
static void show(const char* label, const Stream<T>& values) {
  printf("%s:", label);
  for (const T value : values.toVector()) printf(" %g", static_cast<double>(value));
  printf("\n");
}

static void expectError(auto action) {
  try {
    action();
    printf("nothing was thrown\n");
  } catch (const brook::error& failure) {
    printf("%s\n", failure.what());
  }
}

static void transfers() {
  std::vector<float> values = {1, 2, 3, 4, 5, 6};
  const Stream grid(Shape{2, 3}, values);
  show("column", grid.domain(int2(1, 0), int2(2, 2)));
  grid.domain(int2(0, 1), int2(2, 2)).read(std::array<float, 2>{40, 50});
  grid.domain(int2(0, 1), int2(3, 2)).write(std::span(values).first(3));
  show("through a span", Stream(values));
  show("empty", Stream(std::vector<float>()));

  values.pop_back();
  expectError([&] { grid.read(values); });
  expectError([&] { grid.write(values); });
  expectError([&] { Stream<float>().toVector(); });
  expectError([&] { Stream<int>(brook::stream(grid)); });
  show("unharmed", grid);
}

static void elementTypes() {
  const Stream<int> numbers(std::array{0, 1, 1});
  const Stream<bool> flags(numbers.shape());
  isEven(numbers, flags);
  show("bool", flags);

  const Stream<Particle> particles(std::vector<Particle>{{{1, 2}, 7}});
  grow(particles, particles);
  printf("age %d\n", particles.toVector()[0].age);

  const Stream<float> found(numbers.shape());
  lookUp(std::vector<float>{0, 0, 8, 9}, numbers, found);
  show("table", found);
  expectError([&] { lookUp(std::vector<float>{8, 9}, numbers, found); });
}

static void copies() {
  const Stream<float> original(Shape{2, 3}, std::vector<float>{1, 2, 3, 4, 5, 6});
  const Stream<float> copy = declaredCopy(original);
  twice(original, original);
  show("deep copy", copy);
  copy.domain(int2(1, 0), int2(3, 2)).assign(copy.domain(int2(0, 0), int2(2, 2)));
  show("overlapping views", copy);
  const Stream<float> row(Shape{3});
  row.assign(original.domain(int2(0, 1), int2(3, 2)));
  show("second row", row);
  expectError([&] { row.assign(original); });

  brook::stream untyped;
  Stream<float> typed;
  keepLarge(row, untyped);
  keepLarge(untyped, typed);
  show("pushed", typed);
}

static void polling() {
  const Stream<float> values(std::vector<float>(64, 1));
  twice(values, values);
  while (!values.isSync()) {
  }
  float sum = 0;
  total(values, sum);
  printf("sum %g\n", sum);
}

int main() {
  transfers();
  elementTypes();
  copies();
  polling();
}
