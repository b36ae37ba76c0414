"""One rank of a padded sampler: `python -m tests.cluster.worker ADDRESS RUN RANK WORLD_SIZE MODE`."""

import os
import signal
import sys

import vosmeter
from tests.cluster.clips import clips, send

address, run_name, rank, world_size, mode = sys.argv[1:]
predictions = clips(seed=2)
with vosmeter.connect(address) as client:
    run = client.run(run_name, dataset="val")
    todo = run.todo(rank=int(rank), world_size=int(world_size), resume=mode == "resume")
    for name in todo if mode == "resume" else [*todo, "clip-00"]:
        if mode == "die" and name == todo[1]:
            with run.sequence(name) as sequence:
                sequence.add(1, predictions[name][0]).result()
                os.kill(os.getpid(), signal.SIGKILL)
        send(run, name, predictions[name])
    print(" ".join(todo))
    print(run.result(timeout=120).to_json())
