siftdb_add_test(feed ../features/fixture.cc feed_crash_test.cc feed_test.cc follower_test.cc)
target_link_libraries(feed_test PRIVATE siftdb_api_fixtures)
