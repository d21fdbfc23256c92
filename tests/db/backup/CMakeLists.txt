siftdb_add_test(backup ../features/fixture.cc backup_test.cc)
target_link_libraries(backup_test PRIVATE siftdb_api_fixtures)
