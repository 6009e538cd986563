#pragma once

#include "pebble/runtime.h"

#include <cmath>
#include <map>
#include <string>

inline std::map<std::string, void *> runtimeFunctions() {
  return {{"pebble_print_int", (void *)&pebble_print_int},
          {"pebble_print_float", (void *)&pebble_print_float},
          {"pebble_print_bool", (void *)&pebble_print_bool},
          {"pebble_print_str", (void *)&pebble_print_str},
          {"pebble_print_newline", (void *)&pebble_print_newline},
          {"pebble_trap", (void *)&pebble_trap},
          {"fmod", (void *)static_cast<double (*)(double, double)>(&std::fmod)}};
}
