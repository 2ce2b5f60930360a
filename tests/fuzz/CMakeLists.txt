# Every build knows how to compile these, for clang-tidy's sake. Only the `sanitize` preset can link them.
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL entry_points.cpp guards.cpp mutate.cpp targets.cpp)
target_link_libraries(fuzz_targets PRIVATE diffcause_core)

if(DIFFCAUSE_SANITIZE MATCHES fuzzer)
  # The mutator's own branches say nothing about an input.
  set_source_files_properties(mutate.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
  add_executable(diffcause_fuzz)
  target_link_libraries(diffcause_fuzz PRIVATE fuzz_targets diffcause_core)
  add_dependencies(diffcause_fuzz plugins)
  target_link_options(diffcause_fuzz PRIVATE -fsanitize=fuzzer)
endif()
