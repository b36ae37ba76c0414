"""The alerts and the dashboard, on a real Prometheus that scrapes a real server."""

import json
import math
import re
import shutil
import time
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path

import numpy as np
import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

import vosmeter
from tests.support.programs import DEPLOY, ROOT, output_of, replaced, running
from tests.support.servers import eventually, free_address
from vosmeter.cli import serve
from vosmeter.clips import Clip

CONFIG, ALERTS = DEPLOY / "prometheus/prometheus.yml", DEPLOY / "prometheus/alerts.yml"
CASES = Path(__file__).with_name("alert_cases.yml")
RULES = [rule for group in yaml.safe_load(ALERTS.read_text())["groups"] for rule in group["rules"]]
DASHBOARD = json.loads((DEPLOY / "grafana/dashboard.json").read_text())
GRAFANA_VARIABLES = {"$__rate_interval": "30s", "$__range": "1m", "$instance": ".*"}


def test_promtool_accepts_the_rules_and_each_fires_in_its_case():
    assert f"{len(RULES)} rules found" in output_of("promtool", "check", "config", CONFIG)
    output_of("promtool", "test", "rules", CASES)
    checks = [
        each
        for case in yaml.safe_load(CASES.read_text())["tests"]
        for each in case.get("alert_rule_test", ())
    ]
    assert {each["alertname"] for each in checks if "exp_alerts" in each} == {rule["alert"] for rule in RULES}


def test_promtool_accepts_the_metrics(server):
    output_of("promtool", "check", "metrics", input=server.metrics_text())


@pytest.fixture
def values_of(server, tmp_path):
    places = {'"scorer-1:9464", "scorer-2:9464"': f'"{server.metrics_address}"', "15s": "500ms"}
    (config := tmp_path / "prometheus.yml").write_text(replaced(CONFIG.read_text(), places))
    shutil.copy(ALERTS, tmp_path)
    address = free_address()

    def values(query):
        url = f"http://{address}/api/v1/query?{urllib.parse.urlencode({'query': query})}"
        with urllib.request.urlopen(url, timeout=30) as response:
            return [float(each["value"][1]) for each in json.load(response)["data"]["result"]]

    def is_ready():
        try:
            return values("up")
        except urllib.error.URLError:
            return False

    options = (f"--config.file={config}", f"--storage.tsdb.path={tmp_path}/data", "--log.level=warn")
    with running("prometheus", *options, f"--web.listen-address={address}"):
        eventually(is_ready)
        yield values


def send_traffic(client):
    with client.sequence("good") as sequence:
        for number, masks in enumerate(Clip("good", frames=5, height=96, width=128)):
            sequence.add(number, *masks)
    with pytest.raises(vosmeter.InvalidInputError), client.sequence("bad") as sequence:
        sequence.add(0, np.ones((4, 4), int), truth=np.ones((5, 5), int))


def test_every_panel_and_every_alert_s_series_has_data(server, values_of):
    queries = [target["expr"] for panel in DASHBOARD["panels"] for target in panel["targets"]]
    queries += [each for rule in RULES for each in re.findall(r"\w+\{.*?\}", rule["expr"])]
    _, replicas = DASHBOARD["templating"]["list"]
    queries.append(re.fullmatch(r"label_values\((.*), instance\)", replicas["query"])[1])
    empty = [re.sub(r"\$\w+", lambda match: GRAFANA_VARIABLES[match[0]], query) for query in queries]
    with vosmeter.connect(server.address) as client:
        for _ in range(40):  # a rate needs traffic between two scrapes
            send_traffic(client)
            time.sleep(0.5)
            if not (empty := [query for query in empty if not any(map(math.isfinite, values_of(query)))]):
                break
    assert empty == []


def test_the_operations_page_lists_every_setting_metric_and_alert(server):
    families = text_string_to_metric_families(server.metrics_text())
    names = [each.name + "_total" * (each.type == "counter") for each in families]
    names = [name for name in names if not name.startswith("process_")]
    names += [rule["alert"] for rule in RULES] + [option.opts[0] for option in serve.command.params]
    page = (ROOT / "docs/operations.md").read_text()
    assert [name for name in names if f"`{name}`" not in page] == []
