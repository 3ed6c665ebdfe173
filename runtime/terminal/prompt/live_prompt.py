"""The prompt-toolkit application: the draft and its menu, below the scrollback and the live area.

prompt-toolkit works only on asyncio, so it stays behind the `Keyboard` and `Display` protocols.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress

from prompt_toolkit.application import Application, create_app_session
from prompt_toolkit.filters import Condition, has_completions
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.history import InMemoryHistory
from prompt_toolkit.input import Input
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.key_binding.key_processor import KeyProcessor
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import CompletionsMenu, Layout, Window
from prompt_toolkit.output import ColorDepth, Output
from prompt_toolkit.styles import Style

from docsfab.runtime.system.credentials.masking import holds_configured
from docsfab.runtime.system.text.styles import paint
from docsfab.runtime.terminal.devices import Consent, Suggest
from docsfab.runtime.terminal.prompt.draft import DraftControl, InputBuffer, Stack
from docsfab.runtime.terminal.prompt.editing_keys import WithEditingKeys
from docsfab.runtime.terminal.prompt.live_area import LiveArea
from docsfab.runtime.terminal.prompt.suggester import Suggester
from docsfab.runtime.terminal.time_share import TimeShare

PROMPT = "You: "

_CONFIRM_PROMPT = "yes/no: "
_CONSENTS: dict[str, Consent] = {"y": "yes", "yes": "yes", "a": "always", "always": "always"}
_MOST_WAITING_DRAFTS = 256
_MOST_HISTORY = 1_000
_ECHOED_LINES = 40
_STYLE = {
    "prompt": "bold ansicyan",
    "completion-menu": "bg:default default",
    "completion-menu.completion.current": "noinherit reverse",
    "completion-menu.meta.completion": "bg:default ansibrightblack",
    "completion-menu.meta.completion.current": "bg:default default",
}


class LivePrompt:
    """The `Keyboard` of a terminal. `LiveDisplay` draws through it."""

    is_live = True

    def __init__(
        self,
        source: Input,
        output: Output,
        interrupt: Callable[[], bool],
        *,
        colour: bool,
        longest: int | None = None,
        share: TimeShare | None = None,
    ) -> None:
        """A server bounds the draft with `longest`, and has each redraw charged to `share`."""
        self._share = share
        self._redraw_start = 0.0
        self.output = output
        self.colour = colour
        self._interrupt = interrupt
        self._drafts: asyncio.Queue[str | None] = asyncio.Queue()
        self._answer: asyncio.Future[Consent] | None = None
        self._scrollback: list[str] = []
        self._drawn = asyncio.Event()
        self._area = LiveArea()
        self._rows: Sequence[str] = [""]
        # The size for which the area was painted, or None once it must be painted again.
        self._painted_for: tuple[int, int] | None = None
        self._draft = InputBuffer(longest)
        self._app: Application[None] = Application(
            Layout(self._areas(), self._draft),
            style=Style.from_dict(_STYLE),
            include_default_pygments_style=False,
            color_depth=ColorDepth.DEPTH_4_BIT if colour else ColorDepth.DEPTH_1_BIT,
            erase_when_done=True,
            before_render=self._before_redraw,
            after_render=self._after_redraw,
            max_render_postpone_time=None,
            terminal_size_polling_interval=None,
            input=source,
            output=output,
        )
        self._app.key_processor = KeyProcessor(WithEditingKeys(self._keys()))

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Enters once the prompt is on screen and takes keys."""
        with create_app_session(self._app.input, self.output):
            task = asyncio.create_task(
                self._app.run_async(set_exception_handler=False, handle_sigint=False)
            )
            task.add_done_callback(self._on_closed)
            try:
                await self._drawn.wait()
                yield
            finally:
                if self._app.is_running and not self._app.is_done:
                    self._app.exit()
                from docsfab.runtime.kernel.completion import to_completion

                await to_completion(asyncio.gather(task, return_exceptions=True))
                with suppress(OSError):
                    self._put(self._area.repaint("".join(self._scrollback), ()))

    async def read(self) -> str | None:
        return await self._drafts.get()

    def assist(self, history: Iterable[str], commands: Mapping[str, str], suggest: Suggest) -> None:
        sent = self._draft.history.get_strings()
        self._draft.history = InMemoryHistory([*history, *sent][-_MOST_HISTORY:])
        self._draft.completer = suggester = Suggester(commands, suggest)
        self._draft.on_text_insert += suggester.open_command_menu
        self._draft.reset(self._draft.document)
        self._app.invalidate()

    def append(self, text: str) -> None:
        """Adds whole lines above the live area, with the next redraw."""
        self._scrollback.append(text)
        self.redraw()

    def show_live(self, finished: Sequence[str], rows: Sequence[str]) -> None:
        """Replaces the live area. The `finished` rows come before it and join the scrollback."""
        self._rows = rows
        screen, size = self._app.renderer.last_rendered_screen, self.output.get_size()
        count = max(len(finished) + len(rows), len(self._area.rows))
        if screen and self._painted_for == size and count <= size.rows - screen.height:
            cursor = screen.get_cursor_position(self._app.layout.current_window)
            self._put(self._area.patch(finished, rows, cursor, screen.height))
        else:
            self.append("".join(f"{row}\n" for row in finished))

    def redraw(self) -> None:
        self._painted_for = None
        self._app.invalidate()

    async def ask_consent(self) -> Consent:
        """The draft is set aside meanwhile, so nothing typed earlier can count as the answer."""
        draft = self._draft.document
        self._draft.reset()
        self._answer = asyncio.get_running_loop().create_future()
        self._app.invalidate()
        try:
            return await self._answer
        finally:
            self._answer = None
            self._draft.reset(draft)
            self._app.invalidate()

    def _areas(self) -> Stack:
        def line_start(line: int, wraps: int) -> StyleAndTextTuples:
            prompt = _CONFIRM_PROMPT if self._answer else PROMPT
            return [("class:prompt", " " * len(prompt) if line or wraps else prompt)]

        draft = Window(
            DraftControl(self._draft),
            get_line_prefix=line_start,
            wrap_lines=True,
            dont_extend_height=True,
        )
        return Stack([draft, CompletionsMenu(max_height=10)], lambda: len(self._area.rows))

    def _keys(self) -> KeyBindings:
        keys = KeyBindings()
        keys.add("enter")(lambda _: self._send())
        keys.add("escape", "enter")(lambda _: self._draft.insert_text("\n"))
        keys.add("c-c")(lambda _: self._cancel())
        keys.add("c-d", filter=Condition(lambda: not self._draft.text))(lambda _: self._end())
        keys.add("escape", filter=has_completions)(lambda _: self._draft.cancel_completion())
        keys.add("c-l")(lambda _: self._clear_screen())
        # A repeat count or a macro would let a few keys set off any amount of work.
        for repeater in (("c-x", "("), *(("escape", digit) for digit in "-0123456789")):
            keys.add(*repeater)(lambda _: None)

        @keys.add(Keys.BracketedPaste)
        def paste(event: KeyPressEvent) -> None:
            text = event.data.replace("\r\n", "\n").replace("\r", "\n")
            self._draft.insert_text(text.removesuffix("\n"))

        return keys

    def _send(self) -> None:
        text = self._draft.text
        if self._answer:
            self._echo(_CONFIRM_PROMPT, text)
            self._settle(_CONSENTS.get(text.strip().lower(), "no"))
        elif text.strip() and self._drafts.qsize() < _MOST_WAITING_DRAFTS:
            self._echo("\n" + PROMPT, text)
            self._drafts.put_nowait(text)
            self._draft.reset(append_to_history=not holds_configured(text))

    def _echo(self, prompt: str, text: str) -> None:
        lines = paint([text], colour=False).split("\n")
        if (hidden := len(lines) - _ECHOED_LINES) > 1:
            lines[_ECHOED_LINES:] = [f"… {hidden:,} more lines"]
        body = ("\n" + " " * len(PROMPT)).join(lines)
        self.append(paint([("accent", prompt), ("bold", body), "\n"], colour=self.colour))

    def _settle(self, consent: Consent) -> None:
        if self._answer and not self._answer.done():
            self._answer.set_result(consent)

    def _cancel(self) -> None:
        self._settle("no")
        if not self._interrupt():
            if not self._draft.text:
                self.append(paint([("dim", "Ctrl-D or /exit leaves."), "\n"], colour=self.colour))
            self._draft.reset()

    def _end(self) -> None:
        self._settle("no")
        self._drafts.put_nowait(None)

    def _on_closed(self, _: object) -> None:
        """The terminal has gone, or the session has."""
        self._drawn.set()
        self._end()

    def _clear_screen(self) -> None:
        self._app.renderer.clear()
        self._area = LiveArea()
        self.redraw()

    def _before_redraw(self, app: Application[None]) -> None:
        self._redraw_start = time.thread_time()
        if self._painted_for != (size := self.output.get_size()):
            text, self._scrollback, self._painted_for = "".join(self._scrollback), [], size
            app.renderer.erase(leave_alternate_screen=False)
            # Erasing turns this off, and a paste in the gap would arrive as separate lines.
            self.output.enable_bracketed_paste()
            self.output.write_raw(self._area.repaint(text, self._rows[2 - size.rows :]))

    def _after_redraw(self, _: Application[None]) -> None:
        self._drawn.set()
        if self._share:
            self._share.charge(time.thread_time() - self._redraw_start)

    def _put(self, text: str) -> None:
        if text:
            self.output.write_raw(text)
            self.output.flush()
