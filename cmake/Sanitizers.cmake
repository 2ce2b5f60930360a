if(DIFFCAUSE_SANITIZE)
  add_compile_options(-g1 -fno-omit-frame-pointer -fsanitize=${DIFFCAUSE_SANITIZE} -fno-sanitize-recover=all
    -fsanitize-ignorelist=${CMAKE_CURRENT_LIST_DIR}/sanitizer-ignores.txt)
  # std::stable_sort in the library of g++ 12 calls something deprecated.
  add_compile_options(-Wno-deprecated-declarations)
  add_link_options(-fsanitize=${DIFFCAUSE_SANITIZE})
endif()

if(DIFFCAUSE_SANITIZE STREQUAL thread)
  set_source_files_properties(src/io/tasks.cpp src/io/isolated.cpp PROPERTIES
    COMPILE_OPTIONS -fsanitize-ignorelist=${CMAKE_CURRENT_LIST_DIR}/tsan-ignores.txt)
endif()
