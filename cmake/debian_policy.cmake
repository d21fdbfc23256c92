# Run by `cpack` on the installed files, to arrange them as Debian's policy asks.

set(usr "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}")
set(changelog "${usr}/share/doc/siftdb/changelog")

# With the usual permissions, whatever the umask.
function(write_file_for_all path text)
  execute_process(COMMAND install -D -m 644 /dev/null "${path}" COMMAND_ERROR_IS_FATAL ANY)
  file(WRITE "${path}" "${text}")
endfunction()

string(TIMESTAMP now "%a, %d %b %Y %H:%M:%S +0000" UTC)
write_file_for_all("${changelog}" "siftdb (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium

  * Built from siftdb ${CPACK_PACKAGE_VERSION}. Its CHANGELOG.md lists the changes.

 -- ${CPACK_PACKAGE_CONTACT}  ${now}
")
file(GLOB pages "${usr}/share/man/man1/*.1")
execute_process(COMMAND gzip -9n "${changelog}" ${pages} COMMAND_ERROR_IS_FATAL ANY)

# A cross compiler's pkg-config looks only in its own architecture's folder, one level further down.
if(CPACK_SIFTDB_ARCHITECTURE AND EXISTS "${usr}/lib/pkgconfig")
  file(GLOB files "${usr}/lib/pkgconfig/*.pc")
  foreach(file IN LISTS files)
    file(READ "${file}" text)
    string(REPLACE "{pcfiledir}" "{pcfiledir}/.." text "${text}")
    file(WRITE "${file}" "${text}")
  endforeach()
  set(folder "${usr}/lib/${CPACK_SIFTDB_ARCHITECTURE}")
  execute_process(COMMAND install -d "${folder}" COMMAND_ERROR_IS_FATAL ANY)
  file(RENAME "${usr}/lib/pkgconfig" "${folder}/pkgconfig")
endif()

set(overrides "")
if(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS)
  string(APPEND overrides
"# The libraries, their headers and kvtool are one package, so that one file installs them all.
siftdb: link-to-shared-library-in-wrong-package
siftdb: package-name-doesnt-match-sonames
# CPack writes these two scripts whether or not there is a trigger.
siftdb: maintscript-calls-ldconfig
")
endif()
if(EXISTS "${usr}/lib/libsiftdb-valkey.so")
  string(APPEND overrides
"# A server loads the module by its path, and nothing links to it.
siftdb: sharedobject-in-library-directory-missing-soname
")
endif()
if(overrides)
  write_file_for_all("${usr}/share/lintian/overrides/siftdb" "${overrides}")
endif()
