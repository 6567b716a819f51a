"""The commands that write a file, a folder or another model."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from absl import flags

from wordbase.commands.shared import Load
from wordbase.commands.shell import Command
from wordbase.errors import InputError
from wordbase.files import atomic
from wordbase.models.base import PAGE_WORDS
from wordbase.text import prepared
from wordbase.text.formats.detection import FORMATS
from wordbase.text.settings import DOCUMENTS, ReadingSettings

_PICTURES = (".png", ".svg", ".pdf", ".jpg")


def _define_overwrite(values: flags.FlagValues) -> None:
    flags.DEFINE_bool("overwrite", False, "Replace the file if it exists.", flag_values=values)


def define_text(values: flags.FlagValues, purpose: str) -> None:
    flags.DEFINE_multi_string("corpus", [], f"{purpose} Repeat it for more.", flag_values=values)
    flags.DEFINE_string("encoding", "utf-8", "Of that text (utf-8).", flag_values=values)
    flags.DEFINE_string(
        "text_column", "", "Its column's name or number, if it is a table.", flag_values=values
    )
    text = "Its format, in place of what its name and its first lines suggest."
    flags.DEFINE_enum("format", None, FORMATS, text, flag_values=values)
    text = "What a document is. The default is a line, or in hard-wrapped text a paragraph."
    flags.DEFINE_enum("document", None, DOCUMENTS, text, flag_values=values)


def text_paths(values: flags.FlagValues) -> list[Path]:
    return [Path(path) for path in values.corpus]


def reading(values: flags.FlagValues) -> dict[str, Any]:
    return {name: getattr(values, name) for name in vars(ReadingSettings())}


def prepare_command() -> Command:
    def define(values: flags.FlagValues, _: Sequence[str]) -> None:
        define_text(values, "A text file, archive or folder, or - for standard input.")
        text = "The text is one sentence a line, with spaces between tokens."
        flags.DEFINE_bool("pretokenized", False, text, flag_values=values)
        flags.DEFINE_bool("quiet", False, "Show no progress.", flag_values=values)

    def run(values: flags.FlagValues, output: str) -> None:
        if not values.corpus:
            raise flags.Error("Name the text with --corpus.")
        options = {"pretokenized": values.pretokenized, "progress": not values.quiet}
        prepared.write(text_paths(values), output, **options, **reading(values))
        print(f"Saved {output}. Train on it with --corpus={output}.")

    summary = "Tokenise text once, into a folder that any run of either model can train on."
    return Command("prepare", summary, "OUTPUT", "wiki --corpus=wiki.txt.gz", define, run)


def explore_command(load: Load, *, has_clauses: bool) -> Command:
    def define(values: flags.FlagValues, _: Sequence[str]) -> None:
        text = f"The most words to show, most frequent first ({PAGE_WORDS:,})."
        flags.DEFINE_integer("words", PAGE_WORDS, text, flag_values=values)
        if has_clauses:
            text = "Hold every weight, for exact comparisons of any two words in a larger page."
            flags.DEFINE_bool("all_weights", False, text, flag_values=values)
            define_text(values, "Text to quote sentences from. Without it, the page quotes none.")
        _define_overwrite(values)

    def run(values: flags.FlagValues, folder: str, output: str) -> None:
        options = {"words": values.words, "overwrite": values.overwrite}
        if has_clauses:
            options |= {"corpus": text_paths(values) or None, "all_weights": values.all_weights}
            options |= reading(values)
        load(folder).explore(output, **options)
        print(f"Saved {output}. Open it in a browser.")

    summary = "Write one offline web page for exploring a model."
    return Command("explore", summary, "MODEL PAGE", "runs/wiki page.html", define, run)


def export_command(load: Load, example: str, formats: Sequence[str] = ()) -> Command:
    def define(values: flags.FlagValues, _: Sequence[str]) -> None:
        if formats:
            text = "The default follows the name: .txt, .vec, .bin, .npz or .json."
            flags.DEFINE_enum("format", None, formats, text, flag_values=values)
        _define_overwrite(values)

    def run(values: flags.FlagValues, folder: str, output: str) -> None:
        chosen = {"format": values.format} if formats else {}
        load(folder).export(output, overwrite=values.overwrite, **chosen)
        print(f"Saved {output}.")

    summary = "Write a model in a format that other tools read."
    return Command("export", summary, "MODEL OUTPUT", f"runs/wiki {example}", define, run)


def define_picture(values: flags.FlagValues, purpose: str, *, required: bool) -> None:
    text = f"{purpose}: {', '.join(_PICTURES)}."
    flags.DEFINE_string("output", None, text, required=required, flag_values=values)
    _define_overwrite(values)


def save_picture(values: flags.FlagValues, draw: Callable[[], Any]) -> Path:
    """Draws only once it is known that the file can be written."""
    output = Path(values.output).expanduser()
    if output.suffix.lower() not in _PICTURES:
        raise InputError(f"--output must end in one of {', '.join(_PICTURES)}.")
    with atomic.writing(output, values.overwrite) as partial:
        draw().savefig(partial, dpi=130)
    return output


def plot_command(
    summary: str,
    arguments: str,
    example: str,
    draw: Callable[..., Any],
    define_own: Callable[[flags.FlagValues], None] = lambda _: None,
) -> Command:
    """`draw` turns the flags and the arguments into a figure."""

    def define(values: flags.FlagValues, _: Sequence[str]) -> None:
        define_own(values)
        define_picture(values, "The picture to write", required=True)

    def run(values: flags.FlagValues, *given: str) -> None:
        print(f"Saved {save_picture(values, lambda: draw(values, *given))}.")

    return Command("plot", summary, arguments, example, define, run)


def add_command(load: Load) -> Command:
    def define(values: flags.FlagValues, _: Sequence[str]) -> None:
        define_text(values, "The new text.")
        flags.DEFINE_list("words", [], "The words to add, however rare.", flag_values=values)
        text = "Otherwise, how often a new word must occur (as in training)."
        flags.DEFINE_integer("min_count", None, text, flag_values=values)
        flags.DEFINE_bool("update", False, "Let the old words learn too.", flag_values=values)

    def run(values: flags.FlagValues, folder: str, output: str) -> None:
        if not values.corpus or (values.update and values.words):
            raise flags.Error(
                "Name the new text with --corpus, and at most one of --words and --update."
            )
        old, options = load(folder), {"min_count": values.min_count, **reading(values)}
        with atomic.writing(output, overwrite=False, is_folder=True) as partial:
            if values.update:
                new = old.continue_training(text_paths(values), **options)
            else:
                new = old.add_words(text_paths(values), values.words, **options)
            new.save(partial)
        print(f"Saved {len(new):,} words, {len(new) - len(old):,} of them new, in {output}.")

    summary = "Save a copy of a model that also knows the new words of more text."
    return Command("add", summary, "MODEL OUTPUT", "runs/wiki more --corpus=news.txt", define, run)
