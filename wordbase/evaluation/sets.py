"""The names of the standard sets."""

# By task: each set's name, and what the task's `read` knows it as.
_SOURCES = {
    "similarity": {
        "WS-353": "WS-353-ALL",
        "SimLex-999": "SIMLEX-999",
        "MEN": "MEN-TR-3k",
        "MTurk-287": "MTurk-287",
        "MTurk-771": "MTurk-771",
        "RG-65": "RG-65",
        "WS-353-SIM": "WS-353-SIM",
        "WS-353-REL": "WS-353-REL",
        "MC-30": "MC-30",
        "Verb-143": "VERB-143",
    },
    "categories": {"AP": "ap", "BLESS": "bless", "ESSLLI": "essli-2008"},
    "analogies": {"Google-semantic": "semantic", "Google-syntactic": "syntactic"},
    "polysemy": {"WordNet-542": "wordnet-542"},
    "senses": {"CoarseWSD-20": "test"},
    "sentences": {
        **{f"STS{year}": f"STS{year}-en-test" for year in range(12, 17)},
        "STS-B": "STSBenchmark",
    },
    "classification": {
        "R8": "r8",
        "R52": "r52",
        "TREC": "TREC",
        "SUBJ": "subj",
        "SST-2": "stsa.binary",
        "SST-5": "stsa.fine",
    },
}

SETS = {name: (task, source) for task, sets in _SOURCES.items() for name, source in sets.items()}
GROUPS = {"six": list(SETS)[:6], **{task: list(sets) for task, sets in _SOURCES.items()}}
