# Each component alone, in the folder that it has in db/.
add_subdirectory(format)
add_subdirectory(wal)
add_subdirectory(version)
add_subdirectory(catalog)
add_subdirectory(read)
add_subdirectory(write)
add_subdirectory(compaction)

# The whole, through its public calls.
add_subdirectory(api)
add_subdirectory(durability)
add_subdirectory(features)
add_subdirectory(transaction)
add_subdirectory(feed)
add_subdirectory(backup)
