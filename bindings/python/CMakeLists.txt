# The extension module siftdb._core. `pip install .` builds this, as pyproject.toml directs.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS
  native/backups.cc
  native/batch.cc
  native/bytes.cc
  native/cursor.cc
  native/errors.cc
  native/feed.cc
  native/filters.cc
  native/interpreter.cc
  native/keys.cc
  native/merge.cc
  native/module.cc
  native/options.cc
  native/session.cc
  native/shortcuts.cc
  native/space.cc
  native/stats.cc
  native/tables.cc
  native/transaction.cc
)
target_link_libraries(_core PRIVATE siftdb siftdb_settings absl::cleanup)
target_compile_options(_core PRIVATE $<$<CONFIG:Release>:-O2>)
set_target_properties(_core PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
# Another copy of siftdb in the process must not be taken for this one, nor this one for that.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)

if(SKBUILD)
  include(cmake/wheel.cmake)
endif()
