"""Keeps the time of a long page in proportion to its length.

For each paragraph in a `///` block, and a study's whole text is in one, PyMdown walks all that it has parsed so far. It
only wants to know whether the block is in a list.
"""

from types import SimpleNamespace
from typing import Any

from markdown import Extension, Markdown


class LongBlocks(Extension):  # type: ignore[misc]
    def extendMarkdown(self, md: Markdown) -> None:
        processor = md.parser.blockprocessors["blocks"]
        parse = processor.parse_blocks

        def parse_blocks(blocks: list[str], parent: Any) -> None:
            def elements() -> Any:
                is_plain = processor.stack[-1].parent is parent and parent.tag not in ("li", "dd")
                return () if is_plain or len(processor.stack) == 1 else parent.iter()

            parse(blocks, SimpleNamespace(iter=elements))

        processor.parse_blocks = parse_blocks
