"""Turning the stop-words option into the list that the index stores."""

import os
from collections.abc import Iterable
from pathlib import Path

from textcat_index.analysis.stemmers import language_code
from textcat_index.analysis.words import normalise, words
from textcat_index.document import one_or_many
from textcat_index.errors import UsageError

StopWords = str | os.PathLike[str] | Iterable[str]

# Function words only: the published English lists also hold words such as "bill" and "free".
_ENGLISH = """
    a an the this that these those each every some any such both either
    i me my mine myself we us our ours ourselves you your yours yourself yourselves
    he him his himself she her hers herself it its itself they them their theirs themselves
    am is are was were be been being have has had having do does did doing
    shall should will would can could may might must s t d ll m re ve
    and or but if then else because as so than though although while whether
    of at by for from in into on onto to with within about upon among between through during
    who whom whose which what when where why how there here also just very too
"""


def resolve_stop_words(option: StopWords) -> tuple[str, ...]:
    """The sorted stop words for `none`, a language, a file's path, or the words themselves."""
    listed = [_named(option)] if isinstance(option, str | os.PathLike) else one_or_many(option)
    if not all(isinstance(entry, str) for entry in listed):
        raise UsageError(f'stop_words must be "none", a language, a path or a list of words, not {option!r}.')
    return tuple(sorted({word for entry in " ".join(listed).split() for word in _words_of(entry)}))


def _words_of(entry: str) -> list[str]:
    found, whole = words(entry), normalise(entry)
    # A word of an unspaced script gives overlapping pieces, which other words share.
    if sum(map(len, found)) > len(whole):
        return [whole] if whole in found else []
    return found


def _named(name: str | os.PathLike[str]) -> str:
    if isinstance(name, str):
        if name == "none":
            return ""
        import stopwordsiso

        code = language_code(name)
        if name.replace("-", "").isalpha() and stopwordsiso.has_lang(code):
            return _ENGLISH if code == "en" else " ".join(stopwordsiso.stopwords(code))
    try:
        lines = Path(name).read_text("utf-8-sig").splitlines()
    except OSError as error:
        raise UsageError(
            f"The stop words {os.fspath(name)!r} are neither a known language nor a file: {error.strerror}."
        ) from None
    except ValueError:
        raise UsageError(f"The stop-word file {os.fspath(name)!r} cannot be read as UTF-8.") from None
    return " ".join(line.partition("#")[0] for line in lines)
