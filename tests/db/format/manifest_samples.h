// A manifest and an edit that use every field, and encoders that the engine does not need.

#ifndef SIFTDB_TESTS_DB_FORMAT_MANIFEST_SAMPLES_H_
#define SIFTDB_TESTS_DB_FORMAT_MANIFEST_SAMPLES_H_

#include <string>

#include "db/format/manifest_edit.h"
#include "db/format/manifest_state.h"

namespace siftdb::test {

inline constexpr internal::EnvelopeFormat kVersion1Manifest = {"manifest", "siftdb.m", 1};

// Has the logs 7 and 299. Its default family has the tables 3 to 6, and family 1 has none.
internal::ManifestState SampleManifest();
// Fits the sample. Changes the default family, drops family 1 and creates family 9.
internal::ManifestEdit SampleEdit();

std::string EncodeEdit(const internal::ManifestEdit& edit);

// What version 1 could say of `state`, without the envelope. Tables are listed by number, so those
// of level 0 count as the newer the lower theirs is.
std::string Version1Payload(const internal::ManifestState& state);

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_DB_FORMAT_MANIFEST_SAMPLES_H_
