"""The solver's process. It reads a page of tokens a line and writes answers, all as JSON.

A watchdog ends the process when a line takes too long, which nothing inside SymPy can hold up.
"""

import faulthandler
import json
import sys
from dataclasses import asdict

from inkcalc import limits
from inkcalc.calc.solve.problems import Page
from inkcalc.maths.tree import Token


def main() -> None:
    sys.setrecursionlimit(3000)
    if sys.platform == "linux":
        import resource

        allowed = resource.getrlimit(resource.RLIMIT_DATA)[1]
        size = limits.SOLVE_BYTES if allowed == resource.RLIM_INFINITY else min(allowed, limits.SOLVE_BYTES)
        resource.setrlimit(resource.RLIMIT_DATA, (size, allowed))
    for request in sys.stdin:
        degrees, lines = json.loads(request)
        page = Page(degrees)
        for index, tokens in lines:
            faulthandler.dump_traceback_later(limits.SOLVE_SECONDS, exit=True)
            answers = [(line, asdict(answer)) for line, answer in page.answers(index, [Token(*t) for t in tokens])]
            faulthandler.cancel_dump_traceback_later()
            print(json.dumps(answers), flush=True)


if __name__ == "__main__":
    main()
