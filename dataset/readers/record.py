"""What every reader yields."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Record:
    """One mixture or reaction of a file. Its chemistry has not been checked yet."""

    line: int  # where it starts, from 1; in a workbook, its row
    text: str  # as the user wrote it
    smiles: str  # 'A.B', 'A.B>>' or 'A.B>C>P', with no spaces, name or extension
    columns: dict[str, str] = field(default_factory=dict)  # may differ from record to record
    error: str | None = None  # why the record must not be used
