# embed_text(TARGET FILE HEADER FUNCTION) defines `std::string_view diffcause::FUNCTION()`, which HEADER declares,
# to return the text of FILE. The build runs this same file as a script to write the source.

if(CMAKE_SCRIPT_MODE_FILE)
  file(READ "${input}" text)
  file(WRITE "${output}" "#include \"${header}\"\n\n"
    "std::string_view diffcause::${function}() { return R\"embedded(${text})embedded\"; }\n")
  return()
endif()

function(embed_text target file header function)
  set(input "${PROJECT_SOURCE_DIR}/${file}")
  set(output "${PROJECT_BINARY_DIR}/embedded/${function}.cpp")
  add_custom_command(OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-Dinput=${input}" "-Doutput=${output}" "-Dheader=${header}" "-Dfunction=${function}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS "${input}" "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    VERBATIM)
  target_sources(${target} PRIVATE "${output}")
endfunction()
