"""Flicker events from a prediction alone. docs/flicker.md defines each kind."""

from vosmeter_server.flicker.watcher import FlickerWatcher

__all__ = ["FlickerWatcher"]
