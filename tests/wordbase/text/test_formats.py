"""Each form of file gives the words of the plain text, in Python and from the shell."""

import gzip
import html
import io
import json
import tarfile
import textwrap

import polars as pl
import pytest
from xopen import xopen

from tmjax import cli
from wordbase.errors import InputError
from wordbase.text.preparing import prepare
from wordbase.text.settings import TextSettings

LINES = ['"Best tea & cake', 'The café is "good"', 'A screen of 15"', '"Jaws" is good']
EXPECTED = ["best tea cake", "the café is good", "a screen of", "jaws is good"]
TABLE = pl.DataFrame({"name": "Ann Lee", "email": "ann@x.example", "text": LINES})
TEXT = {"text_column": "text"}
BOOK = [
    "It was late in the autumn when the boats came home. The crews had been away for many weeks, "
    "and the well-known harbour looked small to them. Nobody spoke until the ropes were fast.",
    "The morning after, the whole town came down to the water. They brought bread and hot tea, and "
    "asked a great many questions about the voyage. It had been a good year for herring.",
] * 4


@pytest.fixture(params=["python", "shell"])
def read(request, tmp_path, capsys):
    """Saves some files, and returns their documents' words."""

    def read(contents, **options):
        for name, content in contents.items():
            (path := tmp_path / "corpus" / name).parent.mkdir(exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        source = path.parent if len(contents) > 1 else path
        if request.param == "shell":
            flags = [f"--{name}={value}" for name, value in options.items()]
            if cli.main(
                ["prepare", str(tmp_path / "out"), f"--corpus={source}", "--quiet", *flags]
            ):
                [line] = capsys.readouterr().err.splitlines()
                raise InputError(line)
            source, options = tmp_path / "out", {}
        return documents(source, **options)

    return read


def documents(source, **options):
    settings = TextSettings(min_count=1, context="document", max_context=1000, **options)
    return list(prepare(source, settings).texts())


def parquet(table):
    table.write_parquet(buffer := io.BytesIO())
    return buffer.getvalue()


def compressed(content, format):
    buffer = io.BytesIO()
    with xopen(buffer, "wb", format=format, threads=0) as file:
        file.write(content)
    return buffer.getvalue()


def tarred():
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, lines in [("b.txt", LINES[2:]), ("a.txt", LINES[:2])]:
            (member := tarfile.TarInfo(name)).size = len(content := "\n".join(lines).encode())
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def flipped(content, at):
    return content[:at] + bytes([content[at] ^ 0x55]) + content[at + 1 :]


def page(title, text, namespace=0, more=""):
    revisions = "".join(
        f"<revision><text>{html.escape(x)}</text></revision>" for x in ("old", text)
    )
    return f"<page><title>{title}</title><ns>{namespace}</ns>{more}{revisions}</page>"


DUMP = (
    '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/"><siteinfo><namespaces>'
    '<namespace key="6">Datei</namespace></namespaces></siteinfo>'
    + page("Tea", "{{Infobox|x=y}}'''Best''' [[tea]] &amp; [[Pastry|cake]]<ref>ISBN</ref>")
    + page("Talk:Tea", "chatter", namespace=1)
    + page("Chai", "#REDIRECT [[Tea]]", more='<redirect title="Tea"/>')
    + page(
        "More",
        "== Heading ==\n[[Datei:a.jpg|thumb|left]]The caf&eacute; is <b>good</b><!-- no -->\n"
        '{| class="wide"\n| cell\n|}\n* A [http://x.example screen] of 15\n'
        "''Jaws'' is good\n[[Category:Films]] [[fr:Thé]]",
    )
    + "</mediawiki>"
)
PAGE = (
    "<!DOCTYPE html><html><head><title>Site</title><style>p {color: red}</style></head><body>"
    "<nav>Home</nav><script>var curid = 1 > 0</script><h1>&quot;Best <b>t</b>ea &amp; cake</h1>"
    "<p>The caf&eacute;\nis<br>good<ul><li>A screen of<li><a href='x.html'>Jaws</a> is good</ul>"
)
EXTRACTED = "".join(
    f'<doc id="{at}" url="https://x.example/?curid={at}" title="T">\n{html.escape(line)}\n</doc>\n'
    for at, line in enumerate(LINES)
)
UNQUOTED = "".join(f"Ann Lee\t{line}\tann@x.example\n" for line in LINES)
FORMS = {
    "title": ({"a.csv": "Text,,\n,Text,\nBy Ann,,\n" + TABLE.write_csv()}, TEXT),
    "bare title": ({"a.csv": "Text\n" + TABLE.write_csv(separator=";")}, TEXT),
    "index": ({"a.csv": TABLE.select(pl.lit(7).alias(" "), "text").write_csv()}, TEXT),
    "one column": ({"a.csv": TABLE.select("text").write_csv()}, TEXT),
    "unquoted": ({"a.tsv": "name\ttext\temail\n" + UNQUOTED}, TEXT),
    "quoted": (
        {"a.tsv": TABLE.with_columns(pl.col("text") + "\n1").write_csv(separator="\t")},
        TEXT,
    ),
    "no header": ({"a.tsv": UNQUOTED}, {"text_column": 1}),
    "tabs before commas": ({"a.txt": UNQUOTED.replace("Ann ", "Ann, ")}, {"text_column": 1}),
    "joined": ({"a.csv": TABLE[:2].write_csv() + TABLE[2:, ::-1].write_csv()}, TEXT),
    "text as a cell": ({"a.csv": TABLE.with_columns(name=pl.lit("text")).write_csv()}, TEXT),
    "json lines": ({"wiki_00": "\n".join(map(json.dumps, TABLE.to_dicts()))}, TEXT),
    "json array": ({"a.json": json.dumps(TABLE.to_dicts(), indent=1)}, TEXT),
    "json strings": ({"a.json": json.dumps(LINES)}, {}),
    "dataset": (
        {"README.md": "# Card", "dataset_info.json": "{}", "a.parquet": parquet(TABLE)},
        TEXT,
    ),
    "tokens": ({"a.parquet": parquet(pl.DataFrame({"text": [x.split() for x in EXPECTED]}))}, TEXT),
    "named format": ({"a.csv": "\n".join(LINES)}, {"format": "text"}),
    "html": ({"a.html": PAGE}, {}),
    "unnamed html": ({"index": PAGE}, {}),
    "wikiextractor": ({"wiki_00": EXTRACTED}, {}),
    "dump": ({"pages.xml-p1p9.bz2": compressed(DUMP.encode(), "bz2")}, {}),
    "tar.zst": ({"a.tar.zst": compressed(tarred(), "zst")}, {}),
}
CONLL = "EU NNP B-ORG\nrejects VBZ O\nGerman JJ B-MISC\ncall NN O\n\n" * 2
CONLLU = "# text = a b\n" + "1\tthe\tthe\tDET\tDT\t_\t2\tdet\t_\t_\n" * 5
NOISE = json.dumps([hash(number / 7) for number in range(500)]).replace("[", "a ").encode()
REFUSED = {
    "second header": ({"a.csv": "name,text\nAnn,a b\ntext,author\na b,Ann"}, TEXT, "line 3 looks"),
    "long title": ({"a.csv": "Text,2021,\nname (full),a,text\nAnn,b,c d"}, TEXT, "line 2 looks"),
    "only a title": ({"a.csv": "Text,,\nname,email,note\nAnn,a@b,c d"}, TEXT, "no column 'text'"),
    "stray quote": ({"a.tsv": 'a\ttext\n1\t"b\nc\n2\td"\n'}, TEXT, "line 2: a quotation mark"),
    "no header": ({"a.tsv": UNQUOTED}, {}, "its number, from 0 to 2"),
    "unnamed table": ({"a.txt": TABLE.write_csv()}, {}, "looks like a table"),
    "unnamed json": ({"wiki_00": TABLE.write_ndjson()}, {}, "Set `text_column`"),
    "conll": ({"train.txt": CONLL}, {}, "CoNLL"),
    "own tags": ({"a.txt": "the\tdet\ncat\tnoun\nsat\tverb\n\n" * 3}, {}, "CoNLL"),
    "conllu": ({"a.conllu": CONLLU}, {}, "CoNLL"),
    "xml": ({"a.xml": "<TEI><p>tea</p></TEI>"}, {}, "is XML"),
    "mail": ({"inbox": "From ann@x.example Mon Jan 4 2021\nTo: Bob\n"}, {}, "is email"),
    "cut dump": ({"a.xml": DUMP[:-30]}, {}, "truncated or damaged XML"),
    "pdf": ({"paper": "%PDF-1.7\n"}, {}, "not plain text"),
    "gz": ({"a.gz": flipped(gzip.compress(NOISE), 14)}, {}, r"Cannot read .*a\.gz"),
    "zst": ({"a.zst": flipped(compressed(NOISE, "zst"), 14)}, {}, r"Cannot read .*a\.zst"),
    "tar": ({"a.tar": flipped(tarred(), 1030)}, {}, r"Cannot read .*a\.tar"),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_form_gives_the_plain_words(read, name):
    contents, options = FORMS[name]
    assert read(contents, **options) == EXPECTED


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_would_be_misread_is_refused(read, name):
    contents, options, message = REFUSED[name]
    with pytest.raises(InputError, match=message):
        read(contents, **options)


def test_subtitles_give_what_is_said(read):
    cue = "{0}\n00:00:0{0},000 --> 00:00:0{0},900\n<i>{1}</i>\n\n"
    captions = "".join(cue.format(*each) for each in enumerate(EXPECTED, start=1))
    assert read({"film.srt": captions}) == [" ".join(EXPECTED)]


@pytest.mark.parametrize("gap", ["\n", "\r\n\r\n"])
def test_wrapped_files_give_the_unwrapped_text(read, gap):
    book = gap.join(textwrap.fill(paragraph, 70) for paragraph in BOOK)
    files = {"a.txt": book, "b.txt": textwrap.fill(BOOK[0], 60)}
    assert read(files) == documents([*BOOK, BOOK[0]])


@pytest.mark.parametrize("stop", [".", ""])
def test_lines_that_are_each_a_text_stay_apart(read, stop):
    words = " ".join(BOOK).replace(".", "").split()
    lines = [" ".join(words[at : at + 9 + at % 4]) + stop for at in range(200)]
    assert read({"a.txt": "\n".join(lines)}) == documents(lines)


def test_a_file_can_be_one_document(read):
    files = {"a.txt": "\n".join(LINES[:2]), "b.txt": "\n\n".join(LINES[2:])}
    assert read(files, document="file") == [" ".join(EXPECTED[:2]), " ".join(EXPECTED[2:])]
