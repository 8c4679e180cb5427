"""The commands that collect: the window, the server and paper sheets."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from inkcalc.cli.common import DEFAULT_DATA, Goal, ModelFolder, Seed, Symbols, memory_for
from inkcalc.errors import InkcalcError

if TYPE_CHECKING:
    from inkcalc.calc.calculator import Calculator
    from inkcalc.cli.window import Window

Folder = Annotated[Path, typer.Argument(help="The folder that samples go into.")]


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
    kiosk: Annotated[bool, typer.Option(help="Full screen, Collect only; Ctrl+Q closes it.")] = False,
    left_handed: Annotated[bool, typer.Option(help="Mirror the layout.")] = False,
    auto: Annotated[bool, typer.Option(help="Save and move on after a pause.")] = True,
) -> None:
    """Collect samples in the window.

    Example: inkcalc collect my-data --symbols operators
    """
    open_window(data, symbols, goal, kiosk, left_handed, auto).run()


def open_window(
    data: Path,
    symbols: str = "default",
    goal: int = 100,
    kiosk: bool = False,
    left_handed: bool = False,
    auto: bool = True,
    calculator: "Calculator | None" = None,
) -> "Window":
    """The window with its three screens. Given a `calculator`, it opens on Calculate."""
    from inkcalc.cli.window import Window

    # isort: split
    from inkcalc.calc.calculator import Calculator
    from inkcalc.calc.screen.calculate import CalculateScreen
    from inkcalc.collector.screens.collect import CollectScreen
    from inkcalc.collector.screens.review import ReviewScreen
    from inkcalc.collector.session import Session
    from inkcalc.data.writer import Writer
    from inkcalc.train.audit import audit

    writer = Writer(memory_for(data))
    screens = [
        CollectScreen(Session(data, symbols, goal, writer), left_handed, auto),
        ReviewScreen(data, lambda found: {suspect.file: suspect.reason for suspect in audit(found).suspects}),
        CalculateScreen(calculator or Calculator(), data, Path(f"{data.resolve()}-pages"), writer),
    ]
    return Window(screens, 2 if calculator else 0, kiosk)


def serve(
    data: Folder = DEFAULT_DATA,
    symbols: Symbols = "default",
    goal: Goal = 100,
    lan: Annotated[bool, typer.Option("--lan", help="Let phones on this network connect.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8028,
    new_links: Annotated[bool, typer.Option("--new-links", help="Make the earlier links stop working.")] = False,
    model: ModelFolder = None,
) -> None:
    """Collect samples from phones and tablets, through their browsers.

    Example: inkcalc serve my-data --lan
    """
    import socket

    import ifaddr
    import segno
    import uvicorn

    from inkcalc.calc.calculator import Calculator
    from inkcalc.collector.server import Intake, Tokens, make_app

    intake, calculator = Intake(data, symbols, goal), Calculator(model)
    calculator.ink([])  # a wrong model folder is reported now, not to the first contributor

    def calculate(strokes: Any) -> Any:
        lines = calculator.ink(strokes)
        bad = [bool(line.answer.error) or line.answer.correct is False for line in lines]
        return {"lines": [{"text": x.text, "verdict": x.verdict, "bad": b} for x, b in zip(lines, bad, strict=True)]}

    try:
        listener = socket.create_server(("0.0.0.0" if lan else "127.0.0.1", port), backlog=2048)
    except OSError as error:
        raise InkcalcError(f"port {port} cannot be used ({error.strerror}); choose another with --port") from error
    tokens, port = Tokens.kept_in(memory_for(data), new_links), listener.getsockname()[1]
    own = [str(ip.ip) for adapter in ifaddr.get_adapters() for ip in adapter.ips if ip.is_IPv4] if lan else []
    hosts = sorted((ip for ip in own if not ip.startswith(("127.", "169.254."))), key=lambda ip: ip.startswith("172."))
    links = [f"http://{host}:{port}/{tokens.writer}/" for host in hosts or ["127.0.0.1"]]
    segno.make_qr(links[0]).terminal(compact=True)
    print(*(f"Contributors: {link}" for link in links), sep="\n")
    print(f"Owner only:   http://127.0.0.1:{port}/{tokens.owner}/")
    print("Ctrl+C stops it." if lan else "Only this computer can connect; add --lan for phones.", flush=True)
    # An access log would hold contributors' addresses.
    config = uvicorn.Config(
        make_app(intake, tokens, calculate), access_log=False, log_level="error", timeout_keep_alive=30
    )
    uvicorn.Server(config).run([listener])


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
