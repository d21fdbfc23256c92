# Each of these sees only the public headers of its library, as a user's program does.
function(siftdb_add_examples library)
  foreach(name ${ARGN})
    add_executable(${name} ${name}.cc)
    target_link_libraries(${name} PRIVATE ${library})
    target_compile_options(${name} PRIVATE
      $<TARGET_PROPERTY:siftdb_settings,INTERFACE_COMPILE_OPTIONS>)
  endforeach()
endfunction()

siftdb_add_examples(siftdb::filter filter_join guarded_backend second_request_cache)
siftdb_add_examples(siftdb::siftdb quick_start replica unseen_feed url_blocklist)

if(SIFTDB_BUILD_KVTOOL)
  add_executable(siftdb_demo demo.cc)
  target_link_libraries(siftdb_demo PRIVATE siftdb_text)
endif()
