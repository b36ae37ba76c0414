"""What `evaluate` gives or refuses, in a form to compare."""

import pytest

import vosmeter


def j_of(result):
    return [list(each.j.values) for each in result.objects]


def scores(result):
    return [dict(each.measures) for each in result.objects]


def problems(*arguments, **options):
    with pytest.raises(vosmeter.VosmeterError) as caught:
        vosmeter.evaluate(*arguments, **options)
    return caught.value.problems


def problem(*arguments, **options):
    (only,) = problems(*arguments, **options)
    return only
