# embed_text(TARGET HEADER FUNCTION FILE...) defines `std::string_view diffcause::FUNCTION()`, which HEADER declares, to
# return the text of the files, one after the other. The build runs this same file as a script to write the source.

if(CMAKE_SCRIPT_MODE_FILE)
  set(text "")
  foreach(input IN LISTS inputs)
    file(READ "${input}" part)
    string(APPEND text "${part}")
  endforeach()
  file(WRITE "${output}" "#include \"${header}\"\n\n"
    "std::string_view diffcause::${function}() { return R\"embedded(${text})embedded\"; }\n")
  return()
endif()

function(embed_text target header function)
  set(inputs ${ARGN})
  set(output "${PROJECT_BINARY_DIR}/embedded/${function}.cpp")
  add_custom_command(OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-Dinputs=${inputs}" "-Doutput=${output}" "-Dheader=${header}" "-Dfunction=${function}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS ${inputs} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    VERBATIM)
  # The standard promises only strings of 64 KiB, and gcc and clang have no such limit.
  set_source_files_properties("${output}" PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
  target_sources(${target} PRIVATE "${output}")
endfunction()
