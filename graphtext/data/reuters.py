"""R8 and R52: the documents of Reuters-21578 that have one topic, from the original SGML."""

import html
import re
from collections.abc import Iterator

from graphtext.core.registry import register
from graphtext.core.resources import upstream
from graphtext.data import textgcn
from graphtext.data.dataset import Dataset, Example

_DOCUMENT = re.compile(r'<REUTERS TOPICS="YES" LEWISSPLIT="(TRAIN|TEST)".*?</REUTERS>', re.DOTALL)


@register("dataset", "r8")
class R8(Dataset):
    """7,674 Reuters stories on 8 topics."""

    def load(self) -> Iterator[Example]:
        return _stories("R8")


@register("dataset", "r52")
class R52(Dataset):
    """9,100 Reuters stories on 52 topics."""

    def load(self) -> Iterator[Example]:
        return _stories("R52")


def _stories(name: str) -> Iterator[Example]:
    wanted = {label for _, _, label in textgcn.index(name)}
    for path in upstream.checksums("reuters"):
        for match in _DOCUMENT.finditer(upstream.fetch("reuters", path).read_text("latin-1")):
            topics = _elements("D", _elements("TOPICS", match[0])[0])
            if len(topics) == 1 and topics[0] in wanted:
                parts = _elements("TITLE|BODY", match[0]) or _elements("TEXT", match[0])
                # In these files, every numeric reference is a control code of the news wire.
                text = html.unescape(re.sub(r"&#\d+;", " ", "\n".join(parts))).strip()
                yield Example(text, topics[0], "train" if match[1] == "TRAIN" else "test")


def _elements(tags: str, sgml: str) -> list[str]:
    return [body for _, body in re.findall(rf"<({tags})\b[^>]*>(.*?)</\1>", sgml, re.DOTALL)]
