find_package(CLI11 REQUIRED)

# Text in and out, for kvtool and the demo.
add_library(siftdb_text STATIC
  text/escape.cc
  text/key_file.cc
  text/output.cc
)
target_link_libraries(siftdb_text PUBLIC siftdb_internal)

add_executable(kvtool
  kvtool/command_line.cc
  kvtool/compact.cc
  kvtool/delete.cc
  kvtool/dump.cc
  kvtool/filter/add.cc
  kvtool/filter/build.cc
  kvtool/filter/filter_file.cc
  kvtool/filter/inspect.cc
  kvtool/filter/keys_operand.cc
  kvtool/filter/kinds.cc
  kvtool/filter/merge.cc
  kvtool/filter/query.cc
  kvtool/filter/size.cc
  kvtool/get.cc
  kvtool/inspect.cc
  kvtool/main.cc
  kvtool/operands.cc
  kvtool/options.cc
  kvtool/put.cc
  kvtool/refilter.cc
  kvtool/scan.cc
  kvtool/verify.cc
  kvtool/whole_file.cc
)
target_compile_definitions(kvtool PRIVATE SIFTDB_VERSION="${PROJECT_VERSION}")
target_link_libraries(kvtool PRIVATE siftdb_text CLI11::CLI11)
# Parsing takes no time, and optimising CLI11 harder takes a lot.
set_source_files_properties(kvtool/command_line.cc PROPERTIES COMPILE_OPTIONS -O1)

# So that it still finds an Abseil that is outside the system's folders.
set_target_properties(kvtool PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS kvtool)
