"""Times tmu's autoencoder. The last line printed is seconds an example.

Usage, through `old_peers.run`: tmu_peer.py CONTEXTS.npz SETTINGS_JSON
"""

import json
import sys
import time

import numpy as np
import scipy.sparse
from tmu.models.autoencoder.autoencoder import TMAutoEncoder


def main(contexts_path: str, settings_json: str) -> None:
    contexts = scipy.sparse.load_npz(contexts_path).astype(np.uint32)
    settings = json.loads(settings_json)
    # tmu's targets must be literals. A sample of them keeps a round short.
    targets = np.random.default_rng(0).permutation(contexts.shape[1])[: settings["targets"]]
    machine = TMAutoEncoder(
        settings["clauses"],
        settings["margin"],
        settings["specificity"],
        output_active=targets.astype(np.uint32),
        accumulation=settings["accumulation"],
        max_included_literals=settings["literal_budget"] or None,
        feature_negation=False,
        output_balancing=0.5,
        reuse_random_feedback=1,  # Its fastest setting.
        seed=1,
    )

    def seconds(rounds: int) -> float:
        start = time.perf_counter()
        machine.fit(contexts, number_of_examples=rounds)
        return time.perf_counter() - start

    seconds(settings["warm_up_rounds"])
    conversion = seconds(0)  # Each call converts the corpus again, which is not training.
    print((seconds(settings["rounds"]) - conversion) / (settings["rounds"] * len(targets)))


if __name__ == "__main__":
    main(*sys.argv[1:])
