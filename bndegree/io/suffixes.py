"""The file formats that suffixes name. Any other suffix of a table means delimited text."""

PARQUET_SUFFIXES = (".parquet", ".pq")
TAB_SUFFIXES = (".tsv", ".tab")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
XMLBIF_SUFFIXES = (".bifxml", ".xmlbif", ".xml")
NETWORK_SUFFIXES = (".bif", *XMLBIF_SUFFIXES, ".net")
DOT_SUFFIXES = (".dot", ".gv")
ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".7z", ".rar", ".npz", ".lz4")
UNSUPPORTED_SUFFIXES = (
    *(".json", ".jsonl", ".ndjson", ".yaml", ".yml", ".html", ".htm", ".pdf", ".docx", ".numbers"),
    *(".feather", ".arrow", ".ipc", ".orc", ".avro", ".pkl", ".pickle", ".h5", ".hdf5", ".nc"),
    *(".sav", ".dta", ".rds", ".rda", ".rdata", ".sas7bdat", ".xpt", ".dbf"),
    *(".sqlite", ".duckdb", ".png", ".svg"),
)
