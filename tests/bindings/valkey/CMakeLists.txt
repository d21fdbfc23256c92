# These tests need Valkey, which Debian 12 lacks, so tools/test_valkey.sh runs them and ctest does not.
