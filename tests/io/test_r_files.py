"""R's files, written here byte by byte as "R Internals" lays them out, read as R would show them."""

import bz2
import gzip
import lzma
import struct

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal

from markercheck import InputError
from markercheck.io.tables import read_table

NA_INTEGER = -(2**31)


def ints(*values):
    return struct.pack(f">{len(values)}i", *values)


NULL = ints(254)


def string(text):
    if text is None:
        return ints(9, -1)
    content = text if isinstance(text, bytes) else text.encode()
    return ints(9 | (4 << 12) * isinstance(text, bytes), len(content)) + content  # bytes are marked Latin-1


def pairs(named):
    return b"".join(ints(2 | 1 << 10, 1) + string(name) + value for name, value in named.items()) + NULL


def vector(kind, items, attributes):
    named = {name.rstrip("_"): value for name, value in attributes.items()}
    return ints(kind | bool(named) << 9, len(items)) + b"".join(items) + (pairs(named) if named else b"")


def text(*values, **attributes):
    return vector(16, [*map(string, values)], attributes)


def whole(*values, **attributes):
    return vector(13, [*map(ints, values)], attributes)


def real(*values, **attributes):
    return vector(14, [struct.pack(">d", value) for value in values], attributes)


def listing(*items, **attributes):
    return vector(19, items, attributes)


def frame(rows=None, **columns):
    about = {"names": text(*columns), "row.names": rows or whole(NA_INTEGER, -3)}
    return listing(*columns.values(), **about, class_=text("tbl_df", "tbl", "data.frame"))


def rds(content, version=3):
    return b"X\n" + ints(version, 0x40503, 0x30500) + (ints(5) + b"UTF-8") * (version == 3) + content


def rda(**objects):
    return b"RDX3\n" + rds(pairs(objects))


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.rds", **options):
        (tmp_path / name).write_bytes(content)
        return read_table(tmp_path / name, **options)

    return read


TABLE = frame(id=text("007", "08", "9"), n=whole(1, NA_INTEGER, 3), site=text("Zürich", None, b"Gen\xe8ve"))
CLEAN = pd.DataFrame({"id": ["007", "08", "9"], "n": [1, np.nan, 3], "site": ["Zürich", np.nan, "Genève"]})
CLEAN = CLEAN.astype({"id": object, "site": object})


@pytest.mark.parametrize(
    "pack", [bytes, gzip.compress, bz2.compress, lzma.compress, lambda raw: pa.compress(raw, "zstd", True)]
)
@pytest.mark.parametrize("content", [rds(TABLE), rds(TABLE, version=2), rda(d=TABLE)], ids=range(3))
def test_every_compression_and_version(read, pack, content):
    assert_frame_equal(read(pack(content), "t.RData", text=["id"]), CLEAN)


def test_a_file_saved_as_text(read):
    lines = (
        "A 2 263427 131840 787 2 14 1 1.5 13 1 7 1026 1 9 5 names 16 2 9 1 a 9 1 b "
        "1026 1 9 5 class 16 1 9 10 data.frame 1026 1 9 9 row.names 13 2 NA -1 254 "
    )
    assert read(lines.replace(" ", "\n").encode()).to_dict("list") == {"a": [1.5], "b": [7]}


def test_a_factor_keeps_its_order_and_loses_its_words_for_a_gap(read):
    grade = whole(2, 3, 1, levels=text("low", "high", "[Not Available]"), class_=text("ordered", "factor"))
    table = read(
        rds(frame(grade=grade, other=whole(1, NA_INTEGER, 1, levels=text("a"), class_=text("factor"))))
    )
    assert table["grade"].cat.categories.tolist() == ["low", "high"]
    assert table["grade"].cat.codes.to_dict() == {0: 1, 2: 0}  # the second row is empty


def test_dates_and_times_are_those_that_r_shows(read):
    day = real(18263, np.nan, 2932896, class_=text("Date"))
    time = real(1577921400, 0, 1593558000, class_=text("POSIXct", "POSIXt"), tzone=text("Europe/Paris"))
    table = read(rds(frame(day=day, time=time))).map(lambda value: str(value)[:16])
    assert table["day"].tolist() == ["2020-01-02 00:00", "NaT", "9999-12-31 00:00"]
    assert table["time"].tolist() == ["2020-01-02 00:30", "1970-01-01 01:00", "2020-07-01 01:00"]


def test_havens_labels_and_declared_gaps(read):
    haven = {"class_": text("haven_labelled_spss", "haven_labelled", "vctrs_vctr")}
    columns = {
        "status": real(
            2, 1, 9, labels=real(1, 2, 9, names=text("Dead", "Alive", "?")), na_values=real(9), **haven
        ),
        "age": real(50, 998, 61, labels=real(998, names=text("Refused")), na_range=real(900, 999), **haven),
        "sex": text("M", "F", "M", labels=text("M", "F", names=text("Male", "Female")), **haven),
    }
    assert read(rds(frame(**columns))).to_csv(index=False).split() == [
        *("status,age,sex", "Alive,50.0,Male", "Dead,,Female", ",61.0,Male")
    ]


def test_columns_from_scale_surv_and_bit64(read):
    outcome = real(5, 6, 7, 1, 0, 1, dim=whole(3, 2), dimnames=listing(NULL, text("time", "status")))
    long = vector(14, [struct.pack(">q", 10**12 + at) for at in range(3)], {"class": text("integer64")})
    table = read(rds(frame(z=real(-1, 0, 1, dim=whole(3, 1)), y=outcome, id=long)))
    assert table.iloc[1].to_dict() == {"z": 0, "y.time": 6, "y.status": 0, "id": 10**12 + 1}


def test_row_names_are_the_first_column_of_a_matrix_or_a_frame(read):
    genes, expected = text("A", "B"), {"column 1": ["A", "B"], "s1": [1, 2], "s2": [3, 4]}
    matrix = whole(1, 2, 3, 4, dim=whole(2, 2), dimnames=listing(genes, text("s1", "s2"), names=text("", "")))
    assert read(rds(matrix)).to_dict("list") == expected
    assert read(rds(frame(genes, s1=real(1, 2), s2=real(3, 4)))).to_dict("list") == expected


def test_a_table_is_found_in_a_workspace_and_chosen_if_there_are_several(read):
    others = {"bytes": ints(24, 3) + b"abc", "base": ints(250), "n": real(1)}
    assert_frame_equal(read(rda(**others, d=TABLE), "t.rda", text=["id"]), CLEAN)
    two = rda(d=frame(a=real(1, 2, 3)), more=listing(TABLE, names=text("second")))
    with pytest.raises(InputError, match=r"'d', 'more\$second'. Name one of them as sheet"):
        read(two, "t.rda")
    assert_frame_equal(read(two, "t.rda", sheet="more$second", text=["id"]), CLEAN)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (rds(real(1)), "no data frame or dense matrix"),
        (b"a,b\n1,2\n", "not written by R"),
        (rds(TABLE)[:-30], "cut short.*saveRDS"),
        (lzma.compress(rds(TABLE))[:-30], "whole file"),
        (rds(TABLE.replace(string("n"), string("id"))), "More than one column is named 'id'"),
    ],
    ids=range(5),
)
def test_an_unusable_file_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)
