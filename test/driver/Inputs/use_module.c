#include <brook/c_library.h>
#include <stdio.h>

static void list(const brook_module* module) {
  size_t count = 0;
  const brook_kernel* kernel = brook_module_kernels(module, &count);
  for (; count > 0; --count, ++kernel) {
    printf("%s", kernel->name);
    for (size_t index = 0; index < kernel->parameter_count; ++index) {
      const brook_parameter* parameter = &kernel->parameters[index];
      printf("%s %s %d %s", index ? "," : ":", parameter->name, parameter->role,
             brook_type_name(parameter->type));
    }
    puts("");
  }
}

static void explain(bool succeeded) { puts(succeeded ? "succeeded" : brook_last_error()); }

int main(void) {
  brook_module* module = brook_module_open("./kernels.so");
  brook_module* instance = brook_module_open("./instance.so");
  if (!module || !instance) return puts(brook_last_error());
  list(module);
  list(instance);

  const float data[3] = {2, -1, 3};
  float sum = 0, range[2] = {0};
  const brook_shape shape = {1, {3}};
  brook_stream* x = brook_stream_wrap(brook_type_number("float"), &shape, data, NULL, false);
  brook_stream* kept = brook_stream_empty();
  const brook_kernel* total = brook_module_find(module, "total");
  brook_call(total, (brook_argument[]){{.stream = x}, {.value = &sum}}, NULL);
  brook_call(brook_module_find(module, "positives"),
             (brook_argument[]){{.stream = x}, {.stream = kept}}, NULL);
  brook_min_max(x, range);
  printf("sum %g, kept %zu, least %g\n", sum, brook_stream_count(kept), range[0]);

  explain(brook_module_find(module, "absent"));
  explain(brook_call(NULL, NULL, NULL));
  explain(brook_call(total, (brook_argument[]){{.value = &sum}, {.value = &sum}}, NULL));
  explain(brook_stream_write(x, &sum, sizeof sum));
  explain(brook_type_number("float5"));
  explain(brook_module_open("./absent.so"));
  brook_stream_release(x);
  brook_stream_release(kept);
  brook_module_close(instance);
  brook_module_close(module);
}
