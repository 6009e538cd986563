cmake_minimum_required(VERSION 3.20)
project(strength C CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(LLVM REQUIRED CONFIG)
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS})

add_library(Strength MODULE lib/Strength.cpp)
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(Strength PRIVATE -fno-rtti)
endif()

configure_file(test/lit.site.cfg.py.in test/lit.site.cfg.py @ONLY)
