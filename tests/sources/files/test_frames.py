"""Images as users have them."""

import gzip
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from astropy.io import fits
from PIL import Image

from flared.domain.errors import DataError
from flared.domain.magnetograms import SHARP_PIXEL_SIZE, VECTOR, ImageNeed
from flared.domain.positions import Position
from flared.domain.times import format_time, parse_time
from flared.sources.files.fits import read_fits, read_image
from flared.sources.files.frames import file_sequences
from flared.sources.files.reading import read_files
from flared.train.images.sets import PATCH_VIEW
from tests.support.images import HARP_377, HARP_2491, MAGNETOGRAMS, fits_path

pytestmark = pytest.mark.usefixtures("real_data")

LINE_OF_SIGHT = ImageNeed(("magnetogram",))
SHARPS = MAGNETOGRAMS / "fits" / "sharp_cea"
PNGS = MAGNETOGRAMS / "jwflare_frames"


def read(paths, need, centre=None, until=None):
    notes = []
    return list(file_sequences(list(paths), need, centre, notes.append, until)), " ".join(notes)


def test_an_export_is_described_by_its_keywords():
    frame = read_fits(fits_path(HARP_377, "Br"))

    assert (frame.harp, frame.noaa, frame.segments["Br"].shape) == (377, "11158", (377, 744))
    assert format_time(frame.time) == "2011-02-15T01:59:26Z"
    assert frame.pixel_size == pytest.approx(SHARP_PIXEL_SIZE)


def test_a_file_as_jsoc_keeps_it_has_no_keywords_and_is_still_read():
    path = next((MAGNETOGRAMS / "fits" / "as_is").iterdir())

    values, header = read_image(BytesIO(path.read_bytes()), path.name)

    assert "T_REC" not in header
    assert values.shape == (448, 688)
    assert 30_000 < np.nanmedian(values) < 70_000


@pytest.mark.parametrize("name", ["Br.fits", "my_br.FIT", "Br.fits.gz"])
def test_a_bare_copy_gives_the_same_field(tmp_path, name):
    real = read_fits(fits_path(HARP_2491, "Br")).segments["Br"]
    fits.writeto(tmp_path / "plain", real)
    content = (tmp_path / "plain").read_bytes()
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)

    np.testing.assert_array_equal(read_fits(tmp_path / name).segments["Br"], real)


def test_a_folder_of_everything_gives_each_whole_vector_frame():
    paths = [it for it in SHARPS.iterdir() if "377.20110215_000000" not in it.name]

    sequences, notes = read(paths, ImageNeed(VECTOR))

    assert sorted(it.frames[0].harp for it in sequences) == [377, 2491, *[6060] * 3, 7115, 7115]
    assert "8 files are skipped" in notes


def test_a_frame_that_lacks_a_segment_is_refused_by_name():
    with pytest.raises(DataError, match="also needs Bt"):
        read([fits_path(HARP_377, it) for it in ("Br", "Bp")], ImageNeed(VECTOR))


def test_a_short_sequence_is_put_in_order_and_padded():
    paths = sorted(SHARPS.glob("*6060*Br.fits"), reverse=True)

    [sequence], notes = read(paths, ImageNeed(("magnetogram",), frames=4))

    minutes = [it and format_time(it.time + 36)[14:16] for it in sequence.frames]
    assert minutes == [None, "00", "12", "24"]
    assert "the radial field stands in" in notes
    assert "3 frames are given" in notes


def test_ready_frames_are_sorted_by_region_and_used_whatever_their_spacing():
    sequences, notes = read([PNGS], ImageNeed(("magnetogram",), frames=15))

    assert [it.frames[-1].noaa for it in sequences] == ["14415", "14416", "14419"]
    assert sequences[0].frames[0].time == parse_time("2026-04-16")
    assert not notes
    grey = np.asarray(Image.open(PNGS / "AR4415_20260416_000000.png").convert("L"))
    field = sequences[0].frames[0].segments["magnetogram"]
    np.testing.assert_allclose((field[::-1] + 200) * 255 / 400, grey, atol=1e-3)


def test_frames_from_after_the_issue_time_are_not_used():
    noon = parse_time("2026-04-16T12:00")

    [sequence], notes = read(PNGS.glob("AR4415*"), ImageNeed(("magnetogram",), 3), until=noon)

    assert sequence.frames[-1].time == noon
    assert "AR4415_20260416_130000.png is skipped" in notes


def test_unnamed_regions_of_one_time_are_each_answered(tmp_path):
    for name in ("north", "south"):
        Image.new("L", (8, 8)).save(tmp_path / f"{name}_20260416_000000.png")

    assert len(read([tmp_path], LINE_OF_SIGHT)[0]) == 2


@pytest.mark.parametrize(
    "path", [fits_path(HARP_377, "Br"), PNGS / "AR4415_20260416_000000.png", PNGS]
)
def test_an_image_given_for_a_table_points_to_a_model_that_reads_it(path):
    with pytest.raises(DataError, match=r"it is an image.*--model cnn-los"):
        read_files([path])


def test_numbered_frames_come_in_the_order_of_their_numbers(tmp_path):
    for number in (1, 2, 10):
        Image.new("RGB", (8, 8), (number,) * 3).save(tmp_path / f"frame{number}.PNG")

    [sequence], _ = read([tmp_path], ImageNeed(("magnetogram",), frames=3))

    means = [it.segments["magnetogram"].mean() for it in sequence.frames]
    assert np.diff(means).round(1).tolist() == pytest.approx([1.6, 12.5])


@pytest.mark.parametrize("source", [fits_path(HARP_377, "magnetogram"), *PNGS.glob("AR4415*_00*")])
def test_a_file_that_is_cut_short_is_refused_by_name(tmp_path, source):
    cut = tmp_path / source.name
    cut.write_bytes(source.read_bytes()[: source.stat().st_size // 2])

    with pytest.raises(DataError, match=source.name):
        read([cut], LINE_OF_SIGHT)


def test_the_whole_disk_needs_a_position():
    with pytest.raises(DataError, match="SHARP, or tell `flared predict` the region's --position"):
        read([MAGNETOGRAMS / "fits" / "full_disk"], LINE_OF_SIGHT)


def test_a_region_followed_across_the_whole_disk_looks_like_its_training_patches():
    table = pd.read_parquet(MAGNETOGRAMS / "ar_patches_2026.parquet").set_index(["noaa_ar", "time"])
    whole_disks = MAGNETOGRAMS / "fits" / "full_disk"

    sequences, _ = read([whole_disks], LINE_OF_SIGHT, Position.parse("n13 e30.35"))

    for sequence, hour in zip(sequences, (0, 12, 23), strict=True):
        png = table.loc[(14419, pd.Timestamp(f"2026-04-16T{hour:02}:00Z")), "png"]
        patch = (np.asarray(Image.open(BytesIO(png))).ravel() - 127.5) / 0.51
        [frame] = sequence.frames
        cut = PATCH_VIEW.picture(frame.segments["magnetogram"], frame.pixel_size).ravel()
        assert np.corrcoef(cut, patch)[0, 1] > 0.98
        assert np.polyfit(cut, patch, 1)[0] == pytest.approx(1, abs=0.06)
