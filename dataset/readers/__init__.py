"""Read reactions from the files that chemists keep. Every command reads through here."""

from stepchem.dataset.readers.formats import count_records, read_records
from stepchem.dataset.readers.options import ReadOptions, add_read_arguments
from stepchem.dataset.readers.record import Record

__all__ = ["ReadOptions", "Record", "add_read_arguments", "count_records", "read_records"]
