import io
import zlib

import numpy as np
import pytest
from PIL import Image, ImageFile
from pycocotools import mask as coco

from tests.support import png_writer
from tests.support.masks import painted, random_labels, runs_of, shapes_of
from tests.support.png_writer import GREY, GREY_ALPHA, PALETTE, RGB, RGBA, png_of
from vosmeter import InvalidInputError, LimitError, Reason
from vosmeter_common import limits
from vosmeter_common.masks import chunks, png, scanlines
from vosmeter_common.masks.arrays import label_map
from vosmeter_common.masks.colours import palette_colour
from vosmeter_common.masks.decoding import decode, decoding
from vosmeter_common.masks.encodings import CocoRle, LabelMap, ObjectMasks, Png, Raw, Runs
from vosmeter_common.masks.flat import flat_runs
from vosmeter_common.masks.shapes import of_objects
from vosmeter_common.native import together


def shapes_in(mask):
    return decode(LabelMap(mask)).shapes


def some_labels(rng, ids=(1, 2, 3)):
    return random_labels(rng, rng.integers(1, 40), rng.integers(1, 300), ids)


@pytest.mark.parametrize("interlaced", [False, True])
@pytest.mark.parametrize(
    ("colour_type", "depth"),
    [(kind, depth) for kind in (GREY, PALETTE) for depth in (1, 2, 4, 8)] + [(GREY, 16)],
)
def test_a_png_gives_its_stored_values_under_every_filter(colour_type, depth, interlaced):
    rng = np.random.default_rng(depth)
    for filters in [*[(each,) for each in range(5)] * 4, *rng.integers(5, size=(20, 7))]:
        labels = some_labels(rng, ids=tuple(rng.integers(1, 2**depth, 3)))
        decoded = decode(LabelMap(Png(png_of(labels, depth, colour_type, filters, interlaced))))
        shapes = decoded.readings.stored if decoded.readings else decoded.shapes
        if (colour_type, depth) == (GREY, 1):
            labels = labels * 255
        assert np.array_equal(painted(shapes), labels)
        assert shapes.digest() == shapes_of(labels).digest()


def tall_scanlines(rng, depth):
    """Any bytes are valid under any filter. Few rows are noise, so that filters and flat stretches meet."""
    size = int(rng.integers(900, 1100))
    rows = np.zeros((3 * scanlines._BAND_BYTES // (size + 1) + rng.integers(-2, 3), size + 1), np.uint8)
    rows[:, 0] = rng.choice([0, 0, 0, 1, 2, 3, 4], len(rows))
    rows[np.arange(len(rows)), rng.integers(1, size, len(rows))] = rng.integers(256, size=len(rows))
    return len(rows), size * 8 // depth, rows.tobytes()


@pytest.mark.parametrize("depth", [1, 2, 4, 8])
def test_filters_reach_across_the_bands_in_which_rows_are_inflated(depth, monkeypatch):
    monkeypatch.delattr(png, "_samples")  # which would cover for a kernel that gave up
    rng = np.random.default_rng(depth)
    for _ in range(10):
        height, width, rows = tall_scanlines(rng, depth)
        data = png_writer.container(height, width, depth, PALETTE, zlib.compress(rows, 1))
        assert (
            shapes_in(Png(data)).digest()
            == decode(label_map(np.asarray(Image.open(io.BytesIO(data))))).shapes.digest()
        )


@pytest.mark.parametrize("value", [0, 255])
def test_the_kernel_finds_the_checksum_of_the_flattest_and_the_brightest_png(value, monkeypatch):
    monkeypatch.delattr(png, "_samples")
    rows = (b"\0" + bytes([value]) * 4000) * 2000
    shapes = shapes_in(Png(png_writer.container(2000, 4000, 8, GREY, zlib.compress(rows, 1) + b"spare")))
    assert shapes.area_of(255) == (8_000_000 if value else 0)


@pytest.mark.parametrize("depth", [1, 8])
@pytest.mark.parametrize("width", [1, 7, 8, 63, 16_383, 16_384])
def test_runs_keep_their_rows_in_the_narrowest_and_widest_pngs(width, depth):
    height = min(16_384, 2**21 // width)
    labels = np.zeros((height, width), np.uint8)
    labels[:, 0], labels[1::3, -1], labels[::5] = 1, 1, 1
    rows = np.packbits(labels, axis=1) if depth == 1 else labels
    compressed = zlib.compress(np.pad(rows, ((0, 0), (1, 0))).tobytes())
    shapes = shapes_in(Png(png_writer.container(height, width, depth, PALETTE, compressed)))
    assert np.array_equal(shapes.runs, runs_of(labels > 0))


@pytest.mark.parametrize("has_functions", [True, False])
def test_pixels_must_inflate_to_their_size_and_checksum(has_functions, monkeypatch):
    if not has_functions:
        monkeypatch.setattr(png, "ZLIB", png.ZLIB[:0])
        monkeypatch.setattr(chunks, "ZLIB", png.ZLIB)
    height, width, rows = tall_scanlines(np.random.default_rng(0), 8)
    sound = zlib.compress(rows)
    assert shapes_in(Png(png_writer.container(height, width, 8, GREY, sound))).ids
    resized = [zlib.compress(each) for each in (rows[:-1], rows + b"\0", rows[: width + 1], rows * 2)]
    for damaged in [*resized, sound[:-1], sound[:-4], sound[:-1] + bytes([sound[-1] ^ 1]), b""]:
        with pytest.raises(InvalidInputError, match="its pixels do not"):
            shapes_in(Png(png_writer.container(height, width, 8, GREY, damaged)))


def test_masks_decoded_together_equal_those_decoded_alone():
    rng = np.random.default_rng(6)
    noise = np.indices((200, 200)).sum(0) % 2  # has more runs than its size suggests, so it is scanned twice
    labels = [noise, *(some_labels(rng) for _ in range(5))]
    many = [LabelMap(Png(png_of(each))) for each in labels] + [label_map(each) for each in labels]
    many.append(ObjectMasks({0: many[0].mask, 3: label_map(1 - noise).mask}))
    found = [decoded.shapes.digest() for decoded in together(map(decoding, many))]
    assert found == [decode(masks).shapes.digest() for masks in many]


def test_the_plain_writer_agrees_with_pillow():
    labels = some_labels(np.random.default_rng(0))
    for interlaced in (False, True):
        data = png_of(labels, 4, PALETTE, range(5), interlaced)
        assert np.array_equal(Image.open(io.BytesIO(data)), labels)


@pytest.mark.parametrize("top", [191, 192])
@pytest.mark.parametrize("colour_type", [RGB, RGBA])
def test_palette_colours_give_their_ids(colour_type, top):
    labels = np.arange(256).reshape(16, 16)
    colours = np.array([(*palette_colour(each), 255) for each in range(256)])
    colours[colours == 192] = top
    pixels = colours[labels][..., : png_writer.CHANNELS[colour_type]]
    assert np.array_equal(painted(shapes_in(Png(png_of(pixels, 8, colour_type)))), labels)


@pytest.mark.parametrize("interlaced", [False, True])
@pytest.mark.parametrize("colour_type", [GREY_ALPHA, RGB, RGBA])
def test_equal_channels_of_sixteen_bits_give_their_values(colour_type, interlaced):
    labels = some_labels(np.random.default_rng(5), ids=(1, 300, 60000))
    pixels = np.dstack([labels] * png_writer.CHANNELS[colour_type])
    if colour_type != RGB:
        pixels[..., -1] = 65535
    assert np.array_equal(
        painted(shapes_in(Png(png_of(pixels, 16, colour_type, range(5), interlaced)))), labels
    )
    pixels[0, 0, -1] ^= 1
    with pytest.raises(InvalidInputError, match=r"16 bits|alpha"):
        shapes_in(Png(png_of(pixels, 16, colour_type)))


def test_every_encoding_of_the_same_pixels_gives_the_same_shapes():
    rng = np.random.default_rng(1)
    for _ in range(100):
        labels = some_labels(rng, ids=(1, 7, 60000))
        strings = {each: coco.encode(np.asfortranarray(labels == each))["counts"] for each in (1, 7, 60000)}
        one_run_a_pixel = np.ones(labels.size, "<u4").tobytes(), labels.astype("<u4").tobytes(), 4
        forms = [
            label_map(labels.astype(np.int64)),
            LabelMap(Raw(*labels.shape, labels.tobytes(), 2)),
            LabelMap(Runs(*labels.shape, *one_run_a_pixel)),
            LabelMap(label_map(np.searchsorted([0, 1, 7, 60000], labels)).mask, ids=(1, 7, 60000)),
            ObjectMasks({each: CocoRle(*labels.shape, counts) for each, counts in strings.items()}),
        ]
        assert {decode(form).shapes.digest() for form in forms} == {shapes_of(labels).digest()}


@pytest.mark.parametrize("size", [1, 2, 64, 65, 66, 129, 2**14 - 1, 2**14, 40_000])
def test_runs_of_bytes_equal_those_of_wider_values(size):
    for pixels in (np.arange(size) % 2, np.random.default_rng(size).integers(9, size=size) // 7):
        assert all(map(np.array_equal, flat_runs(pixels.astype(np.uint8)), flat_runs(pixels)))


def test_merging_and_clearing_agree_with_boolean_arrays():
    rng = np.random.default_rng(2)
    for _ in range(100):
        first, second, void = (random_labels(rng, 20, 90, ids=(1,)) > 0 for _ in range(3))
        shapes = of_objects(20, 90, {0: runs_of(first), 5: runs_of(second)})
        assert np.array_equal(shapes.merged().runs, runs_of(first | second))
        assert np.array_equal(shapes.without(runs_of(void)).runs_of(5), runs_of(second & ~void))


def test_every_truncation_and_every_flipped_byte_of_a_png_is_refused():
    data = png_of(some_labels(np.random.default_rng(3)), 2)
    for index in range(len(data)):
        for damaged in (data[:index], data[:index] + bytes([data[index] ^ 0x10]) + data[index + 1 :]):
            with pytest.raises((InvalidInputError, LimitError)):
                shapes_in(Png(damaged))


@pytest.mark.parametrize(
    "mask",
    [
        Runs(2, 2, np.array([2**32 - 1, 5], "<u4").tobytes(), b"\0\1", 1),
        Runs(2, 2, np.array([3], "<u4").tobytes(), b"\1", 1),
        Runs(2, 2, np.array([4], "<u4").tobytes(), b"", 1),
        Runs(0, 0, b"", b"", 1),
        Runs(2, 2, b"", b"", 1),
        Raw(2, 2, bytes(12), 3),
        CocoRle(2, 2, b"05"),
        CocoRle(2, 2, b"o" * 99),
        Png(png_writer.container(1, 1, 8, GREY, zlib.compress(b"\5\0"))),
        Png(png_writer.container(8, 8, 8, GREY, zlib.compress(bytes(2**26)))),
    ],
    ids=lambda mask: type(mask).__name__,
)
def test_masks_that_do_not_fit_their_frame_are_corrupt(mask):
    with pytest.raises(InvalidInputError) as caught:
        shapes_in(mask)
    assert caught.value.reason is Reason.CORRUPT_MASK


def test_8k_fits_and_a_size_past_the_limits_is_refused_from_the_header_alone():
    assert (
        shapes_in(Png(png_writer.container(4320, 8192, 1, GREY, zlib.compress(bytes(4320 * 1025))))).ids == []
    )
    for size in [(1, limits.MAX_SIDE + 1), (5001, 8000), (2**31, 2**31)]:
        with pytest.raises(LimitError, match="limit"):
            shapes_in(Png(png_writer.container(*size, 8, GREY, b"never inflated")))


def test_the_limit_on_objects_holds_at_its_edge():
    ids = np.arange(1, limits.MAX_OBJECTS + 2)[None]
    assert len(decode(label_map(ids[:, :-1])).shapes.ids) == limits.MAX_OBJECTS
    with pytest.raises(LimitError, match="different ids"):
        decode(label_map(ids))


def test_an_8k_checkerboard_is_refused_as_noise():
    rows = (b"\0" + b"\x55" * 1024 + b"\0" + b"\xaa" * 1024) * 2160
    with pytest.raises(LimitError, match="noise"):
        shapes_in(Png(png_writer.container(4320, 8192, 1, GREY, zlib.compress(rows))))


def test_pixels_deflated_with_a_preset_dictionary_are_corrupt():
    deflater = zlib.compressobj(zdict=bytes(8))
    with pytest.raises(InvalidInputError, match="corrupt"):
        shapes_in(Png(png_writer.container(1, 7, 8, GREY, deflater.compress(bytes(8)) + deflater.flush())))


@pytest.mark.parametrize("interlaced", [False, True])
@pytest.mark.parametrize("colour_type", [GREY, RGB])
def test_an_unknown_filter_is_refused_even_where_pillow_is_told_to_pass_over_damage(
    colour_type, interlaced, monkeypatch
):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    channels = png_writer.CHANNELS[colour_type]
    rows = bytearray(png_writer.scanlines_of(np.ones((8, 8, channels), np.uint8), 8, [0], interlaced))
    rows[-1 - 8 * channels] = 5
    with pytest.raises(InvalidInputError, match="unknown filter"):
        shapes_in(Png(png_writer.container(8, 8, 8, colour_type, zlib.compress(rows), interlaced)))
