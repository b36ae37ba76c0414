#!/bin/sh
# The image's arguments go to vosmeter, unless they start with a program. Codabench and CI runners
# give a whole command, and keep the entry point.
case $1 in
    vosmeter | python* | sh | bash | */*) exec "$@" ;;
    *) exec vosmeter "$@" ;;
esac
