find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER test_sources EXCLUDE REGEX "/tests/fuzz/[^/]*$")
if(DIFFCAUSE_SANITIZE STREQUAL thread)
  list(FILTER test_sources INCLUDE REGEX "/tests/(io/|compare/|support/|cli/determinism)[^/]*$")
endif()
add_executable(diffcause_tests ${test_sources})
target_include_directories(diffcause_tests PRIVATE .)
target_link_libraries(diffcause_tests PRIVATE diffcause_core GTest::gmock GTest::gtest_main)
# The time goes into the program under test, so optimising the tests would only slow the build.
target_compile_options(diffcause_tests PRIVATE -O0)
embed_text(diffcause_tests support/catalogue_text.h catalogue_text ${catalogue_files})
precompile(diffcause_tests <gmock/gmock.h>)
set_source_files_properties(support/sandbox.cpp PROPERTIES COMPILE_DEFINITIONS
  "DIFFCAUSE_PROGRAM=\"${PROJECT_BINARY_DIR}/diffcause\";DIFFCAUSE_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
add_dependencies(diffcause_tests diffcause)
gtest_discover_tests(diffcause_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)

add_subdirectory(fuzz)
