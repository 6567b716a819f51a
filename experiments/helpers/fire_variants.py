"""What FIRE's ablations need beyond settings: the teacher itself, and a second phase."""

import dataclasses

import firejax
from firejax import FireSettings
from firejax.learning import FireState
from firejax.sampling import teacher
from firejax.training import FireTrainer
from wordbase.text import subsampling
from wordbase.text.corpus import Corpus
from wordbase.training import run
from wordbase.vectors.model import Vectors


def teacher_vectors(corpus: Corpus, settings: FireSettings) -> Vectors:
    counts = corpus.vocabulary.counts
    keep = subsampling.keep_probabilities(counts, corpus.tokens_read, settings.subsampling)
    rows = teacher.vectors(corpus, keep, settings.window, teacher.RANK, settings.seed)
    return Vectors.of(corpus.vocabulary.words, rows)


def then_skip_gram(model: firejax.Model, corpus: Corpus) -> firejax.Model:
    """Trains a model on by skip-gram, for a quarter of its pairs and at half the rate."""
    first = FireSettings.resolve(model.settings)
    plan = first.plan(len(model))
    second = dataclasses.replace(
        first,
        loss="skip_gram",
        pairs=plan.updates * plan.batch_pairs // 4 + 1,
        learning_rate=first.learning_rate / 2,
    )

    class SecondPhase(FireTrainer):
        def start(self) -> FireState:
            return super().start()._replace(variables={"params": dict(model.table.tables)})

    return run.train(SecondPhase, corpus, second, None, progress=True)
