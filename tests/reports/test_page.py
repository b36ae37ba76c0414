"""The report in real browsers."""

import base64
import io
import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from selenium.webdriver import ActionChains, Keys

import vosmeter
from tests.files.writing import encoded, save
from tests.reports.results import random_result, result, sequence
from tests.support import browsers
from tests.support.cli import run_cli
from tests.support.programs import ROOT, output_of, program
from vosmeter.clips import Clip
from vosmeter.reports.pictures.colours import COLOURS
from vosmeter_common.results import Result

CLIPS = [Clip(name, seed, frames=40, height=96, width=128) for seed, name in enumerate(["ant", "bee"])]
ERRORS = {"old": 0.3, "new": 0.1}
LONG = "a-sequence-with-a-very-long-name-" * 3
MARKUP = '</script><img src=x onerror="document.title=1"><b>{{ 7 }}&amp;'
CHOSEN = "#objects [aria-current=true]"


@pytest.fixture(scope="module", params=[browsers.chromium, browsers.firefox])
def tab(request):
    with request.param() as driver:
        yield browsers.Tab(driver)


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    for method, error in ERRORS.items():
        for clip in CLIPS:
            replace(clip, error=error, speckle=0.002).save(folder / "set/Annotations", folder / method)
    video = np.full((40, 48, 64, 3), 120, np.uint8)
    save(folder / "set/JPEGImages/bee", video, lambda frame: encoded(frame, "JPEG"), "{:05d}.jpg")
    (folder / "tags.csv").write_text("ant,OCC FM\nbee,FM\n")
    new = vosmeter.evaluate(folder / "set", folder / "new", attributes=folder / "tags.csv")
    (folder / "new.json").write_text(new.to_json())
    for command in (
        "eval set old --attributes tags.csv --json old.json --html one.html",
        "compare old.json new.json --html two.html",
    ):
        done = run_cli(*command.split(), cwd=folder)
        assert done.returncode == 0, done.stderr
    vosmeter.write_report(scores := random_result(0), folder / "scores.html")
    paths = {each.stem: each for each in folder.glob("*.html")}
    return SimpleNamespace(**paths, old=Result.load(folder / "old.json"), new=new, scored=scores)


@pytest.fixture
def show(tab, tmp_path):
    def show(scored, width=1280):
        vosmeter.write_report(scored, tmp_path / "report.html")
        tab.open(tmp_path / "report.html", width=width)

    return show


def view(tab):
    return tab.texts("#chosen, #frame")


def names(tab):
    return tab.texts("#objects tbody th")


def assert_drawn(tab, clip, object_id, number, methods):
    """Each kind of pixel on the canvas, and its count in the legend, is what the masks give."""
    assert view(tab) == [f"{clip.name}, object {object_id}", str(number)]
    addresses = tab.value("$$('#viewer .masks').map((each) => each.toDataURL())")
    counts = []
    for method, address in zip(methods, addresses, strict=True):
        drawn = np.asarray(Image.open(io.BytesIO(base64.b64decode(address.split(",")[1]))), int)
        masks = list(replace(clip, error=ERRORS[method], speckle=0.002))[number]
        predicted, true = (each == object_id for each in masks)
        for kind, expected in {
            "both": true & predicted,
            "missed": true & ~predicted,
            "extra": predicted & ~true,
        }.items():
            # A canvas keeps translucent colours premultiplied, which rounds them.
            found = (abs(drawn[..., :3] - COLOURS[kind].rgb).max(axis=2) <= 2) & (drawn[..., 3] > 0)
            assert expected.any() and np.array_equal(found, expected)
            counts.append(f"{expected.sum():,} px")
    assert tab.texts("[data-count]") == counts


def click_frame(tab, number):
    """Where the chart's axis has this number."""
    tab.value("$('#frame-chart').scrollIntoView({block: 'center'})")
    (tick,) = (
        each
        for each in tab.driver.find_elements("css selector", "#frame-chart .tick.x")
        if each.text == str(number)
    )
    ActionChains(tab.driver, duration=0).move_to_element_with_offset(tick, 0, -40).click().perform()
    tab.settle()


def test_the_chart_the_slider_and_the_keys_show_any_frame_pixel_for_pixel(tab, pages):
    tab.open(pages.one, "#sequence=ant&object=2")
    assert tab.texts(".figure strong") == [f"{value:.3f}" for value in pages.old.means.values()]
    click_frame(tab, 15)
    assert_drawn(tab, CLIPS[0], 2, 15, ["old"])
    scored = pages.old.sequences[0].objects[1]
    assert tab.texts("#frame-chart .readout") == [
        f"{each.values[14]:.3f}" for each in scored.measures.values()
    ]
    tab.find("#slider").send_keys(Keys.END)
    tab.press(Keys.ARROW_LEFT)
    tab.click("#previous")
    assert_drawn(tab, CLIPS[0], 2, 36, ["old"])


def test_two_methods_are_drawn_over_the_video_with_the_largest_change_first(tab, pages):
    tab.open(pages.two, "#sequence=bee&object=1&frame=33")
    assert_drawn(tab, CLIPS[1], 1, 33, ERRORS)
    greys = tab.value(
        "$$('#viewer .video').map((each) => each.getContext('2d').getImageData(9, 9, 1, 1).data[0])"
    )
    assert greys == pytest.approx([120, 120], abs=2)
    changes = vosmeter.compare(pages.old, pages.new).objects
    assert names(tab) == [f"{each.sequence} object {each.id}" for each in changes]
    assert tab.texts("#objects td:nth-child(4)") == [
        f"{each.differences['J&F'].change:+.3f}" for each in changes
    ]


def test_play_shows_each_frame_in_turn_and_stops_at_the_last(tab, pages):
    tab.open(pages.one, "#sequence=bee&object=2&frame=29")
    record = "() => (window.seen ??= []).push($('#frame').textContent)"
    tab.value(f"new MutationObserver({record}).observe($('#frame'), {{childList: true}})")
    tab.click("#play")
    tab.wait("location.hash.includes('frame=38') && $('#play').textContent === 'Play'")
    tab.settle()
    assert tab.value("window.seen") == list(map(str, range(30, 39)))
    assert_drawn(tab, CLIPS[1], 2, 38, ["old"])


def test_the_address_brings_back_the_same_view(tab, pages):
    tab.open(pages.one)
    tab.find("#filter").send_keys("bee")
    tab.click("#objects thead th:nth-child(3)")
    tab.click("#objects tbody tr:last-child td")
    click_frame(tab, 20)
    tab.click("#zoom [value=truth]")
    picture = "$('#viewer .masks').toDataURL(), $('#viewer .picture').innerHTML"
    state = f"[{picture}, $('#filter').value, $('#objects').innerText]"
    before = view(tab), tab.value(state)
    tab.open(pages.one, tab.value("location.hash"))
    assert (view(tab), tab.value(state)) == before


def test_the_filter_the_rows_and_the_chart_always_agree(tab, pages):
    def state():
        assert tab.texts(f"{CHOSEN} th") == [each.replace(",", "") for each in tab.texts("#chosen")]
        assert len(tab.texts("svg.scatter .point:not(.faded)")) == 3 * len(names(tab))
        return tab.value("$('#filter').value"), len(names(tab))

    tab.open(pages.scores)
    tab.find("#filter").send_keys("0005")
    assert state() == ("0005", 3)
    tab.driver.back()
    tab.wait("!$('#filter').value")
    assert state() == ("", 24)
    tab.driver.forward()
    tab.wait("$('#filter').value")
    assert state() == ("0005", 3)
    tab.click("svg.scatter .point.faded")
    assert state() == ("", 24)
    assert tab.texts(".overview output")[0].startswith(view(tab)[0])
    tab.click("#attributes [data-only='attribute:LR']")
    assert state() == ("", 12)
    tab.find("#filter").send_keys("none")
    assert (names(tab), tab.texts("#chosen")) == ([], ["No object matches the filter"])


def test_a_column_sorts_both_ways(tab, pages):
    tab.open(pages.scores)
    column = [f"{value:.3f}" for value in sorted(each.t.mean for each in pages.scored.objects)]
    for expected in (column, column[::-1]):
        tab.click("#objects thead th:last-child")
        assert tab.texts("#objects td:last-child") == expected


def test_attributes_are_ranked_by_harm_and_counted_together(tab, show):
    scores = {"a": 0.1, "b": 0.3, "c": 0.8, "d": 0.9}
    tags = {"a": ("OCC", "MB"), "b": ("OCC", "MB", "BC"), "c": ("BC",), "d": ("AC", "MB")}
    show(result(*(sequence(name, {"J": each}) for name, each in scores.items()), tags=tags))
    assert tab.texts("#attributes tbody button") == ["OCC", "MB", "BC", "AC"]
    assert tab.texts("#attributes tbody tr:first-child td:not(.bar)") == ["2", "0.850", "0.200", "-0.650"]
    assert tab.texts(".matrix tbody th") == ["MB", "BC", "OCC", "AC"]
    assert tab.texts(".matrix tbody tr:first-child td") == ["3", "1", "2", "1"]
    assert tab.texts("#together li") == [
        "MB and OCC: together in 2 of the 3 sequences that have either (φ 0.58)"
    ]


def test_each_measure_has_a_titled_axis_that_is_the_same_for_every_object(tab, show):
    same = [0.5, 0.6, 0.7]
    objects = {"J": same, "F": same, "T": [0.1, 2.5, 0.3]}, {"J": [0.9], "F": [0.8], "T": [0.1]}
    show(result(sequence("a", *objects)))
    for frames in (["1", "2", "3"], ["1"]):
        assert [each[0] for each in tab.texts("#frame-chart .panel-title")] == ["J", "F", "T"]
        assert tab.texts("#frame-chart .tick.y") == ["0", "0.5", "1", "0", "0.5", "1", "0", "1.5", "3"]
        assert tab.texts("#frame-chart .tick.x") == frames
        j, f, _ = tab.value("$$('#frame-chart .line').map((each) => each.getBoundingClientRect().toJSON())")
        assert j["bottom"] < f["top"]
        tab.click("#objects tbody tr:last-child td")
    assert tab.value("$$('#mean-chart .readout').map((each) => each.textContent)") == [
        "0.700",
        "0.650",
        "0.100",
    ]


def assert_nothing_is_cut(tab):
    assert tab.value("document.documentElement.scrollWidth <= document.documentElement.clientWidth")
    cut = """$$('.scores th, .scores td, #chosen').filter((each) => each.scrollWidth > each.clientWidth + 1
        || each.getBoundingClientRect().right > each.closest('.card').getBoundingClientRect().right)"""
    assert tab.value(f"{cut}.map((each) => each.textContent)") == []


@pytest.mark.parametrize("width", [390, 1280])
def test_long_names_and_many_columns_are_whole(tab, show, width):
    frames = list(replace(CLIPS[0], frames=4))
    prediction, truth = ({LONG + end: [each[side] for each in frames] for end in "123"} for side in (0, 1))
    show(vosmeter.evaluate(truth, prediction, "mosev2"), width)
    assert set(tab.texts("#objects tbody button")) == set(truth)
    assert len(tab.texts("#objects thead th")) == 9
    assert_nothing_is_cut(tab)


def test_on_a_phone_a_swipe_on_the_chart_scrolls(tab, pages):
    tab.open(pages.two, width=390)
    assert_nothing_is_cut(tab)
    assert tab.value("getComputedStyle($('#frame-chart')).touchAction") == "pan-y pinch-zoom"
    if tab.is_chromium:
        tab.value("$('#frame-chart').scrollIntoView({block: 'center'})")
        before, top = view(tab), tab.value("scrollY")
        for kind, y in [("Start", 450), ("Move", 420), ("Move", 350), ("Move", 250), ("End", None)]:
            touch = {"type": f"touch{kind}", "touchPoints": [{"x": 200, "y": y}] if y else []}
            tab.driver.execute_cdp_cmd("Input.dispatchTouchEvent", touch)
        tab.wait(f"scrollY > {top} + 100")
        assert view(tab) == before


def test_the_keyboard_passes_the_table_in_one_stop_and_reaches_every_chart(tab, pages):
    tab.open(pages.scores)
    tab.find(f"{CHOSEN} button").send_keys(Keys.ARROW_DOWN)
    assert tab.texts(f"{CHOSEN} th") == [names(tab)[1]]
    tab.press(Keys.TAB)
    assert tab.value("document.activeElement.id") == "play"
    tab.value("document.addEventListener('focusin', ({target}) => (window.seen ??= []).push(target.tagName))")
    tab.press(Keys.TAB * 13)
    assert tab.value("window.seen").count("svg") == 5
    tab.press(Keys.END, Keys.ENTER, Keys.END)
    best = max(pages.scored.objects, key=lambda each: each.f.mean)
    assert view(tab) == [f"{best.sequence}, object {best.id}", "8"]


def test_axe_finds_nothing_serious_in_either_theme(tab, pages):
    axe = ROOT / ".tools/axe/node_modules/axe-core/axe.min.js"
    program("node" if axe.exists() else "axe-core")
    runs = (
        [("light", pages.one), ("dark", pages.two), ("light", pages.two)]
        if tab.is_chromium
        else [("dark", pages.one)]
    )
    for theme, page in runs:
        if tab.is_chromium:
            tab.emulate(theme)
        tab.open(page)
        red = int(tab.value("getComputedStyle(document.body).backgroundColor")[4:].split(",")[0])
        assert red < 40 if theme == "dark" else red > 220
        run = ";axe.run({resultTypes: ['violations']}).then((found) => arguments[0](found.violations))"
        found = tab.driver.execute_async_script(axe.read_text("utf-8") + run)
        assert [(each["id"], each["nodes"][0]["html"]) for each in found] == []


def test_print_has_every_row(tab, show, tmp_path):
    show(random_result(0, sequences=31))
    (tmp_path / "page.pdf").write_bytes(base64.b64decode(tab.driver.print_page()))
    text = output_of("pdftotext", "-raw", tmp_path / "page.pdf", "-")
    assert len(re.findall(r"clip-\d+\s+object", text)) == 61
    assert len(re.findall(r"object\s+J&F\s", text)) > 1  # the header is on every sheet


def test_names_expressions_and_groups_stay_text(tab, show):
    named, other = sequence(MARKUP, {"J": 0.1, "F": 0.2}), sequence("z\udcff/3", {"J": 0.5, "F": 0.5})
    named, other = (
        replace(each, objects=(replace(each.objects[0], text=MARKUP, groups=(MARKUP,)),))
        for each in (named, other)
    )
    show(result(named, other, tags={MARKUP: (MARKUP,)}, prediction=MARKUP, truth=MARKUP, warnings=(MARKUP,)))
    assert tab.texts("#objects tbody button") == [MARKUP, r"z\udcff/3"]
    places = "h1, .note:last-of-type li, #groups button, #attributes button, #chosen, #expression"
    assert tab.texts(places) == [MARKUP] * 6
    tab.click("#groups button")
    assert (len(names(tab)), tab.texts("img")) == (2, [])


def test_results_with_t_alone_or_a_summary_alone(tab, show):
    show(result(sequence("a", {"T": [0.1, 0.3]}, truth=None)))
    assert (tab.texts("h2"), tab.texts(".figure strong")) == (["Objects", "All objects"], ["0.200"])
    assert "scores alone" in tab.find("#absence").text
    show(Result("davis2017", result(sequence("a", {"J": 0.5})).summary))
    assert (tab.texts("h2"), tab.texts(".figure strong")) == ([], ["0.500"])
