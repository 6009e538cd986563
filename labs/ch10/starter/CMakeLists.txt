# Builds your code and tools/ch10-run.cpp as any client of LLVM would. README.md has the commands.
cmake_minimum_required(VERSION 3.20)
# LLVMConfig.cmake probes for LLVM's own dependencies with the C compiler.
project(ch10 LANGUAGES C CXX)

find_package(LLVM REQUIRED CONFIG)
message(STATUS "LLVM ${LLVM_PACKAGE_VERSION} from ${LLVM_DIR}")
message(STATUS "LLVM_ENABLE_RTTI=${LLVM_ENABLE_RTTI} LLVM_ENABLE_EH=${LLVM_ENABLE_EH}")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp src/*.cc src/*.cxx)
add_executable(ch10-run tools/ch10-run.cpp ${sources})
target_compile_features(ch10-run PRIVATE cxx_std_23)
target_compile_options(ch10-run PRIVATE -Wall -Wextra)
target_include_directories(ch10-run PRIVATE src include)

# As system headers, LLVM's are spared our warnings.
target_include_directories(ch10-run SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
separate_arguments(llvm_definitions NATIVE_COMMAND "${LLVM_DEFINITIONS}")
target_compile_options(ch10-run PRIVATE ${llvm_definitions})

# Builds of LLVM differ in these, and a client has to match (Proposition 10.8.11).
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(ch10-run PRIVATE -fno-rtti)
endif()
if(NOT LLVM_ENABLE_EH)
  target_compile_options(ch10-run PRIVATE -fno-exceptions)
endif()

# One shared library, or else the static ones in the closure of what we use (Definition 10.8.7).
if(LLVM_LINK_LLVM_DYLIB)
  set(llvm_libraries LLVM)
else()
  llvm_map_components_to_libnames(llvm_libraries core irreader interpreter orcjit native)
endif()
message(STATUS "linking: ${llvm_libraries}")
target_link_libraries(ch10-run PRIVATE ${llvm_libraries})
