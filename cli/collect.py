"""The commands that collect: the window, the server and paper sheets."""

import gc
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from inkcalc.cli.common import DEFAULT_DATA, Goal, ModelFolder, Seed, Symbols, memory_for
from inkcalc.errors import InkcalcError

if TYPE_CHECKING:
    from inkcalc.calc.calculator import Calculator
    from inkcalc.cli.window import Window
    from inkcalc.data.dataset import Dataset

Folder = Annotated[Path, typer.Argument(help="The folder that samples go into.")]
Share = Annotated[
    int | None, typer.Option(min=1, help="Drawings asked of each person: 48 symbols or 12 sums if unset.")
]
Sums = Annotated[bool, typer.Option("--sums", help="Ask for short sums, and cut them into samples.")]
Asker = Annotated[str | None, typer.Option(help="Who is asking. Contributors read it, and it is kept with the data.")]
Purpose = Annotated[str | None, typer.Option(help="What the samples are for; shown and kept likewise.")]
Terms = Annotated[str | None, typer.Option(help="The terms, such as a licence; shown and kept likewise.")]


def window(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """Collect handwritten math symbols, augment them, train on them, and try the result in a calculator.

    With no command, opens the window. Example: inkcalc demo -o demo
    """
    if version:
        from importlib import metadata

        print(metadata.version("inkcalc"))
        raise typer.Exit
    if not context.invoked_subcommand:
        open_window(DEFAULT_DATA).run()


def collect(
    data: Folder = DEFAULT_DATA,
    symbols: Symbols = "default",
    goal: Goal = 100,
    share: Share = None,
    sums: Sums = False,
    asker: Asker = None,
    purpose: Purpose = None,
    terms: Terms = None,
    kiosk: Annotated[
        bool, typer.Option(help="Full screen, Collect only. Ctrl+Q closes it, or holding the top left corner 5 s.")
    ] = False,
    left_handed: Annotated[bool, typer.Option(help="Mirror the layout.")] = False,
    auto: Annotated[bool, typer.Option(help="Show several boxes; starting in one saves the one before.")] = True,
) -> None:
    """Collect samples in the window.

    Example: inkcalc collect my-data --symbols operators
    """
    from inkcalc.data.terms import set_terms

    set_terms(data, asker=asker, purpose=purpose, terms=terms)
    open_window(data, symbols, goal, kiosk, left_handed, auto, share=share, sums=sums).run()


def open_window(
    data: Path,
    symbols: str = "default",
    goal: int = 100,
    kiosk: bool = False,
    left_handed: bool = False,
    auto: bool = True,
    calculator: "Calculator | None" = None,
    share: int | None = None,
    sums: bool = False,
) -> "Window":
    """The window with its three screens. Given a `calculator`, it opens on Calculate."""
    from inkcalc.cli.window import Window

    # isort: split
    from inkcalc.calc.calculator import Calculator
    from inkcalc.calc.screen.calculate import CalculateScreen
    from inkcalc.collector.collection import Collection
    from inkcalc.collector.screens.collect import CollectScreen
    from inkcalc.collector.screens.review import ReviewScreen
    from inkcalc.collector.session import Session
    from inkcalc.data.writer import Writer

    first = 2 if calculator else 0
    writer, calculator = Writer(memory_for(data)), calculator or Calculator()
    collection = Collection(data, symbols, goal, share=share, sums=sums, reader=lambda: calculator.reader)
    screens = [
        CollectScreen(Session(collection, writer=writer), left_handed, auto, kiosk),
        ReviewScreen(data, _suspicion),
        CalculateScreen(calculator, data, Path(f"{data.resolve()}-pages"), writer),
    ]
    return Window(screens, first, kiosk)


def serve(
    data: Folder = DEFAULT_DATA,
    symbols: Symbols = "default",
    goal: Goal = 100,
    share: Share = None,
    sums: Sums = False,
    asker: Asker = None,
    purpose: Purpose = None,
    terms: Terms = None,
    lan: Annotated[bool, typer.Option("--lan", help="Let phones on this network connect.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8028,
    new_links: Annotated[bool, typer.Option("--new-links", help="Make the earlier links stop working.")] = False,
    qr: Annotated[bool, typer.Option("--qr", help="Print the QR code, and leave out the owner's link.")] = False,
    remote_owner: Annotated[
        bool, typer.Option("--remote-owner", help="Let the owner's link work from other computers.")
    ] = False,
    model: ModelFolder = None,
) -> None:
    """Collect samples from phones and tablets, through their browsers.

    Example: inkcalc serve my-data --lan --asker "Ms Okoye, class 7b"
    """
    import segno
    import uvicorn

    from inkcalc.calc.calculator import Calculator
    from inkcalc.cli.phone import worked_out
    from inkcalc.collector.collection import Collection
    from inkcalc.collector.server import Intake, Tokens, make_app
    from inkcalc.collector.server.network import listen, own_addresses
    from inkcalc.data.terms import set_terms

    calculator, memory = Calculator(model), memory_for(data)
    reader = calculator.reader  # a wrong model folder is reported now, not to the first contributor
    collection = Collection(data, symbols, goal, share=share, sums=sums, reader=lambda: reader, model=model)
    collection.warm_up()
    listener = listen(port, lan)
    set_terms(data, asker=asker, purpose=purpose, terms=terms)
    tokens, port = Tokens.kept_in(memory, new_links), listener.getsockname()[1]
    here = f"http://127.0.0.1:{port}"
    addresses = [f"http://{host}:{port}" for host in (own_addresses() if lan else [])] or [here]
    app = make_app(
        Intake(collection, memory=memory),
        tokens,
        partial(worked_out, calculator),
        suspicion=_suspicion,
        address=addresses[0],
        remote_owner=remote_owner,
    )
    if qr:
        segno.make_qr(f"{addresses[0]}/{tokens.writer}/").terminal(compact=True)
    for address in addresses:
        print(f"Contributors: {address}/{tokens.writer}/")
    if not qr:
        print(f"Owner only:   {addresses[0] if remote_owner else here}/{tokens.owner}/")
        print(f"To project:   {here}/{tokens.writer}/join  (the QR code and a live count)")
    print("Ctrl+C stops it." if lan else "Only this computer can connect; add --lan for phones.", flush=True)
    gc.freeze()  # a full collection over all that is loaded by now would hold up every upload
    # An access log would hold contributors' addresses.
    uvicorn.Server(uvicorn.Config(app, access_log=False, log_level="error", timeout_keep_alive=30)).run([listener])


def _suspicion(data: "Dataset") -> dict[str, str]:
    from inkcalc.train.audit import audit

    return {suspect.file: suspect.reason for suspect in audit(data).suspects}


def sheet(
    out: Annotated[Path, typer.Option("--out", "-o", help="The PDF to write.")] = Path("sheet.pdf"),
    symbols: Symbols = "default",
    pages: Annotated[int, typer.Option(help="0 makes as many as the symbols need.")] = 0,
    paper: Annotated[str, typer.Option(help="a4 or letter.")] = "a4",
    seed: Seed = 0,
) -> None:
    """Make a printable sheet of prompted boxes; `import` reads photos of it.

    Example: inkcalc sheet -o sheet.pdf --symbols operators
    """
    from inkcalc.collector.paper import sheet_pdf
    from inkcalc.disk.files import write_whole
    from inkcalc.symbols import builtin, symbol_set

    if out.exists():
        raise InkcalcError(f"{out} already exists; choose another name or move it away")
    write_whole(out, sheet_pdf(symbol_set(symbols, builtin()), pages, paper, seed))
    print(f"Wrote {out}")
