# Designated initialisers leave out members on purpose, and g++ 12 gives false -Wrestrict warnings on std::string.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)
endif()
if(DIFFCAUSE_WERROR)
  add_compile_options(-Werror)
endif()

# Every input is untrusted: an index out of range must stop the program, in release builds too.
add_compile_definitions(_GLIBCXX_ASSERTIONS _FILE_OFFSET_BITS=64)

# Neither is needed; both shorten the wait after an edit.
find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${CCACHE})
endif()
include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=mold HAVE_MOLD)
if(HAVE_MOLD)
  add_link_options(-fuse-ld=mold)
endif()
add_link_options(LINKER:--as-needed,--gc-sections)
