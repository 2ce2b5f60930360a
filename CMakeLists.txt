cmake_minimum_required(VERSION 3.22)
project(diffcause VERSION 0.1.0 DESCRIPTION "Show how two builds differ, and why" LANGUAGES C CXX)

option(DIFFCAUSE_WERROR "Treat compiler warnings as errors" OFF)
set(DIFFCAUSE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
option(BUILD_TESTING "Build the tests" ON)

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
include(cmake/Embed.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/src/cli/main\\.cpp$")
add_library(diffcause_core OBJECT ${sources})
target_include_directories(diffcause_core PUBLIC src)
target_link_libraries(diffcause_core PUBLIC diffcause_dependencies)
embed_text(diffcause_core src/report/html/report.css report/html/assets.h html_style)
embed_text(diffcause_core src/report/html/report.js report/html/assets.h html_script)

add_executable(diffcause src/cli/main.cpp)
target_compile_definitions(diffcause PRIVATE DIFFCAUSE_VERSION="${PROJECT_VERSION}")
target_link_libraries(diffcause PRIVATE diffcause_core)

include(cmake/Install.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
