import bz2
import gzip
import io
import lzma
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from flared.domain.errors import DataError
from flared.domain.tables import FLUX, SHARP
from flared.sources.files import answers, packing, tables
from flared.sources.files.reading import read_files
from flared.sources.files.summary import summary
from tests.support.mirror import tarball

MINUTE = b"time,xrsb\n2023-10-28 14:03,2e-6\n"


def instance(value):
    return f"Timestamp\tUSFLUX\tTOTBSQ\r\n2014-01-10 12:00:00\t1E+022\t{value}\r\n".encode()


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        *(it.compress(MINUTE) for it in (gzip, bz2, lzma)),
        tarball({"./a/b.csv": MINUTE, "a/._b.csv": b"\0\5", "a/README": b"Hello"}, "w"),
        tarball({"year.tar.gz": tarball({"../../b.csv": MINUTE})}),
        zipped({"b.csv.gz": gzip.compress(MINUTE), "__MACOSX/b.csv": b"\0"}),
    ],
    ids=["gzip", "bzip2", "xz", "tar", "nested", "zip"],
)
def test_a_packed_file_is_read_whatever_its_name(content, saved, imported, tmp_path):
    assert imported(saved(content, "in/download")).read(FLUX, 0)["long"].tolist() == [2e-6]
    assert [it.name for it in tmp_path.rglob("*.csv")] == []


def test_a_partition_of_swan_sf_is_read_from_its_tarball_or_its_folder(saved, imported, tmp_path):
    files = {
        f"partition1/NF/FQ_ar{it}_s2014-01-10T00:12:00.csv": instance(it) for it in range(1, 30)
    }
    files["partition1/FL/M1.0@265:Primary_ar30_s2014.csv"] = (
        b"Timestamp\tTOTBSQ\n2014-01-10 12:00\t30"
    )
    for name, content in files.items():
        saved(content, name)
    for path in (saved(tarball(files), "p.tar.gz"), tmp_path / "partition1"):
        rows = imported(path).read(SHARP, 0)
        assert rows["harp"].tolist() == rows["TOTBSQ"].tolist() == list(range(1, 31))


def test_the_instance_with_a_fault_is_named_and_can_be_skipped(saved, imported):
    path = saved(
        tarball({f"FQ_ar{n}_.csv": instance(it) for n, it in enumerate("1x3", 1)}), "p.tgz"
    )
    with pytest.raises(DataError, match=r"p\.tgz/FQ_ar2_\.csv: TOTBSQ in line 2 is 'x'"):
        imported(path)
    assert imported(path, skip_bad=True).read(SHARP, 0)["harp"].tolist() == [1, 3]


def test_other_files_in_a_folder_are_passed_over_and_told_of(saved, tmp_path):
    saved(MINUTE, "in/2023/10/a.csv")
    saved("Flares have a\n`start`, `peak`, `goes_class`\nand more.\n", "in/README.md")
    saved(zipped({"xl/workbook.xml": b""}), "in/book.xlsx")
    saved(tarball({"\x1b[2Jname": b"?"}), "in/odd.tgz")
    (tmp_path / "in" / "loop").symlink_to(tmp_path / "in")
    told = "\n".join(summary(read_files([tmp_path / "in"]), {}))
    assert (told.count("X-ray flux"), told.count("Skipped")) == (1, 3)
    assert "save each sheet as CSV" in told
    assert "\x1b" not in told


def layered(content, layers):
    return layered(gzip.compress(content), layers - 1) if layers else content


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: gzip.compress(bz2.compress(bytes(10**7)) * 100), "200 times its size"),
        (lambda: layered(MINUTE, 6), "5 layers deep"),
        (lambda: b"[" * 100_000, "32 levels"),
        (lambda: b'{"a":' * 40 + b"1" + b"}" * 40, "32 levels"),
        (lambda: gzip.compress(MINUTE)[:-5], "cut short"),
        (lambda: tarball({"a.csv": MINUTE})[:-5], "cut short"),
        (lambda: tarball({"a.csv": MINUTE}, "w")[:520], "cut short"),
        (lambda: zipped({"a.csv": MINUTE})[:-5], "cut short"),
    ],
    ids=["bomb", "layers", "lists", "objects", "gzip", "tarball", "tar", "zip"],
)
def test_a_file_past_a_limit_or_damaged_is_refused(content, message, saved):
    with pytest.raises(DataError, match=message):
        read_files([saved(content(), "file")])


def test_size_is_refused_before_the_file_is_read(saved, tmp_path, monkeypatch):
    with (path := tmp_path / "sparse.csv").open("wb") as file:
        file.truncate(packing.MAX_BYTES + 1)
    with pytest.raises(DataError, match="limit of 2 GB"):
        read_files([path])
    monkeypatch.setattr(answers, "MAX_BYTES", 10)
    with pytest.raises(DataError, match="MB for JSON"):
        read_files([saved('[{"a": "long enough"}]', "a.json")])
    monkeypatch.setattr(tables, "MAX_ROWS", 1)
    pq.write_table(pa.table({"time": [1, 2], "xrsb": [1, 2]}), tmp_path / "a.parquet")
    with pytest.raises(DataError, match="limit of 1 rows"):
        read_files([tmp_path / "a.parquet"])
