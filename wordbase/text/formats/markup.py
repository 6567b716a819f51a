"""Takes the prose out of HTML, Wikipedia and subtitles. Each reader yields its paragraphs."""

import html
import re
from collections.abc import Callable, Iterator
from typing import Any
from xml.etree import ElementTree

lazy import mwparserfromhell
lazy import pysubs2
lazy from mwparserfromhell import nodes
lazy from selectolax.lexbor import LexborHTMLParser

from wordbase.errors import InputError
from wordbase.files.streams import Text
from wordbase.text.tokenizer import PARAGRAPH_END

_UNREAD_HTML = ["head", "script", "style", "noscript", "template", "svg", "math", "nav", "select"]
_HTML_BLOCKS = (
    "address,article,aside,blockquote,caption,dd,div,dt,figcaption,footer,h1,h2,h3,h4,h5,h6,header,"
    "hr,li,main,p,pre,section,summary,td,th"
)
_UNREAD_WIKI = {
    *("ref", "references", "table", "gallery", "imagemap", "timeline", "graph", "score", "hiero"),
    *("math", "chem", "ce", "source", "syntaxhighlight", "templatestyles", "mapframe", "style"),
}
_FILES_AND_CATEGORIES = ("-2", "6", "14")  # Namespaces, whose names differ by language.
_WIKI_LEFTOVERS = re.compile(r"''+|__[A-Z]+__|https?://\S+")
# The parser would take most of its time over these, which are left out anyway.
_FOOTNOTE = re.compile(r"<ref(?: [^<>]*[^<>/])?>[^<]*</ref>")
_CLOSING_TAG = re.compile(r"</(a|b|i|p|em|strong|span|div|li|h[1-6]|body|html)>", re.IGNORECASE)
_EXTRACTED_TAG = re.compile(r"</\w+>|/>")
_XML_CHARACTERS = 1 << 16


def prose(text: str) -> str:
    """A string as it is, or its prose if it is HTML, as a scraped page or a post often is."""
    if "</" not in text or not _CLOSING_TAG.search(text):
        return text
    return PARAGRAPH_END.join(filter(None, _html_paragraphs(text)))


def _html(text: Text) -> Iterator[str]:
    return _html_paragraphs(text.whole())


def _html_paragraphs(page: str) -> Iterator[str]:
    tree = LexborHTMLParser(page)
    tree.strip_tags(_UNREAD_HTML, recursive=True)
    for selector, gap in (("br,button,label", " "), (_HTML_BLOCKS, PARAGRAPH_END)):
        for node in tree.css(selector):
            node.insert_before(gap)
            node.insert_after(gap)
    prose = tree.body.text() if tree.body else ""
    return (" ".join(paragraph.split()) for paragraph in prose.split(PARAGRAPH_END))


def _wikiextractor(text: Text) -> Iterator[str]:
    """Its prose is escaped, with any tags that it left in."""
    for line in text.lines():
        if not line.startswith(("<doc ", "</doc>")):
            line = html.unescape(line)
            yield from _html_paragraphs(line) if _EXTRACTED_TAG.search(line) else [line.strip()]


def _mediawiki(text: Text) -> Iterator[str]:
    """The last revision of each article. Redirects, talk pages and the like are left out."""
    unread, latest = {"image", "file", "category"}, ""
    for element in _elements(text):
        name = element.tag.rpartition("}")[2]
        if name == "namespace" and element.get("key") in _FILES_AND_CATEGORIES:
            unread.add((element.text or "").lower())
        elif name == "revision":
            latest = element.findtext("{*}text", "")
            element.clear()
        elif name == "page":
            if element.findtext("{*}ns", "0") == "0" and element.find("{*}redirect") is None:
                code = mwparserfromhell.parse(_FOOTNOTE.sub("", latest), skip_style_tags=True)
                yield from _WIKI_LEFTOVERS.sub("", _wiki_prose(code, unread)).split("\n")
            latest = ""
            element.clear()


def _elements(text: Text) -> Iterator[ElementTree.Element]:
    parser: Any = ElementTree.XMLPullParser()
    try:
        for piece in text.pieces(_XML_CHARACTERS):
            parser.feed(piece)
            yield from (element for _, element in parser.read_events())
        parser.close()
    except ElementTree.ParseError as error:
        raise InputError(f"{text.name} is a truncated or damaged XML dump: {error}.") from error


def _wiki_prose(code: Any, unread: set[str]) -> str:
    """The parser's own `strip_code` keeps footnotes, tables and the options of pictures."""
    parts = []
    for node in code.nodes if code else ():
        if isinstance(node, nodes.Text):
            parts.append(node.value)
        elif isinstance(node, nodes.HTMLEntity):
            parts.append(node.normalize())
        elif isinstance(node, nodes.ExternalLink):
            parts.append(_wiki_prose(node.title, unread))
        elif isinstance(node, nodes.Tag) and str(node.tag).lower() not in _UNREAD_WIKI:
            parts.append(_wiki_prose(node.contents, unread) or " ")
        elif isinstance(node, nodes.Wikilink):
            prefix, colon, _ = str(node.title).strip().partition(":")
            is_language = prefix.islower() and not node.text
            if not (colon and (prefix.lower() in unread or is_language)):
                parts.append(_wiki_prose(node.text or node.title, unread))
    return "".join(parts)


def _subtitles(text: Text) -> Iterator[str]:
    """A sentence can run over several captions, so they are all one paragraph."""
    try:
        captions = pysubs2.SSAFile.from_string(text.whole())
    except (pysubs2.Pysubs2Error, ValueError) as error:
        raise InputError(f"Cannot read {text.name} as subtitles: {error}.") from error
    yield " ".join(word for each in captions if each.is_text for word in each.plaintext.split())


READERS: dict[str, Callable[[Text], Iterator[str]]] = {
    "html": _html,
    "mediawiki": _mediawiki,
    "wikiextractor": _wikiextractor,
    "subtitles": _subtitles,
}
