"""The report in a real browser."""

import pytest
from selenium.webdriver.support.wait import WebDriverWait

import vosmeter
from tests.reports.results import random_result, result, sequence
from tests.support.cli import run_cli
from vosmeter.clips import Clip
from vosmeter.reports.html.charts import mean_over_time
from vosmeter_common.results import Result


def visit(browser, path):
    browser.get(path.as_uri())
    WebDriverWait(browser, 60, 0.05).until(
        lambda _: script(browser, "!window.Plotly || document.body.dataset.ready")
    )
    assert browser.get_log("browser") == []
    assert script(browser, "performance.getEntriesByType('resource').length") == 0


def script(browser, expression):
    return browser.execute_script(f"return {expression}")


def texts(browser, selector):
    return script(browser, f"[...document.querySelectorAll('{selector}')].map(each => each.textContent)")


def click(browser, selector):
    browser.find_element("css selector", selector).click()


@pytest.fixture
def show(browser, tmp_path):
    def show(scored):
        vosmeter.write_report(scored, tmp_path / "report.html")
        visit(browser, tmp_path / "report.html")

    return show


def test_eval_writes_a_whole_report_that_needs_no_network(browser, tmp_path):
    for seed, name in enumerate("abc"):
        Clip(name, seed, frames=6, height=96, width=128).save(tmp_path / "truth", tmp_path / "masks")
    run_cli("eval", "truth", "masks", "--html", "out/report.html", "--json", "out/result.json", cwd=tmp_path)
    scored = Result.load(tmp_path / "out/result.json")
    visit(browser, tmp_path / "out/report.html")
    assert texts(browser, ".figure strong") == [f"{value:.3f}" for value in scored.means.values()]
    assert script(browser, "[...document.images].map(each => each.naturalWidth)") == [560] * 12
    counts = {
        "#objects tbody tr": 6,
        "#time-chart .js-line": 3,
        "#attribute-chart .trace": 3,
        "#scatter-JT .point": 6,
    }
    assert {selector: len(texts(browser, selector)) for selector in counts} == counts


def test_the_table_sorts_filters_and_chooses_what_is_plotted(browser, show):
    scored = random_result(0)
    show(scored)
    column = [f"{value:.3f}" for value in sorted(each.t.mean for each in scored.objects)]
    for expected in (column, column[::-1]):
        click(browser, "#objects th:last-child")
        assert texts(browser, "#objects td:last-child") == expected
    browser.find_element("id", "filter").send_keys("0003")
    click(browser, "#objects tbody tr:not([hidden])")
    assert texts(browser, "#chosen") == ["clip-0003, object 1"]
    plotted = script(browser, "document.getElementById('object-chart').data[0].y")
    assert plotted == pytest.approx(scored.sequences[3].objects[0].j.values, abs=0.0005)


def test_a_t_above_one_stays_inside_every_chart(browser, show):
    show(result(sequence("a", {"J": [0.5, 0.5], "T": [2.5, 2.5]})))
    axes = {"object-chart": "yaxis2", "time-chart": "yaxis2", "scatter-JT": "yaxis"}
    for chart, axis in axes.items():
        assert script(browser, f"document.getElementById('{chart}').layout.{axis}.range[1]") > 2.5


def test_names_stay_text(browser, show):
    name = '</script><img src=x onerror="document.title=1"><b>{{ 7 }}&amp;'
    clips = [sequence(name, {"J": 0.1, "F": 0.2}), sequence("z\udcff", {"J": 0.5, "F": 0.5})]
    show(result(*clips, tags={name: (name,)}, prediction=name, truth=name, warnings=(name,)))
    assert texts(browser, "#objects td:first-child") == [name, r"z\udcff"]
    assert texts(browser, "h1, .note li, #attribute-chart .xtick") == [name] * 3
    browser.execute_script("Plotly.Fx.hover('scatter-JF', [{curveNumber: 0, pointNumber: 0}])")
    assert name in texts(browser, "#scatter-JF .hovertext")[0]
    assert texts(browser, "img") == []


def test_a_thousand_sequences_fit(browser, show, tmp_path):
    show(random_result(0, sequences=1000, frames=30))
    assert len(texts(browser, "#objects tbody tr")) == len(texts(browser, "#scatter-JF .point")) == 1999
    assert (tmp_path / "report.html").stat().st_size < 10**7


def test_results_with_t_alone_or_a_summary_alone(browser, show):
    show(result(sequence("a", {"T": [0.1, 0.3]}, truth=None)))
    assert (texts(browser, "h2"), texts(browser, ".figure strong")) == (
        ["Objects", "Worst frames"],
        ["0.200"],
    )
    show(Result("davis2017", result(sequence("a", {"J": 0.5})).summary))
    assert (texts(browser, "h2"), texts(browser, ".figure strong")) == ([], ["0.500"])


def test_objects_of_any_length_weigh_the_same_over_time():
    objects = result(sequence("a", {"J": [1, 0]}), sequence("b", {"J": [0.5] * 50 + [0.3]})).objects
    curve = mean_over_time(objects, "J")
    assert (curve[0], curve[40], curve[-1]) == (0.75, 0.25, 0.15)
