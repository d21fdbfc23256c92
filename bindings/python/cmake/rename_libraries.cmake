# Run on the wheel's files, to give the libraries in it names of their own. A process loads only one
# library of each name, so another package that needs a newer libzstd.so.1 would get ours.

if(NOT patchelf)
  message(WARNING "Without patchelf, the wheel's libraries keep the names of the system's")
  return()
endif()

function(patch)
  execute_process(COMMAND ${patchelf} ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

set(package "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/siftdb")
file(GLOB installed "${package}/lib/*")
set(replacements "")
foreach(library IN LISTS installed)
  get_filename_component(name "${library}" NAME)
  execute_process(COMMAND ${patchelf} --print-soname "${library}" OUTPUT_VARIABLE soname
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  # The other names are links to it, or the file that it links to.
  if(name STREQUAL soname)
    file(COPY_FILE "${library}" "${package}/lib/siftdb-${name}")
    patch(--set-soname siftdb-${name} "${package}/lib/siftdb-${name}")
    list(APPEND replacements --replace-needed ${name} siftdb-${name})
  endif()
endforeach()

if(replacements)
  file(REMOVE ${installed})
  file(GLOB binaries "${package}/lib/*" "${package}/bin/*" "${package}/_core*.so")
  patch(${replacements} ${binaries})
endif()
