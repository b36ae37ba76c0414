"""The Kubernetes and Compose files: against their schemas, and their settings on real servers."""

import functools
import json
import os
from urllib.parse import urlsplit

import kubernetes_validate
import psycopg
import pytest
import yaml

import vosmeter
from tests.deploy.replay import instructions
from tests.support.cli import run_cli
from tests.support.programs import DEPLOY, output_of, replaced, write_certificate
from tests.support.servers import Server
from vosmeter.clips import Clip
from vosmeter_server.service.settings import Settings

VARIANTS = sorted(path.name for path in (DEPLOY / "kubernetes").iterdir())
IMAGE = dict(instructions())


@functools.cache
def built(variant):
    documents = yaml.safe_load_all(output_of("kustomize", "build", DEPLOY / "kubernetes" / variant))
    return {each["kind"]: each for each in documents}


def pod_of(variant):
    pod = built(variant)["Deployment"]["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    return pod, container, {each["name"]: each.get("value") for each in container["env"]}


@pytest.mark.parametrize("version", ["1.27", "1.37"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_kubernetes_schemas(variant, version):
    assert {"Deployment", "Service", "HorizontalPodAutoscaler", "PodDisruptionBudget"} <= built(
        variant
    ).keys()
    for resource in built(variant).values():
        assert kubernetes_validate.validate(resource, version, strict=True) == version


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_resources_agree_with_each_other_and_with_the_image(variant):
    resources, (pod, container, env) = built(variant), pod_of(variant)
    labels = resources["Deployment"]["spec"]["template"]["metadata"]["labels"]
    assert resources["Service"]["spec"]["selector"] == labels
    assert resources["Service"]["spec"]["clusterIP"] == "None"
    assert resources["PodDisruptionBudget"]["spec"]["selector"]["matchLabels"] == labels
    target = resources["HorizontalPodAutoscaler"]["spec"]["scaleTargetRef"]
    assert target["name"] == resources[target["kind"]]["metadata"]["name"]

    assert container["image"] == f"vosmeter:{vosmeter.__version__}"
    assert "{runAsUser}:{runAsGroup}".format(**pod["securityContext"]) == IMAGE["USER"]
    ports = {each["name"]: each["containerPort"] for each in container["ports"]}
    assert " ".join(map(str, ports.values())) == IMAGE["EXPOSE"]
    assert {each["targetPort"] for each in resources["Service"]["spec"]["ports"]} == ports.keys()
    for name in ("startupProbe", "readinessProbe", "livenessProbe"):
        handlers = {key: value for key, value in container[name].items() if isinstance(value, dict)}
        plain, under_tls = (
            {"grpc": {"port": ports["grpc"]}},
            {"httpGet": {"path": "/metrics", "port": "metrics"}},
        )
        assert handlers == (under_tls if "VOSMETER_TLS_CERT" in env else plain)

    assert {name.removeprefix("VOSMETER_").lower() for name in env} <= Settings.model_fields.keys()
    drain = float(env["VOSMETER_DRAIN_DELAY_SECONDS"]) + float(env["VOSMETER_DRAIN_SECONDS"])
    assert drain + 5 <= pod["terminationGracePeriodSeconds"]


def save_clips(truth, prediction):
    """Gives their headline."""
    for seed in range(3):
        Clip(f"clip{seed}", seed, frames=5, height=96, width=128).save(truth, prediction)
    return vosmeter.evaluate(truth, prediction).headline["J&F"]


def submitted(prediction, *options):
    done = run_cli("submit", prediction, "--dataset", "val", "--run", "first", "--json", "-", *options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["summary"]["J&F"]


def test_the_pod_s_settings_and_volumes_serve_a_run(postgres, tmp_path):
    pod, container, env = pod_of("hosted-tls")
    assert {each["name"] for each in pod["volumes"]} == {each["name"] for each in container["volumeMounts"]}
    mounts = {each["mountPath"]: tmp_path / each["name"] for each in container["volumeMounts"]}

    def moved(text):
        return replaced(text, {path: folder for path, folder in mounts.items() if path in text})

    for folder in mounts.values():
        folder.mkdir()
    for name, text in built("hosted-tls")["ConfigMap"]["data"].items():
        (tmp_path / "config" / name).write_text(moved(text))
    write_certificate(tmp_path / "tls")
    token = run_cli("token", "team", "--tokens", tmp_path / "tokens/tokens.txt").stdout.strip()
    headline = save_clips(tmp_path / "truth/val", tmp_path / "prediction")
    env = {name: moved(value) for name, value in (env | {"VOSMETER_STORE": postgres.new_database()}).items()}
    with Server(env=env) as server:
        options = ("--server", server.address, "--token", token, "--tls-ca", tmp_path / "tls/tls.crt")
        assert submitted(tmp_path / "prediction", *options) == headline
        assert server.metric("vosmeter_sequences_total") == 3


def test_the_compose_file_s_replicas_share_a_run(postgres, tmp_path):
    database = urlsplit(postgres.new_database())
    given = {"POSTGRES_PASSWORD": database.password, "TRUTH": str(tmp_path / "truth")}
    arguments = ("--file", DEPLOY / "compose.yaml", "config", "--format", "json")
    services = json.loads(output_of("docker-compose", *arguments, env=os.environ | given))["services"]
    assert services["postgres"]["environment"]["POSTGRES_PASSWORD"] == database.password
    assert {port["host_ip"] for each in services.values() for port in each.get("ports", ())} == {"127.0.0.1"}
    (job,) = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())["scrape_configs"]
    first, second = (services[each.removesuffix(":9464")] for each in job["static_configs"][0]["targets"])
    assert first | {"ports": None} == second | {"ports": None}
    assert (
        float(first["stop_grace_period"].removesuffix("s")) > Settings.model_fields["drain_seconds"].default
    )

    volume, truth = first["volumes"]
    assert volume["target"] == IMAGE["VOLUME"]
    places = {
        truth["target"]: truth["source"],
        volume["target"]: tmp_path,
        "@postgres/vosmeter": f"@{database.hostname}:{database.port}{database.path}",
    }
    env = json.loads(replaced(json.dumps(first["environment"]), places))
    token = run_cli("token", "team", env=os.environ | env).stdout.strip()
    headline = save_clips(tmp_path / "truth", tmp_path / "prediction")
    with Server(env=env) as one, Server(env=env) as other:
        assert submitted(tmp_path / "prediction", "--server", one.address, "--token", token) == headline
        with vosmeter.connect(other.address, token=token) as client:
            assert client.run("first").result().headline["J&F"] == headline
    with psycopg.connect(database.geturl()) as connection:
        assert connection.execute("SELECT count(*) FROM runs").fetchone() == (1,)
