cmake_minimum_required(VERSION 3.22)
project(diffcause VERSION 0.2.0 DESCRIPTION "Show how two builds differ, and why" LANGUAGES C CXX)

option(DIFFCAUSE_WERROR "Treat compiler warnings as errors" OFF)
set(DIFFCAUSE_SANITIZE "" CACHE STRING "Sanitizers of clang to build with, such as address,undefined")
option(BUILD_TESTING "Build the tests and the benchmark" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/Dependencies.cmake)
include(cmake/Compiler.cmake)
include(cmake/Sanitizers.cmake)
include(cmake/Embed.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/src/(cli/main|catalogue/to_source|formats/(document/pdf|data/sqlite)/.*|.*_plugin)\\.cpp$")
add_library(diffcause_core OBJECT ${sources})
target_include_directories(diffcause_core PUBLIC src)
target_link_libraries(diffcause_core PUBLIC diffcause_dependencies)
precompile(diffcause_core)

add_executable(catalogue_to_source src/catalogue/to_source.cpp)
target_link_libraries(catalogue_to_source PRIVATE diffcause_dependencies)
file(GLOB_RECURSE catalogue_files CONFIGURE_DEPENDS src/catalogue/data/*.toml)
add_custom_command(OUTPUT document.cpp COMMAND catalogue_to_source document.cpp ${catalogue_files}
  DEPENDS catalogue_to_source ${catalogue_files} VERBATIM)
set_source_files_properties(${PROJECT_BINARY_DIR}/document.cpp PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
target_sources(diffcause_core PRIVATE ${PROJECT_BINARY_DIR}/document.cpp)
embed_text(diffcause_core report/html/assets.h html_style ${PROJECT_SOURCE_DIR}/src/report/html/report.css)
file(GLOB scripts CONFIGURE_DEPENDS src/report/html/*.js)
embed_text(diffcause_core report/html/assets.h html_script ${scripts})

include(cmake/Plugins.cmake)

set_source_files_properties(src/cli/main.cpp src/cli/outputs.cpp PROPERTIES
  COMPILE_DEFINITIONS DIFFCAUSE_VERSION="${PROJECT_VERSION}")
add_library(diffcause_main OBJECT src/cli/main.cpp)
target_link_libraries(diffcause_main PRIVATE diffcause_core)

# The one to install is linked on its own, so that it holds no trace of the run path into this folder.
foreach(program diffcause diffcause_installed)
  add_executable(${program})
  target_link_libraries(${program} PRIVATE diffcause_allocator diffcause_main diffcause_core)
  add_dependencies(${program} plugins)
endforeach()
add_dependencies(diffcause diffcause_installed)

include(cmake/Install.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
  if(NOT DIFFCAUSE_SANITIZE)
    find_package(benchmark CONFIG REQUIRED)
    add_executable(diffcause_loops bench/loops.cpp)
    target_link_libraries(diffcause_loops PRIVATE diffcause_core diffcause_allocator benchmark::benchmark)
  endif()
endif()
