siftdb_add_test(write batch_format_test.cc commit_pipeline_test.cc sync_log_test.cc
                write_controller_test.cc)
target_link_libraries(write_test PRIVATE siftdb_log_bytes)
