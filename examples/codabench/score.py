"""A Codabench scoring program: `score.py INPUT OUTPUT`. INPUT/ref is the truth, INPUT/res a submission."""

import sys
from pathlib import Path

import vosmeter

PROTOCOL = "davis2017"
SET = None  # a list under the truth's ImageSets, such as "2017/val"; None is all of the truth


def main(inputs: Path, output: Path) -> int:
    try:
        # Named outright, so that a submission cannot pick a smaller set by leaving sequences out.
        sequences = vosmeter.open_truth(inputs / "ref", protocol=PROTOCOL, set_name=SET).sequences
        result = vosmeter.evaluate(
            inputs / "ref", inputs / "res", PROTOCOL, measures="J,F", sequences=sequences
        )
    except vosmeter.VosmeterError as error:
        vosmeter.print_problems(error.problems)
        return 1
    # Participants can download the output, so the scores of single sequences stay out of it.
    output.mkdir(parents=True, exist_ok=True)
    (output / "scores.txt").write_text(vosmeter.benchmark_files(result)["scores.txt"])
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
