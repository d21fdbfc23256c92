// What RocksDB's `ldb dump --hex` prints, and `ldb load --hex` reads:
//
//   0x6170706C65 ==> 0x726564
//   Keys in range: 1
//
// `ldb scan --hex` has another arrow, and no last line.

#ifndef SIFTDB_TOOLS_IO_RECORDS_LDB_TEXT_H_
#define SIFTDB_TOOLS_IO_RECORDS_LDB_TEXT_H_

namespace siftdb::tools {

inline constexpr char kLdbDumpArrow[] = " ==> ";
inline constexpr char kLdbScanArrow[] = " : ";
inline constexpr char kLdbTrailer[] = "Keys in range: ";

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_IO_RECORDS_LDB_TEXT_H_
