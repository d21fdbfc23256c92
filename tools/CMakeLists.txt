find_package(nlohmann_json REQUIRED)
find_path(SIFTDB_CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(SIFTDB_CSV_LIBRARY csv REQUIRED)

# Text in and out, for kvtool and the demo.
add_library(siftdb_text STATIC
  io/files/whole_file.cc
  io/text/escape.cc
  io/text/hex.cc
  io/text/input.cc
  io/text/nearest.cc
  io/text/output.cc
  io/text/wrap.cc
)
target_link_libraries(siftdb_text PUBLIC siftdb_engine absl::cleanup)

# What a load or a dump spends its time in.
add_library(siftdb_records STATIC
  io/files/recognise.cc
  io/files/stop_signals.cc
  io/records/delimited.cc
  io/records/field_splitter.cc
  io/records/format.cc
  io/records/header.cc
  io/records/json_lines.cc
  io/records/json_object.cc
  io/records/ldb_text.cc
  io/records/reader.cc
  io/records/row_parser.cc
  io/records/separator.cc
  io/records/writer.cc
  load/pending_load.cc
  report/cell.cc
  report/columns.cc
  report/fit.cc
  report/json.cc
  report/listing.cc
  report/progress.cc
  report/report.cc
  report/units.cc
)
target_include_directories(siftdb_records SYSTEM PUBLIC ${SIFTDB_CSV_INCLUDE_DIR})
target_link_libraries(siftdb_records
  PUBLIC siftdb_admin siftdb_text absl::cleanup absl::synchronization absl::time
  PRIVATE nlohmann_json::nlohmann_json ${SIFTDB_CSV_LIBRARY})

add_executable(kvtool
  inspect/damage_report.cc
  inspect/database_report.cc
  inspect/table_report.cc
  inspect/tree_picture.cc
  kvtool/arguments.cc
  kvtool/backup.cc
  kvtool/changes.cc
  kvtool/checkpoint.cc
  kvtool/command_line.cc
  kvtool/compact.cc
  kvtool/completion.cc
  kvtool/database_operand.cc
  kvtool/delete.cc
  kvtool/dump.cc
  kvtool/explain.cc
  kvtool/family.cc
  kvtool/family_scan.cc
  kvtool/filter/add.cc
  kvtool/filter/build.cc
  kvtool/filter/filter_file.cc
  kvtool/filter/inspect.cc
  kvtool/filter/kinds.cc
  kvtool/filter/merge.cc
  kvtool/filter/query.cc
  kvtool/filter/size.cc
  kvtool/get.cc
  kvtool/import.cc
  kvtool/ingest.cc
  kvtool/inspect.cc
  kvtool/keys_operand.cc
  kvtool/layout_options.cc
  kvtool/load.cc
  kvtool/main.cc
  kvtool/manual.cc
  kvtool/options.cc
  kvtool/probe.cc
  kvtool/put.cc
  kvtool/range_options.cc
  kvtool/refilter.cc
  kvtool/repair.cc
  kvtool/scan.cc
  kvtool/verify.cc
)
target_link_libraries(kvtool PRIVATE siftdb_records)
add_subdirectory(import)
# The commands spend their time in the libraries, and optimising them harder takes long.
target_compile_options(kvtool PRIVATE $<IF:$<CONFIG:Debug>,-O0,-O1>)
siftdb_link_first(kvtool siftdb_engine siftdb_admin siftdb_records)
set_target_properties(siftdb_records kvtool PROPERTIES UNITY_BUILD_BATCH_SIZE 0)

if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(TARGET kvtool POST_BUILD BYPRODUCTS kvtool.1 kvtool.bash
    COMMAND kvtool manual > kvtool.1 COMMAND kvtool completion > kvtool.bash)
endif()

if(SIFTDB_INSTALL)
  install(TARGETS kvtool)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/kvtool.1 OPTIONAL
          DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/kvtool.bash RENAME kvtool OPTIONAL
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()
