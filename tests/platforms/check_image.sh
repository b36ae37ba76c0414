#!/usr/bin/env bash
# Builds the Dockerfile with buildah, and runs the image. For root on Debian; it needs no engine and no registry.
# A minimal Debian with its own Python 3.11 stands in for the base image.
set -euo pipefail
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export BUILDAH_ISOLATION=chroot BUILDAH_FORMAT=docker
buildah() { command buildah --root "$scratch/storage" --runroot "$scratch/state" --storage-driver vfs "$@"; }

base=$(buildah from scratch)
root=$(buildah mount "$base")
debootstrap --variant=minbase --include=python3-venv,ca-certificates bookworm "$root" > /dev/null
cp /etc/ssl/certs/ca-certificates.crt "$root/etc/ssl/certs/"  # whatever this machine trusts to reach packages
buildah config --env PATH=/usr/bin:/bin --env SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt "$base"
buildah commit --quiet --rm "$base" "$(awk '/^FROM/ { print $2; exit }' Dockerfile)"

buildah build --pull-never --tag vosmeter .
container=$(buildah from --pull-never vosmeter)
mapfile -t entry_point < <(buildah inspect --format '{{range .OCIv1.Config.Entrypoint}}{{println .}}{{end}}' "$container")
options=()
run() { buildah run "${options[@]}" "$container" -- "${entry_point[@]}" "$@"; }

run demo 2> /dev/null | tail -1
run python3 -c 'import importlib.util as it; assert not it.find_spec("numba") and not it.find_spec("llvmlite")'

# Codabench mounts these three folders, sets the command, and keeps the entry point.
install -d -o 10001 "$scratch/input" "$scratch/output"
options=(--volume "$PWD/examples/codabench:/app/program" --volume "$scratch/input:/app/input")
options+=(--volume "$scratch/output:/app/output")
run python3 -c 'import pathlib, vosmeter.clips as it; it.Clip("a").save(*map(pathlib.Path, ("/app/input/ref", "/app/input/res")))'
read -ra codabench < <(sed -n 's/^command: //p' examples/codabench/metadata.yaml)
run "${codabench[@]}"
grep GlobalMean "$scratch/output/scores.txt"
echo "The image is sound."
