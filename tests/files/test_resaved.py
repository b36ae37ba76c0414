"""The same picture gives the same result, whatever lossless program saved it last."""

import shutil

import numpy as np
import pytest
from PIL import Image

import vosmeter
from tests.support.programs import output_of
from vosmeter import Reason
from vosmeter_common.masks.colours import palette_colour

STANDARD = [palette_colour(each) for each in range(256)]
STANDARD_THEN_GREYS = [*STANDARD[:22], *((each,) * 3 for each in range(22, 256))]
OTHER_COLOURS = [(0, 0, 0), (236, 95, 103), (249, 145, 87), (250, 200, 99), (153, 199, 148), (98, 179, 178)]
# Each kind of mask: its ids, its palette, and the protocol that scores it.
KINDS = {
    "standard-palette": ((1, 2, 3, 7), STANDARD, "all-frames"),
    "standard-palette-with-void": ((2, 7, 30, 255), STANDARD_THEN_GREYS, "vost"),
    "grey-ids": ((1, 2, 4), None, "all-frames"),
    "bright-grey-ids": ((85, 170, 200), None, "all-frames"),
    "black-and-white": ((255,), None, None),
    "zero-and-one": ((1,), None, None),
}


def clip(rng, ids):
    """Boxes that come and go, so that an optimiser finds another palette for each frame."""
    masks = np.zeros((7, 96, 128), np.uint8)
    for number, mask in enumerate(masks):
        shown = ids if number in (0, 3) else [each for each in ids if rng.random() < 0.5]
        for band, object_id in enumerate(ids):
            top, left, width = 24 * band + rng.integers(5), rng.integers(20), rng.integers(40, 108)
            mask[top : top + 19, left : left + width] = object_id * (object_id in shown)
    return masks


def written(folder, masks, palette):
    folder.mkdir(parents=True)
    for number, mask in enumerate(masks):
        image = Image.fromarray(mask)
        if palette:
            image.putpalette(np.array(palette, np.uint8).tobytes())
        image.save(folder / f"{number:05}.png")
    return folder


def pillow(change, suffix=".png", **options):
    def resave(files, rng):
        for file in files:
            image = change(Image.open(file).copy(), rng)
            file.unlink()
            image.save(file.with_suffix(suffix), **options)

    return resave


def shuffled(image, rng):
    colours, indices = np.unique(np.asarray(image.convert("RGB")).reshape(-1, 3), axis=0, return_inverse=True)
    order = rng.permutation(len(colours))
    image = Image.fromarray(np.argsort(order)[indices].reshape(image.height, -1).astype(np.uint8))
    image.putpalette(colours[order].tobytes())
    return image


def adaptive(image, _):
    """Pillow's quantiser would merge greys that differ by one, so it is given them far apart."""
    spread = image.convert("RGB").point(lambda value: value * 37 % 256).quantize()
    spread.putpalette([value * pow(37, -1, 256) % 256 for value in spread.getpalette()])
    return spread


def optipng(*options):
    return lambda files, _: output_of("optipng", "-quiet", "-force", *options, *files)


def imagemagick(*options, suffix=".png"):
    def resave(files, _):
        output_of("mogrify", *options, "-format", suffix[1:], *files)
        for file in files if suffix != ".png" else ():
            file.unlink()

    return resave


RESAVERS = {
    **{
        f"pillow-{mode}": pillow(lambda image, _, mode=mode: image.convert(mode))
        for mode in ("P", "RGB", "RGBA")
    },
    "pillow-adaptive": pillow(adaptive),
    "pillow-shuffled": pillow(shuffled),
    "pillow-shuffled-padded": pillow(shuffled, bits=8),
    **{
        f"pillow{suffix}": pillow(lambda image, _: image, suffix)
        for suffix in (".bmp", ".tif", ".gif", ".tga")
    },
    "pillow.webp": pillow(lambda image, _: image, ".webp", lossless=True),
    "optipng": optipng("-o1"),
    "optipng-interlaced": optipng("-o1", "-i1"),
    "imagemagick": imagemagick("-strip"),
    "imagemagick-png8": imagemagick("-define", "png:format=png8"),
    "imagemagick-png32": imagemagick("-define", "png:format=png32"),
    "imagemagick-png48": imagemagick("-define", "png:format=png48"),
    "imagemagick.bmp": imagemagick("-compress", "none", suffix=".bmp"),
    "imagemagick.tif": imagemagick(suffix=".tif"),
}


def pictures(folder):
    return [np.asarray(Image.open(file).convert("RGB")) for file in sorted(folder.iterdir())]


def resaved(folder, name, rng):
    copy = shutil.copytree(folder, folder.with_name(f"{folder.name}-resaved"))
    RESAVERS[name](sorted(copy.iterdir()), rng)
    assert np.array_equal(pictures(copy), pictures(folder)), "the re-save itself lost something"
    return copy


def outcome(result):
    (sequence,) = result.sequences
    scores = [(each.id, dict(each.measures)) for each in sequence.objects]
    return result.protocol, scores, sequence.truth_digest, sequence.prediction_digest


def pair_of(tmp_path, ids, palette, rng):
    return [written(tmp_path / side, clip(rng, ids), palette) for side in ("truth", "prediction")]


@pytest.fixture(scope="module")
def scorer():
    with vosmeter.embedded() as client:
        yield client


@pytest.mark.parametrize("resaver", RESAVERS)
@pytest.mark.parametrize("kind", KINDS)
def test_a_lossless_resave_of_either_side_changes_no_score_and_no_digest(tmp_path, scorer, kind, resaver):
    ids, palette, protocol = KINDS[kind]
    rng = np.random.default_rng(list(f"{kind}{resaver}".encode()))
    truth, prediction = pair_of(tmp_path, ids, palette, rng)
    other_truth, other_prediction = resaved(truth, resaver, rng), resaved(prediction, resaver, rng)
    clean = outcome(vosmeter.evaluate(truth, prediction, protocol, client=scorer))
    for pair in [(truth, other_prediction), (other_truth, prediction), (other_truth, other_prediction)]:
        assert outcome(vosmeter.evaluate(*pair, protocol, client=scorer)) == clean
    if resaver.startswith("optipng") or "shuffled" in resaver:
        watched = (
            vosmeter.flicker(each, client=scorer).sequences[0] for each in (prediction, other_prediction)
        )
        first, second = ((each.events, [dict(one.measures) for one in each.objects]) for each in watched)
        assert first == second


@pytest.mark.parametrize("resaver", ["pillow-shuffled", "pillow-RGB", "optipng", "imagemagick"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_stream_reads_resaved_files_alike_in_any_order(tmp_path, client, kind, resaver):
    ids, palette, protocol = KINDS[kind]
    rng = np.random.default_rng(list(f"{resaver}{kind}".encode()))
    clean = pair_of(tmp_path, ids, palette, rng)
    truth, prediction = (sorted(resaved(each, resaver, rng).iterdir()) for each in clean)
    expected = vosmeter.evaluate(*clean, protocol or "davis2016", client=client)
    with client.sequence("clip", protocol=expected.protocol) as sequence:
        for number in [0, *rng.permutation(range(1, 7))]:
            sequence.add(number, prediction[number].read_bytes(), truth[number].read_bytes())
    assert outcome(vosmeter.Result.of([sequence.result])) == outcome(expected)


@pytest.mark.parametrize("resaver", RESAVERS)
def test_other_colours_give_the_same_scores_or_a_refusal_that_names_the_palette(tmp_path, scorer, resaver):
    rng = np.random.default_rng(list(resaver.encode()))
    truth, prediction = pair_of(tmp_path, (1, 2, 4), OTHER_COLOURS, rng)
    clean = outcome(vosmeter.evaluate(truth, prediction, "all-frames", client=scorer))
    assert [object_id for object_id, _ in clean[1]] == [1, 2, 4]
    other_truth, other_prediction = resaved(truth, resaver, rng), resaved(prediction, resaver, rng)
    for pair in [(truth, other_prediction), (other_truth, prediction), (other_truth, other_prediction)]:
        try:
            found = outcome(vosmeter.evaluate(*pair, "all-frames", client=scorer))
        except vosmeter.InvalidInputError as error:
            found = error
        if isinstance(found, tuple):
            assert found == clean
        else:
            assert found.reason in (Reason.PALETTE_REORDERED, Reason.UNKNOWN_COLOURS)
            assert "palette" in found.problems[0].cause
