"""How the cost of reading a table grows, in each of its formats."""

import gzip
import io
import zipfile
from collections.abc import Callable, Iterator

from bench.client import CSV, Reply, expect, put
from bench.daemon import serve
from bench.inputs.arrays import Floats, Random, csv_table
from bench.measure import Fixed, measure
from bench.report import Row, at_most, duration, times

NAMES = ["time", "acc_x", "acc_y", "acc_z", "gyr_x", "gyr_y", "gyr_z"]
ROWS = 10_000
FILE_ROWS = 100


def zipped(files: dict[str, bytes]) -> bytes:
    body = io.BytesIO()
    with zipfile.ZipFile(body, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return body.getvalue()


def workbook(rows: Floats) -> bytes:
    header = "".join(f'<c t="inlineStr"><is><t>{name}</t></is></c>' for name in NAMES)
    lines = ("".join(f"<c><v>{value}</v></c>" for value in row) for row in rows.tolist())
    cells = "".join(f"<row>{line}</row>" for line in (header, *lines))
    return zipped({
        "xl/workbook.xml": b'<workbook><sheets><sheet name="A" id="a"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels":
            b'<Relationships><Relationship Id="a" Target="a.xml"/></Relationships>',
        "xl/a.xml": f"<worksheet><sheetData>{cells}</sheetData></worksheet>".encode()})


FORMATS: dict[str, Callable[[Floats], bytes]] = {
    "CSV": lambda rows: csv_table(NAMES, rows),
    "UTF-16": lambda rows: csv_table(NAMES, rows).decode().encode("utf-16"),
    "gzip": lambda rows: gzip.compress(csv_table(NAMES, rows), 1),
    "`.xlsx`": workbook,
    f"a zip of {FILE_ROWS}-row files": lambda rows: zipped({
        f"{start}.csv": csv_table(NAMES, rows[start:start + FILE_ROWS])
        for start in range(0, len(rows), FILE_ROWS)})}


def upload_cpu(body: bytes, count: int) -> float:
    def judge(reply: Reply) -> None:
        expect(reply.json()["rows"] == count, "rows are missing")

    with serve() as daemon:
        return measure(daemon, Fixed(put("datasets/table", body, CSV), judge), least=3).cpu


def growth(random: Random) -> Iterator[Row]:
    rows = random.normal(0, 1, (10 * ROWS, len(NAMES))).round(3)
    for name, write in FORMATS.items():
        small, large = (upload_cpu(write(rows[:count]), count) for count in (ROWS, 10 * ROWS))
        yield at_most(f"Uploading ten times {ROWS:,} rows as {name}, in {duration(large)}: growth",
                      large / small, 12, times)
