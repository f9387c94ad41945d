// Calls the kernels through the generated header, as programs for Brook+ 1.4 do.
#include "brook_plus_host.h"

static void show(const char* name, brook::Stream<int>& s) {
  int h[3][4];
  s.write(h);
  printf("%s\n", name);
  for (auto& row : h) printf("%d %d %d %d\n", row[0], row[1], row[2], row[3]);
}

static const char* state(brook::Stream<int>& s) {
  return s.error() == brook::BR_NO_ERROR ? "fine" : "failed";
}

int main() {
  unsigned dims[2] = {4, 3};
  brook::Stream<int> grid(2, dims);
  label(100, grid);
  show("4 wide, 3 high", grid);

  label.domainOffset(uint4(2, 1, 0, 0));
  label.domainSize(uint4(2, 1, 1, 1));
  label(500, grid);
  show("two elements relabelled", grid);

  label(700, grid);
  unsigned start[2] = {1, 0}, end[2] = {3, 2};
  twice(grid.domain(start, end), grid.domain(start, end));
  show("all relabelled, a view doubled", grid);
  printf("grid %s\n", state(grid));

  // Seven elements do not divide into two tiles.
  unsigned seven = 7, two = 2;
  brook::Stream<int> line(1, &seven), halves(1, &two), doubled(1, &two);
  label(0, line);
  total(line, halves);
  twice(halves, doubled);
  printf("log %s\n", halves.errorLog()[0] ? "has text" : "is empty");
  printf("halves %s\n", state(halves));
  printf("doubled %s\n", state(doubled));
  printf("halves, asked again, %s\n", state(halves));
  return 0;
}
