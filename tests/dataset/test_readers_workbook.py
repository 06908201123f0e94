import datetime

import openpyxl
import pytest

from stepchem.dataset.readers import ReadOptions, read_records
from stepchem.errors import StepchemError

AMIDE = "CC(=O)Cl.NC>>CC(=O)NC"


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def read(book, tmp_path, **options):
    book.save(tmp_path / "book.xlsx")
    return list(read_records(tmp_path / "book.xlsx", ReadOptions(**options)))


def test_cells_read_as_excel_shows_them(tmp_path):
    rows = [["May"], [], [None, "id", "rxn", "yield", "day"]]
    book = workbook(Notes=[["nothing here"]], Runs=rows)
    book["Runs"].append([None, 7, AMIDE, 0.85, datetime.date(2024, 5, 1)])
    book["Runs"]["D4"].number_format = "0%"
    (record,) = read(book, tmp_path, yield_column="yield", min_yield=30)
    assert (record.line, record.smiles, record.error) == (4, AMIDE, None)
    assert record.columns == {"id": "7", "yield": "85%", "day": "2024-05-01"}


def test_one_of_several_sheets_must_be_chosen(tmp_path):
    book = workbook(May=[["rxn"], [AMIDE]], Notes=[["text"]], June=[["rxn"], ["CCBr.CN"]])
    with pytest.raises(StepchemError, match=r"'May', 'June'\. Choose one with --sheet"):
        read(book, tmp_path)
    assert [r.smiles for r in read(book, tmp_path, sheet="june")] == ["CCBr.CN"]
    with pytest.raises(StepchemError, match="no sheet 'July'; it has 'May', 'Notes', 'June'"):
        read(book, tmp_path, sheet="July")


def test_a_reactant_merged_over_rows_joins_each_of_them(tmp_path):
    book = workbook(Screen=[["acid", "amine"], ["CC(=O)Cl", "CN"], [None, "CCN"]])
    book["Screen"].merge_cells("A2:A3")
    records = read(book, tmp_path, columns=("acid", "amine"))
    assert [r.smiles for r in records] == ["CC(=O)Cl.CN", "CC(=O)Cl.CCN"]
