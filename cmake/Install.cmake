include(GNUInstallDirs)

# The program prints these itself, from its table of flags.
set(generated ${PROJECT_BINARY_DIR}/generated)
add_custom_command(TARGET diffcause POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E make_directory ${generated}
  COMMAND diffcause --generate man > ${generated}/diffcause.1
  COMMAND diffcause --generate bash > ${generated}/diffcause
  COMMAND diffcause --generate zsh > ${generated}/_diffcause
  COMMAND diffcause --generate fish > ${generated}/diffcause.fish)

# The link has a folder of its own, so that it never clashes with the real diffoscope.
set(link_folder lib/diffcause/bin)
file(RELATIVE_PATH link_target ${CMAKE_INSTALL_PREFIX}/${link_folder} ${CMAKE_INSTALL_FULL_BINDIR}/diffcause)
file(MAKE_DIRECTORY ${generated})
file(CREATE_LINK ${link_target} ${generated}/diffoscope SYMBOLIC)

file(RELATIVE_PATH to_plugins ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_PREFIX}/lib/diffcause)
set_target_properties(diffcause_installed PROPERTIES OUTPUT_NAME diffcause RUNTIME_OUTPUT_DIRECTORY installed
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/${to_plugins}")
install(TARGETS diffcause_installed)
install(FILES ${generated}/diffoscope DESTINATION ${link_folder})
install(FILES ${generated}/diffcause.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/diffcause DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${generated}/_diffcause DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(FILES ${generated}/diffcause.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
install(PROGRAMS scripts/pull-rebuilderd DESTINATION ${CMAKE_INSTALL_DATADIR}/diffcause)
install(FILES README.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs TYPE DOC)

# scripts/package adds the Suggests, which come from the program too.
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The diffcause authors <diffcause@example.org>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "show how two builds differ, and why")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Compares two packages, archives or directories at any depth, names the cause
of each difference, and tells whether anything really changed. To let it stand
in for diffoscope, put /usr/${link_folder} first on PATH.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS bubblewrap)
include(CPack)
