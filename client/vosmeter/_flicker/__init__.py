"""Flicker in masks that have no truth: reads them, streams them to the evaluator, and reports."""
