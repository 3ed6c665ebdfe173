"""What a terminal shows while rows are changed in place, by a terminal emulator's account."""

import re
from contextlib import asynccontextmanager

import anyio
import pyte
import pytest
from hypothesis import given
from hypothesis import strategies as st
from prompt_toolkit.data_structures import Size
from prompt_toolkit.output.vt100 import Vt100_Output
from rich.cells import cell_len

from docsfab.runtime.terminal.display.live_display import LiveDisplay
from docsfab.runtime.terminal.display.markdown import draw
from docsfab.runtime.terminal.display.pacing import Pacing
from docsfab.runtime.terminal.display.sketch import sketch
from docsfab.runtime.terminal.hosting.remote_input import RemoteInput
from docsfab.runtime.terminal.prompt.live_prompt import LivePrompt

SIZE = Size(rows=14, columns=40)
REPLY = (
    "# Title\n\n" + "Some **bold** words and `code`. " * 5 + "\n\n- one\n- two\n\n"
    "```python\n" + "x = 1\n" * 15 + "```\n\n| a | b |\n| - | - |\n| 1 | 2 |\n\nThe end."
)


class Emulator:
    def __init__(self):
        self.screen = pyte.HistoryScreen(SIZE.columns, SIZE.rows, history=1_000)
        self._stream = pyte.Stream(self.screen)
        self.keys = RemoteInput()

    def write(self, text):
        self._stream.feed(text.replace("\n", "\r\n"))

    def flush(self):
        pass

    async def text(self):
        """With the scrollback, once any redraw is done."""
        for _ in range(4):
            await anyio.lowlevel.checkpoint()
        gone = ("".join(r[x].data for x in range(SIZE.columns)) for r in self.screen.history.top)
        return "\n".join(row.rstrip() for row in (*gone, *self.screen.display)).rstrip()


class EveryToken(Pacing):
    frame_seconds = 0


@asynccontextmanager
async def terminal(pacing=None, **options):
    emulator = Emulator()
    output = Vt100_Output(emulator, lambda: SIZE, enable_cpr=False)
    prompt = LivePrompt(emulator.keys, output, lambda: False, colour=True, **options)
    async with prompt.running():
        display = LiveDisplay(prompt, pacing)
        yield emulator, prompt, display
        display.close()


@pytest.mark.anyio
@pytest.mark.parametrize("is_busy", [False, True])
@pytest.mark.parametrize("draft", ["half typed", "one\ntwo\nthree"])
async def test_a_reply_leaves_its_rows_once_and_the_draft_as_it_was(is_busy, draft):
    pacing = EveryToken()
    if is_busy:
        pacing.streams = 100
        pacing.drawing.charge(1_000)
    typed = "You: " + draft.replace("\n", "\n     ")
    async with terminal(pacing) as (emulator, _, display):
        display.write("earlier\n")
        display.set_status("Thinking")
        emulator.keys.feed(f"\x1b[200~{draft}\x1b[201~\x1b[D")
        for token in re.findall(r"\s*\S+", REPLY):
            display.stream(token)
            text = await emulator.text()
            assert text.endswith("Ctrl-C stops\n" + typed) and text.count("Thinking") == 1
            assert not token.strip().isalpha() or token.strip() in text
        display.end_reply()
        display.set_status("")
        emulator.keys.feed("!")
        drawn = [row for row in draw(REPLY, SIZE.columns, colour=False) if row]
        *rows, _ = (await emulator.text()).split("\nYou: ")
        assert [row for row in rows[0].split("\n") if row] == ["earlier", *drawn]
        assert (await emulator.text()).endswith(f"{typed[:-1]}!{typed[-1]}")
    assert pacing.streams == (100 if is_busy else 0)


@pytest.mark.anyio
async def test_a_draft_that_outgrows_the_screen_strands_no_row():
    async with terminal(EveryToken()) as (emulator, _, display):
        display.stream("- item\n" * 6)
        await emulator.text()
        emulator.keys.feed("\x1b[200~" + "line\n" * 30 + "\x1b[201~")
        await emulator.text()
        display.end_reply()
        emulator.keys.feed("\x03")
        assert (await emulator.text()).count("item") == 6


@pytest.mark.anyio
async def test_a_long_draft_is_shown_in_part_and_sent_whole():
    async with terminal(longest=200_000) as (emulator, prompt, _):
        pasted = "word " * 20_000 + "end"
        emulator.keys.feed(f"\x1b[200~{pasted}\x1b[201~\x1b9!")
        assert (await emulator.text()).endswith("end!")
        emulator.keys.feed("\r")
        assert await prompt.read() == pasted + "!"
        emulator.keys.feed(f"\x1b[200~{pasted * 3}\x1b[201~\r")
        assert len(await prompt.read()) == 200_000


@given(st.text("ab 大\n\t\x1b", max_size=200), st.integers(20, 40))
def test_a_sketch_fits_the_width_and_keeps_the_text(text, width):
    rows = sketch(["", "start"], text, width)
    assert all(cell_len(row) <= width for row in rows)
    assert "".join("".join(rows).split()) == "start" + "".join(text.split()).replace(
        "\x1b", "\\x1b"
    )


@pytest.mark.anyio
async def test_no_spinner_turns_while_a_question_is_open():
    async with terminal() as (emulator, _, display):
        display.set_status("Running")
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(display.ask, "Run it?")
            await emulator.text()
            assert "Running" not in await emulator.text()
            emulator.keys.feed("no\r")
        assert "Running" in await emulator.text()
