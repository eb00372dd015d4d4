"""The text of a note (DocumentReference) or a report (DiagnosticReport)."""

import binascii
import re
from html.parser import HTMLParser
from typing import NamedTuple

from medagent_ehr.fhir.fields import Resource, fold, objects, strings

DOCUMENT_KINDS = ("DocumentReference", "DiagnosticReport")

_SHORTEST_PART = 3
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_MARKUP_TYPES = ("text/rtf", "text/richtext", "text/xml")
_CHARSET = re.compile(r"charset=\"?([\w-]+)")
_NOT_IN_A_WORD = re.compile(r"\W")
_ASCII_WORDS = bytes(code if code > 127 or chr(code).isalnum() else 32 for code in range(256)).lower()


class Document(NamedTuple):
    text: str
    unread: list[str]
    """Why each attachment that is not in `text` could not be read."""


def read_document(resource: Resource) -> Document:
    """Join the readable attachments and a report's conclusion. A text that repeats is given once."""
    attachments = objects([each.get("attachment") for each in objects(resource.get("content"))])
    texts, unread = [], []
    for attachment in attachments + objects(resource.get("presentedForm")):
        try:
            texts.append(_text_of(attachment))
        except ValueError as reason:
            unread.append(str(reason))
    texts += [each for each in strings(resource.get("conclusion")) if not any(each in text for text in texts)]
    return Document("\n\n".join(dict.fromkeys(texts)), unread)


def is_text_type(content_type: object) -> bool:
    """Whether an attachment of this type can be read. One with no type is taken for plain text."""
    media_type = str(content_type or "text/plain").lower().partition(";")[0].strip()
    return media_type not in _MARKUP_TYPES and (media_type.startswith("text/") or media_type in _HTML_TYPES)


def _text_of(attachment: Resource) -> str:
    declared = str(attachment.get("contentType") or "text/plain").lower()
    media_type = declared.partition(";")[0].strip()
    if not is_text_type(media_type):
        raise ValueError(f"an attachment is {media_type}, which cannot be read as text")
    if not isinstance(data := attachment.get("data"), str):
        raise ValueError("an attachment's content is not in this EHR")
    try:
        raw = binascii.a2b_base64(data + "==")
    except ValueError:
        raise ValueError("an attachment is not valid base64") from None
    text = _decode(raw, charset[1] if (charset := _CHARSET.search(declared)) else "utf-8")
    if "\0" in text or text.startswith(("%PDF-", "{\\rtf")):
        raise ValueError(f"an attachment is labelled {media_type}, but is not plain text")
    return text_of_html(text) if media_type in _HTML_TYPES else text


def _decode(raw: bytes, charset: str) -> str:
    try:
        return raw.decode("utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else charset).lstrip("\ufeff")
    except (LookupError, UnicodeError):  # Older systems write Windows text and do not say so.
        return raw.decode("cp1252", errors="replace")


def text_of_html(html: str) -> str:
    parser = _HtmlText()
    parser.feed(html)
    parser.close()
    lines = (" ".join(line.split()).strip("| ") for line in "".join(parser.parts).splitlines())
    return "\n".join(filter(None, lines))


class _HtmlText(HTMLParser):
    """The text that a browser would show. Struck-out text is marked, since it no longer holds."""

    _HIDDEN = ("script", "style", "title")
    _STRUCK = ("del", "s", "strike")
    _INLINE = ("a", "b", "i", "u", "em", "strong", "span", "font", "sub", "small", "mark", "ins", "code")

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._hidden = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._hidden = tag in self._HIDDEN
        if tag in self._STRUCK:
            self.parts.append("[struck out: ")
        elif tag not in self._INLINE:
            self.parts.append({"td": " | ", "th": " | ", "sup": "^"}.get(tag, "\n"))

    def handle_endtag(self, tag: str) -> None:
        self._hidden = False
        if tag in self._STRUCK:
            self.parts.append("]")
        elif tag not in (*self._INLINE, "td", "th", "sup"):
            self.parts.append("\n")

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.parts.append(data)


def _words(text: str) -> str:
    """The text without case or accents, and with spaces in place of all but letters and digits."""
    text = text if text.isascii() else _NOT_IN_A_WORD.sub(" ", fold(text))
    return text.encode().translate(_ASCII_WORDS).decode()


def searchable_words(resource: Resource) -> str:
    """A document's words, each between spaces, or "" if it has none."""
    words = _words(read_document(resource).text).strip()
    return words and f" {words} "


def search_terms(text: str) -> tuple[str, ...]:
    """What `searchable_words` must contain for a search to match.

    "statin" finds "atorvastatin", but a word as short as "PE" is matched whole.
    """
    return tuple(word if len(word) >= _SHORTEST_PART else f" {word} " for word in _words(text).split())
