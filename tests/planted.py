"""Text with planted topics, and helpers that several tests share."""

import itertools

import numpy as np

import tmjax

TOPICS = [
    "coffee tea milk sugar cup mug".split(),
    "river lake shore boat fish water".split(),
    "heart lung blood doctor nurse ward".split(),
    "piano violin flute drum song choir".split(),
]
SCENES = [
    [role.split() for role in scene.split(", ")]
    for scene in (
        "guest waiter diner, drinks sips pours, coffee tea cocoa",
        "sailor captain pilot, steers moors rows, boat ship ferry",
        "doctor nurse medic, treats cures heals, wound fever cough",
        "singer choir band, sings plays hums, song hymn tune",
    )
]
QUICK = {"clauses": 16, "rounds": 300}
QUICK_PAPER = {"config": tmjax.PAPER, "clauses": 64, "accumulation": 2, "rounds": 300}
QUICK_FIRE = {"pairs": 300_000}


def sentences(count=800, seed=0):
    """Each sentence holds three words of one topic, and "the"."""
    random = np.random.default_rng(seed)
    return [
        " ".join(["the", *random.choice(TOPICS[number % len(TOPICS)], 3, replace=False)])
        for number in range(count)
    ]


def with_bank():
    lines = enumerate(sentences())
    return [
        f"{line} bank" if number % 20 in (0, 1, 4, 5, 8, 9, 12) else line for number, line in lines
    ]


def scenes(count=2000):
    """Each sentence has one word for each role of a scene, so words of a role never meet."""
    random = np.random.default_rng(0)
    return [" ".join(map(random.choice, SCENES[number % len(SCENES)])) for number in range(count)]


def topic_precision(model):
    """The share of each word's five nearest neighbours, "the" apart, that are of its topic."""
    hits = [
        neighbor in topic
        for topic in TOPICS
        for word in topic
        for neighbor in [near for near, _ in model.most_similar(word, topn=6) if near != "the"][:5]
    ]
    return sum(hits) / (5 * sum(map(len, TOPICS)))


def scored_pairs():
    words = [(word, number) for number, topic in enumerate(TOPICS) for word in topic[:2]]
    return [(a, b, 9.5 if x == y else 1.25) for (a, x), (b, y) in itertools.combinations(words, 2)]


def contents(folder):
    """Every file under a folder, with its bytes."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}
