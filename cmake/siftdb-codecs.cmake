# Finds Snappy, Zstandard and liburing, for siftdb's own build and for a project that links the
# installed one.

# Makes the target siftdb::LIBRARY, from one of the package's own targets (the further arguments) or
# else from its header and library: many systems ship no CMake file for it. Adds the package to
# siftdb_missing_codecs if it is not there at all.
function(siftdb_find_codec package library)
  if(TARGET siftdb::${library})
    return()
  endif()
  # A package's file fails where the project has already defined some of its targets.
  set(is_defined FALSE)
  foreach(target ${ARGN})
    if(TARGET ${target})
      set(is_defined TRUE)
    endif()
  endforeach()
  if(NOT is_defined)
    find_package(${package} CONFIG QUIET)
  endif()
  foreach(target ${ARGN})
    if(TARGET ${target})
      add_library(siftdb::${library} INTERFACE IMPORTED)
      target_link_libraries(siftdb::${library} INTERFACE ${target})
      return()
    endif()
  endforeach()

  string(TOUPPER SIFTDB_${library} prefix)
  find_path(${prefix}_INCLUDE_DIR NAMES ${library}.h lib${library}.h)
  find_library(${prefix}_LIBRARY ${library})
  if(${prefix}_INCLUDE_DIR AND ${prefix}_LIBRARY)
    add_library(siftdb::${library} UNKNOWN IMPORTED)
    set_target_properties(siftdb::${library} PROPERTIES IMPORTED_LOCATION "${${prefix}_LIBRARY}"
                          INTERFACE_INCLUDE_DIRECTORIES "${${prefix}_INCLUDE_DIR}")
  else()
    string(APPEND siftdb_missing_codecs
           "siftdb needs ${package}: install lib${library}-dev, or add it to CMAKE_PREFIX_PATH.\n")
    set(siftdb_missing_codecs "${siftdb_missing_codecs}" PARENT_SCOPE)
  endif()
endfunction()

set(siftdb_missing_codecs "")
siftdb_find_codec(Snappy snappy Snappy::snappy)
siftdb_find_codec(zstd zstd zstd::libzstd_shared zstd::libzstd_static)
siftdb_find_codec(liburing uring)
