"""Plain text: a document for each file or for each line, and strings from Python."""

import codecs
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

from mpvsm_db.errors import SourceError

from .formats import Format, Options
from .markup import without_html
from .records import Document, Part
from .refusals import refusal_of
from .sources import Source

PART_BYTES = 4 << 20
MAX_DOCUMENT_BYTES = 256 << 20
_COMPRESSION_RATIO = 3
# A document costs something however short it is, so a part can't hold millions of them.
_BYTES_PER_DOCUMENT = 32


@dataclass(frozen=True, slots=True)
class WholeFile:
    source: Source
    share: float

    def read(self) -> Iterator[Document]:
        with self.source.open() as (stream, _):
            data = stream.read(MAX_DOCUMENT_BYTES + 1)
        _check_size(self.source, len(data))
        text = _decode(_with_unix_line_ends(data), self.source.label)
        yield Document(self.source.id, self.source.name.stem, text)


@dataclass(frozen=True, slots=True)
class Lines:
    label: str
    id: str
    first_number: int
    data: bytes
    share: float

    def text(self) -> str:
        return _decode(self.data, self.label, self.first_number)

    def read(self) -> Iterator[Document]:
        for number, line in enumerate(self.text().split("\n"), self.first_number):
            if line and not line.isspace():
                yield Document(f"{self.id}:{number}", None, line)


@dataclass(frozen=True, slots=True)
class Piped:
    """A document that the planner had to read, since a worker can't reach the pipe."""

    document: Document
    share: float = 0.0

    def read(self) -> Iterator[Document]:
        yield self.document


@dataclass(frozen=True, slots=True)
class Strings:
    first_number: int
    texts: Sequence[str]
    share: float = 0.0

    def read(self) -> Iterator[Document]:
        for number, text in enumerate(self.texts, self.first_number):
            yield Document(str(number), None, without_html(text))


@dataclass(frozen=True, slots=True)
class Bundle:
    """Parts that are too small to be worth a task each."""

    parts: Sequence[Part]

    @property
    def share(self) -> float:
        return sum(part.share for part in self.parts)

    def read(self) -> Iterator[Document]:
        return chain.from_iterable(part.read() for part in self.parts)


def text_parts(texts: Iterable[str]) -> Iterator[Part]:
    """Divide strings into parts, lazily. Each is a document, with the ids "1", "2" and so on."""
    if isinstance(texts, str):
        raise SourceError("The texts are one string.", "Give a list of strings: [text].")
    batch: list[str] = []
    size = number = 0
    for number, text in enumerate(texts, start=1):
        if not isinstance(text, str):
            raise SourceError(
                f"Text {number} is {type(text).__name__}, not str: {text!r:.60}",
                "Give only strings: leave out missing values, and decode bytes.",
            )
        if len(text) > MAX_DOCUMENT_BYTES:
            raise SourceError(
                f"Text {number} is over {MAX_DOCUMENT_BYTES >> 20} MB, the limit for one document.",
                "Split it into several texts.",
            )
        if size >= PART_BYTES:
            yield Strings(number - len(batch), batch)
            batch, size = [], 0
        batch.append(text)
        size += len(text) + _BYTES_PER_DOCUMENT
    if not batch:
        raise SourceError("There are no texts.", "If they come from a generator, is it used up?")
    yield Strings(number + 1 - len(batch), batch)


def _with_unix_line_ends(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _decode(data: bytes, label: str, first_line: int = 1, *, final: bool = True) -> str:
    try:
        return codecs.getincrementaldecoder("utf-8-sig")().decode(data, final)
    except UnicodeDecodeError as error:
        line = first_line + error.object.count(b"\n", 0, error.start)
        raise SourceError(
            f"{label} is not UTF-8: line {line} has the byte 0x{error.object[error.start]:02X}.",
            "Save it as UTF-8, or convert it with `iconv -f ENCODING -t UTF-8`. "
            "Files from Windows are often WINDOWS-1252 or UTF-16.",
        ) from error


def _check_size(source: Source, size: int) -> None:
    if size > MAX_DOCUMENT_BYTES:
        raise SourceError(
            f"{source.label} is over {MAX_DOCUMENT_BYTES >> 20} MB, the limit for one document.",
            "Add --lines to read each line as a document, or split it into several files.",
        )


def _check(source: Source, head: bytes, options: Options) -> None:
    if not options.lines:
        _check_size(source, source.size)
    check_utf8(source, head)


def check_utf8(source: Source, head: bytes) -> None:
    """Refuse a source whose first bytes are in another encoding."""
    _decode(_with_unix_line_ends(head), source.label, final=False)


def _plan(sources: Iterable[Source], options: Options) -> Iterator[Part]:
    pieces = line_blocks if options.lines else _whole_file
    parts: list[Part] = []
    total = 0
    for source in sources:
        for part, size in pieces(source, options):
            parts.append(part)
            total += size + _BYTES_PER_DOCUMENT
            if total >= PART_BYTES:
                yield Bundle(parts)
                parts, total = [], 0
    if parts:
        yield Bundle(parts)


def _whole_file(source: Source, options: Options) -> Iterator[tuple[Part, int]]:
    file = WholeFile(source, options.share(source.size))
    if source.is_pipe:
        (document,) = file.read()
        yield Piped(document), len(document.text)
    else:
        yield file, source.size * (_COMPRESSION_RATIO if source.compression else 1)


def line_blocks(source: Source, options: Options) -> Iterator[tuple[Lines, int]]:
    """Stream a source in blocks of whole lines, each with its size."""
    number, position, pending = 1, 0, bytearray()
    with source.open() as (stream, tell):
        for chunk in iter(partial(stream.read, PART_BYTES), b""):
            # A final "\r" waits for the next chunk, which may start with its "\n".
            end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r", 0, -1)) + 1
            if end:
                data = _with_unix_line_ends(bytes(pending) + chunk[:end])
                share = options.share(tell() - position)
                yield Lines(source.label, source.id, number, data, share), len(chunk)
                number, position = number + data.count(b"\n"), tell()
                pending.clear()
            pending += chunk[end:]
            if len(pending) > MAX_DOCUMENT_BYTES:
                raise SourceError(
                    f"Line {number} of {source.label} is over {MAX_DOCUMENT_BYTES >> 20} MB, "
                    "the limit for one document.",
                    "Break it into shorter lines, for example with `fold -s -w 100000`.",
                )
    data, share = _with_unix_line_ends(bytes(pending)), options.share(source.size - position)
    yield Lines(source.label, source.id, number, data, share), len(data)


PLAIN_TEXT = Format(
    recognizes=lambda source, head: refusal_of(source, head) is None, check=_check, plan=_plan
)
