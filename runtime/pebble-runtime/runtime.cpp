// Pebble's runtime, shared by native executables, our own JIT sessions and students' sessions.

#include "pebble/runtime.h"

#include <charconv>
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void pebble_print_int(int64_t Value) { printf("%" PRId64, Value); }

void pebble_print_float(double Value) {
  double Size = __builtin_fabs(Value);
  if (!__builtin_isfinite(Size)) {
    fputs(Value > 0 ? "inf" : Value < 0 ? "-inf" : "NaN", stdout);
    return;
  }
  bool Plain = Size == 0 || (Size >= 1e-4 && Size < 1e16);
  char Text[32] = {};
  std::to_chars(Text, Text + sizeof(Text) - 1, Value,
                Plain ? std::chars_format::fixed : std::chars_format::scientific);
  if (const char *E = strchr(Text, 'e'))
    printf("%.*se%d", static_cast<int>(E - Text), Text, atoi(E + 1)); // 1e-7, not 1e-07.
  else
    printf("%s%s", Text, strchr(Text, '.') ? "" : ".0");
}

void pebble_print_bool(bool Value) { fputs(Value ? "true" : "false", stdout); }

void pebble_print_str(const char *Bytes, int64_t Length) {
  fwrite(Bytes, 1, static_cast<size_t>(Length), stdout);
}

// Flushing each line keeps output in order with traces and prompts, and safe from a crash.
void pebble_print_newline(void) {
  putchar('\n');
  // A host that ignores SIGPIPE, as Rust programs do, would print into a closed pipe for ever.
  if (fflush(stdout) != 0 && errno == EPIPE)
    _Exit(128 + SIGPIPE);
}

void pebble_trap(const char *Kind, const char *File, int32_t Line, int32_t Column) {
  fflush(stdout);
  fprintf(stderr, "pebble: trap: %s at %s:%" PRId32 ":%" PRId32 "\n", Kind, File, Line, Column);
  fflush(stderr);
  // Not exit(): static destructors would tear down a JIT whose code is still on the stack.
  _Exit(101);
}
